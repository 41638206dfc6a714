//! The entries of one scenario's branch, with running totals and an undo log.

use crate::category::{CostCategory, PerCategory};
use crate::measured_entry::MeasuredEntry;
use crate::reference_index::ReferenceId;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What is sent for one entry.
#[derive(Clone)]
pub(crate) struct Content {
    pub measured: Rc<MeasuredEntry>,
    /// `false` after the provider has dropped the entry's reasoning.
    pub includes_reasoning: bool,
}

impl Content {
    pub(crate) fn new(measured: Rc<MeasuredEntry>) -> Self {
        Self { measured, includes_reasoning: true }
    }

    pub(crate) fn get_tokens(&self) -> PerCategory {
        let mut tokens = self.measured.tokens;
        if !self.includes_reasoning {
            tokens[CostCategory::Reasoning] = 0.0;
        }
        tokens
    }
}

/// One entry of the branch.
pub(crate) struct Slot {
    /// The entry's index in the file; `None` for a simulated entry.
    pub entry_index: Option<usize>,
    /// The entry as it was appended.
    pub stored: Rc<MeasuredEntry>,
    /// `None` if nothing is sent.
    pub content: Option<Content>,
    /// The value of `SlotList::request_count` when `content` was set.
    first_request: usize,
}

/// How often one entry of the file was sent, over all branches.
#[derive(Clone, Copy, Default)]
pub(crate) struct SentTotals {
    pub request_count: usize,
    pub tokens: f64,
}

/// A state that [`SlotList::roll_back`] can return to.
pub(crate) struct SlotCheckpoint {
    slot_count: usize,
    undo_log_length: usize,
}

/// The slots of the current branch, in order.
pub(crate) struct SlotList {
    slots: Vec<Slot>,
    index_by_id: FxHashMap<String, usize>,
    /// The index and previous content of each changed slot.
    undo_log: Vec<(usize, Option<Content>)>,
    tokens: PerCategory,
    /// For each reference, the number of slots whose content contains it.
    reference_counts: Vec<usize>,
    /// The number of requests on all branches so far.
    request_count: usize,
    sent_totals: Vec<SentTotals>,
}

impl SlotList {
    pub(crate) fn new(entry_count: usize, reference_count: usize) -> Self {
        Self {
            slots: Vec::new(),
            index_by_id: FxHashMap::default(),
            undo_log: Vec::new(),
            tokens: PerCategory::default(),
            reference_counts: vec![0; reference_count],
            request_count: 0,
            sent_totals: vec![SentTotals::default(); entry_count],
        }
    }

    pub(crate) fn as_slice(&self) -> &[Slot] {
        &self.slots
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Returns the estimated size of all content.
    pub(crate) fn tokens(&self) -> PerCategory {
        self.tokens
    }

    pub(crate) fn find_index(&self, entry_id: &str) -> Option<usize> {
        self.index_by_id.get(entry_id).copied()
    }

    pub(crate) fn find_slot(&self, entry_id: &str) -> Option<&Slot> {
        self.find_index(entry_id).map(|index| &self.slots[index])
    }

    pub(crate) fn contains_reference(&self, reference: ReferenceId) -> bool {
        self.reference_counts[reference] > 0
    }

    /// Returns the totals of the entry at `entry_index`. They are complete once the entry has been rolled back.
    pub(crate) fn get_sent_totals(&self, entry_index: usize) -> SentTotals {
        self.sent_totals[entry_index]
    }

    pub(crate) fn record_request(&mut self) {
        self.request_count += 1;
    }

    pub(crate) fn push(&mut self, entry_index: Option<usize>, measured: Rc<MeasuredEntry>) {
        let index = self.slots.len();
        let content = (measured.tokens.sum() > 0.0).then(|| Content::new(measured.clone()));
        self.index_by_id.insert(measured.entry.id.clone(), index);
        self.slots.push(Slot { entry_index, stored: measured, content: None, first_request: self.request_count });
        self.replace_content(index, content);
    }

    pub(crate) fn set_content(&mut self, index: usize, content: Option<Content>) {
        let previous = self.replace_content(index, content);
        self.undo_log.push((index, previous));
    }

    pub(crate) fn create_checkpoint(&self) -> SlotCheckpoint {
        SlotCheckpoint { slot_count: self.slots.len(), undo_log_length: self.undo_log.len() }
    }

    /// Reverts all changes since `checkpoint`, in time proportional to their number.
    pub(crate) fn roll_back(&mut self, checkpoint: SlotCheckpoint) {
        for (index, content) in self.undo_log.split_off(checkpoint.undo_log_length).into_iter().rev() {
            self.replace_content(index, content);
        }
        for index in checkpoint.slot_count..self.slots.len() {
            self.replace_content(index, None);
            self.index_by_id.remove(&self.slots[index].stored.entry.id);
        }
        self.slots.truncate(checkpoint.slot_count);
    }

    /// Removes all slots, which completes their totals.
    pub(crate) fn clear(&mut self) {
        self.undo_log.clear();
        self.roll_back(SlotCheckpoint { slot_count: 0, undo_log_length: 0 });
    }

    fn replace_content(&mut self, index: usize, content: Option<Content>) -> Option<Content> {
        let slot = &mut self.slots[index];
        if let Some(previous) = &slot.content {
            let tokens = previous.get_tokens();
            self.tokens -= tokens;
            for &reference in &previous.measured.references {
                self.reference_counts[reference] -= 1;
            }
            if let Some(entry_index) = slot.entry_index {
                let request_count = self.request_count - slot.first_request;
                self.sent_totals[entry_index].request_count += request_count;
                self.sent_totals[entry_index].tokens += tokens.sum() * request_count as f64;
            }
        }
        if let Some(content) = &content {
            self.tokens += content.get_tokens();
            for &reference in &content.measured.references {
                self.reference_counts[reference] += 1;
            }
        }
        slot.first_request = self.request_count;
        std::mem::replace(&mut slot.content, content)
    }
}
