//! Truncates large output to its head, its tail, and its error, rare and diff lines. Users see this step as a "fold".

use super::diff_lines::find_diff_lines;
use super::line::{CompressionContext, Line, count_tokens, find_tail_start};
use super::rare_lines::retain_rare_lines;
use super::search_context::{find_context_lines, remove_context_lines};
use crate::OutputKind;
use crate::error_lines::{find_error_offsets, has_error_word, is_error_line};
use crate::file_names::FileNameSet;
use crate::marker::{MarkerId, format_marker};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// Output under 2,000 tokens must not be truncated, and estimates can be a sixth too high.
const MAX_OUTPUT_TOKENS: usize = 2400;
/// The token budget of the head, and separately of the tail.
const END_TOKENS: usize = 400;
/// The lines after an error usually give its location and cause.
const LINES_AFTER_ERROR: usize = 3;
/// Further errors are retained without their surrounding lines.
const MAX_ERRORS_WITH_CONTEXT: usize = 12;
/// A shorter gap within a line costs less than its marker.
const MIN_GAP_BYTES: usize = 300;
/// Longer lines are truncated in the middle.
pub(super) const MAX_LINE_BYTES: usize = 6000;
const LONG_LINE_END_BYTES: usize = 2000;
const BYTES_AROUND_ERROR: usize = 150;

/// Replaces the middle of large output with markers, and returns whether `lines` changed.
pub(super) fn truncate_output(lines: &mut Vec<Line>, context: CompressionContext) -> bool {
    if context.kind > OutputKind::Diff || context.is_only_diff || count_tokens(lines) <= MAX_OUTPUT_TOKENS {
        return false;
    }
    let mut is_context = find_context_lines(lines);
    if context.kind == OutputKind::Diff || !is_context.contains(&true) {
        return truncate_middle(lines, context);
    }
    // A search may cover a log, so its first error lines are retained like matches.
    for index in (0..lines.len()).filter(|&index| has_error_word(&lines[index].text)).take(MAX_ERRORS_WITH_CONTEXT) {
        is_context[index] = false;
    }
    let match_tokens: usize = lines
        .iter()
        .zip(&is_context)
        .filter(|(_, is_context)| !**is_context)
        .map(|(line, _)| line.estimate_tokens())
        .sum();
    // No context line is retained unless every match is.
    let all_matches_fit = match_tokens <= MAX_OUTPUT_TOKENS;
    let range = if all_matches_fit { find_middle(lines) } else { 0..lines.len() };
    let is_changed = remove_context_lines(lines, &is_context, range, context.marker_id);
    if all_matches_fit {
        let line_count = lines.len();
        replace_gaps(lines, context, &vec![true; line_count], &vec![false; line_count]) || is_changed
    } else {
        truncate_middle(lines, context) || is_changed
    }
}

fn truncate_middle(lines: &mut Vec<Line>, context: CompressionContext) -> bool {
    let is_diff = find_diff_lines(lines, context.kind == OutputKind::Diff);
    let mut is_retained = vec![true; lines.len()];
    for index in find_middle(lines) {
        is_retained[index] = is_diff[index];
    }
    retain_error_lines(lines, context, &mut is_retained);
    // A search may filter a log, in which a rare line is as significant as in a program's output.
    if context.has_program_output || context.kind == OutputKind::Search {
        retain_rare_lines(lines, &mut is_retained);
    }
    // A repeat marker refers to the preceding line.
    for index in 1..lines.len() {
        is_retained[index - 1] |= is_retained[index] && lines[index].is_marker;
    }
    replace_gaps(lines, context, &is_retained, &is_diff)
}

/// Returns the range of `lines` between the head and the tail.
fn find_middle(lines: &[Line]) -> Range<usize> {
    let head_end = count_end_lines(lines.iter());
    let tail_start = lines.len() - count_end_lines(lines.iter().rev());
    head_end..tail_start.min(find_tail_start(lines))
}

