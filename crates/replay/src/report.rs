//! The results of a replay. Their serialized field names are documented and stored in sessions and reports.
//!
//! Amounts come in pairs. `usd` covers only the requests whose prices are known. `cost` covers all requests, with
//! typical prices for the others, and is therefore shown only as a percentage.

use crate::scenario::{PerScenario, Scenario};
use providers::CacheMissCause;
use serde::Serialize;
use std::ops::AddAssign;
use ts_rs::TS;

/// The results for a set of session files. It contains no file names, and no conversation text unless
/// `ReplayOptions::includes_private_details` is set.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SavingsReport {
    /// The number of sessions with at least one request.
    pub session_count: usize,
    /// The start of the earliest session, in milliseconds since the Unix epoch; 0 if unknown.
    pub first_ms: i64,
    /// The time of the latest entry, in milliseconds since the Unix epoch.
    pub last_ms: i64,
    /// The number of malformed lines and entries of unknown type.
    pub skipped_lines: usize,
    /// The number of files that could not be read as sessions.
    pub refused_files: usize,
    /// The files that were not read completely or contributed nothing.
    pub file_issues: Vec<FileIssue>,
    /// The totals over all sessions.
    pub bill: CostSummary,
    /// The member of each amount pair from which a view takes both its percentages and its amounts.
    pub basis: CostBasis,
    /// The fraction of its `off` cost that the median session saves.
    pub median: PerScenario,
    /// The bill by category, in descending order of `cost.off`.
    pub kinds: Vec<CategoryCost>,
    /// The recorded cost of the category "Cache misses" by cause, in descending order.
    pub cache_misses: Vec<CacheMissSummary>,
    /// The effect of `PI_CACHE_RETENTION=long`; `None` if no request could have used it.
    pub one_hour_cache: Option<OneHourCacheSummary>,
    /// The totals over the sessions that ran with the engine enabled; `None` if there are none.
    pub actual: Option<ActualSavings>,
    /// The changes that would have reduced the recorded cost, in descending order of saving. Their savings overlap.
    pub actions: Vec<Action>,
    /// The most expensive sessions, in descending order of `cost.recorded`.
    pub sessions: Vec<SessionReport>,
}

/// Selects one member of each amount pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CostBasis {
    /// Most of the cost is priced. Show amounts and percentages from `usd`.
    Usd,
    /// Most of the cost is unpriced. Show percentages from `cost`, without amounts.
    #[default]
    Cost,
}

impl CostBasis {
    /// Returns the argument that this basis denotes.
    pub fn select_value<T>(self, usd: T, cost: T) -> T {
        match self {
            Self::Usd => usd,
            Self::Cost => cost,
        }
    }
}

/// Request counts, costs and token counts.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CostSummary {
    /// The number of recorded requests.
    pub requests: usize,
    /// The number of requests whose prices are known.
    pub priced_requests: usize,
    /// The number of priced requests that recorded no cost, and therefore use their model's prices.
    pub list_priced_requests: usize,
    /// The cost of the priced requests.
    pub usd: PerScenario,
    /// The cost of all requests.
    pub cost: PerScenario,
    /// The number of prompt tokens.
    pub tokens: PerScenario,
    /// The number of responses that called `expand`.
    pub expands: PerScenario,
    /// The number of eviction batches.
    pub batches: PerScenario,
}

impl AddAssign<&Self> for CostSummary {
    fn add_assign(&mut self, other: &Self) {
        self.requests += other.requests;
        self.priced_requests += other.priced_requests;
        self.list_priced_requests += other.list_priced_requests;
        self.usd += other.usd;
        self.cost += other.cost;
        self.tokens += other.tokens;
        self.expands += other.expands;
        self.batches += other.batches;
    }
}

/// One line of the bill.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CategoryCost {
    /// The category's label.
    pub kind: &'static str,
    /// The cost in all requests.
    pub cost: PerScenario,
    /// The cost in the priced requests.
    pub usd: PerScenario,
}

/// The recorded cache misses that have one cause.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CacheMissSummary {
    /// The cause.
    pub cause: CacheMissCause,
    /// The cause's label.
    pub label: &'static str,
    /// The number of requests.
    pub count: usize,
    /// The number of tokens that were billed again.
    pub tokens: f64,
    /// Their cost in excess of cache reads, in all requests.
    pub cost: f64,
    /// The same in the priced requests.
    pub usd: f64,
}

/// The difference between the recorded sessions and the same sessions with a one-hour cache.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OneHourCacheSummary {
    /// The number of requests that used a five-minute cache on a route that offers one hour.
    pub requests: usize,
    /// The number of their cache misses that would have been hits.
    pub avoided_misses: usize,
    /// The saving in all requests; negative if the higher write price outweighs the avoided misses.
    pub saved_cost: f64,
    /// The same in the priced requests.
    pub saved_usd: f64,
}

