//! The input of Pi's summarizer: the original steps, as far as they fit its context window.

use super::digest::DigestWriter;
use crate::edit::{Edit, Replacement};
use crate::engine::Engine;
use crate::entry_state::EntryRole;
use rustc_hash::FxHashSet;
use transcript::estimate_tokens;

/// Pi passes only the first 2,000 characters of each result to the summarizer. Dense text has 2.5 per token.
const MAX_RESULT_TOKENS: usize = 800;

impl Engine {
    /// Returns the content for the summarizer of each hidden entry before `first_kept_id`.
    ///
    /// Steps are restored newest first while the input stays within `max_tokens`. For each other step,
    /// its digest lines replace the assistant message, which Pi does not truncate.
    pub fn plan_summary_input(&self, first_kept_id: &str, max_tokens: usize) -> Vec<Edit> {
        let Some(&first_kept) = self.entry_index_by_id.get(first_kept_id) else { return Vec::new() };
        // Pi moves the cut before removed entries, but their digest may be on the summarized side.
        let first_visible = (first_kept..self.entries.end()).find(|&index| self.entries[index].size.total() > 0);
        let end = first_visible.unwrap_or(self.entries.end());
        let step_indexes = self.steps.start()..self.steps.partition_point(|step| step.entry_index < end);

        let mut writer = DigestWriter::new(self, step_indexes.start);
        let mut hidden_steps = Vec::new();
        let mut hidden_entries = FxHashSet::default();
        for step_index in step_indexes {
            let calls = &self.calls[self.steps[step_index].call_indexes.clone()];
            if calls.iter().any(|call| call.has_marker()) && !self.has_foreign_edit(step_index) {
                let mut digest = writer.start_digest(None);
                writer.append_step(&mut digest, step_index, true);
                hidden_steps.push((step_index, digest));
                hidden_entries.extend(self.list_step_entries(step_index));
            }
        }
        let other_entries = (self.entries.start()..end).filter(|index| !hidden_entries.contains(index));
        let mut input_tokens: usize = other_entries.map(|index| self.estimate_summary_tokens(index)).sum();
        input_tokens += hidden_steps.iter().map(|(_, digest)| estimate_tokens(digest)).sum::<usize>();

        let max_estimated_tokens = (max_tokens as f64 / self.prompt_size.get_ratio().max(1.0)) as usize;
        let mut edits = Vec::new();
        for (step_index, digest) in hidden_steps.into_iter().rev() {
            let step_tokens: usize =
                self.list_step_entries(step_index).map(|index| self.estimate_summary_tokens(index)).sum();
            let tokens_with_step = input_tokens + step_tokens - estimate_tokens(&digest);
            let fits = tokens_with_step <= max_estimated_tokens;
            if fits {
                input_tokens = tokens_with_step;
            }
            for index in self.list_step_entries(step_index) {
                let entry = &self.entries[index];
                let replacement = match entry.role {
                    EntryRole::Response(_) if !fits => Replacement::Text(digest.clone()),
                    _ if !fits => Replacement::Removed,
                    EntryRole::Result(call_index) if self.calls[call_index].is_compressed => Replacement::Uncompressed,
                    _ => Replacement::Original,
                };
                edits.push(Edit { target: entry.id.clone(), replacement });
            }
        }
        edits
    }

    /// Returns the size of the original entry at `index` in the summarizer's input.
    fn estimate_summary_tokens(&self, index: usize) -> usize {
        let entry = &self.entries[index];
        let tokens = entry.baseline_size.content.max(entry.stored_tokens);
        match entry.role {
            EntryRole::Result(_) | EntryRole::UnmatchedResult => tokens.min(MAX_RESULT_TOKENS),
            _ => tokens,
        }
    }
}
