//! Recognizes fenced code blocks, including the non-CommonMark forms that are common in chat.

use crate::line::Line;
use crate::scan::{count_byte, starts_with_byte, take_prefix, take_suffix};
use crate::sentence;

/// An open fence.
pub(super) struct Fence {
    /// The start offset of the block in the text.
    pub(super) start: usize,
    /// A backtick or a tilde.
    delimiter: u8,
    delimiter_length: usize,
    column: usize,
    quote_depth: usize,
    /// Other text precedes the opening delimiter on its line.
    opened_mid_line: bool,
    /// The number of open inner fences if the block's language is Markdown, and otherwise `None`.
    nested_depth: Option<usize>,
    /// The fence is in a block quote or list item, and no line has left that container.
    in_container: bool,
}

/// The effect of a line on an open fence.
pub(super) enum FenceEvent {
    /// The line is content of the block.
    Content,
    /// The line closes the block at offset `end` of the text.
    Closed { end: usize },
    /// The block ended before the line, which is outside the fence's container.
    ContainerEnded,
}

impl Fence {
    /// Returns the fence that `line`, a line of `text`, opens.
    pub(super) fn open(line: &Line, text: &str) -> Option<Self> {
        if !line.contains_tripled("`~") {
            return None;
        }
        let offset = if line.body.starts_with("~~~") { 0 } else { find_unpaired_backticks(line.body)? };
        let delimiter = line.body.as_bytes()[offset];
        let delimiter_length = take_prefix(&line.body[offset..], |byte| byte == delimiter).len();
        let info_string = &line.body[offset + delimiter_length..];
        let opened_mid_line = offset > 0;
        // In mid-line, backticks before a space or Chinese text are the topic of the sentence.
        let precedes_prose = !info_string.is_ascii() && !starts_with_byte(info_string, u8::is_ascii_graphic);
        if info_string.contains("~~~") || opened_mid_line && precedes_prose {
            return None;
        }
        let column = line.item_column.unwrap_or(line.indent);
        Some(Self {
            start: if opened_mid_line { get_slice_offset(text, line.body) + offset } else { line.start },
            delimiter,
            delimiter_length,
            column,
            quote_depth: line.quote_depth,
            opened_mid_line,
            nested_depth: matches!(info_string.trim_ascii(), "md" | "markdown" | "mdx").then_some(0),
            in_container: column > 0 || line.quote_depth > 0,
        })
    }

    /// Advances over `line`, a line of `text`.
    #[inline(never)]
    pub(super) fn advance(&mut self, line: &Line, text: &str, follows_blank_line: bool) -> FenceEvent {
        let marker = if self.delimiter == b'`' { "```" } else { "~~~" };
        let has_later_marker = || text[line.end..].contains(marker);

        let is_outside_container = line.quote_depth < self.quote_depth || line.indent < self.column.min(2);
        if self.in_container && !line.is_blank() && is_outside_container {
            self.in_container = false;
            let starts_block = follows_blank_line || line.is_list_item();
            if starts_block && !line.body.contains(marker) && (self.quote_depth > 0 || !has_later_marker()) {
                return FenceEvent::ContainerEnded;
            }
        }

        let run_length = take_prefix(line.body, |byte| byte == self.delimiter).len();
        let is_aligned = !line.is_list_item() && line.quote_depth <= self.quote_depth && line.indent < self.column + 4;
        if run_length >= self.delimiter_length && is_aligned {
            let rest = &line.body[run_length..];
            match &mut self.nested_depth {
                Some(depth) if starts_with_byte(rest, u8::is_ascii_alphabetic) => *depth += 1,
                Some(depth) if *depth > 0 && has_later_marker() => *depth -= 1,
                _ if rest.is_empty() => return FenceEvent::Closed { end: line.end },
                _ if !rest.is_ascii() && (sentence::is_conversational(rest.trim_ascii()) || !has_later_marker()) => {
                    return FenceEvent::Closed { end: get_slice_offset(text, rest) };
                }
                _ => {}
            }
        } else if run_length == 0 && self.has_attached_closer(line) && (self.opened_mid_line || !has_later_marker()) {
            return FenceEvent::Closed { end: line.end };
        }
        FenceEvent::Content
    }

    /// Returns whether `line` ends with the closing delimiter, with no space before it.
    fn has_attached_closer(&self, line: &Line) -> bool {
        let run_length = take_suffix(line.body, |byte| byte == self.delimiter).len();
        run_length >= self.delimiter_length && !line.body[..line.body.len() - run_length].ends_with(' ')
    }
}

/// Returns the offset in `text` of its subslice `slice`.
fn get_slice_offset(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

/// Returns the offset of a run of three or more backticks that has no closing run in `body`.
#[inline(never)]
fn find_unpaired_backticks(body: &str) -> Option<usize> {
    let mut open_offset = None;
    let mut offset = 0;
    while let Some(distance) = body[offset..].find("```") {
        let start = offset + distance;
        open_offset = open_offset.xor(Some(start));
        offset = start + take_prefix(&body[start..], |byte| byte == b'`').len();
    }
    let start = open_offset?;
    let is_in_code_span = count_byte(&body[..start], b'`') % 2 == 1 && body[offset..].contains('`');
    (!is_in_code_span).then_some(start)
}
