//! Word boundaries. A word is a run of text without whitespace, brackets or sentence punctuation.

use crate::scan::take_suffix;

const MAX_EXTENSION_BYTES: usize = 16;

pub(super) fn is_word_delimiter(character: char) -> bool {
    match character {
        '\0'..=' ' | '"' | '\'' | '`' | ',' | ';' | '<' | '>' | '[' | ']' | '{' | '}' | '|' => true,
        '々' | '〇' | '\u{200c}' | '\u{200d}' => false,
        '\u{a0}' | '\u{2000}'..='\u{206f}' | '←'..='⇿' | '\u{3000}'..='〟' | '\u{feff}' => true,
        '！' | '（' | '）' | '，' | '：' | '；' | '？' => true,
        _ => false,
    }
}

#[inline(never)]
pub(super) fn take_leading_word(text: &str) -> &str {
    &text[..text.find(is_word_delimiter).unwrap_or(text.len())]
}

#[inline(never)]
pub(super) fn take_trailing_word(text: &str) -> &str {
    text.rsplit(is_word_delimiter).next().unwrap_or(text)
}

/// Returns whether `word` ends with a file extension, ignoring trailing ASCII punctuation.
#[inline(never)]
pub(super) fn has_extension(word: &str) -> bool {
    let file_name = word.trim_end_matches(['.', ')', ':', '?', '!']);
    let suffix = take_suffix(file_name, |byte| byte.is_ascii_alphanumeric());
    file_name[..file_name.len() - suffix.len()].ends_with('.') && is_extension(suffix)
}

/// Accepts `md` and `7z`, but not the digits of a version number.
#[inline(never)]
pub(super) fn is_extension(suffix: &str) -> bool {
    suffix.len() <= MAX_EXTENSION_BYTES && suffix.bytes().take(2).any(|byte| byte.is_ascii_alphabetic())
}
