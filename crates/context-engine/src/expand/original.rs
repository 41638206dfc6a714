//! Reconstructs a call from its entries.

use super::ExpandError;
use super::page::{NumberedSpan, format_page};
use crate::call::format_call_label;
use crate::classify::{FileRead, get_path, strip_continuation_note};
use crate::{CallLocation, CompressionRecord, OutputKind, get_original_text};
use serde_json::Value;
use std::fmt::Write;
use std::ops::RangeInclusive;
use text::pluralize;
use transcript::{Block, Message};

/// A result with at most this many lines only reports the status of the call.
const MAX_STATUS_LINES: usize = 5;
pub(super) const RESULT_LABEL: &str = "result";
const OLD_TEXT_NOTE: &str = " (old text, before the edit)";
const NEW_TEXT_NOTE: &str = " (new text, after the edit)";

/// A tool call with its arguments and result as they were first saved.
pub struct OriginalCall {
    heading: String,
    pub(super) sections: Vec<Section>,
    file_paths: Vec<String>,
    warnings: String,
}

/// One argument, the result, or the reasoning of a call.
pub(super) struct Section {
    pub label: String,
    pub text: String,
    /// Set for the one section that `lines` selects from.
    pub first_line_number: Option<usize>,
}

/// How a file differs from the version that a call saw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileChange {
    /// The file was modified after the call.
    Modified,
    /// The path does not resolve to a file.
    Missing,
}

impl OriginalCall {
    /// Reconstructs the call at `location` from the assistant message `reply` and its `result`.
    pub fn new(location: &CallLocation, reply: &Message, result: Option<&Message>) -> Self {
        let (_, tool, arguments) = reply.calls().nth(location.position).unwrap_or(("", "", &Value::Null));
        let kind = OutputKind::from_call(tool, arguments);
        let read = if kind == OutputKind::File { FileRead::from_arguments(arguments) } else { FileRead::default() };
        let mut sections = Vec::new();
        push_arguments(&mut sections, "", arguments);
        sections
            .push(Section::new(RESULT_LABEL, result.map_or_default(|result| get_original_text(result).into_owned())));

        let is_compressed = result.is_some_and(|result| CompressionRecord::read(&result.details).is_some());
        let result_index = sections.len() - 1;
        if is_compressed {
            // The line numbers in markers always count the lines of the result.
            sections[result_index].first_line_number = Some(1);
        } else if kind == OutputKind::File {
            sections[result_index].first_line_number = Some(read.first_line_number.unwrap_or(1));
        } else if !sections.iter().any(|section| section.label.ends_with(OLD_TEXT_NOTE)) {
            let index = find_body_argument(&sections).unwrap_or(result_index);
            sections[index].first_line_number = Some(1);
        }
        let image_count =
            result.map_or(0, |result| result.content.iter().filter(|block| **block == Block::Image).count());
        if image_count > 0 {
            sections.push(Section::new("attached", pluralize(image_count, "image")));
        }

        let has_output_line_numbers = kind == OutputKind::File && read.first_line_number.is_none();
        let warnings = if has_output_line_numbers { "[Line numbers count this output, not the file.]\n" } else { "" };
        let is_file_change = kind == OutputKind::Diff || tool == "write";
        let is_literal = |path: &String| !path.contains(['*', '?', '$', '`']);
        let changed_path = get_path(arguments).filter(|_| is_file_change).map(String::from);
        Self {
            heading: format!("#{} {}", location.marker_id, format_call_label(tool, arguments)),
            sections,
            file_paths: read.paths.into_iter().filter(is_literal).chain(changed_path).collect(),
            warnings: warnings.into(),
        }
    }

    /// Adds the readable reasoning and the text of `reply`, for a step that is no longer in the context.
    pub fn add_reasoning(&mut self, reply: &Message) {
        let sections = reply.content.iter().filter_map(|block| match block {
            Block::Thinking(text) => Some(Section::new("your reasoning before the call", text.clone())),
            Block::Text(text) => Some(Section::new("your text before the call", text.clone())),
            _ => None,
        });
        self.sections.splice(0..0, sections.filter(|section| !section.text.trim().is_empty()));
    }

    /// Returns the paths of the files whose text it contains.
    pub fn get_file_paths(&self) -> &[String] {
        &self.file_paths
    }

    /// Adds a warning that the text of `path` in this call is out of date.
    pub fn add_file_warning(&mut self, path: &str, change: FileChange) {
        let _ = match change {
            FileChange::Modified => writeln!(
                self.warnings,
                "[{path} has changed since this call, so this text may be out of date. Read it again before editing.]"
            ),
            FileChange::Missing => {
                writeln!(self.warnings, "[{path} was not found now, so it may have moved or changed.]")
            }
        };
    }

    /// Formats every section, with no size limit.
    pub fn format_whole(&self) -> String {
        self.format_heading("") + &self.format_sections().0
    }

