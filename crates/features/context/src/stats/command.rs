//! Runs the `stats` command and the actions of its list.

use super::report::{Item, StatsReport};
use super::view::{ListKind, StatsView};
use crate::state::ContextFeature;
use context_engine::{ItemSource, ItemState, strip_escape_sequences};
use runtime::effects::{EntryFilter, NOTICE_TYPE, Projection, ReadBranch, ReadEntries};
use runtime::{Command, CommandKind, Completion, FeatureResult, Notice, UiMode};
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use text::escape_control_characters;
use transcript::{Entry, EntryKind};
use ts_rs::TS;

const DESCRIPTION: &str = "Show the context window, the cache and the savings; with an id, that call's original";
/// The maximum item count of each list in a notice, which is stored in the session file.
const MAX_NOTICE_ITEMS: usize = 10;

/// Displays the statistics in the terminal until the user selects an action or closes them.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ShowStats {
    view: StatsView,
    cursor: Cursor,
    /// Whether the screen reopens after an action.
    is_resumed: bool,
    /// The outcome of the previous action.
    status: Option<String>,
}

/// The selected row.
#[derive(Clone, Copy, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Cursor {
    list: ListKind,
    row_index: usize,
}

/// The response to [`ShowStats`].
#[derive(Deserialize, TS)]
pub(crate) struct StatsSelection {
    action: ItemAction,
    cursor: Cursor,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
enum ItemAction {
    Open,
    ToggleProtection,
    Restore,
}

/// Displays `lines` in a scrollable view until the user closes it.
#[derive(Serialize, TS)]
pub(crate) struct ShowPager {
    lines: Vec<String>,
}

#[derive(Serialize)]
struct StatsDetails<'a> {
    stats: &'a StatsReport,
}

#[derive(Debug, thiserror::Error)]
enum StatsError {
    #[error("stats: {0} does not give extensions access to the context")]
    UnsupportedHost(&'static str),
    #[error("stats: no call in this session has the id {0}")]
    UnknownId(String),
    #[error("only tool calls can be protected; prompts and replies are never evicted")]
    NotACall,
    #[error("this item is already in the context in full")]
    NotHidden,
    #[error("a broader pattern protects this item; see /optimizer context unprotect")]
    ProtectedByOtherPattern,
}

impl ContextFeature {
    /// Returns `/optimizer stats` and its alias `/context`.
    pub(crate) fn create_stats_commands(self: &Rc<Self>) -> Vec<Command> {
        let create_command = |kind, name| {
            let feature = self.clone();
            Command::new(kind, name, DESCRIPTION, self, Self::run_stats)
                .with_completions(move |arguments| feature.complete_hidden_ids(arguments))
        };
        let mut commands = vec![create_command(CommandKind::Subcommand, "stats")];
        if self.session.capabilities().can_edit_context {
            commands.push(create_command(CommandKind::OptionalSlash, "context"));
        }
        commands
    }

    /// Completes only after the first digit, because Enter would otherwise select an id instead of opening the view.
    fn complete_hidden_ids(&self, arguments: &str) -> Vec<Completion> {
        if arguments.trim().is_empty() {
            return Vec::new();
        }
        let mut completions = Vec::new();
        for item in self.engine.borrow().compute_breakdown(&Default::default()).items.iter().rev() {
            if let ItemSource::Call(location) = &item.source
                && item.state != ItemState::Visible
            {
                completions
                    .push(Completion::new(&location.marker_id.to_string(), &escape_control_characters(&item.label)));
            }
        }
        completions
    }

    async fn run_stats(self: Rc<Self>, id: String) -> FeatureResult {
        let capabilities = self.session.capabilities();
        if !capabilities.can_edit_context {
            return Err(StatsError::UnsupportedHost(capabilities.name).into());
        }
        if !id.is_empty() {
            self.sync_engine().await?;
            let location = self.engine.borrow().find_call(&id).ok_or(StatsError::UnknownId(id))?;
            return self.show_original(&ItemSource::Call(location)).await;
        }
        if self.session.info().mode == UiMode::Tui {
            return self.browse_stats().await;
        }
        let report = self.collect_stats(MAX_NOTICE_ITEMS).await?;
        let view = StatsView::new(&report);
        let notice = Notice::info(format!("stats: {}", view.headline)).with_details(StatsDetails { stats: &report });
        self.session.notify(notice.with_report(view.format_lines()).with_expanded_lines(Vec::new()));
        Ok(())
    }

