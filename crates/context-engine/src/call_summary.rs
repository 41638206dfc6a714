//! The one-line description of a tool call that a digest contains.
//!
//! It is computed when the call is observed, because the engine drops the call's text on eviction.

use crate::classify::{OutputKind, get_command, get_path, has_program_output, is_path_key};
use crate::error_lines::{has_error_word, is_error_line};
use crate::excerpt::{abbreviate_command, compile_regex, quote_lines};
use crate::file_names::{FileNameId, FileNameTable, find_file_names};
use crate::marker::find_marker_ids;
use regex::Regex;
use rustc_hash::FxHashSet;
use serde_json::Value;
use std::sync::LazyLock;
use text::{pluralize, single_line, truncate_first_line, truncate_middle};

const MAX_ARGUMENT_BYTES: usize = 70;
const MAX_ARGUMENT_COUNT: usize = 3;
const MAX_EDIT_LOCATION_BYTES: usize = 50;
/// A result up to this length is quoted in full, because it may be the only record of an id or a commit hash.
const MAX_SHORT_RESULT_BYTES: usize = 160;
const MAX_SHORT_ERROR_BYTES: usize = 300;
/// A rejection contains the user's instructions, so its limit is much higher.
const MAX_REJECTION_BYTES: usize = 4000;
const MAX_ERROR_LINE_COUNT: usize = 3;
/// A pipe discards the exit status, so this many final lines of a successful command are checked for errors.
const STATUS_LINE_COUNT: usize = 3;
/// In longer output, a hash or URL is usually one item of a list and not the outcome of the command.
const MAX_IDENTIFIER_OUTPUT_LINES: usize = 15;
const MAX_FILE_NAME_COUNT: usize = 40;

static EXIT_STATUS: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"^(Command exited with code|Exit code) [0-9]+$"));
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?-u:\b)[0-9a-f]{7,40}(?-u:\b)|https?://"));
static REJECTION: LazyLock<Regex> = LazyLock::new(|| {
    let verb = "(reject|den(y|ie)|declin|block|cancel|interrupt)";
    compile_regex(&format!(r"(?i)^[^\n]{{0,40}}(\bthe user\b[^\n]*{verb}|\buser {verb}|{verb}\w* by (the )?user)"))
});

/// The parts of a digest line.
#[derive(Clone)]
pub(crate) struct CallSummary {
    /// The tool and its main arguments, such as `read src/a.rs:10-40`.
    pub subject: String,
    /// The text that follows `subject`, including its separator, such as `: 14 lines`.
    pub outcome: String,
    /// The file names in `subject`.
    pub subject_names: Vec<FileNameId>,
    /// The file names in `outcome`.
    pub outcome_names: Vec<FileNameId>,
    /// The distinct file names in the result, in order of appearance.
    pub result_names: Vec<FileNameId>,
}

/// The properties of a tool result that its summary depends on.
pub(crate) struct SummarizedResult<'a> {
    pub text: &'a str,
    pub kind: OutputKind,
    pub is_error: bool,
    pub is_compressed: bool,
    /// The line count before compression, if known.
    pub line_count: Option<usize>,
    pub image_count: usize,
}

impl CallSummary {
    /// Creates the summary of a call that has no result yet.
    pub(crate) fn new(tool: &str, arguments: &Value, file_names: &mut FileNameTable) -> Self {
        let subject = format_subject(tool, arguments);
        let subject_names = file_names.intern_names(find_file_names(&subject));
        Self {
            subject,
            outcome: ": no result".into(),
            subject_names,
            outcome_names: Vec::new(),
            result_names: Vec::new(),
        }
    }

    /// Sets `outcome` and the file names from the call's `result`.
    pub(crate) fn set_result(
        &mut self,
        tool: &str,
        arguments: &Value,
        result: &SummarizedResult,
        file_names: &mut FileNameTable,
    ) {
        self.outcome = match tool {
            _ if result.is_error => format_failure(result.text),
            "edit" => format_edit(arguments),
            "write" => format!(": {}", format_line_count(arguments["content"].as_str().unwrap_or_default())),
            "read" if result.image_count == 0 && arguments["limit"].is_number() => String::new(),
            _ => format_output(arguments, result),
        };
        let mut unique_names = FxHashSet::default();
        let names = find_mentioned_files(result.text).filter(|name| unique_names.insert(*name));
        self.result_names = file_names.intern_names(names.take(MAX_FILE_NAME_COUNT));
        self.outcome_names = file_names.intern_names(find_file_names(&self.outcome));
    }
}