    /// Formats the page of the whole call that starts at the byte `offset`.
    pub fn format_whole_page(&self, offset: usize) -> Result<String, ExpandError> {
        let (text, numbered) = self.format_sections();
        Ok(self.format_heading("") + &format_page(&text, offset, numbered)?)
    }

    /// Formats the lines in `range`, which is `10-40`, `10` or `10-`. An edit has no line numbers and is returned whole.
    pub fn format_lines(&self, range: &str, offset: usize) -> Result<String, ExpandError> {
        let Some(selection) = self.select_lines(range)? else { return self.format_whole_page(offset) };
        let numbered =
            NumberedSpan { byte_range: 0..selection.text.len(), first_line_number: *selection.range.start() };
        Ok(selection.heading + &format_page(&selection.text, offset, Some(numbered))?)
    }

    /// Formats the heading line, with `suffix` appended, and the warnings.
    pub(super) fn format_heading(&self, suffix: &str) -> String {
        format!("{}{suffix}\n{}", self.heading, self.warnings)
    }

    fn format_sections(&self) -> (String, Option<NumberedSpan>) {
        let mut output = String::new();
        let mut numbered = None;
        for Section { label, text, first_line_number } in &self.sections {
            let line_break = if output.is_empty() { "" } else { "\n" };
            let separator = if text.contains('\n') || label == RESULT_LABEL { '\n' } else { ' ' };
            let _ = write!(output, "{line_break}{label}:{separator}");
            if let Some(first_line_number) = *first_line_number {
                numbered =
                    Some(NumberedSpan { byte_range: output.len()..output.len() + text.len(), first_line_number });
            }
            output += text;
        }
        (output, numbered)
    }

    /// Returns the lines in the range `input`, or `None` if the call has no line numbers.
    pub(super) fn select_lines(&self, input: &str) -> Result<Option<LineSelection>, ExpandError> {
        let numbered = self.sections.iter().find_map(|section| Some((&section.text, section.first_line_number?)));
        let Some((text, first)) = numbered else { return Ok(None) };
        let lines: Vec<_> = strip_continuation_note(text).split_inclusive('\n').collect();
        let last = first + lines.len() - 1;
        let range = parse_range(input, first..=last).ok_or_else(|| ExpandError::InvalidRange {
            input: input.into(),
            first,
            last,
        })?;
        let available = if first == 1 { last.to_string() } else { format!("{first}-{last}") };
        Ok(Some(LineSelection {
            heading: self.format_heading(&format!(", lines {}-{} of {available}", range.start(), range.end())),
            text: lines[range.start() - first..=range.end() - first].concat(),
            range,
        }))
    }
}

pub(super) struct LineSelection {
    pub heading: String,
    pub text: String,
    pub range: RangeInclusive<usize>,
}

impl Section {
    fn new(label: &str, text: String) -> Self {
        Self { label: label.into(), text, first_line_number: None }
    }
}

/// Appends one section for each scalar in `value`, labeled with its path, such as `edits[0].oldText`.
fn push_arguments(sections: &mut Vec<Section>, label: &str, value: &Value) {
    match value {
        Value::Object(fields) if !fields.is_empty() || label.is_empty() => {
            for (key, value) in fields {
                let separator = if label.is_empty() { "" } else { "." };
                let note = match key.as_str() {
                    "oldText" | "old_text" | "oldString" | "old_string" | "old_str" => OLD_TEXT_NOTE,
                    "newText" | "new_text" | "newString" | "new_string" | "new_str" => NEW_TEXT_NOTE,
                    _ => "",
                };
                push_arguments(sections, &format!("{label}{separator}{key}{note}"), value);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                push_arguments(sections, &format!("{label}[{index}]"), item);
            }
        }
        Value::String(text) => sections.push(Section::new(label, text.clone())),
        other => sections.push(Section::new(label, other.to_string())),
    }
}

/// Returns the index of the written file or script, if the result, which is the last section, only reports a status.
fn find_body_argument(sections: &[Section]) -> Option<usize> {
    let (result, arguments) = sections.split_last()?;
    let index = arguments.iter().position(|argument| argument.label == "content");
    let index = index.or_else(|| (0..arguments.len()).max_by_key(|&index| arguments[index].text.len()))?;
    let result_line_count = result.text.lines().count();
    let is_body = arguments[index].label == "content" || arguments[index].text.lines().count() > result_line_count;
    (result_line_count <= MAX_STATUS_LINES && is_body).then_some(index)
}

/// Parses `input` and clamps it to `available`. Returns `None` if it is malformed or the intersection is empty.
fn parse_range(input: &str, available: RangeInclusive<usize>) -> Option<RangeInclusive<usize>> {
    let (start, end) = input.split_once(['-', ':', ',', '–']).unwrap_or((input, input));
    let parse_bound =
        |bound: &str, default| if bound.trim().is_empty() { Some(default) } else { bound.trim().parse().ok() };
    let start: usize = parse_bound(start, 0)?;
    let end: usize = parse_bound(end, usize::MAX)?;
    let range = start.max(*available.start())..=end.min(*available.end());
    (!range.is_empty()).then_some(range)
}
