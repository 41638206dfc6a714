//! The line representation that every compression step rewrites.

use crate::OutputKind;
use crate::marker::{MarkerId, format_marker};
use std::borrow::Cow;
use transcript::estimate_tokens;

/// The number of trailing non-blank lines that hold a command's summary and exit status.
const TAIL_LINE_COUNT: usize = 6;
/// Hidden text must be this many times the size of its marker, because any marker may cost an `expand` call.
const MIN_HIDDEN_TO_MARKER_RATIO: usize = 2;

/// Properties of the result that is being compressed.
#[derive(Clone, Copy)]
pub(super) struct CompressionContext {
    pub marker_id: MarkerId,
    pub kind: OutputKind,
    /// Whether the result contains program output, whose error lines and tail must be retained.
    pub has_program_output: bool,
    /// Whether the call prints a diff and runs no other program.
    pub is_only_diff: bool,
    /// Whether the result's line numbers equal those of the file that it shows.
    pub has_file_line_numbers: bool,
}

/// A line of compressed text.
#[derive(Clone)]
pub(super) struct Line<'a> {
    /// The one-based number of the first original line that it represents.
    pub first_number: usize,
    /// The one-based number of the last original line that it represents.
    pub last_number: usize,
    /// The text without its `\n`. A trailing `\r` is included.
    pub text: Cow<'a, str>,
    pub is_marker: bool,
}

impl<'a> Line<'a> {
    /// Splits `text` at each `\n`.
    pub(super) fn split_text(text: &'a str) -> Vec<Self> {
        let create_line = |(text, number)| Self {
            first_number: number,
            last_number: number,
            text: Cow::Borrowed(text),
            is_marker: false,
        };
        text.split('\n').zip(1..).map(create_line).collect()
    }

    /// Creates the marker that replaces the non-empty slice `lines`. `suffix` follows the line range.
    pub(super) fn create_marker(context: CompressionContext, lines: &[Line], suffix: &str) -> Self {
        let first_number = lines[0].first_number;
        let last_number = lines[lines.len() - 1].last_number;
        let noun = if context.has_file_line_numbers { "lines" } else { "output lines" };
        let text = format_marker(context.marker_id, format_args!("{noun} {first_number}-{last_number}{suffix}"));
        Self { first_number, last_number, text: text.into(), is_marker: true }
    }

    /// Estimates the size of the line, including its terminator.
    pub(super) fn estimate_tokens(&self) -> usize {
        // Tokenizers merge runs of spaces, which the general estimate overcounts.
        estimate_tokens(self.text.trim()).saturating_sub(self.text.matches("    ").count() / 2) + 1
    }

    /// Returns whether this marker is clearly smaller than the `lines` that it would replace.
    pub(super) fn should_replace(&self, lines: &[Line]) -> bool {
        lines.len() > 1 && count_tokens(lines) >= self.estimate_tokens() * MIN_HIDDEN_TO_MARKER_RATIO
    }

    /// Returns a line with the same numbers and different text.
    pub(super) fn with_text(&self, text: String) -> Self {
        Self { text: text.into(), ..*self }
    }
}

/// Returns the estimated size of `lines` in tokens.
pub(super) fn count_tokens(lines: &[Line]) -> usize {
    lines.iter().map(Line::estimate_tokens).sum()
}

/// Returns the index of the first of the last `TAIL_LINE_COUNT` non-blank lines.
pub(super) fn find_tail_start(lines: &[Line]) -> usize {
    let non_blank_indexes = (0..lines.len()).rev().filter(|&index| !lines[index].text.trim().is_empty());
    non_blank_indexes.take(TAIL_LINE_COUNT).last().unwrap_or(0)
}
