//! Recognizes tags, argument lists and other bracketed syntax within a line.

use crate::scan::{
    contains_any, is_identifier_byte, limit_lookahead, limit_lookbehind, starts_with_byte, starts_with_han,
    take_prefix, take_suffix,
};
use crate::sentence;
use crate::span::{Reason, Span};

/// The maximum length of a tag, an element, a link target or an argument list.
pub(super) const MAX_BRACKETED_BYTES: usize = 1000;
const MAX_BRACKET_DEPTH: usize = 8;
const MAX_CALLEE_BYTES: usize = 60;

/// Returns the balanced `(...)` or `[...]` that starts `text`, if it closes on the same line.
pub(super) fn take_bracketed(text: &str) -> Option<&str> {
    let (opener, closer) = if text.starts_with('(') { (b'(', b')') } else { (b'[', b']') };
    let mut depth = 0;
    for (offset, byte) in text.bytes().take(MAX_BRACKETED_BYTES).enumerate() {
        if byte == opener {
            depth += 1;
        } else if byte == closer {
            depth -= 1;
        }
        if depth == 0 {
            return Some(&text[..=offset]);
        }
        if depth > MAX_BRACKET_DEPTH || matches!(byte, b'\n' | b'\r') {
            break;
        }
    }
    None
}

/// Returns whether `bracket` after `before` opens arguments or a subscript, unlike the one in `React(前端框架)`.
pub(super) fn follows_callee(before: &str, bracket: u8) -> bool {
    let context = limit_lookbehind(before, MAX_CALLEE_BYTES);
    let callee = take_suffix(context, |byte| is_identifier_byte(byte) || matches!(byte, b'.' | b'!'));
    let is_identifier =
        (starts_with_byte(callee, u8::is_ascii_alphabetic) || callee.starts_with('.')) && !callee.ends_with('.');
    let is_formula = before[..before.len() - callee.len()].ends_with('=');
    is_identifier
        && (bracket == b'['
            || is_formula
            || starts_with_byte(callee, u8::is_ascii_lowercase)
            || contains_any(callee, "._")
            || matches!(callee, "COUNT" | "SUM" | "AVG" | "MAX" | "MIN"))
}

/// Matches end tags with the start tags of the current paragraph.
#[derive(Default)]
pub(super) struct TagState {
    first_tag_offset: Option<usize>,
}

impl TagState {
    /// Returns the span for the `<` at `offset`. Matches `<p>...</p>`, `List<訂單>` and `<檔名>`, but not `a < b`.
    #[inline(never)]
    pub(super) fn scan_tag(&mut self, text: &str, offset: usize) -> Option<Span> {
        let rest = limit_lookahead(&text[offset + 1..], MAX_BRACKETED_BYTES);
        let content = take_prefix(rest, |byte| !matches!(byte, b'<' | b'>' | b'\n' | b'\r'));
        if !rest[content.len()..].starts_with('>') {
            return None;
        }
        let end = offset + content.len() + "<>".len();
        if let Some(name) = content.strip_prefix('/') {
            let start = self.find_start_tag(&text[..offset], name).unwrap_or(offset);
            return Some(Span { start, end, reason: Reason::Code });
        }
        let reason = classify_start_tag(content)?;
        self.first_tag_offset.get_or_insert(offset);
        Some(Span { start: offset, end, reason })
    }

    /// Returns the offset in `before` of the last start tag named `name`.
    fn find_start_tag(&self, before: &str, name: &str) -> Option<usize> {
        let context = limit_lookbehind(&before[self.first_tag_offset?..], MAX_BRACKETED_BYTES);
        let tag_offset = memchr::memrchr_iter(b'<', context.as_bytes()).find(|offset| {
            let after_name = context[offset + 1..].strip_prefix(name);
            after_name.is_some_and(|rest| rest.starts_with(['>', ' ']))
        })?;
        Some(before.len() - context.len() + tag_offset)
    }
}

fn classify_start_tag(content: &str) -> Option<Reason> {
    if starts_with_han(content) {
        return (!sentence::is_sentence(content)).then_some(Reason::Name);
    }
    let has_tag_name = starts_with_byte(content, u8::is_ascii_alphabetic) || content.starts_with('!');
    if !has_tag_name || !content.is_ascii() && !contains_any(content, "=:/@!") && sentence::is_sentence(content) {
        return None;
    }
    Some(if content.contains("://") { Reason::Url } else { Reason::Code })
}
