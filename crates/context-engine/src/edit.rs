//! The edits that the engine makes to the context. Each one becomes a `context_edit` entry.

use crate::compression::get_original_text;
use transcript::{Block, Message};

/// The content that the model receives for an entry, relative to the content stored in that entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Replacement {
    /// The stored content.
    #[default]
    Original,
    /// The text of a tool result before compression.
    Uncompressed,
    /// The stored blocks at these indexes.
    Blocks(Vec<usize>),
    /// One text block.
    Text(String),
    /// No message.
    Removed,
}

/// A change to the content of one entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// The id of the entry.
    pub target: String,
    /// The new content.
    pub replacement: Replacement,
}

impl Edit {
    /// Returns the new content for the target's stored `message`, or `None` if the message is removed.
    pub fn apply_to_message(&self, message: &Message) -> Option<Vec<Block>> {
        match &self.replacement {
            Replacement::Original => Some(message.content.clone()),
            Replacement::Uncompressed => Some(vec![Block::Text(get_original_text(message).into_owned())]),
            Replacement::Blocks(indexes) => Some(indexes.iter().map(|&index| message.content[index].clone()).collect()),
            Replacement::Text(text) => Some(vec![Block::Text(text.clone())]),
            Replacement::Removed => None,
        }
    }
}
