//! Pairs quotation marks. Each `scan_*` method returns the range of the quotation that the mark at `offset` closes.

use std::ops::Range;

use crate::scan::{
    LINE_BREAKS, ends_with_byte, ends_with_han, limit_lookbehind, starts_with_byte, starts_with_han, take_suffix,
};
use crate::span::{Reason, SpanList};

const OPENING_MARKS: [char; 9] = ['「', '『', '‘', '《', '〈', '〝', '«', '﹁', '｢'];
const CLOSING_MARKS: [char; 9] = ['」', '』', '’', '》', '〉', '〞', '»', '﹂', '｣'];
const MAX_PATH_BYTES: usize = 200;

/// The offsets of the quotation marks that are open.
#[derive(Default)]
pub(super) struct QuoteState {
    /// A stack for each of `OPENING_MARKS`. These quotations may span paragraphs.
    paired: [Vec<usize>; OPENING_MARKS.len()],
    curly: Vec<usize>,
    double: Option<DoubleQuotes>,
    single: Option<usize>,
    lenticular: Option<usize>,
}

/// The ASCII double quotation marks of the current paragraph.
#[derive(Clone, Copy)]
struct DoubleQuotes {
    first_offset: usize,
    last_offset: usize,
    is_open: bool,
}

impl QuoteState {
    pub(super) fn end_line(&mut self) {
        self.single = None;
        self.lenticular = None;
    }

    /// Adds a span over unbalanced marks to `spans`, because any one of them may be the unpaired mark.
    pub(super) fn end_paragraph(&mut self, spans: &mut SpanList) {
        if let Some(quotes) = self.double.take()
            && quotes.is_open
            && quotes.first_offset < quotes.last_offset
        {
            spans.push(quotes.first_offset..quotes.last_offset + 1, Reason::Quote);
        }
        if let [first_offset, .., last_offset] = self.curly[..] {
            spans.push(first_offset..last_offset, Reason::Quote);
            self.curly.clear();
        }
        self.end_line();
    }

    pub(super) fn scan_double_quote(&mut self, text: &str, offset: usize) -> Option<Range<usize>> {
        let before = &text[..offset];
        match self.double {
            Some(quotes) if quotes.is_open => {
                if ends_with_escape(before) {
                    return None;
                }
                self.double = Some(DoubleQuotes { last_offset: offset, is_open: false, ..quotes });
                Some(quotes.last_offset..offset + 1)
            }
            // After a digit, the mark is the symbol for inches.
            _ if ends_with_byte(before, u8::is_ascii_digit) => None,
            previous => {
                let first_offset = previous.map_or(offset, |quotes| quotes.first_offset);
                self.double = Some(DoubleQuotes { first_offset, last_offset: offset, is_open: true });
                None
            }
        }
    }

    pub(super) fn scan_single_quote(&mut self, text: &str, offset: usize) -> Option<Range<usize>> {
        let before = &text[..offset];
        if let Some(start) = self.single {
            let precedes_letter = starts_with_byte(&text[offset + 1..], u8::is_ascii_alphabetic);
            if !precedes_letter || ends_with_han(before) && starts_with_han(&text[start + 1..]) {
                self.single = None;
                return Some(start..offset + 1);
            }
        }
        // After any word other than a string literal prefix, the mark is an apostrophe.
        let previous_word = take_suffix(limit_lookbehind(before, 3), |byte| byte.is_ascii_alphanumeric());
        if matches!(previous_word, "" | "f" | "r" | "b" | "u" | "N") {
            self.single = Some(offset);
        }
        None
    }

    /// Scans the non-ASCII `character`, which need not be a quotation mark.
    pub(super) fn scan_character(&mut self, text: &str, offset: usize, character: char) -> Option<Range<usize>> {
        let before = &text[..offset];
        let end = offset + character.len_utf8();
        let start = match character {
            // Input methods often produce the closing curly mark at both ends.
            '”' | '＂' | '＇' if !self.curly.is_empty() => self.curly.pop(),
            '“' | '”' | '＂' | '＇' => {
                self.curly.push(offset);
                None
            }
            // At the start of a line, `【` opens a heading. Elsewhere it opens the label of a button or a menu.
            '【' => {
                self.lenticular = (offset > 0 && !before.ends_with(LINE_BREAKS)).then_some(offset);
                None
            }
            '】' => self.lenticular.take(),
            '’' if is_inside_word(before, &text[end..]) => None,
            _ => self.scan_paired_mark(offset, character),
        };
        start.map(|start| start..end)
    }

    /// Returns the offset of the opening mark that `character` closes.
    fn scan_paired_mark(&mut self, offset: usize, character: char) -> Option<usize> {
        if let Some(index) = OPENING_MARKS.iter().position(|&mark| mark == character) {
            self.paired[index].push(offset);
            return None;
        }
        let index = CLOSING_MARKS.iter().position(|&mark| mark == character)?;
        self.paired[index].pop()
    }
}

fn is_inside_word(before: &str, after: &str) -> bool {
    ends_with_byte(before, u8::is_ascii_alphabetic) && starts_with_byte(after, u8::is_ascii_alphabetic)
}

/// Returns whether `before` ends with an escaping backslash rather than the separator of a Windows path.
fn ends_with_escape(before: &str) -> bool {
    before.ends_with('\\')
        && !before.ends_with("\\\\")
        && !take_suffix(limit_lookbehind(before, MAX_PATH_BYTES), |byte| byte != b'"').contains(":\\")
}
