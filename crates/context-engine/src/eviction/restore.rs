//! Batches that put text back into the context.

use super::batch::{Batch, RequestContext};
use super::layout::LayoutBuilder;
use crate::edit::Replacement;
use crate::engine::Engine;
use crate::entry_state::EntryRole;
use crate::record::BatchReason;

/// The reason that `restore` changes nothing.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RestoreError {
    /// No call has the given id.
    #[error("no call in this session has the id `{0}`")]
    UnknownId(String),
    /// A compaction removed the call.
    #[error("a compaction removed the call `{0}`, so only `expand` can return it")]
    Compacted(String),
    /// The context already contains the text.
    #[error("no hidden text to restore")]
    NothingHidden,
    /// The restored context would trigger a compaction.
    #[error("the restored context would have about {prompt_tokens} tokens, but only {max_tokens} fit the window")]
    ExceedsWindow {
        /// The expected prompt size.
        prompt_tokens: usize,
        /// The compaction threshold.
        max_tokens: usize,
    },
}

impl Engine {
    /// Returns the batch that restores the step of the call `id`, or every step if `id` is `None`.
    pub fn plan_restore(&self, id: Option<&str>, request: &RequestContext) -> Result<Batch, RestoreError> {
        let profile = self.resolve_profile(request);
        let mut builder = LayoutBuilder::new(self, &profile);
        let restored_step = id.map(|id| self.find_step_index(id)).transpose()?;
        match restored_step {
            Some(step_index) => self.restore_one_step(&mut builder, step_index)?,
            None => self
                .steps
                .indexes()
                .for_each(|step_index| self.restore_step(&mut builder, step_index, !profile.binds_reasoning)),
        }
        let priced = self.price_layout(builder.finish(), &profile).ok_or(RestoreError::NothingHidden)?;
        let prompt_tokens = priced.prompt_tokens;
        if let Some(max_tokens) = request.get_compaction_threshold().filter(|&threshold| prompt_tokens > threshold) {
            return Err(RestoreError::ExceedsWindow { prompt_tokens, max_tokens });
        }
        let reason = if id.is_some() { BatchReason::RestoreCall } else { BatchReason::RestoreAll };
        let mut batch = self.create_batch(priced, reason, request);
        batch.record.restored_step = restored_step.map(|index| self.entries[self.steps[index].entry_index].id.clone());
        if id.is_none() {
            batch.record.breakpoints.clear();
        }
        Ok(batch)
    }

    fn find_step_index(&self, id: &str) -> Result<usize, RestoreError> {
        let call_index = self.resolve_call_id(id).ok_or_else(|| RestoreError::UnknownId(id.into()))?;
        let call = self.calls.get(call_index).ok_or_else(|| RestoreError::Compacted(id.into()))?;
        Ok(call.step_index)
    }

    /// Restores one step and splits the digest that contained it.
    fn restore_one_step(&self, builder: &mut LayoutBuilder, step_index: usize) -> Result<(), RestoreError> {
        let is_evicted = |index: &usize| self.calls[*index].is_evicted();
        let is_step_evicted = |index: &usize| {
            let mut call_indexes = self.steps[*index].call_indexes.clone();
            !call_indexes.is_empty() && call_indexes.all(|index| is_evicted(&index))
        };
        if !self.calls[self.steps[step_index].call_indexes.clone()].iter().any(|call| call.has_marker()) {
            return Err(RestoreError::NothingHidden);
        }
        if is_step_evicted(&step_index) {
            let preceding_count = (self.steps.start()..step_index).rev().take_while(is_step_evicted).count();
            let following_count = (step_index + 1..self.steps.end()).take_while(is_step_evicted).count();
            let evicted_calls = self.calls.indexes().filter(is_evicted).collect();
            builder.evict_calls(step_index - preceding_count..step_index, &evicted_calls);
            builder.evict_calls(step_index + 1..step_index + 1 + following_count, &evicted_calls);
        }
        self.restore_step(builder, step_index, false);
        Ok(())
    }

    /// Restores the step's calls and uncompressed results.
    ///
    /// Removable reasoning returns only if `restores_reasoning` is true. It must not leave a gap, and a model that binds
    /// reasoning does not accept it again.
    fn restore_step(&self, builder: &mut LayoutBuilder, step_index: usize, restores_reasoning: bool) {
        let step = &self.steps[step_index];
        let entry = &self.entries[step.entry_index];
        if entry.replacement != Replacement::Original {
            let replacement = step.remove_reasoning().filter(|_| !restores_reasoning);
            builder.set_replacement(step.entry_index, replacement.unwrap_or_default());
        }
        for call in &self.calls[step.call_indexes.clone()] {
            let Some(result) = &call.result else { continue };
            let replacement = if call.is_compressed { Replacement::Uncompressed } else { Replacement::Original };
            builder.set_replacement(result.entry_index, replacement);
        }
    }

    /// Returns the batch that decompresses each result whose references point to text that a compaction removed.
    ///
    /// It is planned only until the first request after the compaction, which rewrites the cache in any case.
    pub fn plan_reference_repair(&self, request: &RequestContext) -> Option<Batch> {
        self.summary_index.filter(|&index| index >= self.first_unsent_index && !self.history.is_batch_refused)?;
        let profile = self.resolve_profile(request);
        let mut builder = LayoutBuilder::new(self, &profile);
        for call in self.calls.items() {
            if let Some(result) = &call.result
                && self.has_references(call)
                && call.source_indexes.iter().any(|&index| index < self.calls.start())
            {
                builder.set_replacement(result.entry_index, Replacement::Uncompressed);
            }
        }
        let priced = self.price_layout(builder.finish(), &profile)?;
        let fits = request.get_compaction_threshold().is_none_or(|threshold| priced.prompt_tokens <= threshold);
        fits.then(|| self.create_batch(priced, BatchReason::DanglingReference, request))
    }

    /// Returns the batch that reverts every edit since the last successful request, or `None` if there is none.
    pub fn plan_rollback(&self, request: &RequestContext) -> Option<Batch> {
        let profile = self.resolve_profile(request);
        let mut builder = LayoutBuilder::new(self, &profile);
        for (&index, previous) in &self.history.unconfirmed_edits {
            // The argument stubs of version 0.1.0 cannot be recreated.
            let is_stub =
                matches!(self.entries[index].role, EntryRole::Response(_)) && *previous == Replacement::Uncompressed;
            builder.set_replacement(index, if is_stub { Replacement::Original } else { previous.clone() });
        }
        let priced = self.price_layout(builder.into_layout(), &profile)?;
        let mut batch = self.create_batch(priced, BatchReason::Rollback, request);
        batch.record.refused_batch = true;
        batch.record.breakpoints.clear();
        Some(batch)
    }
}
