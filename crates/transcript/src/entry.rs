//! Session entries and messages.

use crate::usage::Usage;
use jiff::Timestamp;
use serde_json::Value;
use std::borrow::Cow;

/// One node of a session's tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Unique within the session.
    pub id: String,
    /// `None` for a root entry.
    pub parent_id: Option<String>,
    /// When the entry was appended; [`Timestamp::UNIX_EPOCH`] if that was not recorded.
    pub timestamp: Timestamp,
    /// The entry's type and payload.
    pub kind: EntryKind,
}

/// The type and payload of an [`Entry`].
#[derive(Clone, Debug, PartialEq)]
pub enum EntryKind {
    /// Anything sent to the model as a message, including branch summaries and extension messages.
    Message(Box<Message>),
    /// Replaces the entries before `first_kept` with `summary`.
    Compaction {
        /// The summary text.
        summary: String,
        /// The id of the oldest entry that remains in the context.
        first_kept: String,
        /// The usage of the summarization request.
        usage: Usage,
    },
    /// Changes the content that is sent for an earlier entry.
    ContextEdit {
        /// The id of the edited entry.
        target: String,
        /// The replacement content; `None` removes the entry from the context.
        content: Option<Vec<Block>>,
    },
    /// A request made outside the conversation.
    Usage {
        /// The request's purpose. `cache_warm` is a refresh of the prompt cache.
        kind: String,
        /// The provider id.
        provider: String,
        /// The model id.
        model: String,
        /// The request's usage.
        usage: Usage,
    },
    /// The user selected a model.
    ModelChange {
        /// The provider id.
        provider: String,
        /// The model id.
        model: String,
    },
    /// The user selected a thinking level.
    ThinkingLevelChange,
    /// Extension data, which is never sent to the model.
    Custom {
        /// The type name that the extension chose.
        custom_type: String,
        /// The extension's payload.
        data: Value,
    },
    /// A label or a session name.
    Metadata,
    /// An unrecognized type. The entry still links its children to its parent.
    Unknown,
}

/// The author of a [`Message`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// The system prompt or tool definitions, or an update to them.
    System,
    /// A prompt.
    #[default]
    User,
    /// A model response.
    Assistant,
    /// The result of a tool call.
    ToolResult,
    /// The user's `!command` with its output.
    UserBash,
    /// An extension's message.
    Custom,
    /// A branch or compaction summary.
    Summary,
}

/// A message of any role. Fields that do not apply to the role are empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// The author.
    pub role: Role,
    /// The content blocks, in order.
    pub content: Vec<Block>,
    /// The id of the call that a tool result belongs to.
    pub tool_call_id: String,
    /// The tool name of a result, or the type of a custom message.
    pub name: String,
    /// Whether a tool result reports a failure.
    pub is_error: bool,
    /// Tool or extension data that is not sent to the model.
    pub details: Value,
    /// The provider id of a response.
    pub provider: String,
    /// The id of the requested model.
    pub model: String,
    /// The id of the model that responded, if the provider reported a different one.
    pub response_model: String,
    /// The wire protocol of a response, such as `anthropic-messages`.
    pub api: String,
    /// When the request for a response was sent. Cache lifetimes are measured from this time.
    pub started_at: Option<Timestamp>,
    /// The usage of a response.
    pub usage: Usage,
    /// Pi's `stopReason` of a response.
    pub stop_reason: String,
    /// The error text of a failed response.
    pub error_message: String,
    /// Provider diagnostics that Pi attached to a response.
    pub diagnostics: Value,
}

/// One content block of a [`Message`].
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// Plain text.
    Text(String),
    /// The readable part of the model's reasoning, which may be empty.
    Thinking(String),
    /// A tool call.
    ToolCall {
        /// The id that the result refers to.
        id: String,
        /// The tool name.
        name: String,
        /// The arguments, as the model supplied them.
        arguments: Value,
    },
    /// An image. Its data is not retained.
    Image,
    /// A block of an unrecognized type.
    Opaque,
}

impl Entry {
    /// Returns the message if this is a message entry.
    pub fn message(&self) -> Option<&Message> {
        match &self.kind {
            EntryKind::Message(message) => Some(message),
            _ => None,
        }
    }
}

impl Message {
    /// Returns the text blocks, joined with newlines.
    pub fn text(&self) -> Cow<'_, str> {
        let texts = self.content.iter().filter_map(|block| match block {
            Block::Text(text) => Some(text.as_str()),
            _ => None,
        });
        match texts.collect::<Vec<_>>().as_slice() {
            [text] => Cow::Borrowed(text),
            texts => Cow::Owned(texts.join("\n")),
        }
    }

    /// Iterates over the id, tool name and arguments of each tool call.
    pub fn calls(&self) -> impl Iterator<Item = (&str, &str, &Value)> {
        self.content.iter().filter_map(|block| match block {
            Block::ToolCall { id, name, arguments } => Some((id.as_str(), name.as_str(), arguments)),
            _ => None,
        })
    }

    /// Returns whether this response ended in an error or was aborted. Pi omits such responses from later requests.
    pub fn is_failed(&self) -> bool {
        matches!(self.stop_reason.as_str(), "error" | "aborted")
    }
}
