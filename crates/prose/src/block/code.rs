//! Recognizes a line of unfenced source code, configuration or markup.

use phf::{Set, phf_set};

use super::statement::{LineKind, classify_statement, extract_skeleton};
use crate::line::Line;
use crate::scan::{contains_any, starts_with_byte};
use crate::sentence;

const MAX_CHINESE_KEY_BYTES: usize = 24;

/// Labels that users write before a colon in prose. They resemble configuration keys.
static NOTE_LABELS: Set<&str> = phf_set! {
    "ps", "btw", "fyi", "note", "todo", "q", "a", "bug", "issue", "question", "goal", "task", "context", "problem",
    "eg", "ex", "expected", "actual", "why", "how", "what", "plan", "step", "steps", "result", "input", "output",
    "scope",
};

/// Capitalized keys that programs print.
static HEADER_FIELDS: Set<&str> = phf_set! {
    "Author", "Date", "Subject", "From", "To", "Name", "Title", "Message", "Description", "Received", "Status", "Msg",
};

/// Classifies `line` without considering the surrounding lines.
pub(super) fn classify_line(line: &Line) -> LineKind {
    if starts_with_byte(line.body, u8::is_ascii_punctuation)
        && let Some(kind) = classify_by_prefix(line.body)
    {
        return kind;
    }
    if line.contains_any(":")
        && let Some(kind) = classify_key_value(line)
    {
        return kind;
    }
    if line.contains_any("<>") && has_arrow_operator(line.body) {
        return LineKind::Code;
    }
    classify_statement(line)
}

/// Returns whether `body` ends with an opening bracket, a line continuation, a start tag or a template block.
pub(super) fn ends_with_open_delimiter(body: &str) -> bool {
    let ends_with_start_tag = body.ends_with('>') && body.rsplit('<').next().is_some_and(|tag| !tag.contains('/'));
    ends_with_start_tag || body.ends_with(['{', '(', '[', '\\']) || body.ends_with("%}") && !body.contains("end")
}

/// Matches a diagram edge or an R assignment. `->` is excluded because prose uses it for a sequence of steps.
#[inline(never)]
fn has_arrow_operator(body: &str) -> bool {
    let has_edge = body.contains("-->") && !body.contains("<!--") || body.contains("->>");
    (has_edge || body.contains(" <- ")) && !sentence::is_sentence(body)
}

/// Classifies comments, brackets, tags and directives by the first bytes of `body`.
#[inline(never)]
fn classify_by_prefix(body: &str) -> Option<LineKind> {
    let kind = match body.as_bytes() {
        [b'/', b'/' | b'*', ..] | [b'*', b'/', ..] | [b'#', b'!' | b'[', ..] | [b'<', b'!' | b'?' | b'%', ..] => {
            LineKind::Code
        }
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => LineKind::Code,
        // Comments in gettext catalogs.
        [b'#', b'.' | b':' | b',', b' ', ..] => LineKind::Code,
        [b'}' | b']' | b')', ..] | [b'{' | b'['] if sentence::is_question(body) => LineKind::Ambiguous,
        [b'}' | b']' | b')', ..] | [b'{' | b'['] => LineKind::Code,
        [b'<', b'<', b'<', b'<', ..] | [b'>', b'>', b'>', ..] => LineKind::Code,
        [b'<', b'/' | b'a'..=b'z' | b'A'..=b'Z', ..] if body.ends_with('>') || !body.contains('>') => LineKind::Code,
        [b'<', b'a'..=b'z' | b'A'..=b'Z', ..] if is_element_without_comment(body) => LineKind::Code,
        [b'[', ..] if body.ends_with(']') && !body.contains("](") && !body.contains("] ") => {
            if body.is_ascii() || contains_any(body, "\",.") { LineKind::Code } else { LineKind::Ambiguous }
        }
        [b'#', b'a'..=b'z', ..] if !sentence::has_sentence_syntax(body) => LineKind::Code,
        [b'#', b'#', ..] => LineKind::Prose,
        [b'#' | b';', ..] | [b'-', b'-', b' ', ..] => LineKind::Ambiguous,
        // Continuation lines of an expression.
        [b'?' | b':', b' ', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => LineKind::Ambiguous,
        _ => return None,
    };
    Some(kind)
}

/// Returns whether `body` has an end tag, and no sentence after its last tag.
fn is_element_without_comment(body: &str) -> bool {
    body.contains("</") && body.rsplit_once('>').is_some_and(|(_, rest)| !sentence::is_sentence(rest))
}

/// Classifies `key: value`, as in YAML, JSON, CSS and headers.
#[inline(never)]
fn classify_key_value(line: &Line) -> Option<LineKind> {
    let (key, value) = line.body.split_once(':')?;
    let is_quoted = key.len() > 1 && key.starts_with(['"', '\'']) && key.ends_with(['"', '\'']);
    if is_quoted && is_code_value(value) {
        return Some(LineKind::Code);
    }
    // Strip the scope of a commit subject such as `feat(auth): ...`.
    let key = key.strip_suffix(')').and_then(|key| key.split_once('(')).map_or(key, |(key, _)| key);
    let has_separator = value.is_empty() || value.starts_with([' ', '\t']);
    if !has_separator || key.is_empty() || key.contains(' ') || contains_any(key, "`*[(=") {
        return None;
    }
    let value = value.trim_ascii_start();
    if key.is_ascii() { Some(classify_ascii_key(line, key, value)) } else { classify_chinese_key(line, key, value) }
}

fn classify_ascii_key(line: &Line, key: &str, value: &str) -> LineKind {
    let is_identifier = starts_with_byte(key, u8::is_ascii_lowercase) || contains_any(key, "_.-");
    let is_header = HEADER_FIELDS.contains(key) || key.len() > 3 && !value.is_empty() && !sentence::is_sentence(value);
    let is_key = (is_identifier || is_header) && !NOTE_LABELS.contains(key.to_ascii_lowercase().as_str());
    if is_key && (!line.is_list_item() || value.is_empty()) {
        LineKind::Code
    } else if !is_key && line.indent == 0 && sentence::is_conversational(value) {
        LineKind::Prose
    } else {
        LineKind::Ambiguous
    }
}

/// Prose also has Chinese labels, so the line is code only with a literal value, an indent or adjacent code.
fn classify_chinese_key(line: &Line, key: &str, value: &str) -> Option<LineKind> {
    if key.len() > MAX_CHINESE_KEY_BYTES || sentence::is_sentence(key) || sentence::is_conversational(value) {
        return None;
    }
    if value.starts_with(['"', '[', '{']) || value.ends_with([',', ';']) {
        return is_code_value(value).then_some(LineKind::Code);
    }
    if line.indent > 0 && !line.is_list_item() && !sentence::is_sentence(value) {
        return Some(LineKind::Code);
    }
    (!value.is_empty()).then_some(LineKind::Ambiguous)
}

fn is_code_value(value: &str) -> bool {
    !sentence::has_sentence_syntax(&extract_skeleton(value).text)
}
