//! Classifies one line of a fact file.

use crate::fact::Fact;

/// The start of the comment that declares a file's format version.
pub(super) const VERSION_MARKER: &str = "<!-- pi-optimizer memory, format ";
/// The thematic break that ends the scope of the lead-in paragraphs and list items above it.
pub(super) const SCOPE_BREAK: &str = "***";
pub(super) const MAX_HEADING_LEVEL: usize = 6;

pub(super) enum LineKind<'a> {
    CommentStart,
    /// A blank line or a thematic break.
    Separator,
    /// The row of hyphens under a table's header.
    TableDelimiter,
    Heading {
        level: usize,
        title: &'a str,
    },
    /// A list item without its marker, or a table row.
    Item(&'a str),
    Paragraph,
}

/// Classifies a trimmed `line` outside code fences and comments.
pub(super) fn classify_line(line: &str) -> LineKind<'_> {
    let level = line.bytes().take_while(|&byte| byte == b'#').count();
    if line.starts_with("<!--") {
        LineKind::CommentStart
    } else if line.bytes().all(|byte| b"-=*_ ".contains(&byte)) {
        LineKind::Separator
    } else if line.bytes().all(|byte| b"-|: ".contains(&byte)) {
        LineKind::TableDelimiter
    } else if (1..=MAX_HEADING_LEVEL).contains(&level) && line[level..].starts_with(char::is_whitespace) {
        LineKind::Heading { level, title: line.trim_matches('#').trim() }
    } else if let Some(text) = strip_list_marker(line) {
        LineKind::Item(text)
    } else if line.starts_with('|') {
        LineKind::Item(line)
    } else {
        LineKind::Paragraph
    }
}

fn strip_list_marker(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let markers: &[char] = if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+', '•'] };
    Some(after_number.strip_prefix(markers)?.strip_prefix(char::is_whitespace)?.trim_start())
}

pub(super) fn is_code_fence(line: &str) -> bool {
    line.starts_with("~~~") || line.strip_prefix("```").is_some_and(|info| !info.contains("```"))
}

/// Returns whether `body`, the text after an opening `---`, starts with a YAML key and is closed.
pub(super) fn is_front_matter(body: &str) -> bool {
    let after_key = body.trim_start_matches(|character: char| character.is_ascii_lowercase() || character == '_');
    after_key.starts_with(':') && body.contains("---")
}

pub(super) fn parse_version_marker(line: &str) -> Option<u64> {
    line.strip_prefix(VERSION_MARKER)?.split(' ').next()?.parse().ok()
}

/// The fields of `text (2027-01-31, source)`.
pub(super) struct DatedLine<'a> {
    text: &'a str,
    date: &'a str,
    source: &'a str,
}

impl DatedLine<'_> {
    pub(super) fn to_fact(&self) -> Fact {
        Fact::new(self.text, Some(self.date), self.source)
    }
}

pub(super) fn parse_dated_line(line: &str) -> Option<DatedLine<'_>> {
    let (text, provenance) = line.strip_suffix(')')?.rsplit_once('(')?;
    let (date, after_date) = provenance.split_at_checked("2027-01-31".len())?;
    let source = after_date.strip_prefix(',')?.trim_start();
    let is_date = matches!(date.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, b'0'..=b'9']);
    is_date.then(|| DatedLine { text: text.trim_end(), date, source })
}
