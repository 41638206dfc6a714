//! The session's counters and token savings. Each notice stores a snapshot, from which they are restored.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use runtime::{EffectError, Metric, SessionContext};
use serde::{Deserialize, Serialize};

use crate::gain::{GainScope, GainSummary, read_gain};

/// Bounds the delay that reading the baseline adds to the first rewritten command.
const BASELINE_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Counts {
    pub rewrites: u32,
    /// Calls that ran unmodified because of a check or rtk's response.
    pub passthroughs: u32,
    /// Calls that ran unmodified because rtk was unusable.
    pub fallbacks: u32,
    pub errors: u32,
    pub cache_hits: u32,
}

/// The fields that are added to the details of a notice.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StatsSnapshot {
    rtk_counts: Counts,
    rtk_saved_tokens: i64,
}

pub(crate) struct SessionStats {
    session: SessionContext,
    counts: RefCell<Counts>,
    saved_tokens: Cell<i64>,
    has_requested_baseline: Cell<bool>,
    /// The project's totals at the latest reading.
    previous_gain: Cell<Option<GainSummary>>,
    /// The number of finished rtk commands whose savings are not yet in `saved_tokens`.
    unmeasured_command_count: Cell<usize>,
}

impl SessionStats {
    pub(crate) fn new(session: SessionContext) -> Self {
        Self {
            session,
            counts: RefCell::default(),
            saved_tokens: Cell::default(),
            has_requested_baseline: Cell::default(),
            previous_gain: Cell::default(),
            unmeasured_command_count: Cell::default(),
        }
    }

    pub(crate) async fn restore_snapshot(&self) -> Result<(), EffectError> {
        let counts = self.session.read_notice_details("rtkCounts").await?.pop();
        let saved_tokens = self.session.read_notice_details("rtkSavedTokens").await?.pop();
        self.counts.replace(counts.unwrap_or_default());
        self.saved_tokens.set(saved_tokens.unwrap_or_default());
        Ok(())
    }

    pub(crate) fn counts(&self) -> Counts {
        *self.counts.borrow()
    }

    pub(crate) fn update_counts(&self, update: impl FnOnce(&mut Counts)) {
        update(&mut self.counts.borrow_mut());
    }

    pub(crate) fn take_snapshot(&self) -> StatsSnapshot {
        StatsSnapshot { rtk_counts: self.counts(), rtk_saved_tokens: self.saved_tokens.get() }
    }

    /// Reads rtk's totals before the first rewritten command of this process runs.
    pub(crate) async fn read_baseline(&self, binary_path: &str) {
        if !self.has_requested_baseline.replace(true) {
            self.session.with_timeout(BASELINE_TIMEOUT, self.measure_savings(binary_path)).await;
        }
    }

    pub(crate) fn record_finished_commands(&self, command_count: usize) {
        self.unmeasured_command_count.update(|count| count + command_count);
    }

    /// Adds the savings of the commands that finished since the previous reading, from the change in rtk's totals.
    ///
    /// Other sessions in the project add to the same totals, so the change is prorated by the number of commands.
    pub(crate) async fn measure_savings(&self, binary_path: &str) {
        let Ok(current) = read_gain(&self.session, binary_path, GainScope::Project).await else { return };
        let own_count = self.unmeasured_command_count.take();
        let Some(previous) = self.previous_gain.replace(Some(current)) else { return };
        let total_count = current.command_count.saturating_sub(previous.command_count);
        if total_count > 0 {
            let total_savings = (current.saved_tokens - previous.saved_tokens).max(0);
            let own_savings = total_savings * own_count.min(total_count) as i64 / total_count as i64;
            self.saved_tokens.update(|tokens| tokens + own_savings);
        }
    }

    /// Returns the saved tokens as text, or `None` if no command was rewritten.
    pub(crate) fn format_savings(&self) -> Option<String> {
        let tokens = text::format_token_count(self.saved_tokens.get().unsigned_abs());
        (self.counts().rewrites > 0).then(|| format!("{tokens} tokens, by rtk's estimate"))
    }

    pub(crate) fn list_metrics(&self) -> Vec<Metric> {
        let counts = self.counts();
        if !self.session.settings().rtk.enabled && counts.rewrites == 0 {
            return Vec::new();
        }
        let mut metrics = vec![
            Metric::new("rewrites", counts.rewrites.to_string()),
            Metric::new("fallbacks", counts.fallbacks.to_string()),
        ];
        if let Some(savings) = self.format_savings() {
            let saved_tokens = Some(self.saved_tokens.get());
            metrics.push(Metric { saved_tokens, ..Metric::new("estimated saving", savings) });
        }
        metrics
    }
}
