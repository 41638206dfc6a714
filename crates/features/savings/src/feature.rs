//! The two commands and their state.

use crate::effects::{ReadCatalogModel, RenderReport, SetReplayProgress, WaitForEscape};
use crate::error::SavingsError;
use crate::replay_task::{ReplayResult, replay_scope};
use crate::report_file::{ReportArguments, format_session_files, write_report};
use crate::scope::Scope;
use crate::summary::{Summary, format_issues, format_summary};
use futures_util::future::{AbortHandle, Either, abortable, select};
use replay::{ActionKind, SavingsReport};
use runtime::effects::ShowMessage;
use runtime::{Command, CommandKind, Feature, FeatureResult, Notice, SessionContext, UiMode, async_trait};
use serde::Serialize;
use settings::ContextLevel;
use std::cell::RefCell;
use std::pin::pin;
use std::rc::Rc;
use text::pluralize;

/// The serialized name of [`ScopeDetails::scope`].
const SCOPE_KEY: &str = "savingsOf";
/// A directory can contain thousands of files that are not sessions, and the notice is stored permanently.
const MAX_STORED_ISSUES: usize = 20;

/// Records which files `/optimizer savings` replayed, so that `/optimizer report` can repeat that after a resume.
#[derive(Serialize)]
struct ScopeDetails<'a> {
    #[serde(rename = "savingsOf")]
    scope: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SavingsDetails {
    /// The report with an empty list of sessions.
    savings: SavingsReport,
    skipped_files: Vec<String>,
}

#[derive(Serialize)]
struct ReportDetails<'a> {
    path: &'a str,
}

/// The state of `/optimizer savings` and `/optimizer report` in one session.
pub struct SavingsFeature {
    session: SessionContext,
    /// The result of the branch's latest `/optimizer savings`, if it ran in this process.
    latest_result: RefCell<Option<Rc<ReplayResult>>>,
    running_replay: RefCell<Option<AbortHandle>>,
}

impl SavingsFeature {
    /// Creates the feature for `session`.
    pub fn new(session: SessionContext) -> Self {
        Self { session, latest_result: RefCell::default(), running_replay: RefCell::default() }
    }

    async fn run_savings_command(self: Rc<Self>, arguments: String) -> Result<(), SavingsError> {
        if arguments.eq_ignore_ascii_case("cancel") {
            self.running_replay.borrow().as_ref().ok_or(SavingsError::NotRunning)?.abort();
            return Ok(());
        }
        let Some(result) = self.run_replay(Scope::parse(&self.session.info(), &arguments)).await? else {
            return Ok(());
        };
        let summary = format_summary(&result, self.session.settings().context.level);
        let scope_details = ScopeDetails { scope: result.scope.as_argument() };
        if self.is_private(&result.scope) {
            self.session.notify(Notice::info("savings replayed").with_details(scope_details).mark_hidden());
            self.session.send(ShowMessage { text: summary.to_text() });
        } else {
            let mut skipped_files = result.format_file_issues();
            skipped_files.truncate(MAX_STORED_ISSUES);
            let mut savings = SavingsReport { sessions: Vec::new(), ..result.report.clone() };
            savings.file_issues.truncate(MAX_STORED_ISSUES);
            let notice = Notice::info(summary.headline)
                .with_details(scope_details)
                .with_details(SavingsDetails { savings, skipped_files })
                .with_expanded_lines(Vec::new());
            self.session.notify(notice.with_report(summary.lines).with_bars(summary.bars));
        }
        self.latest_result.replace(Some(result));
        Ok(())
    }

    async fn run_report_command(self: Rc<Self>, arguments: String) -> Result<(), SavingsError> {
        let ReportArguments { scope, output_path } = ReportArguments::parse(&self.session, &arguments).await?;
        let latest_result = self.latest_result.borrow().clone();
        let result = match (scope, latest_result) {
            (Some(scope), _) => self.run_replay(scope).await?,
            (None, Some(result)) => Some(result),
            (None, None) => self.run_replay(self.read_latest_scope().await?).await?,
        };
        let Some(result) = result else { return Ok(()) };
        write_report(&self.session, &output_path, &result).await?;

        let headline = format!("savings report of {} written", pluralize(result.report.session_count, "session"));
        let mut lines = vec![
            output_path.clone(),
            format!("It covers {}, and contains no conversation text or file names.", result.scope.get_label()),
        ];
        lines.extend(format_session_files(&result));
        lines.extend(format_issues(&result));
        let notice = Notice::info(&headline).with_details(ReportDetails { path: &output_path });
        self.send_reply(&result.scope, notice, Summary { headline, lines, bars: Vec::new() });
        Ok(())
    }

