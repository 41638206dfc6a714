//! The cost of memory's model calls in the current session.

use runtime::effects::ModelResponse;
use runtime::{EffectError, Metric, Notice, SessionContext};
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::rc::Rc;
use text::{format_token_count, format_usd, pluralize};

/// The key of a [`ModelUsage`] in a notice's details.
const USAGE_KEY: &str = "memoryUsage";

/// The totals of some model calls. The field names are also those of `progress.json`.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct ModelUsage {
    #[serde(rename = "calls")]
    pub call_count: usize,
    #[serde(rename = "tokens")]
    pub token_count: u64,
    pub usd: f64,
}

impl ModelUsage {
    pub(crate) fn from_response(response: &ModelResponse) -> Self {
        Self { call_count: 1, token_count: response.token_count, usd: response.cost_usd }
    }

    pub(crate) fn add_usage(&mut self, other: Self) {
        self.call_count += other.call_count;
        self.token_count += other.token_count;
        self.usd += other.usd;
    }

    /// Formats the totals, such as `2 calls, 12.3k tokens, $0.04`.
    pub(crate) fn format_totals(&self) -> String {
        let calls = pluralize(self.call_count, "call");
        format!("{calls}, {} tokens, {}", format_token_count(self.token_count), format_usd(self.usd))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct UsageDetails {
    memory_usage: ModelUsage,
}

/// The shared total of the session's branch. Each call is recorded as a hidden notice, so the total survives a resume.
#[derive(Clone, Default)]
pub(crate) struct SessionUsage(Rc<Cell<ModelUsage>>);

impl SessionUsage {
    pub(crate) fn record_call(&self, session: &SessionContext, usage: ModelUsage) {
        let mut total = self.0.get();
        total.add_usage(usage);
        self.0.set(total);
        let notice = Notice::info(format!("memory: {}", usage.format_totals()));
        session.notify(notice.with_details(UsageDetails { memory_usage: usage }).mark_hidden());
    }

    pub(crate) async fn restore_from_branch(&self, session: &SessionContext) -> Result<(), EffectError> {
        let mut total = ModelUsage::default();
        for usage in session.read_notice_details(USAGE_KEY).await? {
            total.add_usage(usage);
        }
        self.0.set(total);
        Ok(())
    }

    /// Returns the total as a cost, or `None` if no call was made.
    pub(crate) fn to_metric(&self) -> Option<Metric> {
        let total = self.0.get();
        (total.call_count > 0).then(|| Metric {
            saved_tokens: Some(-total.token_count.cast_signed()),
            saved_usd: Some(-total.usd),
            ..Metric::new("summarization", total.format_totals())
        })
    }
}
