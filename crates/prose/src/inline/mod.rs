//! Scans the text between blocks in one left-to-right pass.

mod ascii_segment;
mod backticks;
mod bare_name;
mod brackets;
mod grapheme;
mod message;
mod quotes;
mod token;
mod word;

use std::ops::Range;

use self::backticks::CodeSpans;
use self::brackets::{MAX_BRACKETED_BYTES, TagState, follows_callee, take_bracketed};
use self::message::{introduces_message, take_message};
use self::quotes::QuoteState;
use crate::line::is_paragraph_break;
use crate::scan::{
    LINE_BREAKS, contains_any, ends_with_han, is_identifier_byte, limit_lookahead, limit_lookbehind, take_first_word,
    take_suffix,
};
use crate::span::{Reason, Span, SpanList};
use crate::{log, sentence};

const MAX_IDENTIFIER_BYTES: usize = 60;

/// Returns `blocks` merged with the inline spans of the text between them.
pub(crate) fn scan_inline(text: &str, blocks: &[Span]) -> Vec<Span> {
    let mut scanner = InlineScanner::default();
    let mut offset = 0;
    let first_block_start = blocks.first().map_or(text.len(), |block| block.start);
    if let Some(command) = find_slash_command(&text[..first_block_start]) {
        offset = command.end;
        scanner.spans.push(command, Reason::Command);
    }
    for block in blocks {
        scanner.scan_from(&text[..block.start], offset);
        scanner.spans.push(block.start..block.end, block.reason);
        offset = block.end;
    }
    scanner.scan_from(text, offset);
    scanner.spans.into_vec()
}

/// Returns the range of the `/command` that starts `text`. A word with a second slash is a path.
fn find_slash_command(text: &str) -> Option<Range<usize>> {
    let trimmed = text.trim_start_matches(' ');
    let name = take_first_word(trimmed.strip_prefix('/')?);
    let start = text.len() - trimmed.len();
    (!name.contains('/')).then_some(start..start + 1 + name.len())
}

/// Returns the length of the prefix that cannot start a span: common Han characters, alphanumerics, `，` and `。`.
#[inline(never)]
fn measure_plain_prefix(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    loop {
        rest = match rest {
            [0xe4..=0xe9, _, _, after @ ..] | [0xef, 0xbc, 0x8c, after @ ..] | [0xe3, 0x80, 0x82, after @ ..] => after,
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', after @ ..] => after,
            _ => return bytes.len() - rest.len(),
        };
    }
}

/// Each `scan_*` method handles the character at `offset` of `text`. A returned offset is where scanning resumes.
#[derive(Default)]
struct InlineScanner {
    spans: SpanList,
    quotes: QuoteState,
    code_spans: CodeSpans,
    tags: TagState,
    open_brace_offsets: Vec<usize>,
    /// Tokens before this offset are already classified.
    classified_end: usize,
    /// The end offset of the last command argument.
    argument_end: Option<usize>,
}

impl InlineScanner {
    fn scan_from(&mut self, text: &str, mut offset: usize) {
        self.classified_end = offset;
        loop {
            offset += measure_plain_prefix(&text.as_bytes()[offset..]);
            let Some(character) = text[offset..].chars().next() else { break };
            let resume_offset = match character {
                ' ' => {
                    self.scan_space(text, offset);
                    None
                }
                '`' => self.scan_backtick(text, offset),
                _ if character.is_ascii() => self.scan_ascii(text, offset),
                _ => self.scan_non_ascii(text, offset, character),
            };
            offset = resume_offset.unwrap_or(offset + character.len_utf8());
        }
        self.end_paragraph();
    }

    #[inline(never)]
    fn end_paragraph(&mut self) {
        self.quotes.end_paragraph(&mut self.spans);
        self.open_brace_offsets.clear();
        self.code_spans.clear();
        self.tags = TagState::default();
    }

