//! The size and edit state of each entry, and their totals.

use crate::edit::Replacement;
use crate::offset_vec::OffsetVec;
use std::ops::{Deref, Range};
use transcript::{Block, estimate_json_tokens, estimate_tokens};

/// The tokens that a provider adds around a message.
pub const MESSAGE_TOKENS: usize = 4;
/// Pi's estimate for an image. The engine does not receive image dimensions.
pub const IMAGE_TOKENS: usize = 1200;

/// What an entry contributes to the context.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum EntryRole {
    /// No message, or a system message.
    #[default]
    Metadata,
    /// A message that is sent in the user role: a prompt, a summary or an extension's message.
    Prompt,
    /// The assistant message of the step with this index.
    Response(usize),
    /// The result of the call with this index.
    Result(usize),
    /// A tool result that cannot be attributed to one call.
    UnmatchedResult,
}

/// An estimated size in tokens.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    /// Everything except reasoning, including framing.
    pub content: usize,
    /// The reasoning that the provider still bills.
    pub reasoning: usize,
}

impl Size {
    pub(crate) fn from_content(content: usize) -> Self {
        Self { content, reasoning: 0 }
    }

    pub(crate) fn total(self) -> usize {
        self.content + self.reasoning
    }
}

/// The engine's record of one entry.
#[derive(Clone, Default)]
pub(crate) struct EntryState {
    pub id: String,
    pub role: EntryRole,
    /// The size in the next request.
    pub size: Size,
    /// The size that it would have with the engine off.
    pub baseline_size: Size,
    /// The content size without any `context_edit`.
    pub stored_tokens: usize,
    /// The number of images in the stored message.
    pub image_count: usize,
    /// The effect of the engine's latest edit.
    pub replacement: Replacement,
    /// Whether a batch record lists this entry and its edit has not been observed yet.
    pub expects_edit: bool,
    /// Whether Pi or another extension edited it. The engine never overwrites such an edit.
    pub has_foreign_edit: bool,
}

/// The entries since the latest compaction, with running totals of their sizes.
#[derive(Clone, Default)]
pub(crate) struct EntryList {
    entries: OffsetVec<EntryState>,
    tokens: usize,
    baseline_tokens: usize,
}

impl EntryList {
    pub(crate) fn tokens(&self) -> usize {
        self.tokens
    }

    pub(crate) fn baseline_tokens(&self) -> usize {
        self.baseline_tokens
    }

    /// Appends an entry of size zero and returns its index.
    pub(crate) fn push(&mut self, id: &str) -> usize {
        self.entries.push(EntryState { id: id.into(), ..EntryState::default() });
        self.entries.end() - 1
    }

    /// Calls `modify` on the entry at `index` and updates the totals.
    pub(crate) fn update_entry(&mut self, index: usize, modify: impl FnOnce(&mut EntryState)) {
        let entry = &mut self.entries[index];
        self.tokens -= entry.size.total();
        self.baseline_tokens -= entry.baseline_size.total();
        modify(entry);
        self.tokens += entry.size.total();
        self.baseline_tokens += entry.baseline_size.total();
    }

    /// Sets the role and sizes of the new entry at `index`.
    pub(crate) fn initialize_entry(&mut self, index: usize, role: EntryRole, size: Size, baseline_size: Size) {
        self.update_entry(index, |entry| {
            entry.role = role;
            entry.size = size;
            entry.baseline_size = baseline_size;
            entry.stored_tokens = size.content;
        });
    }

    /// Removes the entry at `index` from the totals.
    pub(crate) fn clear_entry(&mut self, index: usize) {
        self.initialize_entry(index, EntryRole::Metadata, Size::default(), Size::default());
    }

    pub(crate) fn drop_before(&mut self, end: usize) {
        for index in self.entries.start()..end {
            self.clear_entry(index);
        }
        self.entries.drop_before(end);
    }

    /// Returns the total size of the entries in `range`.
    pub(crate) fn sum_tokens(&self, range: Range<usize>) -> usize {
        self.entries[range].iter().map(|entry| entry.size.total()).sum()
    }
}

impl Deref for EntryList {
    type Target = OffsetVec<EntryState>;

    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}

/// Estimates the size of `block` without framing. Reasoning is measured separately, from usage.
pub(crate) fn estimate_block_tokens(block: &Block) -> usize {
    match block {
        Block::Text(text) => estimate_tokens(text),
        Block::ToolCall { arguments, .. } => estimate_json_tokens(arguments),
        Block::Image => IMAGE_TOKENS,
        Block::Thinking(_) | Block::Opaque => 0,
    }
}

/// Estimates the size of `content` without framing.
pub(crate) fn estimate_content_tokens(content: &[Block]) -> usize {
    content.iter().map(estimate_block_tokens).sum()
}
