//! The engine's handling of batch records and `context_edit` entries.

use super::Engine;
use crate::batch_history::Frontier;
use crate::edit::Replacement;
use crate::entry_state::{EntryRole, MESSAGE_TOKENS, Size, estimate_content_tokens};
use crate::record::{BatchReason, BatchRecord};
use prompts::context::DIGEST_HEADER;
use std::rc::Rc;
use transcript::Block;

impl Engine {
    pub(super) fn observe_record(&mut self, record: BatchRecord) {
        let find_entry = |id: &String| self.entry_index_by_id.get(id).copied();
        let targets: Vec<_> = record.targets.iter().filter_map(find_entry).collect();
        let frontier = record.frontier.as_ref().and_then(find_entry);
        let restored_entry = record.restored_step.as_ref().and_then(find_entry);
        let next_step = self.find_step_after_digests(&targets);

        let history = &mut self.history;
        history.is_batch_refused |= record.refused_batch;
        history.is_breakpoint_refused |= record.refused_breakpoint;
        history.breakpoints = record.breakpoints;
        history.missing_edit_count = targets.len();
        history.is_eviction = frontier.is_some() && restored_entry.is_none();
        let Some(&first_target) = targets.iter().min() else { return };
        history.last_request_index = self.steps.end();
        history.invalidate_from(first_target);
        history.frontiers.extend(frontier.map(|entry_index| Frontier { entry_index, next_step }));
        if !history.breakpoints.is_empty() {
            history.cache_points.extend(frontier);
        }
        match record.reason {
            Some(BatchReason::CacheCold) => self.cache.record_invalidation(),
            Some(BatchReason::RestoreAll) => history.restored_step_end = self.steps.end(),
            Some(BatchReason::Prune) => history.restored_step_end = 0,
            _ => {}
        }
        self.cache.record_edit();
        for index in targets {
            self.entries.update_entry(index, |entry| entry.expects_edit = true);
        }
        if let Some(EntryRole::Response(step_index)) = restored_entry.map(|index| self.entries[index].role) {
            self.steps[step_index].is_restored = true;
        }
        if record.discards_reasoning {
            self.discard_reasoning_from(first_target);
        }
    }

    /// Returns the first step after all digests, given the entries that a new batch edits.
    fn find_step_after_digests(&self, targets: &[usize]) -> usize {
        let mut next_step = self.history.frontiers.last().map_or(self.steps.start(), |frontier| frontier.next_step);
        for &index in targets {
            if let EntryRole::Result(call_index) = self.entries[index].role
                && let Some(call) = self.calls.get(call_index)
            {
                next_step = next_step.max(call.step_index + 1);
            }
        }
        next_step
    }

    fn discard_reasoning_from(&mut self, entry_index: usize) {
        for step_index in self.steps.partition_point(|step| step.entry_index < entry_index)..self.steps.end() {
            let step = &mut self.steps[step_index];
            step.reasoning_tokens = 0;
            self.entries.update_entry(step.entry_index, |entry| entry.size.reasoning = 0);
        }
    }

    /// Applies an edit of the entry `target_id`. `content` is `None` if the entry is removed.
    pub(super) fn observe_edit(&mut self, target_id: &str, content: Option<&[Block]>) {
        let Some(&index) = self.entry_index_by_id.get(target_id) else { return };
        let entry = &self.entries[index];
        if entry.role == EntryRole::Metadata {
            return;
        }
        let is_own = entry.expects_edit;
        let previous_replacement = entry.replacement.clone();
        let (replacement, size) = match entry.role {
            EntryRole::Response(step_index) => self.edit_response(step_index, content, is_own),
            EntryRole::Result(call_index) => self.edit_result(call_index, content, is_own),
            _ => (Replacement::Original, measure_content(content, MESSAGE_TOKENS)),
        };
        self.entries.update_entry(index, |entry| {
            entry.expects_edit = false;
            entry.has_foreign_edit = !is_own;
            entry.size = size;
            if is_own {
                entry.replacement = replacement;
            } else {
                entry.replacement = Replacement::Original;
                entry.baseline_size = size;
            }
        });
        if is_own {
            self.history.missing_edit_count = self.history.missing_edit_count.saturating_sub(1);
            self.history.unconfirmed_edits.entry(index).or_insert(previous_replacement);
        } else {
            self.history.invalidate_from(index);
        }
        self.is_line_index_stale = true;
    }

    fn edit_response(&mut self, step_index: usize, content: Option<&[Block]>, is_own: bool) -> (Replacement, Size) {
        let step = &self.steps[step_index];
        let replacement = content.map_or(Some(Replacement::Removed), |content| step.identify_replacement(content));
        let is_unmodified = is_own && replacement.is_some();
        let mut arguments = content.into_iter().flatten().filter_map(|block| match block {
            Block::ToolCall { arguments, .. } => Some(arguments),
            _ => None,
        });
        for call_index in step.call_indexes.clone() {
            let call_arguments = &mut self.calls[call_index].arguments;
            call_arguments.value = arguments.next().filter(|_| is_unmodified).cloned().map(Rc::new);
            call_arguments.is_evicted = is_own && call_arguments.value.is_none();
        }
        match replacement {
            Some(replacement) => {
                let size = step.measure_message(&replacement);
                (replacement, size)
            }
            // Version 0.1.0 replaced long arguments with markers. No `Replacement` describes such a message, so it gets
            // one that differs from every planned replacement.
            None => (Replacement::Uncompressed, measure_content(content, MESSAGE_TOKENS)),
        }
    }

    fn edit_result(&mut self, call_index: usize, content: Option<&[Block]>, is_own: bool) -> (Replacement, Size) {
        let size = measure_content(content, self.cache.get_recorded_profile().result_tokens);
        let Some(call) = self.calls.get_mut(call_index) else { return (Replacement::Original, size) };
        let Some(result) = &mut call.result else { return (Replacement::Original, size) };
        let text = match content {
            Some([Block::Text(text)]) => Some(text),
            _ => None,
        };
        let tokens = content.map(estimate_content_tokens);
        let replacement = match (text, tokens) {
            (_, None) => Replacement::Removed,
            (Some(text), _) if text.starts_with(DIGEST_HEADER) => Replacement::Text(text.clone()),
            // A stub of version 0.1.0.
            (Some(text), Some(tokens)) if tokens < result.tokens => Replacement::Text(text.clone()),
            (_, Some(tokens)) if tokens > result.tokens && call.is_compressed => Replacement::Uncompressed,
            _ => Replacement::Original,
        };
        let is_restored = matches!(replacement, Replacement::Original | Replacement::Uncompressed);
        call.is_decompressed = replacement == Replacement::Uncompressed;
        result.is_evicted = is_own && !is_restored;
        // References locate text by offset in the stored result, so they cannot point into an uncompressed one.
        let is_stored_text = is_own && replacement == Replacement::Original;
        result.value = text.filter(|_| is_stored_text).cloned().map(Rc::new);
        (replacement, size)
    }
}

fn measure_content(content: Option<&[Block]>, framing_tokens: usize) -> Size {
    Size::from_content(content.map_or(0, |content| estimate_content_tokens(content) + framing_tokens))
}
