//! Splits text into logical lines, the scope within which a credential name affects a value.

use std::ops::Range;

use crate::names::CredentialName;

/// Line endings that continue on the next non-blank line: shell, PowerShell and cmd continuations, a label, and the
/// start of a YAML block scalar or a code fence.
const CONTINUATIONS: &[&str] = &["\\", " `", " ^", ":", "=", ": |", ": |-", ": >", ": >-"];

/// One or more physical lines that form one command or statement.
pub(crate) struct LogicalLine<'a> {
    pub(crate) range: Range<usize>,
    /// The credential names that start within `range`.
    pub(crate) names: &'a [CredentialName],
}

/// Splits `text` into logical lines, and distributes `names`, which must be in order, among them.
pub(crate) fn split_lines<'a>(text: &str, mut names: &'a [CredentialName]) -> Vec<LogicalLine<'a>> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut end = 0;
    let mut is_continued = false;
    for physical_line in text.split_inclusive('\n') {
        end += physical_line.len();
        let content = physical_line.trim_end();
        if !content.is_empty() && !content.starts_with("```") {
            is_continued = CONTINUATIONS.iter().any(|ending| content.ends_with(ending));
        }
        if is_continued && end < text.len() {
            continue;
        }
        let (line_names, later_names) = names.split_at(names.partition_point(|name| name.range.start < end));
        lines.push(LogicalLine { range: start..end, names: line_names });
        names = later_names;
        start = end;
    }
    lines
}
