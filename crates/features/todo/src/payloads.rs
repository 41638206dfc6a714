//! The inputs and outputs of the feature's hooks and effects.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::view::WidgetLine;

pub(crate) const EDIT_MESSAGE_TYPE: &str = "todo-edit";
pub(crate) const PROGRESS_REMINDER_MESSAGE_TYPE: &str = "mid-run-todo-nudge";
pub(crate) const REMINDER_MESSAGE_TYPE: &str = "todo-reminder";

/// A completed tool call.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolEnd {
    pub(crate) tool_name: String,
    pub(crate) is_error: bool,
    pub(crate) run: RunState,
}

/// The last assistant message of a run.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunEnd {
    pub(crate) reply_text: String,
    pub(crate) stop_reason: String,
    pub(crate) run: RunState,
}

/// The state of the run at the time of an event.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunState {
    pub(crate) is_aborted: bool,
    /// Whether a message is queued, or another extension has requested a continuation.
    pub(crate) will_continue: bool,
    /// A plan mode or `--tools` can deactivate the todo tool.
    pub(crate) active_tools: Vec<String>,
}

/// A message that the model receives in the user role.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CustomMessage {
    custom_type: &'static str,
    content: String,
    display: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    details: Option<MessageDetails>,
}

/// The part of a visible message that is stored but not sent.
#[derive(Serialize, TS)]
pub(crate) struct MessageDetails {
    /// The line that is displayed instead of the content.
    summary: String,
}

impl CustomMessage {
    pub(crate) fn new_hidden(custom_type: &'static str, content: String) -> Self {
        Self { custom_type, content, display: false, details: None }
    }

    pub(crate) fn new_visible(custom_type: &'static str, content: String, summary: String) -> Self {
        Self { custom_type, content, display: true, details: Some(MessageDetails { summary }) }
    }
}

/// Replaces the widget, or removes it if `lines` is empty.
#[derive(Serialize, TS)]
pub(crate) struct RenderTodoWidget {
    pub(crate) lines: Vec<WidgetLine>,
}

/// Appends `message` to the conversation without starting or extending a run.
#[derive(Serialize, TS)]
pub(crate) struct SendTodoMessage {
    pub(crate) message: CustomMessage,
}

/// Opens `text` in Pi's editor dialog. Returns the edited text, or `None` if the user cancels.
#[derive(Serialize, TS)]
pub(crate) struct OpenTodoEditor {
    pub(crate) title: String,
    pub(crate) text: String,
}

/// Copies `text` to the clipboard.
#[derive(Serialize, TS)]
pub(crate) struct CopyTodoText {
    pub(crate) text: String,
}
