//! Classifies a word that contains ASCII punctuation as a path, URL, mention or identifier.
//!
//! Chinese has no spaces to delimit such a token, so the whole word around it is protected.

use std::ops::Range;

use super::ascii_segment::classify_ascii_segments;
use super::word::{has_extension, is_word_delimiter, take_leading_word, take_trailing_word};
use crate::scan::{contains_any, limit_lookahead, limit_lookbehind};
use crate::sentence;
use crate::span::Reason;

/// The maximum number of space-separated words that extend a path.
const MAX_PATH_WORDS: usize = 5;
const MAX_PATH_WORD_BYTES: usize = 400;
const MAX_FILE_STEM_BYTES: usize = 200;

pub(super) struct Token {
    pub(super) range: Range<usize>,
    /// `None` if the token is prose.
    pub(super) reason: Option<Reason>,
}

/// Classifies the word around `offset`. The search for the word's start stops at `min_start`.
#[inline(never)]
pub(super) fn classify_token(text: &str, min_start: usize, offset: usize) -> Token {
    let start = offset - take_trailing_word(&text[min_start..offset]).len();
    let end = offset + take_leading_word(&text[offset..]).len();
    let word = &text[start..end];
    if contains_any(word, ":.") && ["://", "www.", "mailto:"].iter().any(|marker| word.contains(marker)) {
        return classify_url(text, start..end);
    }

    let mut reason = classify_ascii_segments(word).or_else(|| has_path_root(word).then_some(Reason::Path));
    let is_path = reason == Some(Reason::Path);
    let mut range = start..end;
    if is_path || word.starts_with('.') {
        range.start = extend_over_brackets(text, start);
    }
    if (is_path || word.is_ascii()) && contains_any(word, "/\\") && !has_extension(word) {
        range.end = extend_over_spaces(text, end);
    }
    if range.len() > word.len() {
        reason = reason.or(Some(Reason::Path));
    }
    Token { range, reason }
}

fn classify_url(text: &str, word: Range<usize>) -> Token {
    let rest = &text[word.end..];
    let ends_url = |character| is_word_delimiter(character) && !",;[]{}|'".contains(character);
    let range = word.start..word.end + rest.find(ends_url).unwrap_or(rest.len());
    // Chinese text directly before an all-ASCII URL is prose.
    let url = text[range.clone()].trim_start_matches(|character: char| !character.is_ascii());
    let is_protected = !url.is_ascii() || url.len() == range.len();
    Token { range, reason: is_protected.then_some(Reason::Url) }
}

/// Returns whether `word` starts with `/`, `./`, `~/` or a drive letter.
#[inline(never)]
fn has_path_root(word: &str) -> bool {
    let path = word.trim_start_matches(['.', '~']);
    path.len() > 1 && path.starts_with(['/', '\\']) || matches!(word.as_bytes(), [b'A'..=b'z', b':', b'/' | b'\\', ..])
}

/// Returns the start offset of a file name such as `報告（最終版）.docx`, given the `start` of its last word.
fn extend_over_brackets(text: &str, start: usize) -> usize {
    let before = limit_lookbehind(&text[..start], MAX_FILE_STEM_BYTES);
    if !before.ends_with(['）', '】', ']']) {
        return start;
    }
    let Some(opener_offset) = before.rfind(['（', '【', '[']) else { return start };
    let (stem, bracketed) = before.split_at(opener_offset);
    if bracketed.contains(['\n', '\r', '，', '。']) {
        return start;
    }
    start - bracketed.len() - take_trailing_word(stem).len()
}

/// Returns the end offset of a path such as `~/我的 專案/說明.md`, given the `end` of its first word.
fn extend_over_spaces(text: &str, mut end: usize) -> usize {
    let mut offset = end;
    for _ in 0..MAX_PATH_WORDS {
        let Some(rest) = text[offset..].strip_prefix(' ') else { break };
        let word = take_leading_word(limit_lookahead(rest, MAX_PATH_WORD_BYTES));
        let is_space_escaped = text[..offset].ends_with('\\');
        let has_path_syntax = contains_any(word, "/\\") || has_extension(word);
        let is_prose = !has_path_syntax && (sentence::is_sentence(word) || sentence::ends_with_name_introducer(word));
        if word.is_empty() || !is_space_escaped && (is_prose || has_path_root(word)) {
            break;
        }
        offset += 1 + word.len();
        if is_space_escaped || has_path_syntax {
            end = offset;
        }
        if has_extension(word) {
            break;
        }
    }
    end
}
