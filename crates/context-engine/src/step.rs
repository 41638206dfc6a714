//! A step: one assistant message and its tool results.

use crate::edit::Replacement;
use crate::entry_state::{MESSAGE_TOKENS, Size, estimate_block_tokens};
use providers::{CacheKind, Profile};
use std::ops::Range;
use transcript::{Block, Message, estimate_tokens};

/// The conditions under which an adapter accepts an assistant message without its reasoning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ReasoningRule {
    /// Claude accepts any message without it.
    Optional,
    /// The OpenAI Responses API pairs reasoning with the item ids of calls, which an edit cannot change.
    PairedWithCalls,
    /// DeepSeek requires it, and other providers do not document its removal.
    Required,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BlockKind {
    Reasoning,
    Text,
    Call,
}

/// The kind and size of one block of an assistant message.
#[derive(Clone, Copy, Debug, PartialEq)]
struct BlockShape {
    kind: BlockKind,
    tokens: usize,
}

impl BlockShape {
    fn new(block: &Block) -> Self {
        let kind = match block {
            Block::Thinking(_) => BlockKind::Reasoning,
            Block::ToolCall { .. } => BlockKind::Call,
            _ => BlockKind::Text,
        };
        Self { kind, tokens: estimate_block_tokens(block) }
    }
}

/// The engine's record of one successful response. Its index equals that of its request.
#[derive(Clone)]
pub(crate) struct Step {
    pub entry_index: usize,
    pub call_indexes: Range<usize>,
    /// The assistant's text, which a digest quotes. Empty for a final answer, which is never evicted.
    pub text: String,
    pub reasoning_rule: ReasoningRule,
    /// The reasoning that the provider bills when the message includes it.
    pub reasoning_tokens: usize,
    /// Whether this is the first response after a user message.
    pub is_first_of_turn: bool,
    /// Whether two calls have the same id, so that their results cannot be attributed.
    pub has_ambiguous_calls: bool,
    /// Whether the user restored this step by id.
    pub is_restored: bool,
    blocks: Vec<BlockShape>,
    pub call_framing_tokens: usize,
}

impl Step {
    /// Creates the step for `response`, without calls. `token_ratio` is provider tokens per estimated token.
    pub(crate) fn new(entry_index: usize, response: &Message, profile: &Profile, token_ratio: f64) -> Self {
        let reasoning_rule = if profile.cache_kind == CacheKind::Breakpoint {
            ReasoningRule::Optional
        } else if response.api.ends_with("responses") && !profile.requires_reasoning {
            ReasoningRule::PairedWithCalls
        } else {
            ReasoningRule::Required
        };
        let has_calls = response.calls().next().is_some();
        let mut step = Self {
            entry_index,
            call_indexes: 0..0,
            text: if has_calls { response.text().trim().into() } else { String::new() },
            reasoning_rule,
            reasoning_tokens: 0,
            is_first_of_turn: false,
            has_ambiguous_calls: false,
            is_restored: false,
            blocks: response.content.iter().map(BlockShape::new).collect(),
            call_framing_tokens: profile.call_tokens,
        };
        step.reasoning_tokens = step.estimate_reasoning_tokens(response, token_ratio);
        step
    }

    /// Most providers store only a summary of the reasoning, so its size is derived from usage.
    fn estimate_reasoning_tokens(&self, response: &Message, token_ratio: f64) -> usize {
        if response.usage.reasoning > 0.0 {
            return (response.usage.reasoning / token_ratio) as usize;
        }
        if !self.has_reasoning_block(&Replacement::Original) {
            return 0;
        }
        let mut summary_tokens = 0;
        for block in &response.content {
            if let Block::Thinking(summary) = block {
                summary_tokens += estimate_tokens(summary);
            }
        }
        let output_tokens = (response.usage.tokens.output / token_ratio) as usize;
        output_tokens.saturating_sub(self.measure_message(&Replacement::Original).content).max(summary_tokens)
    }

    fn select_blocks<'a>(&'a self, replacement: &'a Replacement) -> impl Iterator<Item = &'a BlockShape> {
        let is_selected = move |index: usize| match replacement {
            Replacement::Blocks(indexes) => indexes.contains(&index),
            Replacement::Removed => false,
            _ => true,
        };
        self.blocks.iter().enumerate().filter(move |(index, _)| is_selected(*index)).map(|(_, block)| block)
    }