/// What the engine did in the sessions that ran with it enabled.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ActualSavings {
    /// The number of such sessions.
    pub session_count: usize,
    /// Their totals. The saving is the difference between `off` and `recorded`.
    pub bill: CostSummary,
    /// The number of reads and searches that repeated an evicted call instead of calling `expand`.
    pub repeated_calls: usize,
}

/// A recommended change.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    /// Identifies the change.
    pub kind: ActionKind,
    /// An imperative description.
    pub title: &'static str,
    /// The command that applies it.
    pub command: &'static str,
    /// The reduction of `bill.cost.recorded`.
    pub saved_cost: f64,
    /// The reduction of `bill.usd.recorded`.
    pub saved_usd: f64,
    /// Whether the saving is an upper bound rather than the result of a replay.
    pub is_upper_bound: bool,
}

/// Identifies an [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ActionKind {
    /// Set `context.level` to `deep`.
    EnableDeep,
    /// Set `context.level` to `lean`.
    EnableLean,
    /// Set `PI_CACHE_RETENTION=long`.
    EnableOneHourCache,
    /// Start a new session before switching models.
    AvoidModelSwitches,
}

/// A file that was not read completely or contributed nothing.
#[derive(Clone, Debug, Serialize, TS)]
pub struct FileIssue {
    /// The file's zero-based index in the input.
    pub number: usize,
    /// The type of issue.
    pub kind: FileIssueKind,
    /// The issue and what was read, as a predicate that follows the file's name.
    pub message: String,
}

/// The type of a [`FileIssue`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FileIssueKind {
    /// The file is unreadable, empty, too large or not a session.
    Rejected,
    /// The last line is incomplete.
    Truncated,
    /// Other lines are malformed or of an unknown type.
    SkippedLines,
    /// All its requests were counted in an earlier file.
    Duplicate,
    /// The session contains no request.
    NoRequests,
}

/// The results for one session.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionReport {
    /// The file's zero-based index in the input. Views display `number + 1`.
    pub number: usize,
    /// The session's start, in milliseconds since the Unix epoch; 0 if unknown.
    pub started_ms: i64,
    /// The model of the last request.
    pub model: String,
    /// The session's totals.
    pub bill: CostSummary,
    /// The prompt size of each request.
    pub timeline: Timeline,
    /// The largest messages, in descending order of size.
    pub largest: Vec<LargestItem>,
}

/// The prompt tokens of each request, one branch at a time.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Timeline {
    /// With the engine disabled.
    pub off: Vec<usize>,
    /// At level `lean`.
    pub lean: Vec<usize>,
    /// At level `deep`.
    pub deep: Vec<usize>,
    /// The indexes of the requests that follow an eviction batch at level `deep`.
    pub batches: Vec<usize>,
}

impl Timeline {
    pub(crate) fn push_request(&mut self, scenario: Scenario, prompt_tokens: f64, follows_batch: bool) {
        let sizes = match scenario {
            Scenario::Recorded => return,
            Scenario::Off => &mut self.off,
            Scenario::Lean => &mut self.lean,
            Scenario::Deep => &mut self.deep,
        };
        if follows_batch {
            self.batches.push(sizes.len());
        }
        sizes.push(prompt_tokens.round() as usize);
    }
}

/// One of a session's largest messages.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LargestItem {
    /// The index of its entry in the file, which equals that of its [`MessageComparison`].
    pub entry_index: usize,
    /// The label of its main category.
    pub kind: &'static str,
    /// The label of its tool call. Empty unless `ReplayOptions::includes_private_details` is set.
    pub subject: String,
    /// The index of the first request that contains it.
    pub request: usize,
    /// Its size, which equals `originalTokens` of its [`MessageComparison`].
    pub tokens: usize,
    /// The number of requests that contain it with the engine disabled.
    pub times_sent: usize,
    /// Its tokens summed over all requests.
    pub sent: PerScenario,
}

/// One message of one request, with and without the engine.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MessageComparison {
    /// The index of its entry in the file; `None` for a simulated `expand` call or result.
    pub entry_index: Option<usize>,
    /// The label of its main category.
    pub kind: &'static str,
    /// The label of its tool call.
    pub subject: String,
    /// What the engine did to it.
    pub change: MessageChange,
    /// Its text with the engine disabled; empty if `change` is `Added`.
    pub original: String,
    /// The text that is sent; `None` if `change` is `Unchanged` or `Evicted`.
    pub sent: Option<String>,
    /// The size of `original`.
    pub original_tokens: usize,
    /// The size that is sent.
    pub sent_tokens: usize,
}

/// The engine's effect on one message.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum MessageChange {
    /// The original is sent.
    Unchanged,
    /// A tool result was compressed when it arrived.
    Compressed,
    /// The message is not sent.
    Evicted,
    /// A response that is still sent lost its reasoning or some of its tool calls.
    Shortened,
    /// A tool result was rewritten to carry the digest of a range of evicted steps.
    Digest,
    /// A simulated `expand` call or result.
    Added,
}
