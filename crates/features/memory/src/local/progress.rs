//! `progress.json`: how far each session has been summarized, and the project's total cost.

use crate::usage::ModelUsage;
use jiff::fmt::serde::timestamp::millisecond;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

/// The delay before a session is retried after its second failure. It doubles with each further failure.
pub(crate) const RETRY_DELAY: SignedDuration = SignedDuration::from_hours(1);
/// Limits the retry delay to 128 hours.
const MAX_COUNTED_FAILURES: u32 = 8;

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Progress {
    /// When the user last cleared the project's memory.
    #[serde(with = "millisecond::required")]
    pub cleared_at: Timestamp,
    #[serde(rename = "learned")]
    pub learned_fact_count: usize,
    #[serde(flatten)]
    pub usage: ModelUsage,
    /// Keyed by the name of the session file, which starts with the session's start time.
    pub sessions: BTreeMap<String, SessionProgress>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SessionProgress {
    #[serde(rename = "through")]
    pub summarized_entry_count: usize,
    #[serde(rename = "note", skip_serializing_if = "Option::is_none")]
    pub status: Option<SessionStatus>,
    /// The size of the file when it was last summarized or skipped.
    #[serde(rename = "size", skip_serializing_if = "Option::is_none")]
    pub processed_size: Option<u64>,
    #[serde(rename = "failures")]
    pub failure_count: u32,
    #[serde(with = "millisecond::required")]
    pub retry_at: Timestamp,
}

impl SessionProgress {
    /// Records the `status` of an attempt at `now` on a file of `file_size` bytes.
    pub(crate) fn record_status(&mut self, status: SessionStatus, file_size: u64, now: Timestamp) {
        match status {
            SessionStatus::Summarized | SessionStatus::Skipped(_) => self.processed_size = Some(file_size),
            SessionStatus::Waiting(_) => {}
            SessionStatus::Failed(_) => {
                let earlier_failure_count = self.failure_count.min(MAX_COUNTED_FAILURES);
                // The multipliers are 0, 1, 2, 4 and so on: the first failure is retried at the next start.
                self.retry_at = now + RETRY_DELAY * (2_i32.pow(earlier_failure_count) / 2);
                self.failure_count = earlier_failure_count + 1;
            }
        }
        // A summarized session that was resumed without new exchanges is still summarized.
        let is_summarized = matches!(status, SessionStatus::Skipped(_)) && self.summarized_entry_count > 0;
        self.status = Some(if is_summarized { SessionStatus::Summarized } else { status });
    }
}

/// The outcome of the last attempt to summarize a session, with its reason. It is stored as `kind: reason`.
#[derive(Clone, Debug, DeserializeFromStr, Eq, Ord, PartialEq, PartialOrd, SerializeDisplay)]
pub(crate) enum SessionStatus {
    Summarized,
    /// Final until the file changes.
    Skipped(String),
    Waiting(String),
    Failed(String),
}

impl fmt::Display for SessionStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Summarized => write!(formatter, "summarized"),
            Self::Skipped(reason) => write!(formatter, "skipped: {reason}"),
            Self::Waiting(reason) => write!(formatter, "waiting: {reason}"),
            Self::Failed(reason) => write!(formatter, "failed: {reason}"),
        }
    }
}

impl FromStr for SessionStatus {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match text.split_once(": ") {
            None => Self::Summarized,
            Some(("skipped", reason)) => Self::Skipped(reason.into()),
            Some(("failed", reason)) => Self::Failed(reason.into()),
            Some((_, reason)) => Self::Waiting(reason.into()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{parse_versioned, serialize_versioned};

    #[test]
    fn reads_and_rewrites_the_released_format() {
        let released = r#"{"version":1,"clearedAt":5,"calls":2,"tokens":900,"usd":0.25,"learned":3,"sessions":{
            "a.jsonl":{"through":4,"note":"summarised","size":77},
            "b.jsonl":{"note":"failed: 500: overloaded","retryAt":9,"failures":1}}}"#;
        let rewritten = serialize_versioned(&parse_versioned::<Progress>(released).unwrap());
        let expected = r#"{"version":1,"clearedAt":5,"learned":3,"calls":2,"tokens":900,"usd":0.25,"sessions":{
            "a.jsonl":{"through":4,"note":"summarized","size":77,"failures":0,"retryAt":0},
            "b.jsonl":{"through":0,"note":"failed: 500: overloaded","failures":1,"retryAt":9}}}"#;
        assert_eq!(rewritten, expected.replace("\n            ", ""));
    }
}