/// Counts the leading `lines` that start within `END_TOKENS`.
fn count_end_lines<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> usize {
    let mut total_tokens = 0;
    let mut line_count = 0;
    for line in lines {
        if total_tokens >= END_TOKENS {
            break;
        }
        total_tokens += line.estimate_tokens();
        line_count += 1;
    }
    line_count
}

fn retain_error_lines(lines: &[Line], context: CompressionContext, is_retained: &mut [bool]) {
    let mut distinct_errors = FxHashSet::default();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_marker) {
        // Error keywords in source code rarely report a failure, but a search may cover a log.
        let is_candidate =
            context.has_program_output || distinct_errors.len() < MAX_ERRORS_WITH_CONTEXT && has_error_word(&line.text);
        if is_candidate && is_error_line(&line.text) && distinct_errors.insert(&*line.text) {
            is_retained[index] = true;
            if context.has_program_output && distinct_errors.len() <= MAX_ERRORS_WITH_CONTEXT {
                let end = (index + 1 + LINES_AFTER_ERROR).min(lines.len());
                is_retained[index.saturating_sub(1)..end].fill(true);
            }
        }
    }
}

/// Replaces each run of lines that are not retained with a marker, and returns whether `lines` changed.
fn replace_gaps(lines: &mut Vec<Line>, context: CompressionContext, is_retained: &[bool], is_diff: &[bool]) -> bool {
    let mut file_names = FileNameSet::default();
    for (line, _) in lines.iter().zip(is_retained).filter(|(_, is_retained)| **is_retained) {
        file_names.add_visible(&line.text);
    }
    let mut output = Vec::new();
    let mut start = 0;
    let mut is_changed = false;
    for flags in is_retained.chunk_by(|flag, next| flag == next) {
        let run = &lines[start..start + flags.len()];
        let marker = if flags[0] { None } else { create_gap_marker(run, context, &mut file_names) };
        if let Some(marker) = marker {
            output.push(marker);
            is_changed = true;
        } else {
            for (line, is_diff) in run.iter().zip(&is_diff[start..]) {
                let is_too_long = line.text.len() > MAX_LINE_BYTES && !is_diff;
                output.push(if is_too_long { truncate_long_line(line, context.marker_id) } else { line.clone() });
                is_changed |= is_too_long;
            }
        }
        start += run.len();
    }
    *lines = output;
    is_changed
}

/// Returns the marker for `gap`, or `None` if the gap is too small to replace.
fn create_gap_marker<'a>(
    gap: &'a [Line],
    context: CompressionContext,
    file_names: &mut FileNameSet<'a>,
) -> Option<Line<'static>> {
    let plain_marker = Line::create_marker(context, gap, "");
    if !plain_marker.should_replace(gap) {
        return None;
    }
    let marker = Line::create_marker(context, gap, &file_names.format_new(gap.iter().map(|line| &*line.text)));
    Some(if marker.should_replace(gap) { marker } else { plain_marker })
}

/// Reduces a line over `MAX_LINE_BYTES` to its two ends and the text around each error keyword.
fn truncate_long_line<'a>(line: &Line<'a>, marker_id: MarkerId) -> Line<'a> {
    let text = &*line.text;
    let tail_start = text.len() - LONG_LINE_END_BYTES;
    let error_ranges = find_error_offsets(text)
        .map(|offset| offset.saturating_sub(BYTES_AROUND_ERROR)..offset + BYTES_AROUND_ERROR)
        .take_while(|range| range.start < tail_start);
    let head_range = std::iter::once(0..LONG_LINE_END_BYTES);
    let tail_range = std::iter::once(tail_start..text.len());
    let mut output = String::new();
    let mut offset = 0;
    for range in head_range.chain(error_ranges).chain(tail_range) {
        let start = text.floor_char_boundary(range.start);
        let end = text.floor_char_boundary(range.end).max(offset);
        if start > offset + MIN_GAP_BYTES {
            output += &format_marker(marker_id, format_args!("{} bytes of line {}", start - offset, line.first_number));
            offset = start;
        }
        output += &text[offset..end];
        offset = end;
    }
    Line { is_marker: true, ..line.with_text(output) }
}
