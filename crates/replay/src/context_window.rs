//! One scenario's context: what Pi sends on the current branch, and what the provider retains of it.

use crate::category::{CostCategory, PerCategory};
use crate::measured_entry::{EntryMeasurer, MeasuredEntry};
use crate::prompt_cache::CacheEntries;
use crate::slots::{Content, SlotCheckpoint, SlotList};
use providers::{Profile, ReasoningRetention};
use std::ops::Range;
use std::rc::Rc;
use transcript::{Block, EntryKind, Role};

/// The estimated size of one request's prompt.
#[derive(Clone, Copy)]
pub(crate) struct PromptSize {
    pub current: PerCategory,
    /// The size of the branch's previous request; zero after a compaction.
    pub previous: PerCategory,
    /// If the engine edited the context since that request, the size of the prefix that is still cached.
    pub cached_after_eviction: Option<PerCategory>,
}

/// The state, apart from the slots, that is restored at a fork.
#[derive(Clone, Default)]
struct BranchState {
    /// The index of the first slot that the latest compaction retained.
    first_retained_index: usize,
    latest_prompt_index: usize,
    /// Slots before this index have no reasoning.
    first_reasoning_index: usize,
    /// The lowest index of a slot that changed since the previous request.
    first_edited_index: Option<usize>,
    has_eviction: bool,
    previous_tokens: PerCategory,
    cache_entries: CacheEntries,
}

/// A state that [`ContextWindow::roll_back`] can return to.
pub(crate) struct WindowCheckpoint {
    slots: SlotCheckpoint,
    state: BranchState,
}

/// The context of one scenario.
pub(crate) struct ContextWindow {
    pub slots: SlotList,
    state: BranchState,
}

impl ContextWindow {
    pub(crate) fn new(slots: SlotList) -> Self {
        Self { slots, state: BranchState::default() }
    }

    pub(crate) fn create_checkpoint(&self) -> WindowCheckpoint {
        WindowCheckpoint { slots: self.slots.create_checkpoint(), state: self.state.clone() }
    }

    pub(crate) fn roll_back(&mut self, checkpoint: WindowCheckpoint) {
        self.slots.roll_back(checkpoint.slots);
        self.state = checkpoint.state;
    }

    /// Appends an entry, and applies it if it is a compaction or an edit.
    pub(crate) fn append_entry(
        &mut self,
        entry_index: Option<usize>,
        measured: Rc<MeasuredEntry>,
        measurer: &EntryMeasurer,
    ) {
        match &measured.entry.kind {
            EntryKind::Compaction { first_kept, .. } => self.apply_compaction(first_kept),
            EntryKind::ContextEdit { target, content } => return self.edit_entry(target, content.as_deref(), measurer),
            _ if measured.has_role(Role::User) => self.state.latest_prompt_index = self.slots.len(),
            _ => {}
        }
        self.slots.push(entry_index, measured);
    }

    /// Replaces the content of the entry `target`, or removes it if `blocks` is `None`.
    pub(crate) fn edit_entry(&mut self, target: &str, blocks: Option<&[Block]>, measurer: &EntryMeasurer) {
        let Some(index) = self.slots.find_index(target) else { return };
        let slot = &self.slots.as_slice()[index];
        let current_message = slot.content.as_ref().and_then(|content| content.measured.entry.message());
        let is_unchanged = blocks == current_message.map(|message| message.content.as_slice());
        if is_unchanged || index < self.state.first_retained_index || slot.stored.entry.message().is_none() {
            return;
        }
        let content = blocks.map(|blocks| Content {
            measured: measurer.measure_replacement(&slot.stored, blocks.to_vec()),
            includes_reasoning: slot.content.as_ref().is_none_or(|content| content.includes_reasoning),
        });
        self.slots.set_content(index, content);
        self.record_edit(index);
    }

    /// Attributes the edits before the next request to the engine.
    pub(crate) fn record_eviction(&mut self) {
        self.state.has_eviction = true;
    }

