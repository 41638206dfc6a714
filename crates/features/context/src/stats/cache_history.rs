//! Tracks the usage of the branch's requests and finds their cache misses.

use super::report::MissRecord;
use context_engine::BatchRecord;
use providers::{CacheMissDetector, Model};
use transcript::{Entry, EntryKind, Role, UsageBreakdown};

/// The usage history of a branch.
#[derive(Default)]
pub(crate) struct CacheHistory {
    /// The selected model, which supplies the cache lifetime of its responses.
    model: Model,
    detector: CacheMissDetector,
    pub(super) request_count: usize,
    pub(super) misses: Vec<MissRecord>,
    pub(super) latest_usage: Option<UsageBreakdown>,
    /// Whether an edit or a compaction changed the prompt after the request of `latest_usage`.
    pub(super) is_usage_stale: bool,
}

impl CacheHistory {
    pub(crate) fn set_model(&mut self, model: &Model) {
        self.model.clone_from(model);
    }

    /// Discards the history before the first entry of a branch is observed.
    pub(crate) fn start_branch(&mut self) {
        let model = std::mem::take(&mut self.model);
        *self = Self { model, detector: CacheMissDetector::with_compactions(), ..Self::default() };
    }

    /// Processes the next entry of the branch.
    pub(crate) fn observe_entry(&mut self, entry: &Entry) {
        let model = &self.model;
        if BatchRecord::read(entry).is_some() {
            self.detector.record_eviction();
        }
        self.is_usage_stale |= matches!(entry.kind, EntryKind::ContextEdit { .. } | EntryKind::Compaction { .. });
        let response = entry.message().filter(|message| message.role == Role::Assistant);
        if let Some(response) = response.filter(|response| response.usage.tokens.prompt() > 0.0) {
            self.request_count += 1;
            if !response.is_failed() {
                self.latest_usage = Some(response.usage.tokens);
                self.is_usage_stale = false;
            }
        }
        let is_same_model =
            response.is_some_and(|response| response.provider == model.provider && response.model == model.id);
        if let Some(miss) = self.detector.observe_entry(entry, is_same_model.then_some(model)) {
            self.misses.push(MissRecord {
                request: self.request_count,
                cause: miss.cause,
                tokens: miss.tokens as usize,
                usd: miss.usd,
                idle_seconds: miss.idle_time.as_secs(),
            });
        }
    }
}