    /// Protects `range` and returns its end, so that its content is not scanned.
    fn consume_span(&mut self, range: Range<usize>, reason: Reason) -> usize {
        self.spans.push(range.clone(), reason);
        range.end
    }

    fn is_unprotected(&self, offset: usize) -> bool {
        offset >= self.spans.end_offset()
    }

    #[inline(never)]
    fn scan_ascii(&mut self, text: &str, offset: usize) -> Option<usize> {
        let before = &text[..offset];
        let after = &text[offset + 1..];
        let is_line_start = before.is_empty() || before.ends_with(LINE_BREAKS);
        match text.as_bytes()[offset] {
            b'\n' | b'\r' if is_paragraph_break(&text[offset..]) => self.end_paragraph(),
            b'\n' | b'\r' => self.quotes.end_line(),
            b'"' => self.spans.push(self.quotes.scan_double_quote(text, offset)?, Reason::Quote),
            b'\'' => self.spans.push(self.quotes.scan_single_quote(text, offset)?, Reason::Quote),
            b'{' => self.open_brace_offsets.push(offset),
            b'}' => self.spans.push(self.open_brace_offsets.pop()?..offset + 1, Reason::Code),
            b'[' => return self.scan_square_bracket(text, offset),
            b']' if after.starts_with(['(', '[']) => {
                let end = offset + 1 + take_bracketed(after)?.len();
                self.classified_end = self.classified_end.max(end);
                return Some(self.consume_span(offset + 1..end, Reason::Url));
            }
            b'(' if follows_callee(before, b'(') => self.scan_arguments(text, offset),
            b'^' if self.is_unprotected(offset) && (is_line_start || before.ends_with(' ')) => {
                let regex = take_first_word(limit_lookahead(after, MAX_BRACKETED_BYTES));
                if contains_any(regex, "$[(*+") {
                    return Some(self.consume_span(offset..offset + 1 + regex.len(), Reason::Code));
                }
            }
            b'<' => {
                let tag = self.tags.scan_tag(text, offset)?;
                self.spans.push(tag.start..tag.end, tag.reason);
            }
            // A cell reference, as in `價格表!A1`.
            b'!' if matches!(after.as_bytes(), [b'$', ..] | [b'A'..=b'Z', b'0'..=b'9' | b':', ..]) => {
                self.protect_preceding_word(text, offset);
            }
            // A heading without a space after its marker.
            b'#' if is_line_start => self.classified_end = self.classified_end.max(offset + 1),
            b':' if self.is_unprotected(offset) && !after.starts_with(':') && ends_with_error_label(before) => {
                self.spans.push(offset..offset + 1 + take_message(after).len(), Reason::Log);
            }
            b'/' | b'\\' | b'.' | b'@' | b'_' | b'=' | b':' | b'$' | b'#' | b'%' | b'-' | b'(' | b'&' => {
                self.scan_token(text, offset);
            }
            _ => {}
        }
        None
    }

    fn scan_square_bracket(&mut self, text: &str, offset: usize) -> Option<usize> {
        let before = &text[..offset];
        let after = &text[offset + 1..];
        // `[1]` and higher are more likely citations than subscripts.
        let is_subscript = matches!(after.as_bytes(), [b'0' | b'i'..=b'k', b']', ..] | [b'"' | b'\'' | b'-', ..]);
        if after.starts_with(['[', '^']) {
            // A wiki link or a footnote.
            let end = offset + take_bracketed(&text[offset..])?.len();
            return Some(self.consume_span(offset..end, Reason::Url));
        } else if follows_callee(before, b'[') {
            self.scan_arguments(text, offset);
        } else if is_subscript && ends_with_han(before) {
            self.protect_preceding_word(text, offset);
        } else {
            let array = take_bracketed(&text[offset..])?;
            let end = offset + array.len();
            let is_link_text = text[end..].starts_with(['(', '[']);
            if array.contains(',') && !is_link_text {
                self.spans.push(offset..end, Reason::Code);
            }
        }
        None
    }

