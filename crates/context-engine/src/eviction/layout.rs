//! The content of each entry after a batch.
//!
//! A layout is computed from the set of evicted calls and then compared with the current content, so the same code
//! evicts steps, merges digests, restores steps and completes an interrupted batch.

use super::digest::DigestWriter;
use crate::edit::Replacement;
use crate::engine::Engine;
use crate::entry_state::EntryRole;
use crate::step::ReasoningRule;
use providers::Profile;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::Range;
use transcript::estimate_tokens;

/// A digest must be this much smaller than the steps or the result that it replaces.
const MIN_SAVED_TOKENS: usize = 30;
/// A failed call's result keeps its error flag, so it carries a digest only if every alternative is much larger.
const FAILED_CARRIER_PENALTY_TOKENS: usize = 300;

/// The new content of one entry.
pub(super) struct Change {
    pub replacement: Replacement,
    /// The size of the entry with `replacement`.
    pub tokens: usize,
}

/// The differences between the current context and the context after a batch.
#[derive(Default)]
pub(super) struct Layout {
    /// The changes by entry index.
    pub changes: BTreeMap<usize, Change>,
    /// The index of the last entry that contains a digest.
    pub frontier: Option<usize>,
    pub discards_reasoning: bool,
    /// The size of the reasoning that the provider drops without an edit, by entry index.
    pub dropped_reasoning: BTreeMap<usize, usize>,
}

/// The message that stays in the context so that a digest can be the result of its call.
struct Carrier {
    step_index: usize,
    replacement: Replacement,
    result_index: usize,
}

/// Builds a [`Layout`].
pub(super) struct LayoutBuilder<'a> {
    engine: &'a Engine,
    profile: &'a Profile,
    layout: Layout,
}

impl<'a> LayoutBuilder<'a> {
    pub(super) fn new(engine: &'a Engine, profile: &'a Profile) -> Self {
        Self { engine, profile, layout: Layout::default() }
    }

    /// Sets the content of the entry at `entry_index`. An edit by another extension is never overwritten.
    pub(super) fn set_replacement(&mut self, entry_index: usize, replacement: Replacement) {
        let entry = &self.engine.entries[entry_index];
        if entry.has_foreign_edit || entry.replacement == replacement {
            self.layout.changes.remove(&entry_index);
            return;
        }
        let tokens = match (entry.role, &replacement) {
            (EntryRole::Response(step_index), _) => self.engine.steps[step_index].measure_message(&replacement).total(),
            (_, Replacement::Removed) => 0,
            (_, Replacement::Text(text)) => estimate_tokens(text) + self.profile.result_tokens,
            (_, Replacement::Uncompressed) => entry.baseline_size.content,
            _ => entry.stored_tokens,
        };
        self.layout.changes.insert(entry_index, Change { replacement, tokens });
    }

    /// Replaces the calls in `evicted_calls` with digests, for all steps in `step_indexes`.
    pub(super) fn evict_calls(&mut self, step_indexes: Range<usize>, evicted_calls: &FxHashSet<usize>) {
        let engine = self.engine;
        let mut writer = DigestWriter::new(engine, step_indexes.start);
        let mut range_start = step_indexes.start;
        for step_index in step_indexes.clone() {
            let step = &engine.steps[step_index];
            let mut call_indexes = step.call_indexes.clone();
            let is_whole_step = !call_indexes.is_empty()
                && call_indexes.all(|index| evicted_calls.contains(&index))
                && !engine.has_foreign_edit(step_index);
            if !is_whole_step || self.has_message_before(step_index) {
                self.evict_range(range_start..step_index, &mut writer);
                range_start = step_index;
            }
            if !is_whole_step {
                self.evict_results(step_index, evicted_calls, &mut writer);
                range_start = step_index + 1;
            }
        }
        self.evict_range(range_start..step_indexes.end, &mut writer);
    }