    /// Returns whether a reply about `scope` must not be saved, because `/export` and `/share` would publish other
    /// projects' data. Outside the terminal, a saved entry is the only output.
    fn is_private(&self, scope: &Scope) -> bool {
        *scope != Scope::Project && self.session.info().mode == UiMode::Tui
    }

    fn send_reply(&self, scope: &Scope, notice: Notice, summary: Summary) {
        if self.is_private(scope) {
            self.session.send(ShowMessage { text: summary.to_text() });
        } else if summary.lines.is_empty() {
            self.session.notify(notice);
        } else {
            self.session.notify(notice.with_report(summary.lines));
        }
    }

    async fn read_latest_scope(&self) -> Result<Scope, SavingsError> {
        let argument = self.session.read_notice_details::<String>(SCOPE_KEY).await?.pop().unwrap_or_default();
        Ok(Scope::parse(&self.session.info(), &argument))
    }

    /// Replays `scope`. Returns `None`, after telling the user why, if it is canceled or finds no request.
    async fn run_replay(&self, scope: Scope) -> Result<Option<Rc<ReplayResult>>, SavingsError> {
        if self.running_replay.borrow().is_some() {
            return Err(SavingsError::AlreadyRunning);
        }
        let (replay, abort_handle) = abortable(replay_scope(&self.session, scope));
        self.running_replay.replace(Some(abort_handle));
        let outcome = match select(pin!(replay), pin!(self.wait_for_escape())).await {
            Either::Left((Ok(outcome), _)) => Some(outcome),
            _ => None,
        };
        self.running_replay.take();
        let Some(mut result) = outcome.transpose()? else {
            self.session.notify(Notice::info("savings cancelled"));
            return Ok(None);
        };
        if result.report.session_count == 0 {
            self.report_empty_result(&result);
            return Ok(None);
        }
        result.report.actions.retain(|action| self.is_available(action.kind));
        Ok(Some(Rc::new(result)))
    }

    /// Completes when the user presses Escape. Never completes unless the mode is `UiMode::Tui`.
    async fn wait_for_escape(&self) {
        if self.session.info().mode != UiMode::Tui || self.session.request(WaitForEscape {}).await.is_err() {
            std::future::pending().await
        }
    }

    fn report_empty_result(&self, result: &ReplayResult) {
        let mut lines = format_issues(result);
        if !lines.is_empty() {
            let headline = lines.remove(0);
            return self.send_reply(
                &result.scope,
                Notice::warning(&headline),
                Summary { headline, lines, bars: Vec::new() },
            );
        }
        self.session.notify(Notice::info(match &result.scope {
            Scope::Project => "savings: this project has no saved requests yet; try /optimizer savings all".into(),
            Scope::All => "savings: there are no saved requests yet".into(),
            Scope::Path(path) => {
                format!("savings: {path} contains no session files (*.jsonl); to write a report there, use --output")
            }
        }));
    }

    /// Returns whether the host supports the action and the user has not already taken it.
    fn is_available(&self, kind: ActionKind) -> bool {
        let level = self.session.settings().context.level;
        match kind {
            ActionKind::EnableDeep => level != ContextLevel::Deep && self.session.capabilities().can_edit_context,
            ActionKind::EnableLean => level == ContextLevel::Off,
            ActionKind::EnableOneHourCache => self.session.info().get_env("PI_CACHE_RETENTION") != Some("long"),
            ActionKind::AvoidModelSwitches => true,
        }
    }
}

runtime::protocol! {
    feature SavingsFeature as "savings";
    hooks {}
    effects {
        ReadCatalogModel => serde_json::Value;
        SetReplayProgress => ();
        WaitForEscape => ();
        RenderReport => String;
    }
}

#[async_trait(?Send)]
impl Feature for SavingsFeature {
    fn commands(self: Rc<Self>) -> Vec<Command> {
        let savings_description = "What you spent, and what would save most";
        let report_description = "Write the savings as an HTML page that is safe to share";
        vec![
            Command::new(CommandKind::Subcommand, "savings", savings_description, &self, Self::run_savings_command)
                .with_words(&[("all", "Every project's sessions"), ("cancel", "Stop a running replay")]),
            Command::new(CommandKind::Subcommand, "report", report_description, &self, Self::run_report_command)
                .with_words(&[("all", "Every project's sessions"), ("--output", "The file or directory to write")]),
        ]
    }

    async fn restore(self: Rc<Self>) -> FeatureResult {
        self.latest_result.take();
        Ok(())
    }
}
