//! What the engine retains about earlier batches.

use crate::edit::Replacement;
use crate::record::Breakpoint;
use std::collections::BTreeMap;

/// The end of one batch's digests.
#[derive(Clone, Copy)]
pub(crate) struct Frontier {
    /// The entry that contains the last digest.
    pub entry_index: usize,
    /// The first step after those that the digests describe. A digest also describes steps after its own entry.
    pub next_step: usize,
}

/// The state that batches leave behind. All indexes are entry indexes unless their name says otherwise.
#[derive(Clone, Default)]
pub(crate) struct BatchHistory {
    /// The frontier of each batch whose prefix is unchanged, in ascending order.
    pub frontiers: Vec<Frontier>,
    /// The entries at which the provider has a cache entry for the current prefix, in ascending order.
    pub cache_points: Vec<usize>,
    /// The breakpoints of the latest batch.
    pub breakpoints: Vec<Breakpoint>,
    /// The content of each edited entry in the last successful request. A rollback restores it.
    pub unconfirmed_edits: BTreeMap<usize, Replacement>,
    /// The number of edits that the latest record lists and that have not been observed.
    pub missing_edit_count: usize,
    /// Whether the latest batch evicts steps, as opposed to restoring them.
    pub is_eviction: bool,
    /// The index of the first request after the latest batch or compaction.
    pub last_request_index: usize,
    /// Steps before this index were restored by `restore` without an id. Only `prune` evicts them again.
    pub restored_step_end: usize,
    pub is_batch_refused: bool,
    pub is_breakpoint_refused: bool,
}

impl BatchHistory {
    /// Removes every cache point except the frontier, which a breakpoint writes again.
    pub(crate) fn record_cache_miss(&mut self) {
        self.cache_points.clear();
        if !self.breakpoints.is_empty() {
            self.cache_points.extend(self.frontiers.last().map(|frontier| frontier.entry_index));
        }
    }

    /// Removes the frontiers and cache points whose prefix includes the entry at `entry_index`.
    pub(crate) fn invalidate_from(&mut self, entry_index: usize) {
        self.frontiers.retain(|frontier| frontier.entry_index < entry_index);
        self.cache_points.retain(|&index| index < entry_index);
    }
}