/// Returns the file names in `text`, except parts of URLs and of longer dotted names such as `pkg.go.dev`.
fn find_mentioned_files(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split_ascii_whitespace().filter(|word| word.contains('.') && !word.contains("://"));
    words.flat_map(|word| {
        let is_complete = move |name: &&str| {
            let suffix = word.split_once(name).and_then(|(_, remainder)| remainder.strip_prefix('.'));
            !suffix.is_some_and(|suffix| suffix.starts_with(char::is_alphanumeric))
        };
        find_file_names(word).filter(is_complete)
    })
}

fn format_subject(tool: &str, arguments: &Value) -> String {
    match (tool, get_path(arguments), arguments["command"].as_str(), arguments["pattern"].as_str()) {
        ("read", Some(path), ..) => format!("read {path}{}", format_line_range(arguments)),
        ("edit" | "write", Some(path), ..) => format!("{tool} {path}"),
        ("bash" | "powershell", _, Some(command), _) => format!("{tool} {}", abbreviate_command(command)),
        (_, path, _, Some(pattern)) => {
            let scope = path.or(arguments["glob"].as_str()).map_or_default(|scope| format!(" in {scope}"));
            format!("{tool} \"{}\"{scope}", truncate_first_line(pattern, MAX_ARGUMENT_BYTES))
        }
        _ => format!("{tool}{}", format_arguments(arguments)),
    }
}

fn format_line_range(arguments: &Value) -> String {
    let offset = arguments["offset"].as_u64();
    let first_line = offset.unwrap_or(1).max(1);
    match arguments["limit"].as_u64() {
        Some(limit) => format!(":{first_line}-{}", first_line.saturating_add(limit.saturating_sub(1))),
        None => offset.map_or_default(|_| format!(" from line {first_line}")),
    }
}

/// Formats the first arguments of an unknown tool as ` key=value`. Paths come first and are never truncated.
fn format_arguments(arguments: &Value) -> String {
    let mut fields: Vec<_> = arguments.as_object().into_iter().flatten().collect();
    fields.sort_by_key(|(key, _)| !is_path_key(key));
    let mut formatted = String::new();
    for (key, value) in fields.into_iter().take(MAX_ARGUMENT_COUNT) {
        let value = match value {
            Value::String(path) if is_path_key(key) => single_line(path),
            Value::String(text) => format!("\"{}\"", truncate_first_line(text.trim(), MAX_ARGUMENT_BYTES)),
            other => truncate_first_line(&other.to_string(), MAX_ARGUMENT_BYTES),
        };
        formatted += &format!(" {key}={value}");
    }
    formatted
}

/// Formats the size of an edit and its first changed line.
fn format_edit(arguments: &Value) -> String {
    let edits = arguments["edits"].as_array().map_or(std::slice::from_ref(arguments), Vec::as_slice);
    let mut added_lines = Vec::new();
    let mut removed_lines = Vec::new();
    for edit in edits {
        let old_text = edit["oldText"].as_str().unwrap_or_default();
        let new_text = edit["newText"].as_str().unwrap_or_default();
        added_lines.extend(subtract_lines(new_text, old_text));
        removed_lines.extend(subtract_lines(old_text, new_text));
    }
    let size = format!(": +{} -{}", added_lines.len(), removed_lines.len());
    let find_excerpt = |lines: &[&str]| {
        let line = lines.iter().find(|line| line.contains(char::is_alphanumeric))?;
        Some(truncate_first_line(line.trim(), MAX_EDIT_LOCATION_BYTES))
    };
    match (find_excerpt(&added_lines), find_excerpt(&removed_lines)) {
        (Some(line), _) => format!("{size} at `{line}`"),
        (None, Some(line)) => format!("{size}, removed `{line}`"),
        (None, None) => size,
    }
}

