//! String helpers for the scanners.

use chinese::is_han;

pub(crate) const LINE_BREAKS: [char; 2] = ['\n', '\r'];

pub(crate) fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(crate) fn starts_with_han(text: &str) -> bool {
    text.starts_with(is_han)
}

pub(crate) fn ends_with_han(text: &str) -> bool {
    text.ends_with(is_han)
}

/// Returns whether `text` has a first byte and `predicate` accepts it.
#[inline]
pub(crate) fn starts_with_byte(text: &str, predicate: impl Fn(&u8) -> bool) -> bool {
    text.as_bytes().first().is_some_and(predicate)
}

/// Returns whether `text` has a last byte and `predicate` accepts it.
#[inline]
pub(crate) fn ends_with_byte(text: &str, predicate: impl Fn(&u8) -> bool) -> bool {
    text.as_bytes().last().is_some_and(predicate)
}

/// Returns the longest prefix whose bytes satisfy `predicate`, which must be constant over non-ASCII bytes.
#[inline]
pub(crate) fn take_prefix(text: &str, predicate: impl Fn(u8) -> bool) -> &str {
    &text[..text.bytes().position(|byte| !predicate(byte)).unwrap_or(text.len())]
}

/// Returns the longest suffix whose bytes satisfy `predicate`, which must be constant over non-ASCII bytes.
#[inline]
pub(crate) fn take_suffix(text: &str, predicate: impl Fn(u8) -> bool) -> &str {
    &text[text.bytes().rposition(|byte| !predicate(byte)).map_or(0, |index| index + 1)..]
}

/// Returns the prefix of `text` before the first space or control character.
pub(crate) fn take_first_word(text: &str) -> &str {
    take_prefix(text, |byte| byte > b' ')
}

/// Returns the ASCII prefix of `text`.
pub(crate) fn take_ascii_prefix(text: &str) -> &str {
    take_prefix(text, |byte| byte.is_ascii())
}

/// Returns at most the first `max_bytes` of `text`. Bounding the lookahead keeps a scan linear.
pub(crate) fn limit_lookahead(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// Returns at most the last `max_bytes` of `text`. Bounding the lookbehind keeps a scan linear.
pub(crate) fn limit_lookbehind(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}

/// Returns whether `text` contains one of the ASCII punctuation characters in `punctuation`.
#[inline(never)]
pub(crate) fn contains_any(text: &str, punctuation: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_punctuation() && punctuation.as_bytes().contains(&byte))
}

pub(crate) fn count_byte(text: &str, byte: u8) -> usize {
    memchr::memchr_iter(byte, text.as_bytes()).count()
}

/// Returns whether `bytes` starts with `template`, in which `9` matches any digit.
#[inline(never)]
pub(crate) fn starts_with_template(bytes: &[u8], template: &str) -> bool {
    let matches_byte =
        |(expected, &actual): (u8, &u8)| expected == actual || expected == b'9' && actual.is_ascii_digit();
    bytes.len() >= template.len() && template.bytes().zip(bytes).all(matches_byte)
}
