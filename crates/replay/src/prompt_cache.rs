//! Simulates which prefix of a prompt a provider still has cached after an edit.
//!
//! A prefix is identified by its length in slots.

use crate::slots::Slot;
use providers::{CacheKind, LOOKBACK_POSITIONS};
use std::collections::BTreeSet;
use transcript::{Block, Message, Role};

/// The prefixes for which the provider has a cache entry.
#[derive(Clone, Default)]
pub(crate) struct CacheEntries {
    prefix_lengths: BTreeSet<usize>,
}

impl CacheEntries {
    /// Records an entry at each of a request's `breakpoints`.
    pub(crate) fn write_entries(&mut self, breakpoints: &[usize]) {
        self.prefix_lengths.extend(breakpoints);
    }

    /// Removes the entries that contain the slot at `edited_index`.
    pub(crate) fn invalidate_from(&mut self, edited_index: usize) {
        self.prefix_lengths.split_off(&(edited_index + 1));
    }

    /// Returns the length of the longest cached prefix that the provider finds.
    ///
    /// The first `unchanged_count` of `slots` are as previously sent. The last of `breakpoints` is the prompt's end.
    pub(crate) fn find_cached_prefix(
        &self,
        cache_kind: CacheKind,
        slots: &[Slot],
        unchanged_count: usize,
        breakpoints: &[usize],
    ) -> usize {
        if cache_kind == CacheKind::Prefix {
            return unchanged_count;
        }
        let find_entry = |&breakpoint: &usize| {
            let &length = self.prefix_lengths.range(..=breakpoint).next_back()?;
            let is_found = match cache_kind {
                CacheKind::Breakpoint => count_positions(&slots[length..breakpoint]) < LOOKBACK_POSITIONS,
                _ => length == breakpoint || count_input_groups(&slots[length..]) <= LOOKBACK_POSITIONS,
            };
            is_found.then_some(length)
        };
        breakpoints.iter().filter_map(find_entry).max().unwrap_or(0)
    }
}

/// Counts blocks as Claude does: a run of tool calls is one position, and so is a run of results.
fn count_positions(slots: &[Slot]) -> usize {
    let mut position_count = 0;
    let mut previous_role = Role::User;
    for content in slots.iter().filter_map(|slot| slot.content.as_ref()) {
        let Some(message) = content.measured.entry.message() else { continue };
        if message.role == Role::ToolResult {
            position_count += usize::from(previous_role != Role::ToolResult);
        } else {
            let is_position = |block: &&Block| match block {
                Block::ToolCall { .. } => false,
                Block::Thinking(_) => content.includes_reasoning,
                _ => true,
            };
            position_count += message.content.iter().filter(is_position).count();
            position_count += usize::from(message.calls().next().is_some());
        }
        previous_role = message.role;
    }
    position_count
}

/// Counts the runs of prompts and tool results, at whose ends OpenAI searches for entries.
fn count_input_groups(slots: &[Slot]) -> usize {
    let messages: Vec<&Message> =
        slots.iter().filter_map(|slot| slot.content.as_ref()?.measured.entry.message()).collect();
    messages.chunk_by(|left, right| left.role == right.role).filter(|group| group[0].role != Role::Assistant).count()
}
