//! Factors a path prefix out of consecutive lines and prints it once as their heading.

use super::line::Line;

const MIN_PREFIX_BYTES: usize = 8;
const MAX_EXTENSION_BYTES: usize = 10;

/// A line that starts with a path.
struct PathLine<'a> {
    /// The file of a search result, or the directory of a bare path.
    prefix: &'a str,
    /// The line number and text of a search result, or the base name of a bare path.
    suffix: &'a str,
}

/// Groups consecutive lines under their common path prefix, and returns whether `lines` changed.
pub(super) fn factor_prefixes(lines: &mut Vec<Line>) -> bool {
    let mut output = Vec::with_capacity(lines.len());
    let mut is_changed = false;
    for run in lines.chunk_by(|line, next| get_prefix(line).is_some_and(|prefix| get_prefix(next) == Some(prefix))) {
        let Some(prefix) = get_prefix(&run[0]).filter(|prefix| should_factor(prefix, run)) else {
            output.extend_from_slice(run);
            continue;
        };
        output.push(run[0].with_text(prefix.to_owned()));
        for line in run {
            output.extend(parse_path_line(&line.text).map(|parsed| line.with_text(format!(" {}", parsed.suffix))));
        }
        is_changed = true;
    }
    *lines = output;
    is_changed
}

fn get_prefix<'a>(line: &'a Line) -> Option<&'a str> {
    parse_path_line(&line.text).map(|parsed| parsed.prefix)
}

fn should_factor(prefix: &str, run: &[Line]) -> bool {
    // `access.log-2024-01-31` parses as a context line of a search, so a file prefix also requires a match line.
    let has_match = run.iter().any(|line| line.text[prefix.len()..].starts_with(':'));
    run.len() >= 2 && prefix.len() >= MIN_PREFIX_BYTES && (prefix.ends_with('/') || has_match)
}

/// Parses a match (`src/a.rs:12:text`), a context line (`src/a.rs-12-text`) or a bare path (`src/a.rs`).
fn parse_path_line(text: &str) -> Option<PathLine<'_>> {
    let first_word = &text[..text.find(char::is_whitespace).unwrap_or(text.len())];
    for (offset, separator) in first_word.match_indices([':', '-']) {
        let remainder = &first_word[offset + 1..];
        let after_number = remainder.trim_start_matches(|character: char| character.is_ascii_digit());
        if after_number.len() < remainder.len() && after_number.starts_with([':', '-']) {
            let prefix = &text[..offset];
            let is_search_line = after_number.starts_with(separator) && has_file_extension(prefix);
            return is_search_line.then(|| PathLine { prefix, suffix: &text[offset + 1..] });
        }
    }
    if first_word.len() < text.len() || text.contains([':', '(', '"', ',', '=']) {
        return None;
    }
    let (prefix, suffix) = text.split_at(text.trim_end_matches('/').rfind('/')? + 1);
    Some(PathLine { prefix, suffix })
}

/// Returns false for IP addresses and version numbers, whose last component starts with a digit.
fn has_file_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(|character: char| character.is_ascii_alphabetic())
            && extension.len() <= MAX_EXTENSION_BYTES
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}
