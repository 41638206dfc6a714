//! Replaces a compaction with eviction where possible, and otherwise gives the summarizer the original steps.

use crate::ContextFeature;
use crate::edits::EntryEdit;
use crate::request_state::RequestState;
use runtime::FeatureResult;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The size of Pi's summarization instructions, with a margin for estimation error.
const SUMMARIZER_OVERHEAD_TOKENS: usize = 4000;

/// Pi is about to compact.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CompactionEvent {
    reason: CompactionReason,
    first_kept_entry_id: String,
}

#[derive(PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
enum CompactionReason {
    Manual,
    Threshold,
    /// Pi retries the failed request only if this compaction completes, so it is never canceled.
    Overflow,
}

/// The response to a [`CompactionEvent`].
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum CompactionDecision {
    Cancel,
    /// The summarizer receives the entries in `edits` with that content. The session is not modified.
    Summarize {
        edits: Vec<EntryEdit>,
    },
}

impl ContextFeature {
    pub(crate) async fn handle_compaction(&self, event: CompactionEvent) -> FeatureResult<CompactionDecision> {
        let state = self.prepare_planning().await?;
        if event.reason == CompactionReason::Threshold && self.evict_below_threshold(&state).await? {
            return Ok(CompactionDecision::Cancel);
        }
        let threshold = state.to_context().get_compaction_threshold().unwrap_or(usize::MAX);
        let max_tokens = threshold.saturating_sub(SUMMARIZER_OVERHEAD_TOKENS);
        let edits = self.engine.borrow().plan_summary_input(&event.first_kept_entry_id, max_tokens);
        Ok(CompactionDecision::Summarize { edits: self.resolve_edits(edits).await? })
    }

    /// Evicts if that makes the compaction unnecessary, and returns whether it is unnecessary.
    async fn evict_below_threshold(&self, state: &RequestState) -> FeatureResult<bool> {
        let request = state.to_context();
        if self.engine.borrow().is_evicted_below_threshold(&request) {
            return Ok(true);
        }
        let batch = self.can_evict(state).then(|| self.engine.borrow().plan_eviction_for_window(&request));
        let Some(batch) = batch.flatten() else { return Ok(false) };
        self.save_batch(batch, state).await?;
        Ok(true)
    }
}
