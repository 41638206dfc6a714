//! The cost of the session's suggestion calls.

use runtime::effects::{EntryFilter, ReadBranch};
use runtime::{EffectError, Metric, SessionContext};
use serde::Deserialize;
use text::{format_token_count, format_usd, pluralize};

/// The `kind` of the usage entry that Pi stores for each call.
pub(crate) const USAGE_KIND: &str = "suggestion";

#[derive(Deserialize)]
struct UsageEntry {
    kind: String,
    usage: StoredUsage,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredUsage {
    total_tokens: u64,
    cost: StoredCost,
}

#[derive(Deserialize)]
struct StoredCost {
    total: f64,
}

#[derive(Default)]
pub(crate) struct UsageTotals {
    call_count: usize,
    token_count: u64,
    cost_usd: f64,
}

impl UsageTotals {
    /// Sums the usage entries of the branch.
    pub(crate) async fn read_from_branch(session: &SessionContext) -> Result<Self, EffectError> {
        let filters = vec![EntryFilter { entry_type: Some("usage"), ..EntryFilter::default() }];
        let page = session.request(ReadBranch { filters, ..ReadBranch::default() }).await?;
        let mut totals = Self::default();
        for entry in page.entries.iter().filter_map(|entry| UsageEntry::deserialize(entry).ok()) {
            if entry.kind == USAGE_KIND {
                totals.record_call(entry.usage.total_tokens, entry.usage.cost.total);
            }
        }
        Ok(totals)
    }

    /// Adds a call, unless it used no tokens.
    pub(crate) fn record_call(&mut self, token_count: u64, cost_usd: f64) {
        self.call_count += usize::from(token_count > 0);
        self.token_count += token_count;
        self.cost_usd += cost_usd;
    }

    /// Returns `None` if no call was made.
    pub(crate) fn to_metric(&self) -> Option<Metric> {
        let calls = pluralize(self.call_count, "call");
        let value =
            format!("{} for {calls}, {} tokens", format_usd(self.cost_usd), format_token_count(self.token_count));
        (self.call_count > 0).then(|| Metric {
            saved_tokens: Some(-self.token_count.cast_signed()),
            saved_usd: Some(-self.cost_usd),
            ..Metric::new("suggestions", value)
        })
    }
}
