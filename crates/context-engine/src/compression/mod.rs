//! Compresses a tool result once, before it is first sent. This is the `lean` level.
//!
//! The text is split into [`Line`]s that carry their original line numbers, and each step rewrites that list.

mod ansi;
mod deduplicate;
mod diff_lines;
mod line;
mod line_index;
mod minify_json;
mod path_prefixes;
mod progress;
mod rare_lines;
mod record;
mod repeated_lines;
mod reread;
mod search_context;
mod truncate;

pub use ansi::strip_escape_sequences;
pub(crate) use line_index::LineIndex;
pub use record::{CompressionRecord, DETAILS_KEY, get_original_text};

use crate::call::Call;
use crate::classify::has_program_output;
use crate::marker::{MarkerId, format_marker, format_reformatting_note};
use crate::{Engine, OutputKind};
use line::{CompressionContext, Line};
use transcript::estimate_tokens;

/// Larger results pass through unchanged. Pi's own tools return at most 50 kB.
const MAX_RESULT_BYTES: usize = 8 << 20;
const MIN_RESULT_BYTES: usize = 200;
/// A compression is applied only if it saves both this many tokens and `MIN_SAVED_RATIO` of the result.
const MIN_SAVED_TOKENS: usize = 40;
const MIN_SAVED_RATIO: f64 = 0.05;

/// A tool result that has not been sent to the model.
pub struct NewResult<'a> {
    /// The id of an observed tool call.
    pub call_id: &'a str,
    /// The text that the tool returned.
    pub text: &'a str,
    /// Whether the tool reported an error.
    pub is_error: bool,
}

/// A transformation of a result. It displays as the name that users see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum CompressionStep {
    /// Removed escape sequences.
    #[strum(to_string = "terminal codes")]
    TerminalCodes,
    /// Removed the overwritten frames of progress indicators, and escape sequences.
    #[strum(to_string = "progress updates")]
    ProgressUpdates,
    /// Minified JSON.
    #[strum(to_string = "JSON spacing")]
    JsonSpacing,
    /// Replaced consecutive identical lines with a count.
    #[strum(to_string = "repeats")]
    RepeatedLines,
    /// Replaced lines that are already in the context with references.
    #[strum(to_string = "lines shown before")]
    Duplicates,
    /// Removed the middle of large output.
    #[strum(to_string = "folded")]
    Truncation,
    /// Factored out repeated path prefixes.
    #[strum(to_string = "repeated path prefixes")]
    PathPrefixes,
}

/// The replacement for a tool result.
pub struct CompressedResult<'a> {
    /// The text to send to the model.
    pub text: String,
    /// The id with which `expand` returns the original.
    pub marker_id: MarkerId,
    /// A short description of the call, such as `read a.rs`.
    pub label: String,
    /// The estimated size of the original text.
    pub tokens_before: usize,
    /// The estimated size of `text`.
    pub tokens_after: usize,
    /// The steps that changed the text.
    pub steps: Vec<CompressionStep>,
    /// The value to store under [`DETAILS_KEY`].
    pub record: CompressionRecord<'a>,
}

impl Engine {
    /// Returns a shorter replacement for `result`, or `None` if it should be sent unchanged.
    pub fn compress_result<'a>(&self, result: NewResult<'a>) -> Option<CompressedResult<'a>> {
        let call = &self.calls[self.find_call_index(result.call_id)?];
        // A model that repeats a call may need the text that was omitted from the previous result.
        let is_retry =
            self.latest_call_by_signature.get(&call.signature).is_some_and(|&index| self.calls[index].is_compressed);
        let is_size_eligible = (MIN_RESULT_BYTES..=MAX_RESULT_BYTES).contains(&result.text.len());
        if is_retry || call.kind > OutputKind::File || !is_size_eligible {
            return None;
        }
        if call.kind == OutputKind::File && !reread::is_unchanged_whole_read(self, call, result.text) {
            return None;
        }
        let context = create_context(call, &result);
        let mut lines = Line::split_text(result.text);
        let mut sources = Vec::new();
        let steps = self.apply_steps(&mut lines, context, &mut sources);
        if steps.is_empty() {
            return None;
        }

        let mut text = lines.iter().map(|line| &*line.text).collect::<Vec<_>>().join("\n");
        if !lines.iter().any(|line| line.is_marker) {
            text = format!("{}\n{text}", format_heading(call.marker_id, &steps));
        }
        let tokens_before = estimate_tokens(result.text);
        let tokens_after = estimate_tokens(&text);
        let saved_tokens = tokens_before.saturating_sub(tokens_after);
        if saved_tokens < MIN_SAVED_TOKENS.max((tokens_before as f64 * MIN_SAVED_RATIO) as usize) {
            return None;
        }
        Some(CompressedResult {
            record: CompressionRecord::new(result.text, &text, saved_tokens as u32, sources),
            text,
            marker_id: call.marker_id,
            label: call.label.clone(),
            tokens_before,
            tokens_after,
            steps,
        })
    }

    /// Applies the steps that `context.kind` allows and returns those that changed `lines`.
    fn apply_steps(
        &self,
        lines: &mut Vec<Line>,
        context: CompressionContext,
        sources: &mut Vec<MarkerId>,
    ) -> Vec<CompressionStep> {
        let mut steps = Vec::new();
        if context.kind == OutputKind::Output {
            let changes = ansi::strip_terminal_codes(lines);
            if changes.removed_frame_count > 0 {
                steps.push(CompressionStep::ProgressUpdates);
            } else if changes.has_removed_codes {
                steps.push(CompressionStep::TerminalCodes);
            }
            if minify_json::minify_documents(lines) {
                steps.push(CompressionStep::JsonSpacing);
            }
            if repeated_lines::collapse_runs(lines, context) {
                steps.push(CompressionStep::RepeatedLines);
            }
        }
        if deduplicate::replace_duplicates(self, lines, context, sources) {
            steps.push(CompressionStep::Duplicates);
        }
        if truncate::truncate_output(lines, context) {
            steps.push(CompressionStep::Truncation);
        }
        if context.kind <= OutputKind::Search && path_prefixes::factor_prefixes(lines) {
            steps.push(CompressionStep::PathPrefixes);
        }
        steps
    }
}

/// Formats the first line of a compressed text that has no other marker.
fn format_heading(marker_id: MarkerId, steps: &[CompressionStep]) -> String {
    if steps.contains(&CompressionStep::ProgressUpdates) {
        return format_marker(marker_id, "overwritten progress updates");
    }
    let names: Vec<_> = steps.iter().map(CompressionStep::to_string).collect();
    format_reformatting_note(marker_id, names.join(", "))
}

fn create_context(call: &Call, result: &NewResult) -> CompressionContext {
    let contains_hunk = call.kind < OutputKind::Diff && result.text.contains("\n@@ -");
    let runs_program = call.kind == OutputKind::Output
        || call.kind < OutputKind::File && call.arguments.value.as_deref().is_some_and(has_program_output);
    CompressionContext {
        marker_id: call.marker_id,
        kind: if contains_hunk { OutputKind::Diff } else { call.kind },
        has_program_output: runs_program || result.is_error,
        is_only_diff: call.kind == OutputKind::Diff && !runs_program,
        has_file_line_numbers: call.is_read_from_start(),
    }
}