    /// Returns whether a message that belongs to no step separates the step at `step_index` from the previous one.
    fn has_message_before(&self, step_index: usize) -> bool {
        let steps = &self.engine.steps;
        let Some(previous) = step_index.checked_sub(1).and_then(|index| steps.get(index)) else { return false };
        let entries = &self.engine.entries[previous.entry_index..steps[step_index].entry_index];
        entries.iter().any(|entry| matches!(entry.role, EntryRole::Prompt | EntryRole::UnmatchedResult))
    }

    /// Replaces the consecutive steps in `range` with one digest, unless that saves too little.
    fn evict_range(&mut self, range: Range<usize>, writer: &mut DigestWriter) {
        let engine = self.engine;
        let Some(carrier) = self.select_carrier(range.clone()) else { return };
        let carrier_step = &engine.steps[carrier.step_index];
        let has_other_calls = range.len() > 1 || carrier_step.call_indexes.len() > 1;
        let mut digest = writer.start_digest(has_other_calls.then_some(carrier_step.call_indexes.start));
        let mut entry_indexes = Vec::new();
        for step_index in range.clone() {
            let is_text_kept = step_index == carrier.step_index && carrier_step.has_all_text(&carrier.replacement);
            writer.append_step(&mut digest, step_index, !is_text_kept);
            entry_indexes.extend(engine.list_step_entries(step_index));
        }
        let entries = || entry_indexes.iter().map(|&index| &engine.entries[index]);
        let tokens_before: usize = entries().map(|entry| entry.size.total()).sum();
        let tokens_after = carrier_step.measure_message(&carrier.replacement).total() + estimate_tokens(&digest);
        let is_partly_evicted =
            entries().any(|entry| matches!(entry.replacement, Replacement::Text(_) | Replacement::Removed));
        let mut calls = engine.steps[range].iter().flat_map(|step| &engine.calls[step.call_indexes.clone()]);
        // The selection evicts the source of a reference on the assumption that the reference is evicted too.
        let is_required = is_partly_evicted || calls.any(|call| engine.has_references(call));
        if !is_required && tokens_after + self.profile.result_tokens + MIN_SAVED_TOKENS > tokens_before {
            return;
        }
        for entry_index in entry_indexes {
            self.set_replacement(entry_index, Replacement::Removed);
        }
        self.set_replacement(carrier_step.entry_index, carrier.replacement);
        self.set_digest(carrier.result_index, digest);
    }

    fn set_digest(&mut self, result_index: usize, digest: String) {
        self.set_replacement(result_index, Replacement::Text(digest));
        self.layout.frontier = Some(result_index);
    }

    /// Returns the smallest carrier in `range`. Its call is unmodified, so the model sees only calls that it made.
    fn select_carrier(&self, range: Range<usize>) -> Option<Carrier> {
        let mut best: Option<(usize, Carrier)> = None;
        for step_index in range.clone() {
            let step = &self.engine.steps[step_index];
            let call = &self.engine.calls[step.call_indexes.start];
            let Some(result) = &call.result else { continue };
            let is_first = step_index == range.start;
            let replacement = step.reduce_to_first_call(is_first);
            let keeps_text = !step.text.is_empty() && step.has_all_text(&replacement);
            // The text of a later step would precede the digest's earlier steps.
            if keeps_text && best.is_some() {
                continue;
            }
            let size = step.measure_message(&replacement);
            let text_tokens = if keeps_text { estimate_tokens(&step.text) } else { 0 };
            let reasoning_tokens = if self.profile.binds_reasoning && !is_first { 0 } else { size.reasoning };
            let penalty = if call.is_error { FAILED_CARRIER_PENALTY_TOKENS } else { 0 };
            let cost = size.content.saturating_sub(text_tokens) + reasoning_tokens + penalty;
            if best.as_ref().is_none_or(|(best_cost, _)| cost < *best_cost) {
                best = Some((cost, Carrier { step_index, replacement, result_index: result.entry_index }));
            }
        }
        best.map(|(_, carrier)| carrier)
    }