/// Returns the lines of `text` that do not occur in `other_text`.
fn subtract_lines<'a>(text: &'a str, other_text: &str) -> Vec<&'a str> {
    let other_lines: FxHashSet<_> = other_text.lines().collect();
    text.lines().filter(|line| !other_lines.contains(line)).collect()
}

fn format_failure(text: &str) -> String {
    if REJECTION.is_match(text) {
        return format!(" REJECTED: {}", truncate_middle(&single_line(text), MAX_REJECTION_BYTES));
    }
    let mut lines = split_content_lines(text);
    let status_index = lines.iter().position(|line| EXIT_STATUS.is_match(line));
    let exit_code = status_index.and_then(|index| lines.remove(index).rsplit(' ').next());
    let label = exit_code.map_or(" FAILED".into(), |code| format!(" FAILED (exit {code})"));
    if lines.is_empty() {
        return label;
    }
    if text.len() <= MAX_SHORT_ERROR_BYTES {
        return format!("{label}: {}", single_line(&lines.join(" | ")));
    }
    let mut cause_indexes = find_error_indexes(&lines);
    if cause_indexes.is_empty() {
        cause_indexes.push(0);
    }
    // A task runner's final error line says only that the task failed, so the cause precedes it.
    if cause_indexes == [lines.len() - 1] {
        cause_indexes.extend(lines.len().saturating_sub(STATUS_LINE_COUNT)..lines.len());
    }
    cause_indexes.push(lines.len() - 1);
    format!("{label}: {}", quote_lines(&lines, cause_indexes))
}

fn format_output(arguments: &Value, result: &SummarizedResult) -> String {
    if result.image_count > 0 {
        return format!(": {}", pluralize(result.image_count, "image"));
    }
    let lines = split_content_lines(result.text);
    if result.text.len() <= MAX_SHORT_RESULT_BYTES && !result.is_compressed {
        return format!(": {}", if lines.is_empty() { "(no output)".into() } else { single_line(&lines.join(" | ")) });
    }
    let size = result.line_count.map_or("long output".into(), |line_count| pluralize(line_count, "line"));
    // The last line of a listing, a search or a file is arbitrary, whereas that of a program is its status.
    let ends_with_status = match get_command(arguments) {
        Some(_) => has_program_output(arguments),
        None => result.kind == OutputKind::Output,
    };
    let mut quoted_indexes = Vec::new();
    if ends_with_status && lines.iter().rev().take(STATUS_LINE_COUNT).any(|line| is_error_line(line)) {
        quoted_indexes = find_error_indexes(&lines);
    } else if ends_with_status && let Some(index) = lines.iter().position(|line| has_error_word(line)) {
        quoted_indexes.push(index);
    } else if result.kind == OutputKind::Output && lines.len() <= MAX_IDENTIFIER_OUTPUT_LINES {
        quoted_indexes.extend(lines.iter().position(|line| IDENTIFIER.is_match(line)));
    }
    if ends_with_status || lines.len() == 1 {
        quoted_indexes.extend(lines.iter().rposition(|line| line.contains(char::is_alphanumeric)));
    }
    if quoted_indexes.is_empty() {
        return format!(": {size}");
    }
    format!(": {size}, excerpt: {}", quote_lines(&lines, quoted_indexes))
}

fn format_line_count(text: &str) -> String {
    pluralize(text.lines().count(), "line")
}

/// Returns the trimmed lines of `text`, except blank lines and markers.
fn split_content_lines(text: &str) -> Vec<&str> {
    let has_content = |line: &&str| !line.is_empty() && find_marker_ids(line).next().is_none();
    text.lines().map(str::trim).filter(has_content).collect()
}

/// Returns the indexes of the first error lines. The line after the first one often has its location or values.
fn find_error_indexes(lines: &[&str]) -> Vec<usize> {
    let mut indexes: Vec<_> =
        (0..lines.len()).filter(|&index| is_error_line(lines[index])).take(MAX_ERROR_LINE_COUNT).collect();
    if let Some(&first_index) = indexes.first()
        && first_index + 1 < lines.len()
    {
        indexes.push(first_index + 1);
    }
    indexes
}
