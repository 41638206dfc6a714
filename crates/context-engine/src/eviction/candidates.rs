//! Selection of the calls that may be evicted.

use crate::call::{Call, is_same_path};
use crate::classify::OutputKind;
use crate::edit::Replacement;
use crate::engine::Engine;
use crate::protection::ProtectionRules;
use crate::step::ReasoningRule;
use providers::{Profile, ReasoningRetention};
use rustc_hash::FxHashSet;

/// The steps of this many latest requests are never evicted.
pub(super) const PROTECTED_REQUEST_COUNT: usize = 6;
/// A file that one of this many latest requests accessed is in use, and its latest text and edits are kept.
const IN_USE_REQUEST_COUNT: usize = 3;

/// The inputs of the selection.
pub(super) struct SelectionOptions<'a> {
    /// The index of the first step to consider.
    pub first_step: usize,
    /// Steps before this index stay because the user restored them.
    pub restored_step_end: usize,
    pub protection: &'a ProtectionRules,
    pub profile: &'a Profile,
}

/// What the calls after the current one require. The selection visits calls from newest to oldest.
#[derive(Default)]
struct LaterUsage<'a> {
    /// The calls that a remaining result refers to.
    source_indexes: FxHashSet<usize>,
    paths_in_use: FxHashSet<&'a str>,
    /// The files that were written or read entirely.
    superseded_paths: FxHashSet<&'a str>,
    has_todo_list: bool,
}

impl LaterUsage<'_> {
    /// Returns whether `path` is in use, and no later call contains the whole file.
    fn needs_text_of(&self, path: &str) -> bool {
        let contains_path = |paths: &FxHashSet<&str>| paths.iter().any(|other| is_same_path(other, path));
        contains_path(&self.paths_in_use) && !contains_path(&self.superseded_paths)
    }
}

impl Engine {
    /// Returns the index of the first step that is protected because it is recent.
    pub(super) fn get_first_protected_step(&self) -> usize {
        self.steps.end().saturating_sub(PROTECTED_REQUEST_COUNT).max(self.steps.start())
    }

    /// Returns the indexes of the calls that are evicted after a batch, including those that already are.
    pub(super) fn select_evicted_calls(&self, options: &SelectionOptions) -> FxHashSet<usize> {
        let mut later = LaterUsage::default();
        let mut selected = FxHashSet::default();
        for step_index in (options.first_step..self.steps.end()).rev() {
            let is_step_pinned = self.is_step_pinned(step_index, options);
            for call_index in self.steps[step_index].call_indexes.clone().rev() {
                let call = &self.calls[call_index];
                let is_needed = self.is_call_needed(call_index, call, &mut later);
                let is_pinned = is_step_pinned || is_needed || call.is_protected(options.protection);
                if call.is_evicted() || !is_pinned {
                    selected.insert(call_index);
                } else if self.has_references(call) {
                    later.source_indexes.extend(&call.source_indexes);
                }
            }
        }
        selected
    }

    /// Returns whether the context contains references in the result of `call`.
    pub(super) fn has_references(&self, call: &Call) -> bool {
        let Some(result) = call.result.as_ref().filter(|_| !call.source_indexes.is_empty()) else { return false };
        let entry = &self.entries[result.entry_index];
        entry.replacement == Replacement::Original && !entry.has_foreign_edit
    }

    /// Returns whether another extension or Pi edited an entry of the step at `step_index`.
    pub(super) fn has_foreign_edit(&self, step_index: usize) -> bool {
        let step = &self.steps[step_index];
        let mut results = self.calls[step.call_indexes.clone()].iter().filter_map(|call| call.result.as_ref());
        self.entries[step.entry_index].has_foreign_edit
            || results.any(|result| self.entries[result.entry_index].has_foreign_edit)
    }

    fn is_step_pinned(&self, step_index: usize, options: &SelectionOptions) -> bool {
        let step = &self.steps[step_index];
        step_index >= self.get_first_protected_step()
            || step_index < options.restored_step_end
            || step.is_restored
            || step.has_ambiguous_calls
            || self.has_foreign_edit(step_index)
            || self.is_reasoning_required_by_turn(step_index, options.profile)
    }

    /// Older Claude models disable thinking unless the current turn starts with a reasoning block.
    pub(super) fn is_reasoning_required_by_turn(&self, step_index: usize, profile: &Profile) -> bool {
        let step = &self.steps[step_index];
        profile.reasoning_retention == ReasoningRetention::CurrentTurn
            && step.reasoning_rule == ReasoningRule::Optional
            && step.is_first_of_turn
            && step.reasoning_tokens > 0
    }

    /// Returns whether the model is likely to need the text of `call`, and records `call` in `later`.
    fn is_call_needed<'a>(&self, call_index: usize, call: &'a Call, later: &mut LaterUsage<'a>) -> bool {
        let age = self.steps.end() - call.step_index;
        let path = call.path.as_deref().filter(|_| !call.is_error);
        if age <= IN_USE_REQUEST_COUNT {
            later.paths_in_use.extend(path);
        }
        let is_repeated = self.latest_call_by_signature.get(&call.signature).is_some_and(|&index| index > call_index);
        let content_path = path.filter(|_| call.kind == OutputKind::File || call.is_file_change());
        let has_file_text = !call.is_error && (call.kind == OutputKind::File || call.is_file_change());
        let is_file_in_use = has_file_text && !is_repeated && call.list_paths().any(|path| later.needs_text_of(path));
        if call.is_whole_file {
            later.superseded_paths.extend(content_path);
        }
        let is_todo_list = call.kind == OutputKind::Todo && !call.is_error;
        let is_current_todo_list = is_todo_list && !later.has_todo_list;
        later.has_todo_list |= is_todo_list;

        call.kind == OutputKind::Instructions
            || is_current_todo_list
            || is_file_in_use
            || later.source_indexes.contains(&call_index)
    }
}
