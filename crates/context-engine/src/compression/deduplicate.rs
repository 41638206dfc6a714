//! Replaces lines that are already in the context with a reference to them.

use super::line::{CompressionContext, Line, find_tail_start};
use super::line_index::{LineLocation, WINDOW_LINE_COUNT, hash_window};
use crate::error_lines::is_error_line;
use crate::marker::MarkerId;
use crate::{Engine, OutputKind};
use rustc_hash::FxHashMap;
use std::ops::Range;

const MIN_HIDDEN_LINES: usize = 3;
/// A longer duplicate without anchor lines is skipped whole, which keeps the scan linear.
const MAX_RESCANNED_LINES: usize = 40;
const MIN_ANCHOR_ALPHANUMERICS: usize = 3;

/// A sequence of lines that occurs earlier in the context.
struct Duplicate {
    line_count: usize,
    /// `None` if the source is in the result that is being compressed.
    source: Option<LineLocation>,
}

/// The replacement for part of a duplicate.
struct Reference {
    marker: Line<'static>,
    hidden_range: Range<usize>,
    source: Option<LineLocation>,
}

struct Deduplicator<'a, 'text> {
    engine: &'a Engine,
    context: CompressionContext,
    output: Vec<Line<'text>>,
    /// Maps the hash of a window to the index of its first occurrence in `output`.
    output_windows: FxHashMap<u64, usize>,
}

/// Replaces duplicates with markers, appends their source calls to `sources`, and returns whether `lines` changed.
pub(super) fn replace_duplicates(
    engine: &Engine,
    lines: &mut Vec<Line>,
    context: CompressionContext,
    sources: &mut Vec<MarkerId>,
) -> bool {
    let end = if context.has_program_output { find_tail_start(lines) } else { lines.len() };
    let mut deduplicator = Deduplicator { engine, context, output: Vec::new(), output_windows: FxHashMap::default() };
    let mut index = 0;
    let mut is_changed = false;
    while index < lines.len() {
        let duplicate = deduplicator.find_longest_duplicate(lines.get(index..end).unwrap_or_default());
        let run = &lines[index..index + duplicate.as_ref().map_or(1, |duplicate| duplicate.line_count.max(1))];
        let reference = duplicate.and_then(|duplicate| deduplicator.create_reference(&duplicate, run));
        let Some(Reference { marker, hidden_range, source }) = reference else {
            // A short duplicate may overlap the start of a longer one, so advance by one line.
            let step = if run.len() > MAX_RESCANNED_LINES { run.len() } else { 1 };
            deduplicator.output.extend_from_slice(&run[..step]);
            index += step;
            continue;
        };
        deduplicator.output.extend_from_slice(&run[..hidden_range.start]);
        deduplicator.output.push(marker);
        deduplicator.output.extend_from_slice(&run[hidden_range.end..]);
        if let Some(source) = source {
            let marker_id = engine.calls[source.call_index as usize].marker_id;
            if !sources.contains(&marker_id) {
                sources.push(marker_id);
            }
        }
        index += run.len();
        is_changed = true;
    }
    *lines = deduplicator.output;
    is_changed
}

impl Deduplicator<'_, '_> {
    /// Returns the longest prefix of `lines` that occurs earlier in the context.
    fn find_longest_duplicate(&mut self, lines: &[Line]) -> Option<Duplicate> {
        let window: &[Line; WINDOW_LINE_COUNT] = lines.first_chunk()?;
        let window_hash = hash_window(window.each_ref().map(|line| &*line.text));
        let in_output = self.match_output(lines, window_hash);
        let locations = self.engine.line_index.get_locations(window_hash);
        let in_context = locations.filter_map(|location| self.match_location(lines, location));
        in_context.chain(in_output).max_by_key(|duplicate| duplicate.line_count)
    }

