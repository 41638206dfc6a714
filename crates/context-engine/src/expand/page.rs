//! Limits a result of `expand` to the size that Pi allows its own tools.

use super::ExpandError;
use std::ops::Range;

const MAX_PAGE_BYTES: usize = 50_000;

/// The part of a text whose lines can be selected with `lines`.
pub(super) struct NumberedSpan {
    pub byte_range: Range<usize>,
    pub first_line_number: usize,
}

/// Returns the page of `text` that starts at the byte `offset`, with instructions for the next page if there is one.
pub(super) fn format_page(text: &str, offset: usize, numbered: Option<NumberedSpan>) -> Result<String, ExpandError> {
    if offset > 0 && offset >= text.len() {
        return Err(ExpandError::InvalidOffset { offset, byte_count: text.len() });
    }
    let start = text.floor_char_boundary(offset);
    let limit = text.floor_char_boundary(start + MAX_PAGE_BYTES);
    if limit == text.len() {
        return Ok(text[start..].into());
    }
    // A page ends at a line break unless that would leave it less than half full.
    let line_break = text[start..limit].rfind('\n').filter(|length| *length >= MAX_PAGE_BYTES / 2);
    let end = line_break.map_or(limit, |length| start + length + 1);
    let position = numbered.filter(|span| span.byte_range.contains(&end)).map_or_default(|span| {
        let line_number = span.first_line_number + text[span.byte_range.start..end].matches('\n').count();
        format!(", {} line {line_number}", if line_break.is_some() { "from" } else { "starting within" })
    });
    Ok(format!(
        "{}\n[{} more bytes{position}. Repeat this call with offset {end} to continue, or narrow it with lines or grep.]",
        &text[start..end],
        text.len() - end
    ))
}