    async fn browse_stats(&self) -> FeatureResult {
        let mut cursor = Cursor::default();
        let mut is_resumed = false;
        let mut status = None;
        loop {
            let report = self.collect_stats(usize::MAX).await?;
            let effect = ShowStats { view: StatsView::new(&report), cursor, is_resumed, status: status.take() };
            let Some(selection) = self.session.request(effect).await? else { return Ok(()) };
            cursor = selection.cursor;
            is_resumed = true;
            let item = match cursor.list {
                ListKind::Largest => report.largest_items.get(cursor.row_index),
                ListKind::Hidden => report.hidden_items.get(cursor.row_index),
                ListKind::Misses => None,
            };
            let Some(item) = item else { continue };
            let outcome =
                self.apply_action(selection.action, item).await.unwrap_or_else(|error| Some(error.to_string()));
            status = outcome.as_deref().map(escape_control_characters);
        }
    }

    /// Applies `action` to `item`, and returns the text that reports its outcome.
    async fn apply_action(&self, action: ItemAction, item: &Item) -> FeatureResult<Option<String>> {
        let command_line = match action {
            ItemAction::Open => return self.show_original(&item.source).await.map(|()| None),
            ItemAction::Restore => {
                let id = item.id.filter(|_| item.state != ItemState::Visible).ok_or(StatsError::NotHidden)?;
                format!("context restore {id}")
            }
            ItemAction::ToggleProtection => {
                let pattern = item.protection_pattern.as_ref().ok_or(StatsError::NotACall)?;
                if item.is_protected && !self.session.settings().context.protect.contains(pattern) {
                    return Err(StatsError::ProtectedByOtherPattern.into());
                }
                format!("context {} {pattern}", if item.is_protected { "unprotect" } else { "protect" })
            }
        };
        let (command, arguments) = self.session.find_subcommand(&command_line).expect("this feature declares it");
        command.run(arguments).await?;
        self.read_latest_summary().await
    }

    /// Returns the summary of the latest notice, which the open view may cover.
    async fn read_latest_summary(&self) -> FeatureResult<Option<String>> {
        let filters = vec![EntryFilter { custom_type: Some(NOTICE_TYPE), ..EntryFilter::default() }];
        let projection = Projection { details_keys: None, omitted_paths: vec!["data.details", "data.expanded"] };
        let entries = self.session.request(ReadBranch { filters, projection, ..ReadBranch::default() }).await?.entries;
        Ok(entries.last().and_then(|entry| entry["data"]["summary"].as_str()).map(String::from))
    }

    async fn show_original(&self, source: &ItemSource) -> FeatureResult {
        let is_terminal = self.session.info().mode == UiMode::Tui;
        let text = match source {
            ItemSource::Call(location) if is_terminal => self.read_call(location).await?.original.format_whole(),
            ItemSource::Call(location) => self.read_call(location).await?.original.format_whole_page(0)?,
            ItemSource::Entry(id) => self.read_message_text(id).await?,
        };
        let format_line = |line| escape_control_characters(&strip_escape_sequences(line).replace('\t', "    "));
        let mut lines: Vec<_> = text.lines().map(format_line).collect();
        if is_terminal {
            self.session.request(ShowPager { lines }).await?;
        } else {
            let heading = lines.remove(0);
            self.session.notify(Notice::info(format!("stats: {heading}")).with_report(lines));
        }
        Ok(())
    }

    async fn read_message_text(&self, id: &str) -> FeatureResult<String> {
        let projection = Projection { details_keys: Some(Vec::new()), omitted_paths: vec!["message.content.data"] };
        let entry = self.session.request(ReadEntries { ids: vec![id.into()], projection }).await?.pop();
        Ok(match Entry::from_json(entry.unwrap_or_default()).kind {
            EntryKind::Message(message) => message.text().into_owned(),
            EntryKind::Compaction { summary, .. } => summary,
            _ => String::new(),
        })
    }
}