    /// Drops the reasoning that the provider would drop, and returns the size of the next request.
    ///
    /// `breakpoints` are prefix lengths in slots.
    pub(crate) fn prepare_request(
        &mut self,
        profile: &Profile,
        is_new_model: bool,
        breakpoints: &[usize],
    ) -> PromptSize {
        let reasoning_start = match profile.reasoning_retention {
            _ if is_new_model => self.slots.len(),
            ReasoningRetention::CurrentTurn => self.state.latest_prompt_index,
            ReasoningRetention::AllTurns => 0,
        };
        self.drop_reasoning(self.state.first_reasoning_index..reasoning_start);
        self.state.first_reasoning_index = self.state.first_reasoning_index.max(reasoning_start);
        if let Some(index) = self.state.first_edited_index.filter(|_| profile.binds_reasoning) {
            self.drop_reasoning(index..self.slots.len());
        }

        let first_evicted_index = self.state.first_edited_index.filter(|_| self.state.has_eviction);
        let cached_after_eviction = first_evicted_index.map(|unchanged_count| {
            let slots = self.slots.as_slice();
            let breakpoints = self.add_final_breakpoint(breakpoints);
            let length =
                self.state.cache_entries.find_cached_prefix(profile.cache_kind, slots, unchanged_count, &breakpoints);
            let mut tokens = PerCategory::default();
            for content in slots[..length].iter().filter_map(|slot| slot.content.as_ref()) {
                tokens += content.get_tokens();
            }
            tokens
        });
        PromptSize { current: self.slots.tokens(), previous: self.state.previous_tokens, cached_after_eviction }
    }

    /// Records that the provider accepted the prepared request. `was_cache_warm` is `false` if its entries had expired.
    pub(crate) fn complete_request(&mut self, was_cache_warm: bool, breakpoints: &[usize]) {
        if !was_cache_warm {
            self.state.cache_entries = CacheEntries::default();
        }
        let breakpoints = self.add_final_breakpoint(breakpoints);
        self.state.cache_entries.write_entries(&breakpoints);
        self.state.previous_tokens = self.slots.tokens();
        self.state.first_edited_index = None;
        self.state.has_eviction = false;
    }

    /// Returns the size of a cache refresh, which repeats the previous request.
    pub(crate) fn get_refresh_size(&self) -> PromptSize {
        let previous = self.state.previous_tokens;
        PromptSize { current: previous, previous, cached_after_eviction: None }
    }

    fn add_final_breakpoint(&self, breakpoints: &[usize]) -> Vec<usize> {
        let last_index = self.slots.as_slice().iter().rposition(|slot| slot.content.is_some());
        breakpoints.iter().copied().chain(last_index.map(|index| index + 1)).collect()
    }

    fn record_edit(&mut self, index: usize) {
        self.state.first_edited_index = Some(self.state.first_edited_index.map_or(index, |first| first.min(index)));
        self.state.cache_entries.invalidate_from(index);
    }

    fn drop_reasoning(&mut self, indexes: Range<usize>) {
        for index in indexes {
            let content = self.slots.as_slice()[index].content.as_ref();
            if let Some(content) = content.filter(|content| content.get_tokens()[CostCategory::Reasoning] > 0.0) {
                self.slots.set_content(index, Some(Content { includes_reasoning: false, ..content.clone() }));
            }
        }
    }

    fn apply_compaction(&mut self, first_kept_id: &str) {
        let start = self.state.first_retained_index;
        let first_kept_index = self.slots.find_index(first_kept_id).unwrap_or(self.slots.len());
        for index in start..self.slots.len() {
            let stored = &self.slots.as_slice()[index].stored;
            let is_earlier_summary = matches!(stored.entry.kind, EntryKind::Compaction { .. });
            if is_earlier_summary || index < first_kept_index && !stored.has_role(Role::System) {
                self.slots.set_content(index, None);
            }
        }
        self.record_edit(0);
        self.state.first_retained_index = first_kept_index.max(start);
        self.state.previous_tokens = PerCategory::default();
    }
}