    /// Replaces each evicted result of a step that stays with a digest of that call.
    fn evict_results(&mut self, step_index: usize, evicted_calls: &FxHashSet<usize>, writer: &mut DigestWriter) {
        let engine = self.engine;
        if engine.has_foreign_edit(step_index) {
            return;
        }
        for call_index in engine.steps[step_index].call_indexes.clone() {
            let call = &engine.calls[call_index];
            let Some(result) = call.result.as_ref().filter(|_| evicted_calls.contains(&call_index)) else { continue };
            let mut digest = writer.start_digest(None);
            writer.append_call(&mut digest, call_index);
            let is_smaller = estimate_tokens(&digest) + MIN_SAVED_TOKENS <= result.tokens;
            if !call.is_evicted() && (is_smaller || engine.has_references(call)) {
                self.set_digest(result.entry_index, digest);
            }
        }
    }

    /// Removes the reasoning from the complete messages in `step_indexes`, wherever the adapter allows it.
    pub(super) fn remove_reasoning(&mut self, step_indexes: Range<usize>) {
        for step_index in step_indexes {
            let step = &self.engine.steps[step_index];
            let is_complete = *self.get_replacement(step.entry_index) == Replacement::Original;
            // Claude's reasoning must have no gaps, so it is removed even where it is no longer billed.
            let is_billed = step.reasoning_tokens > 0 && !self.profile.binds_reasoning;
            if is_complete
                && (is_billed || step.reasoning_rule == ReasoningRule::Optional)
                && !self.engine.is_reasoning_required_by_turn(step_index, self.profile)
                && let Some(replacement) = step.remove_reasoning()
            {
                self.set_replacement(step.entry_index, replacement);
            }
        }
    }

    fn get_replacement(&self, entry_index: usize) -> &Replacement {
        let change = self.layout.changes.get(&entry_index);
        change.map_or(&self.engine.entries[entry_index].replacement, |change| &change.replacement)
    }

    /// Returns the layout as it is, without accounting for reasoning that its edits invalidate.
    pub(super) fn into_layout(self) -> Layout {
        self.layout
    }

    /// Returns the layout. If the model binds reasoning, all reasoning after the first edit is discarded.
    pub(super) fn finish(mut self) -> Layout {
        let engine = self.engine;
        let Some(&first_edit) = self.layout.changes.keys().next().filter(|_| self.profile.binds_reasoning) else {
            return self.layout;
        };
        let step_indexes = engine.steps.partition_point(|step| step.entry_index < first_edit)..engine.steps.end();
        // Not every route to Claude drops invalid reasoning; some refuse the request.
        self.remove_reasoning(step_indexes.clone());
        for step in &engine.steps[step_indexes] {
            let reasoning_tokens = step.measure_message(self.get_replacement(step.entry_index)).reasoning;
            self.layout.dropped_reasoning.insert(step.entry_index, reasoning_tokens);
            self.layout.discards_reasoning |= step.reasoning_tokens > 0;
        }
        self.layout
    }
}

impl Layout {
    /// Returns the total size of the entries in `range` after the batch.
    pub(super) fn sum_tokens(&self, engine: &Engine, range: Range<usize>) -> usize {
        let mut tokens = engine.entries.sum_tokens(range.clone());
        for (&index, change) in self.changes.range(range.clone()) {
            tokens = tokens + change.tokens - engine.entries[index].size.total();
        }
        tokens.saturating_sub(self.dropped_reasoning.range(range).map(|(_, tokens)| tokens).sum())
    }
}

impl Engine {
    /// Returns the indexes of the assistant entry and the result entries of the step at `step_index`.
    pub(super) fn list_step_entries(&self, step_index: usize) -> impl Iterator<Item = usize> {
        let step = &self.steps[step_index];
        let results = self.calls[step.call_indexes.clone()].iter().filter_map(|call| call.result.as_ref());
        std::iter::once(step.entry_index).chain(results.map(|result| result.entry_index))
    }
}
