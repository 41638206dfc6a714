//! Reads the state of the list from the entries of the branch.

use std::ops::Not;

use runtime::effects::{EntryFilter, Projection, ReadBranch};
use runtime::{EffectError, SessionContext};
use serde::{Deserialize, Serialize};

use crate::TOOL_NAME;
use crate::payloads::EDIT_MESSAGE_TYPE;
use crate::snapshot::Snapshot;

/// The details of a notice that stores a change.
#[derive(Deserialize, Serialize)]
pub(crate) struct ChangeRecord {
    #[serde(rename = "todo")]
    pub(crate) snapshot: Snapshot,
    /// Whether the model must be informed of the change by a later `todo-edit` message.
    #[serde(rename = "userEdit", default, skip_serializing_if = "Not::not")]
    pub(crate) is_user_edit: bool,
}

/// An entry that matches one of the filters of `History::read`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Entry {
    Message { message: ToolResult },
    Custom { data: NoticeData },
    CustomMessage,
    Compaction,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult {
    details: Snapshot,
    #[serde(default)]
    is_error: bool,
}

#[derive(Deserialize)]
struct NoticeData {
    details: ChangeRecord,
}

/// The state of the list on one branch.
#[derive(Default)]
pub(crate) struct History {
    pub(crate) latest_snapshot: Option<Snapshot>,
    /// The value of `latest_snapshot` at the latest compaction.
    pub(crate) compaction_snapshot: Option<Snapshot>,
    /// Whether the user edited the list after the latest `todo-edit` message.
    pub(crate) has_unreported_edit: bool,
}

impl History {
    pub(crate) async fn read(session: &SessionContext) -> Result<Self, EffectError> {
        let filters = vec![
            EntryFilter { tool_name: Some(TOOL_NAME), details_key: Some("phases"), ..EntryFilter::default() },
            EntryFilter::for_notice("todo"),
            EntryFilter { custom_type: Some(EDIT_MESSAGE_TYPE), ..EntryFilter::default() },
            EntryFilter { entry_type: Some("compaction"), ..EntryFilter::default() },
        ];
        let projection =
            Projection { details_keys: None, omitted_paths: vec!["message.content", "summary", "systemMessage"] };
        let page = session.request(ReadBranch { filters, projection, ..ReadBranch::default() }).await?;

        let mut history = Self::default();
        // Another extension's `todo` tool may have stored details of a different shape.
        for entry in page.entries.into_iter().filter_map(|entry| serde_json::from_value(entry).ok()) {
            history.apply_entry(entry);
        }
        Ok(history)
    }

    fn apply_entry(&mut self, entry: Entry) {
        match entry {
            Entry::Message { message } if message.is_error => {}
            Entry::Message { message } => self.apply_snapshot(message.details),
            Entry::Custom { data } => {
                self.has_unreported_edit |= data.details.is_user_edit;
                self.apply_snapshot(data.details.snapshot);
            }
            Entry::CustomMessage => self.has_unreported_edit = false,
            Entry::Compaction => self.compaction_snapshot.clone_from(&self.latest_snapshot),
        }
    }

    fn apply_snapshot(&mut self, snapshot: Snapshot) {
        let is_latest = self.latest_snapshot.as_ref().is_none_or(|latest| latest.revision <= snapshot.revision);
        if is_latest && snapshot.is_supported() {
            self.latest_snapshot = Some(snapshot);
        }
    }
}