    fn match_output(&mut self, lines: &[Line], window_hash: u64) -> Option<Duplicate> {
        // A file or diff never refers to itself: the model must see that a passage occurs twice to edit it.
        if self.context.kind >= OutputKind::Diff {
            return None;
        }
        let start = *self.output_windows.entry(window_hash).or_insert(self.output.len());
        let line_count = self.count_common_lines(lines, self.output[start..].iter().map(|line| &*line.text));
        Some(Duplicate { line_count, source: None })
    }

    fn match_location(&self, lines: &[Line], location: LineLocation) -> Option<Duplicate> {
        // The text of a file is never replaced with the model's own arguments: the read may be verifying them.
        if self.context.kind == OutputKind::File && !location.is_in_result() {
            return None;
        }
        let texts = self.engine.calls[location.call_index as usize].get_visible_texts();
        let source_text = texts.get(location.text_index as usize)?.get(location.byte_offset as usize..)?;
        let line_count = self.count_common_lines(lines, source_text.split('\n'));
        Some(Duplicate { line_count, source: Some(location) })
    }

    /// Counts the leading `lines` that equal `source_lines` and may be hidden.
    fn count_common_lines<'a>(&self, lines: &[Line], source_lines: impl Iterator<Item = &'a str>) -> usize {
        let is_protected = |line: &Line| line.is_marker || self.context.has_program_output && is_error_line(&line.text);
        lines.iter().zip(source_lines).take_while(|(line, source)| line.text == *source && !is_protected(line)).count()
    }

    /// Returns the reference for `run`, or `None` if it saves too little or its source cannot be named unambiguously.
    fn create_reference(&self, duplicate: &Duplicate, run: &[Line]) -> Option<Reference> {
        let hidden_range = find_hidden_range(run)?;
        let suffix = match duplicate.source {
            None => ", same as above in this output".to_owned(),
            Some(source) => {
                let passage = &run[hidden_range.start - 1..hidden_range.end];
                format!(", same as in {}", self.format_source_name(source.call_index as usize, passage)?)
            }
        };
        let hidden_lines = &run[hidden_range.clone()];
        let marker = Line::create_marker(self.context, hidden_lines, &suffix);
        marker.should_replace(hidden_lines).then_some(Reference { marker, hidden_range, source: duplicate.source })
    }

    /// Names the call at `source_index`. Returns `None` if a later call with that name has another version of `passage`.
    fn format_source_name(&self, source_index: usize, passage: &[Line]) -> Option<String> {
        let calls = &self.engine.calls;
        let source = &calls[source_index];
        let mut label = source.label.clone();
        let mut has_later_call = false;
        let mut has_other_version = false;
        for (index, other) in (calls.start()..).zip(calls.items()) {
            match &source.path {
                _ if index == source_index || other.label != source.label || other.result.is_none() => {}
                Some(path) if other.path != source.path => label = format!("{} {path}", source.tool),
                _ => {
                    has_later_call |= index > source_index;
                    has_other_version |= other.get_visible_texts().iter().any(|text| has_variant(text, passage));
                }
            }
        }
        match (has_other_version, has_later_call) {
            (false, _) => Some(format!("the earlier {label}")),
            (true, false) => Some(format!("the last {label} before this one")),
            (true, true) => None,
        }
    }
}

/// Returns whether `text` contains the first line of `passage` followed by different lines.
fn has_variant(text: &str, passage: &[Line]) -> bool {
    let lines = text.split('\n').skip_while(|line| *line != passage[0].text);
    lines.zip(passage).any(|(line, expected)| line != expected.text)
}

/// Returns the range of `run` to hide, or `None` if it is too short.
///
/// The first and last anchor lines stay visible because a model locates text by content more reliably than by number.
fn find_hidden_range(run: &[Line]) -> Option<Range<usize>> {
    let range = run.iter().position(is_anchor)? + 1..run.iter().rposition(is_anchor)?;
    (range.len() >= MIN_HIDDEN_LINES).then_some(range)
}

/// Returns whether `line` is distinctive enough to search for.
fn is_anchor(line: &Line) -> bool {
    line.text.bytes().filter(u8::is_ascii_alphanumeric).count() >= MIN_ANCHOR_ALPHANUMERICS || !line.text.is_ascii()
}
