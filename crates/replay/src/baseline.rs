//! Reverts the engine's changes in a session that ran with it enabled.

use crate::measured_entry::{EntryMeasurer, MeasuredEntry, replace_message};
use context_engine::{BatchRecord, CompressionRecord, EXPAND, get_original_text};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use transcript::{Block, Entry, EntryKind, Message, Role};

/// The entries that the engine added to or changed in one session.
#[derive(Default)]
pub(crate) struct Baseline {
    /// The edits of each batch, keyed by the entry index of its notice.
    edits_by_batch: FxHashMap<usize, Vec<Entry>>,
    edit_indexes: FxHashSet<usize>,
    /// The ids of the calls in responses that only call `expand`.
    expand_call_ids: FxHashSet<String>,
}

impl Baseline {
    pub(crate) fn new(entries: &[Entry]) -> Self {
        let mut baseline = Self::default();
        let mut batch_by_target: FxHashMap<String, usize> = FxHashMap::default();
        let mut latest_targets = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            if let Some(record) = BatchRecord::read(entry) {
                // Version 0.1.0 does not list the targets of a rollback, which are those of the refused batch.
                if !record.targets.is_empty() {
                    latest_targets = record.targets;
                } else if !record.refused_batch {
                    latest_targets.clear();
                }
                batch_by_target.extend(latest_targets.iter().map(|target| (target.clone(), index)));
                baseline.edits_by_batch.insert(index, Vec::new());
            } else if let EntryKind::ContextEdit { target, .. } = &entry.kind
                && let Some(batch_index) = batch_by_target.remove(target)
            {
                baseline.edits_by_batch.entry(batch_index).or_default().push(entry.clone());
                baseline.edit_indexes.insert(index);
            }
        }
        baseline
    }

    pub(crate) fn has_batches(&self) -> bool {
        !self.edits_by_batch.is_empty()
    }

    /// Returns the edits of the batch whose notice is at `entry_index`, or `None` for any other entry.
    pub(crate) fn get_batch_edits(&self, entry_index: usize) -> Option<&[Entry]> {
        self.edits_by_batch.get(&entry_index).map(Vec::as_slice)
    }

    /// Returns the entry as it would be with the engine disabled, or `None` if it would not exist.
    ///
    /// `is_engine_active` is `false` until the engine has changed the branch. Before that, `expand` is another tool.
    pub(crate) fn revert_entry(
        &mut self,
        entry_index: usize,
        recorded: &Rc<MeasuredEntry>,
        is_engine_active: bool,
        measurer: &EntryMeasurer,
    ) -> Option<Rc<MeasuredEntry>> {
        if self.edits_by_batch.contains_key(&entry_index) || self.edit_indexes.contains(&entry_index) {
            return None;
        }
        match recorded.entry.message() {
            Some(result) if result.role == Role::ToolResult && self.expand_call_ids.remove(&result.tool_call_id) => {
                None
            }
            Some(result) if is_compressed(result) => {
                let content = vec![Block::Text(get_original_text(result).into_owned())];
                let original = Message { content, details: serde_json::Value::Null, ..result.clone() };
                Some(measurer.measure_entry(replace_message(&recorded.entry, original)))
            }
            Some(response) if is_engine_active && is_expand_only(response) => {
                self.expand_call_ids.extend(response.calls().map(|(id, ..)| id.to_owned()));
                None
            }
            _ => Some(recorded.clone()),
        }
    }
}

/// Returns whether `message` is a tool result that the engine compressed.
pub(crate) fn is_compressed(message: &Message) -> bool {
    message.role == Role::ToolResult && CompressionRecord::read(&message.details).is_some()
}

fn is_expand_only(response: &Message) -> bool {
    response.calls().next().is_some() && response.calls().all(|(_, tool, _)| tool == EXPAND)
}
