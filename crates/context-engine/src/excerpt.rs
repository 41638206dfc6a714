//! Shortens commands and output lines for a digest. `…` marks every omission.

use regex::Regex;
use std::sync::LazyLock;
use text::{single_line, truncate_first_line};

/// Shared by the segments of a command list.
const MAX_COMMAND_BYTES: usize = 100;
const MAX_SEGMENT_COUNT: usize = 3;
const MAX_DIRECTORY_BYTES: usize = 30;
const MAX_QUOTED_LINE_BYTES: usize = 110;

static LEADING_CD: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r#"^\s*cd\s+("[^"]*"|'[^']*'|[^\s;&]+)\s*(&&|;|\n)\s*"#));
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r#"^(export )?[A-Za-z_][A-Za-z0-9_]*=("[^"]*"|\$\([^)]*\)|\S*)$"#));
/// An absolute path with at least four components. The groups are the preceding character and the last two components.
static LONG_PATH: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r#"(^|[ "'=(])(?:/[^ /"':]+){2,}((?:/[^ /"':]+){2})"#));

/// Compiles a constant `pattern`.
pub(crate) fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a valid constant")
}

/// Formats `command` in backticks. The directory of a leading `cd` follows it.
///
/// A long list omits its variable assignments and shows the start of several segments, because its first bytes are
/// often the same setup in every call.
pub(crate) fn abbreviate_command(command: &str) -> String {
    let directory = LEADING_CD.captures(command).map(|captures| abbreviate_line(&captures[1], MAX_DIRECTORY_BYTES));
    let suffix = directory.map_or_default(|directory| format!(" in {directory}"));
    let command = single_line(&LEADING_CD.replace(command, ""));
    if command.len() <= MAX_COMMAND_BYTES {
        return format!("`{command}`{suffix}");
    }
    let mut segments: Vec<_> = command.split(" && ").collect();
    let assignment_count = segments[..segments.len() - 1].iter().take_while(|text| ASSIGNMENT.is_match(text)).count();
    segments.drain(..assignment_count);
    let max_bytes = MAX_COMMAND_BYTES / segments.len().min(MAX_SEGMENT_COUNT);
    if segments.len() > MAX_SEGMENT_COUNT {
        segments.splice(MAX_SEGMENT_COUNT - 1..segments.len() - 1, ["…"]);
    }
    let segments: Vec<_> = segments.into_iter().map(|segment| abbreviate_line(segment, max_bytes)).collect();
    let prefix = if assignment_count > 0 { "… && " } else { "" };
    format!("`{prefix}{}`{suffix}", segments.join(" && "))
}

/// Returns `line` in at most `max_bytes`, shortening its absolute paths before it truncates its end.
fn abbreviate_line(line: &str, max_bytes: usize) -> String {
    let line = single_line(line);
    if line.len() <= max_bytes {
        return line;
    }
    truncate_first_line(&LONG_PATH.replace_all(&line, "${1}…${2}"), max_bytes)
}

/// Returns the line at `index`, prefixed with its file if it starts with a line number under a path heading.
fn restore_heading(lines: &[&str], index: usize) -> String {
    let is_numbered = |line: &str| line.split_once(':').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    let line = lines[index];
    match lines[..index].iter().rfind(|previous| !is_numbered(previous)) {
        Some(heading) if is_numbered(line) && heading.contains('.') && !heading.contains(' ') => {
            format!("{heading}:{line}")
        }
        _ => line.into(),
    }
}

/// Joins the lines at `indexes`, with `…` wherever lines are omitted.
pub(crate) fn quote_lines(lines: &[&str], mut indexes: Vec<usize>) -> String {
    indexes.sort_unstable();
    indexes.dedup();
    let mut quoted = String::new();
    let mut next_index = 0;
    for index in indexes {
        if index > next_index {
            quoted += " … ";
        } else if index > 0 {
            quoted += " | ";
        }
        quoted += &abbreviate_line(&restore_heading(lines, index), MAX_QUOTED_LINE_BYTES);
        next_index = index + 1;
    }
    if lines[next_index..].iter().any(|line| line.contains(char::is_alphanumeric)) {
        quoted += " …";
    }
    quoted.trim_start().into()
}