    fn scan_arguments(&mut self, text: &str, offset: usize) {
        let Some(arguments) = take_bracketed(&text[offset..]) else { return };
        let end = offset + arguments.len();
        if !arguments.is_ascii() && !text[end..].starts_with('(') {
            self.scan_token(text, offset);
            self.spans.push(offset..end, Reason::Code);
        }
    }

    fn protect_preceding_word(&mut self, text: &str, offset: usize) {
        let name = word::take_trailing_word(limit_lookbehind(&text[..offset], MAX_IDENTIFIER_BYTES));
        self.spans.push(offset - name.len()..offset + 1, Reason::Name);
    }

    #[inline(never)]
    fn scan_token(&mut self, text: &str, offset: usize) {
        if offset < self.classified_end {
            return;
        }
        let token = token::classify_token(text, self.classified_end, offset);
        self.classified_end = token.range.end;
        if let Some(reason) = token.reason {
            self.spans.push(token.range, reason);
        }
    }

    fn scan_space(&mut self, text: &str, offset: usize) {
        let before = &text[..offset];
        let after = &text[offset + 1..];
        if after.starts_with("//") || after.starts_with("/*") {
            let comment = after[2..].trim_start_matches(' ');
            if self.is_unprotected(offset) && !sentence::starts_with_connective(comment) {
                let end = text.len() - comment.len() + take_message(comment).len();
                self.spans.push(offset + 1..end, Reason::Code);
            }
            return;
        }
        if before.is_empty() || before.ends_with(['`', ' ']) || !starts_with_non_ascii_word(after) {
            return;
        }
        let follows_argument = self.argument_end == Some(offset);
        let Some(name) = bare_name::find_bare_name(text, offset + 1, follows_argument) else { return };
        // A comma continues a list of columns.
        let continues_list =
            (name.reason == Reason::Code || before.ends_with(',')) && text[name.end..].starts_with(',');
        self.argument_end = match name.reason {
            _ if continues_list => Some(name.end + 1),
            Reason::Command => Some(name.end),
            _ => None,
        };
        self.spans.push(name.start..name.end, name.reason);
    }

    fn scan_backtick(&mut self, text: &str, offset: usize) -> Option<usize> {
        let range = self.code_spans.find_span(text, offset)?;
        self.classified_end = self.classified_end.max(range.end);
        Some(self.consume_span(range, Reason::InlineCode))
    }

    #[inline(never)]
    fn scan_non_ascii(&mut self, text: &str, offset: usize, character: char) -> Option<usize> {
        if character == '：'
            && self.is_unprotected(offset)
            && introduces_message(&text[self.spans.end_offset()..offset])
        {
            let start = offset + character.len_utf8();
            let message = take_message(&text[start..]);
            if !sentence::is_question(message) {
                self.spans.push(start..start + message.len(), Reason::Log);
            }
        }
        if sentence::is_punctuation(character) || matches!(character, '（' | '）') {
            return None;
        }
        if let Some(quotation) = self.quotes.scan_character(text, offset, character) {
            return Some(self.consume_span(quotation, Reason::Quote));
        }
        let cluster = match grapheme::get_operand_count(character) {
            Some(_) => offset..offset + grapheme::measure_description_sequence(&text[offset..]),
            None => grapheme::find_modified_ideograph(text, offset)?,
        };
        Some(self.consume_span(cluster, Reason::Cluster))
    }
}

fn ends_with_error_label(text: &str) -> bool {
    log::is_error_label(take_suffix(limit_lookbehind(text, MAX_IDENTIFIER_BYTES), is_identifier_byte))
}

/// Returns whether the first word of `text` is Chinese, possibly after a short ASCII prefix as in `get訂單`.
fn starts_with_non_ascii_word(text: &str) -> bool {
    const MAX_PREFIX_BYTES: usize = 8;
    let mut prefix = text.bytes().take(MAX_PREFIX_BYTES).take_while(|&byte| byte > b' ' && byte != b'`');
    prefix.any(|byte| !byte.is_ascii())
}
