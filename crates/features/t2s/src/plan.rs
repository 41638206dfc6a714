//! Decides which parts of a prompt are converted.

use std::ops::Range;

use prose::{Span, split_by_spans};
use serde::Serialize;
use ts_rs::TS;

use crate::reason::{ProtectionReason, SkipReason};
use crate::string_index::StringIndex;
use crate::{language, literal};

/// The maximum length of a prompt that is converted. It is about a million tokens.
pub const MAX_PROMPT_BYTES: usize = 4 << 20;

/// A range of a prompt, before and after conversion.
#[derive(Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "T2sSegment")]
pub struct Segment {
    /// The text as typed.
    pub original: String,
    /// The text that the model receives.
    pub converted: String,
    /// The reason that the segment is protected, or `None` for prose.
    pub protected: Option<ProtectionReason>,
}

/// The result of a [`ConversionPlan`], with its reasons.
#[derive(Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "T2sExplanation")]
pub struct Explanation {
    /// The segments of the whole prompt, in order.
    #[serde(rename = "pieces")]
    pub segments: Vec<Segment>,
    /// The reason that no segment is converted.
    pub skipped: Option<SkipReason>,
}

/// The protected spans of one prompt, and the Simplified form of the rest.
pub struct ConversionPlan<'a> {
    original: &'a str,
    /// `original` with everything but syntax spans converted. Byte offsets are the same in both.
    simplified: String,
    spans: Vec<Span<ProtectionReason>>,
    /// If set, `simplified` is unused.
    skip_reason: Option<SkipReason>,
}

impl<'a> ConversionPlan<'a> {
    /// Applies every rule that depends only on `original`.
    pub fn new(original: &'a str) -> Self {
        if original.len() > MAX_PROMPT_BYTES {
            return Self {
                original,
                simplified: String::new(),
                spans: Vec::new(),
                skip_reason: Some(SkipReason::TooLong),
            };
        }
        let spans = prose::find_protected_spans(original)
            .into_iter()
            .map(|span| Span { start: span.start, end: span.end, reason: ProtectionReason::Syntax(span.reason) })
            .collect();
        let mut plan = Self { original, simplified: String::new(), spans, skip_reason: None };
        plan.skip_reason = plan.convert_prose().err();
        plan
    }

    /// Fills `simplified`, and protects the literals.
    fn convert_prose(&mut self) -> Result<(), SkipReason> {
        let prose_ranges = self.get_unprotected_ranges();
        let prose: Vec<&str> = prose_ranges.iter().map(|range| &self.original[range.clone()]).collect();
        language::check_language(self.original, &prose)?;

        self.simplified.reserve(self.original.len());
        for range in &prose_ranges {
            self.simplified.push_str(&self.original[self.simplified.len()..range.start]);
            push_simplified_aligned(&mut self.simplified, &self.original[range.clone()]);
        }
        self.simplified.push_str(&self.original[self.simplified.len()..]);

        self.add_spans(&literal::find_literals(self.original, &self.simplified, &prose_ranges)?);
        Ok(())
    }

    /// Protects every occurrence of a string of `index`.
    pub fn protect_strings(&mut self, index: &StringIndex, reason: ProtectionReason) {
        if self.skip_reason.is_none() {
            self.add_spans(&index.find_occurrences(self.original, reason));
        }
    }

    /// Adds the parts of the sorted, disjoint `candidates` that are unprotected and that conversion would change.
    fn add_spans(&mut self, candidates: &[Span<ProtectionReason>]) {
        if candidates.is_empty() {
            return;
        }
        for range in self.get_unprotected_ranges() {
            let first_index = candidates.partition_point(|candidate| candidate.end <= range.start);
            for candidate in candidates[first_index..].iter().take_while(|candidate| candidate.start < range.end) {
                let start = candidate.start.max(range.start);
                let end = candidate.end.min(range.end);
                if self.original[start..end] != self.simplified[start..end] {
                    self.spans.push(Span { start, end, reason: candidate.reason });
                }
            }
        }
        self.spans.sort_by_key(|span| span.start);
    }

    fn get_unprotected_ranges(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::with_capacity(self.spans.len() + 1);
        let mut offset = 0;
        for (segment, reason) in split_by_spans(self.original, &self.spans) {
            if reason.is_none() {
                ranges.push(offset..offset + segment.len());
            }
            offset += segment.len();
        }
        ranges
    }

    /// Returns the reason that the whole prompt is not converted.
    pub fn skip_reason(&self) -> Option<SkipReason> {
        self.skip_reason
    }

    /// Returns whether any unprotected character changes.
    pub fn has_changes(&self) -> bool {
        let is_changed = |range: Range<usize>| self.original[range.clone()] != self.simplified[range];
        self.skip_reason.is_none() && self.get_unprotected_ranges().into_iter().any(is_changed)
    }

    /// Returns the converted prompt, or `None` if it equals the original.
    pub fn into_converted(self) -> Option<String> {
        if self.skip_reason.is_some() {
            return None;
        }
        let mut converted = self.simplified;
        for span in self.spans.iter().filter(|span| !matches!(span.reason, ProtectionReason::Syntax(_))) {
            converted.replace_range(span.start..span.end, &self.original[span.start..span.end]);
        }
        (converted != self.original).then_some(converted)
    }

    /// Returns the converted prompt in segments, with the reason for each protected one.
    pub fn explain(&self) -> Explanation {
        let simplified = if self.skip_reason.is_some() { self.original } else { &self.simplified };
        let mut segments = Vec::new();
        let mut offset = 0;
        for (original, protected) in split_by_spans(self.original, &self.spans) {
            let converted = if protected.is_some() { original } else { &simplified[offset..][..original.len()] };
            segments.push(Segment { original: original.into(), converted: converted.into(), protected });
            offset += original.len();
        }
        Explanation { segments, skipped: self.skip_reason }
    }
}

/// Appends `text` in Simplified Chinese, except for the rare supplementary characters whose UTF-8 length would change.
fn push_simplified_aligned(output: &mut String, text: &str) {
    let start = output.len();
    chinese::push_simplified(output, text);
    if output.len() - start == text.len() {
        return;
    }
    let simplified = output.split_off(start);
    for (source, target) in text.chars().zip(simplified.chars()) {
        output.push(if source.len_utf8() == target.len_utf8() { target } else { source });
    }
}