    pub(crate) fn has_reasoning_block(&self, replacement: &Replacement) -> bool {
        self.select_blocks(replacement).any(|block| block.kind == BlockKind::Reasoning)
    }

    /// Returns the number of calls that the message contains with `replacement`. They are always its first calls.
    pub(crate) fn count_calls(&self, replacement: &Replacement) -> usize {
        self.select_blocks(replacement).filter(|block| block.kind == BlockKind::Call).count()
    }

    /// Returns whether the message contains all of its text with `replacement`.
    pub(crate) fn has_all_text(&self, replacement: &Replacement) -> bool {
        let count_text_blocks =
            |replacement| self.select_blocks(replacement).filter(|block| block.kind == BlockKind::Text).count();
        count_text_blocks(replacement) == count_text_blocks(&Replacement::Original)
    }

    /// Returns the size of the message with `replacement`.
    pub(crate) fn measure_message(&self, replacement: &Replacement) -> Size {
        if *replacement == Replacement::Removed {
            return Size::default();
        }
        let block_tokens: usize = self.select_blocks(replacement).map(|block| block.tokens).sum();
        let content = MESSAGE_TOKENS + block_tokens + self.count_calls(replacement) * self.call_framing_tokens;
        // Gemini attaches reasoning to a call's signature and may have no reasoning block.
        let has_reasoning = self.has_reasoning_block(replacement) || !self.has_reasoning_block(&Replacement::Original);
        Size { content, reasoning: if has_reasoning { self.reasoning_tokens } else { 0 } }
    }

    /// Returns the replacement that keeps the blocks for which `predicate`, given the index and kind, is true.
    fn filter_blocks(&self, predicate: impl Fn(usize, BlockKind) -> bool) -> Replacement {
        let indexes: Vec<_> =
            (0..self.blocks.len()).filter(|&index| predicate(index, self.blocks[index].kind)).collect();
        match indexes.len() {
            count if count == self.blocks.len() => Replacement::Original,
            0 => Replacement::Removed,
            _ => Replacement::Blocks(indexes),
        }
    }

    /// Returns the replacement that removes only the reasoning, or `None` if the adapter requires the reasoning.
    pub(crate) fn remove_reasoning(&self) -> Option<Replacement> {
        let is_removable = match self.reasoning_rule {
            ReasoningRule::Optional => true,
            ReasoningRule::PairedWithCalls => self.call_indexes.is_empty(),
            ReasoningRule::Required => false,
        };
        is_removable.then(|| self.filter_blocks(|_, kind| kind != BlockKind::Reasoning))
    }

    /// Returns the smallest valid message that contains the first call, whose result can then contain a digest.
    ///
    /// The first call is used because it has Gemini's signature and directly follows OpenAI's reasoning item. The text
    /// before the call is kept if `keeps_text` is true or if a reasoning item is paired with it.
    pub(crate) fn reduce_to_first_call(&self, keeps_text: bool) -> Replacement {
        let call_index = self.blocks.iter().position(|block| block.kind == BlockKind::Call).unwrap_or_default();
        let is_paired =
            self.reasoning_rule == ReasoningRule::PairedWithCalls && self.has_reasoning_block(&Replacement::Original);
        self.filter_blocks(|index, kind| match kind {
            BlockKind::Reasoning => index < call_index && self.reasoning_rule != ReasoningRule::Optional,
            BlockKind::Text => index < call_index && (keeps_text || is_paired),
            BlockKind::Call => index == call_index,
        })
    }

    /// Returns the replacement that produces `content`, or `None` if `content` has a modified block.
    pub(crate) fn identify_replacement(&self, content: &[Block]) -> Option<Replacement> {
        let mut candidates = self.blocks.iter().enumerate();
        let mut indexes = Vec::new();
        for shape in content.iter().map(BlockShape::new) {
            indexes.push(candidates.find(|(_, block)| **block == shape)?.0);
        }
        Some(self.filter_blocks(|index, _| indexes.contains(&index)))
    }
}
