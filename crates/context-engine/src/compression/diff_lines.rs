//! Locates diffs within other program output, so that truncation retains them.

use super::line::Line;

const FILE_HEADER_PREFIXES: &[&str] = &["diff ", "--- ", "+++ ", "rename from ", "rename to ", "Binary files "];
const HUNK_LINE_PREFIXES: [char; 4] = [' ', '+', '-', '\\'];
/// The prefixes of changed lines in the unified, normal and context formats.
const CHANGE_PREFIXES: [char; 5] = ['+', '-', '<', '>', '!'];

/// Returns, for each line, whether it belongs to a diff.
///
/// Unified hunks are always recognized. If `expects_diff` is true, so are file headers and changed lines outside hunks.
pub(super) fn find_diff_lines(lines: &[Line], expects_diff: bool) -> Vec<bool> {
    let mut is_diff = vec![false; lines.len()];
    // The minimum number of lines left in the current hunk, or `None` outside a hunk.
    let mut remaining_lines: Option<usize> = None;
    for (index, line) in lines.iter().enumerate() {
        let text = skip_colors(&line.text);
        let line_count = line.last_number - line.first_number + 1;
        remaining_lines = match (parse_hunk_length(text), remaining_lines) {
            (Some(length), _) => Some(length),
            // The lines of a word diff have no prefix, so only the header's length delimits the hunk.
            (None, Some(remaining)) if remaining > 0 || line.is_marker => Some(remaining.saturating_sub(line_count)),
            (None, Some(_)) if text.starts_with(HUNK_LINE_PREFIXES) => Some(0),
            _ => None,
        };
        let is_header = FILE_HEADER_PREFIXES.iter().any(|prefix| text.starts_with(prefix));
        is_diff[index] = remaining_lines.is_some() || expects_diff && (is_header || text.starts_with(CHANGE_PREFIXES));
    }
    is_diff
}

/// Returns the larger of the two line counts in a header such as `@@ -1,5 +1,7 @@`.
fn parse_hunk_length(text: &str) -> Option<usize> {
    let (ranges, _) = text.strip_prefix("@@")?.trim_start_matches('@').strip_prefix(" -")?.split_once(" @@")?;
    ranges.split(' ').map(|range| range.split_once(',').map_or(Some(1), |(_, count)| count.parse().ok())).max()?
}

/// Returns `text` without its leading color sequences.
fn skip_colors(mut text: &str) -> &str {
    while let Some((_, remainder)) = text.strip_prefix("\x1b[").and_then(|sequence| sequence.split_once('m')) {
        text = remainder;
    }
    text
}
