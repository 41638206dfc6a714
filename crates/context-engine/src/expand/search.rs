//! The `grep` argument of `expand`.

use super::ExpandError;
use super::original::{OriginalCall, RESULT_LABEL};
use super::page::format_page;
use crate::compression::strip_escape_sequences;
use std::fmt::Write;
use text::pluralize;

const CONTEXT_LINE_COUNT: usize = 2;
const MAX_MATCHES: usize = 100;
/// Further matches are only counted, which normally keeps the output within one page.
const MAX_OUTPUT_BYTES: usize = 40_000;
/// A longer line is reduced to its first chunk and the chunks that contain a match.
const MAX_LINE_BYTES: usize = 1000;
const CHUNK_BYTES: usize = 300;
/// Chunks overlap because a match can cross a chunk boundary.
const CHUNK_OVERLAP_BYTES: usize = 150;
const MAX_CHUNKS_PER_LINE: usize = 10;

/// A plain-text search that ignores case and does not distinguish Traditional from Simplified Chinese.
pub struct Search {
    needles: Vec<String>,
    match_count: usize,
    omitted_match_count: usize,
    output: String,
}

impl Search {
    /// Creates a search for `pattern`, in which `a|b` matches either alternative.
    pub fn new(pattern: &str) -> Self {
        let pattern = normalize_text(pattern);
        let mut needles = Vec::new();
        // Models write `a\|b` and `name\(` as they would for grep, but `a || b` is literal.
        if !pattern.contains("||") {
            needles.extend(pattern.replace('\\', "").split(['|', '\n']).map(String::from));
        }
        // The model may quote JSON that it received in minified form.
        needles.push(pattern.replace("\":", "\": "));
        needles.push(pattern);
        needles.retain(|needle| !needle.trim().is_empty());
        Self { needles, match_count: 0, omitted_match_count: 0, output: String::new() }
    }

    /// Returns whether any section of `call` contains a match.
    pub fn matches_call(&self, call: &OriginalCall) -> bool {
        call.sections.iter().any(|section| self.matches_text(&section.text))
    }

    /// Adds the matches in every section of `call`.
    pub fn add_call(&mut self, call: &OriginalCall) {
        for section in &call.sections {
            let suffix = if section.label == RESULT_LABEL { String::new() } else { format!(", in {}", section.label) };
            self.add_text(&call.format_heading(&suffix), &section.text, section.first_line_number);
        }
    }

    /// Adds the matches within the lines of `call` that `range` selects.
    pub fn add_lines(&mut self, call: &OriginalCall, range: &str) -> Result<(), ExpandError> {
        match call.select_lines(range)? {
            Some(selection) => self.add_text(&selection.heading, &selection.text, Some(*selection.range.start())),
            None => self.add_call(call),
        }
        Ok(())
    }

    /// Formats the page of matches that starts at the byte `offset`.
    pub fn format_matches(mut self, offset: usize) -> Result<String, ExpandError> {
        if self.match_count == 0 {
            return Ok("No match. grep finds plain text, not a regular expression.".into());
        }
        if self.omitted_match_count > 0 {
            self.output += &pluralize(self.omitted_match_count, "more matching line");
            self.output += " not shown; narrow the search.";
        }
        format_page(&self.output, offset, None)
    }

    /// Adds the matching lines of `text` and their context. `heading` precedes the first match.
    fn add_text(&mut self, heading: &str, text: &str, first_line_number: Option<usize>) {
        if !self.matches_text(text) {
            return;
        }
        let lines: Vec<_> = text.split_terminator('\n').collect();
        let mut printed_end = None;
        for (match_index, line) in lines.iter().enumerate() {
            if !self.matches_text(line) {
                continue;
            }
            if self.match_count == MAX_MATCHES || self.output.len() > MAX_OUTPUT_BYTES {
                self.omitted_match_count += 1;
                continue;
            }
            self.match_count += 1;
            let start = match_index.saturating_sub(CONTEXT_LINE_COUNT).max(printed_end.unwrap_or(0));
            let end = (match_index + CONTEXT_LINE_COUNT + 1).min(lines.len());
            match printed_end {
                None => self.output += heading,
                Some(previous_end) if previous_end < start => self.output += "--\n",
                Some(_) => {}
            }
            for (index, line) in (start..).zip(&lines[start..end]) {
                let prefix = first_line_number.map_or_default(|first| format!("{}:", first + index));
                let line = self.truncate_line(line);
                let _ = writeln!(self.output, "{prefix}{line}");
            }
            printed_end = Some(end);
        }
    }

    fn matches_text(&self, text: &str) -> bool {
        let text = normalize_text(text);
        self.needles.iter().any(|needle| text.contains(needle))
    }

    /// Reduces a long line, such as minified JSON, to the text around its matches.
    fn truncate_line(&self, line: &str) -> String {
        if line.len() <= MAX_LINE_BYTES {
            return line.into();
        }
        let line = strip_escape_sequences(line);
        let mut output = String::new();
        let mut chunk_count = 0;
        let mut start = 0;
        while start < line.len() && chunk_count <= MAX_CHUNKS_PER_LINE {
            let chunk = &line[start..line.floor_char_boundary(start + CHUNK_BYTES + CHUNK_OVERLAP_BYTES)];
            if start == 0 || self.matches_text(chunk) {
                chunk_count += 1;
                output += if chunk_count > MAX_CHUNKS_PER_LINE { " (more matches in this line)" } else { chunk };
                output += "…";
            }
            start = line.floor_char_boundary(start + CHUNK_BYTES);
        }
        output
    }
}

/// Converts `text` to lowercase Simplified Chinese without escape sequences, which the model did not receive.
///
/// Characters are converted individually so that a pattern and its occurrence convert equally in any context.
fn normalize_text(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(strip_escape_sequences).collect();
    let lowercase = lines.join("\n").to_lowercase();
    if lowercase.is_ascii() { lowercase } else { lowercase.chars().map(chinese::simplify_character).collect() }
}
