//! The `details` of the notices that the engine reads back from the session.

use serde::{Deserialize, Serialize};
use serde_with::formats::SpaceSeparator;
use serde_with::{StringWithSeparator, serde_as};
use transcript::{Entry, EntryKind};

/// The `customType` of this package's notices.
pub const NOTICE_TYPE: &str = "optimizer-info";

/// The reason for a batch of edits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum BatchReason {
    /// The provider bills the whole prompt again in any case.
    CacheCold,
    /// The provider has no prompt cache.
    NoCache,
    /// The saved cache reads are expected to exceed the cost of the rewrite.
    CostEffective,
    /// The prompt is close to the compaction threshold.
    Window,
    /// The prompt exceeds a price tier's threshold.
    PriceTier,
    /// The prompt exceeds `context.budget`.
    Budget,
    /// The process ended before all edits of the previous batch were saved.
    Interrupted,
    /// The user ran `prune`.
    Prune,
    /// The user ran `restore` with an id.
    RestoreCall,
    /// The user ran `restore` without an id.
    RestoreAll,
    /// A compaction removed the text that a compressed result refers to.
    DanglingReference,
    /// The provider refused the previous batch.
    Rollback,
}

/// The position of a cache breakpoint in a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct Breakpoint {
    /// Pi's id of a tool call.
    pub call_id: String,
    /// If true, the breakpoint is on the last user message before that call. Otherwise it is on the call's result.
    pub is_on_prompt: bool,
}

/// The stored description of a batch or a refusal. It precedes the batch's `context_edit` entries.
#[serde_as]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BatchRecord {
    /// `None` in the records of version 0.1.0, and for a refused breakpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<BatchReason>,
    /// The estimated prompt size before the batch.
    pub tokens_before: usize,
    /// The estimated prompt size after the batch.
    pub tokens_after: usize,
    /// The ids of the edited entries.
    #[serde(rename = "retired", skip_serializing_if = "Vec::is_empty")]
    #[serde_as(as = "StringWithSeparator<SpaceSeparator, String>")]
    pub targets: Vec<String>,
    /// The id of the entry that contains the batch's last digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frontier: Option<String>,
    /// The breakpoints to send until the next batch.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub breakpoints: Vec<Breakpoint>,
    /// The id of the assistant entry whose step the user restored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored_step: Option<String>,
    /// Whether the batch invalidates the reasoning after its first edit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub discards_reasoning: bool,
    /// Whether the provider refused the previous batch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refused_batch: bool,
    /// Whether the provider refused a breakpoint.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refused_breakpoint: bool,
}

impl BatchRecord {
    /// The stored key of `targets`.
    pub const TARGETS_KEY: &str = "retired";
    /// The stored keys that [`crate::Engine::observe_entry`] reads.
    pub const STATE_KEYS: &[&str] = &[
        Self::TARGETS_KEY,
        "reason",
        "frontier",
        "breakpoints",
        "restoredStep",
        "discardsReasoning",
        "refusedBatch",
        "refusedBreakpoint",
    ];

    /// Returns the record in `entry`, or `None` if `entry` is not a notice of a batch or a refusal.
    pub fn read(entry: &Entry) -> Option<Self> {
        let EntryKind::Custom { custom_type, data } = &entry.kind else { return None };
        if custom_type != NOTICE_TYPE {
            return None;
        }
        let record = Self::deserialize(data.get("details")?).ok()?;
        (!record.targets.is_empty() || record.refused_batch || record.refused_breakpoint).then_some(record)
    }
}
