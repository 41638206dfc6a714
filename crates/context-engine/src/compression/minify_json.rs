//! Removes insignificant whitespace from pretty-printed JSON.

use super::line::Line;
use super::truncate::MAX_LINE_BYTES;
use serde::de::IgnoredAny;

/// Minifies each indented JSON document in `lines` and returns whether any was found.
///
/// Values are copied byte for byte, so numbers are not rounded.
pub(super) fn minify_documents(lines: &mut Vec<Line>) -> bool {
    let mut output: Vec<Line> = Vec::with_capacity(lines.len());
    let mut document_start = None;
    let mut is_changed = false;
    for line in lines.drain(..) {
        let is_closing = matches!(line.text.trim_end(), "}" | "]");
        if matches!(line.text.trim_end(), "{" | "[") {
            document_start = Some(output.len());
        }
        output.push(line);
        if is_closing && let Some(start) = document_start.take() {
            is_changed |= minify_suffix(&mut output, start);
        }
    }
    *lines = output;
    is_changed
}

/// Minifies `lines[start..]` if it is valid JSON, and returns whether it is.
fn minify_suffix(lines: &mut Vec<Line>, start: usize) -> bool {
    let document: String = lines[start..].iter().flat_map(|line| [&*line.text, "\n"]).collect();
    if serde_json::from_str::<IgnoredAny>(&document).is_err() {
        return false;
    }
    let minified = remove_whitespace(&document);
    if minified.len() <= MAX_LINE_BYTES {
        let last_number = lines[lines.len() - 1].last_number;
        lines[start] = Line { last_number, ..lines[start].with_text(minified) };
        lines.truncate(start + 1);
    } else {
        // A large document keeps its line breaks so that truncation can select individual lines.
        for line in &mut lines[start..] {
            line.text = line.text.trim().to_owned().into();
        }
    }
    true
}

fn remove_whitespace(json: &str) -> String {
    let mut output = String::with_capacity(json.len());
    let mut is_in_string = false;
    let mut is_escaped = false;
    for character in json.chars() {
        if character == '"' && !is_escaped {
            is_in_string = !is_in_string;
        }
        is_escaped = is_in_string && character == '\\' && !is_escaped;
        if is_in_string || !character.is_ascii_whitespace() {
            output.push(character);
        }
    }
    output
}
