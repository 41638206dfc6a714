//! Splits text into lines and strips their Markdown container markers.

use crate::scan::{LINE_BREAKS, take_prefix};

const TAB_WIDTH: usize = 4;

pub(crate) struct Line<'a> {
    /// The offset of the line in the text.
    pub(crate) start: usize,
    /// The offset of the line terminator.
    pub(crate) end: usize,
    /// The line without its block quote markers.
    pub(crate) unquoted: &'a str,
    /// The trimmed line without its block quote and list markers.
    pub(crate) body: &'a str,
    pub(crate) quote_depth: usize,
    /// The width, in columns, of the leading whitespace of `unquoted`.
    pub(crate) indent: usize,
    /// The column of the content, if the line starts a list item.
    pub(crate) item_column: Option<usize>,
    punctuation: PunctuationSummary,
}

/// Bit masks of the ASCII punctuation and whitespace in a line. They let most rules reject a line without a search.
#[derive(Default)]
struct PunctuationSummary {
    present: u64,
    /// The characters that occur three times consecutively.
    tripled: u64,
}

/// A distinct bit for each ASCII punctuation character, the space and the tab, and 0 for other bytes.
const PUNCTUATION_BITS: [u64; 256] = {
    let mut bits = [0; 256];
    let mut next_bit = 1;
    let mut byte: u8 = 0;
    while byte.is_ascii() {
        if byte.is_ascii_punctuation() || matches!(byte, b' ' | b'\t') {
            bits[byte as usize] = next_bit;
            next_bit <<= 1;
        }
        byte += 1;
    }
    bits
};

#[inline]
fn build_mask(punctuation: &str) -> u64 {
    punctuation.bytes().fold(0, |mask, byte| mask | PUNCTUATION_BITS[usize::from(byte)])
}

impl<'a> Line<'a> {
    /// Parses the line that starts at offset `start` of `text`.
    fn parse(text: &'a str, start: usize) -> Self {
        let (length, punctuation) = summarize_first_line(&text.as_bytes()[start..]);
        let end = start + length;

        let mut unquoted = &text[start..end];
        let mut quote_depth = 0;
        while let Some(rest) = strip_quote_marker(unquoted) {
            unquoted = rest;
            quote_depth += 1;
        }

        let content = unquoted.trim_start_matches([' ', '\t', '\u{a0}']);
        let indent = measure_indent(&unquoted[..unquoted.len() - content.len()]);
        let content = content.trim_ascii_end();
        let mut body = content;
        while let Some(rest) = strip_list_marker(body) {
            body = rest;
            while let Some(rest) = body.strip_prefix("> ") {
                body = rest;
                quote_depth += 1;
            }
        }
        let item_column = (body.len() < content.len()).then(|| indent + content.len() - body.len());
        Self { start, end, unquoted, body, quote_depth, indent, item_column, punctuation }
    }

    /// Returns whether the line contains one of the ASCII characters in `punctuation`.
    #[inline]
    pub(crate) fn contains_any(&self, punctuation: &str) -> bool {
        self.punctuation.present & build_mask(punctuation) != 0
    }

    /// Returns whether one of the ASCII characters in `punctuation` occurs three times consecutively.
    #[inline]
    pub(crate) fn contains_tripled(&self, punctuation: &str) -> bool {
        self.punctuation.tripled & build_mask(punctuation) != 0
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.body.is_empty()
    }

    pub(crate) fn is_list_item(&self) -> bool {
        self.item_column.is_some()
    }
}

/// Returns the byte length and the punctuation of the first line of `bytes`.
#[inline(never)]
fn summarize_first_line(bytes: &[u8]) -> (usize, PunctuationSummary) {
    let mut summary = PunctuationSummary::default();
    let mut rest = bytes;
    loop {
        rest = match rest {
            [0xe0..=0xff, _, _, after @ ..] => after,
            [] | [b'\n' | b'\r', ..] => return (bytes.len() - rest.len(), summary),
            [byte, after @ ..] => {
                let bit = PUNCTUATION_BITS[usize::from(*byte)];
                summary.present |= bit;
                if after.first_chunk() == Some(&[*byte; 2]) {
                    summary.tripled |= bit;
                }
                after
            }
        };
    }
}

fn measure_indent(whitespace: &str) -> usize {
    let mut column = 0;
    for character in whitespace.chars() {
        column += if character == '\t' { TAB_WIDTH - column % TAB_WIDTH } else { 1 };
    }
    column
}

/// Strips one `>` marker. Python's `>>> ` prompt is not a block quote.
fn strip_quote_marker(text: &str) -> Option<&str> {
    let text = text.trim_ascii_start();
    if text.starts_with(">>> ") {
        return None;
    }
    text.strip_prefix('>').map(|rest| rest.trim_prefix(' '))
}

fn strip_list_marker(text: &str) -> Option<&str> {
    let digit_count = take_prefix(text, |byte| byte.is_ascii_digit()).len();
    match (digit_count, &text.as_bytes()[digit_count..]) {
        (0, [b'-' | b'*' | b'+', b' ' | b'\t', ..]) | (1..=3, [b'.' | b')', b' ' | b'\t', ..]) => {
            Some(text[digit_count + 2..].trim_ascii_start())
        }
        _ => None,
    }
}

/// Iterates over the lines of `text`. LF, CRLF and CR all terminate a line.
pub(crate) fn parse_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        if start >= text.len() {
            return None;
        }
        let line = Line::parse(text, start);
        start = line.end + if text[line.end..].starts_with("\r\n") { 2 } else { 1 };
        Some(line)
    })
}

/// Returns whether a blank line follows the line terminator that starts `text`.
pub(crate) fn is_paragraph_break(text: &str) -> bool {
    let next_line = text.strip_prefix("\r\n").unwrap_or(&text[1..]);
    next_line.trim_start_matches([' ', '\t']).starts_with(LINE_BREAKS)
}
