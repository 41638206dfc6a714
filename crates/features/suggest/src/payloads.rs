//! The inputs and outputs of the feature's hooks and effects.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A run that has settled.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Run {
    pub(crate) messages: Vec<RunMessage>,
    pub(crate) is_aborted: bool,
}

/// A message of a run. It has no field for tool output, tool arguments, reasoning or images, so they cannot be sent.
#[derive(Deserialize, TS)]
#[serde(tag = "role", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum RunMessage {
    User { text: String },
    Assistant { text: String, tool_names: Vec<String>, stop_reason: String },
}

/// A key press in the editor.
#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Key {
    Right,
    Enter,
    Tab,
    Escape,
    /// Backspace, Delete or Ctrl+C.
    Erase,
    /// Any input while the editor has text, or that adds text: typing, pasting or history navigation.
    Text,
    /// A key that does not affect the text, such as scrolling.
    Other,
}

/// The text to insert into the editor. The key is forwarded to the editor only if `should_submit` is set.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Acceptance {
    pub(crate) text: String,
    pub(crate) should_submit: bool,
}

/// Starts reporting the editor's keys. Returns whether Pi is idle and the editor is focused and empty.
#[derive(Serialize, TS)]
pub(crate) struct WatchEditor {}

/// Displays a suggestion in or below the editor.
#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ShowSuggestion {
    pub(crate) text: String,
    pub(crate) is_below_editor: bool,
    pub(crate) accepts_tab: bool,
    /// Whether Enter inserts the text instead of sending it.
    pub(crate) requires_review: bool,
}

/// Removes the suggestion and stops reporting keys.
#[derive(Serialize, TS)]
pub(crate) struct ReleaseEditor {}
