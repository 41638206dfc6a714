//! The stored form of a notice.

use crate::protocol::encode_payload;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Not;
use ts_rs::TS;

/// The key in `details` of the lines that are displayed without Ctrl+O.
pub(super) const REPORT_KEY: &str = "report";

/// The `data` of an `optimizer-info` entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Notice {
    pub(super) summary: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    #[ts(type = "unknown", optional = false)]
    pub(super) details: Value,
    #[serde(rename = "warning", default, skip_serializing_if = "Not::not")]
    pub(super) is_warning: bool,
    #[serde(rename = "hidden", default, skip_serializing_if = "Not::not")]
    pub(super) is_hidden: bool,
    #[serde(rename = "expanded", default, skip_serializing_if = "Option::is_none")]
    pub(super) expanded_lines: Option<Vec<String>>,
    #[serde(rename = "expandedKeys", default, skip_serializing_if = "Vec::is_empty")]
    pub(super) expanded_keys: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) bars: Vec<Bar>,
    #[serde(skip)]
    pub(super) is_repeat: bool,
}

/// The bar of a chart row. Bars are displayed only if all of them fit, because a wrapped bar would mislead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Bar {
    /// The index of the report line that the bar follows.
    pub line_index: usize,
    /// The block characters.
    pub text: String,
}

impl Notice {
    /// Creates an informational notice. `summary` has the form `topic: main point`, so that it survives truncation.
    pub fn info(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    /// Creates a warning, which is never hidden or truncated.
    pub fn warning(summary: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::info(summary) }
    }

    /// Adds the fields of the struct `details`. By default Ctrl+O displays them as an outline.
    pub fn with_details(mut self, details: impl Serialize) -> Self {
        match (&mut self.details, encode_payload(details)) {
            (Value::Object(existing), Value::Object(added)) => existing.extend(added),
            (existing, added) => *existing = added,
        }
        self
    }

    /// Adds `lines` that are always displayed, and marks the notice as the reply to a command.
    pub fn with_report(mut self, lines: Vec<String>) -> Self {
        self.details[REPORT_KEY] = lines.into();
        self
    }

    /// Adds a chart's `bars` to the report lines.
    pub fn with_bars(self, bars: Vec<Bar>) -> Self {
        Self { bars, ..self }
    }

    /// Makes Ctrl+O display `lines` instead of the outline, for details that hold ids or other machine state.
    pub fn with_expanded_lines(self, lines: Vec<String>) -> Self {
        Self { expanded_lines: Some(lines), ..self }
    }

    /// Limits the outline to the details in `keys`, which follow any expanded lines.
    pub fn with_expanded_keys(self, keys: &[&str]) -> Self {
        Self { expanded_keys: keys.iter().map(|key| (*key).into()).collect(), ..self }
    }

    /// Marks the notice as reporting no change, so that the notice level `changes` hides it.
    pub fn mark_repeat(self) -> Self {
        Self { is_repeat: true, ..self }
    }

    /// Marks the notice as a record that is saved but not displayed.
    pub fn mark_hidden(self) -> Self {
        Self { is_hidden: true, ..self }
    }

    pub(super) fn has_report(&self) -> bool {
        self.details.get(REPORT_KEY).is_some_and(Value::is_array)
    }

    /// Returns the part of the summary before the first colon.
    pub(super) fn topic(&self) -> &str {
        self.summary.split_once(':').map_or("", |(topic, _)| topic)
    }
}
