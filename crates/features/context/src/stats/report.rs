//! The figures of `/optimizer stats`. Their serialized form is the `stats` field of the notice's details.

use context_engine::{CacheStatus, ContextCategory, ItemSource, ItemState, MarkerId};
use providers::CacheMissCause;
use runtime::Metric;
use serde::Serialize;
use std::collections::BTreeMap;

/// A snapshot of the session. Token counts are scaled to the provider's count.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StatsReport {
    pub model: String,
    /// The size of the next request. It equals the sum of `categories`.
    pub used_tokens: usize,
    /// The prompt size that the provider reported for the latest request.
    pub reported_tokens: Option<usize>,
    pub window_tokens: Option<usize>,
    /// The size above which Pi compacts. `None` if automatic compaction is off.
    pub compaction_tokens: Option<usize>,
    /// The space below `compaction_tokens`, or else below `window_tokens`.
    pub free_tokens: Option<usize>,
    pub categories: BTreeMap<ContextCategory, usize>,
    /// Largest first.
    pub tool_definitions: Vec<ToolGroup>,
    pub cache: CacheReport,
    pub features: Vec<FeatureMetric>,
    pub hidden: HiddenTotals,
    pub retrievals: Retrievals,
    /// Largest first.
    pub largest_items: Vec<Item>,
    /// Most hidden tokens first.
    pub hidden_items: Vec<Item>,
}

/// The active tools of one extension or MCP server.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolGroup {
    pub owner: String,
    pub tool_count: usize,
    pub tokens: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CacheReport {
    #[serde(flatten)]
    pub state: CacheState,
    pub request_count: usize,
    /// Oldest first.
    pub misses: Vec<MissRecord>,
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum CacheState {
    /// The branch has no request with usage.
    Unused,
    Absent,
    Cold {
        idle_seconds: u64,
    },
    Warm {
        remaining_seconds: u64,
        is_partial: bool,
    },
}

impl From<CacheStatus> for CacheState {
    fn from(status: CacheStatus) -> Self {
        match status {
            CacheStatus::Absent => Self::Absent,
            CacheStatus::Cold { idle_time } => Self::Cold { idle_seconds: idle_time.as_secs() },
            CacheStatus::Warm { remaining_time, is_partial } => {
                Self::Warm { remaining_seconds: remaining_time.as_secs(), is_partial }
            }
        }
    }
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MissRecord {
    /// The one-based number of the request on this branch.
    pub request: usize,
    pub cause: CacheMissCause,
    pub tokens: usize,
    /// The cost in excess of a cache read.
    pub usd: f64,
    pub idle_seconds: u64,
}

#[derive(Serialize)]
pub(super) struct FeatureMetric {
    pub feature: &'static str,
    #[serde(flatten)]
    pub metric: Metric,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HiddenTotals {
    pub tokens: usize,
    pub compressed_count: usize,
    pub evicted_count: usize,
    pub compacted_count: usize,
}

/// How often the model needed hidden text again.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Retrievals {
    pub expand_count: usize,
    pub repeat_count: usize,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Item {
    /// `None` for a message.
    pub id: Option<MarkerId>,
    pub label: String,
    pub tokens: usize,
    pub hidden_tokens: usize,
    pub state: ItemState,
    pub is_protected: bool,
    #[serde(skip)]
    pub source: ItemSource,
    #[serde(skip)]
    pub protection_pattern: Option<String>,
}
