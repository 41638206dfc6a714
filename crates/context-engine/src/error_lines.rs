//! Detects lines of program output that report an error.

use crate::classify::contains_word;
use aho_corasick::AhoCorasick;
use std::sync::LazyLock;

/// Substrings that indicate an error anywhere in a line, matched without ASCII case.
#[rustfmt::skip]
const ERROR_KEYWORDS: &[&str] = &[
    "error", "fail", "panic", "fatal", "exception", "traceback", "assert", "denied", "timed out", "segmentation fault",
    "core dumped", "killed", "aborted", "undefined reference", "not found", "no such", "cannot ", "refused",
    "conflict", "rejected", "critical", "undefined name", "data race", "deadlock", "bad gateway", "unavailable",
    "失败", "失敗", "错误", "錯誤", "异常", "異常", "エラー",
];
/// Prefixes with which test runners mark a failure.
const ERROR_PREFIXES: &[&str] = &["not ok", "ERR!", "✗", "✖", "✕", "×", "●", "E   "];
/// The keywords that are unambiguous as whole words, even among source code.
const ERROR_WORDS: &[&str] = &["error", "fail", "failed", "panic", "fatal", "traceback", "critical"];

static KEYWORD_MATCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder().ascii_case_insensitive(true).build(ERROR_KEYWORDS).expect("ERROR_KEYWORDS is a small set")
});

/// Returns the byte offset of each error keyword in `text`, in ascending order.
pub(crate) fn find_error_offsets(text: &str) -> impl Iterator<Item = usize> {
    KEYWORD_MATCHER.find_iter(text).map(|keyword| keyword.start())
}

/// Returns whether `line` contains an error keyword or starts with a failure prefix.
pub(crate) fn is_error_line(line: &str) -> bool {
    let content = line.trim_start().trim_start_matches("npm ");
    KEYWORD_MATCHER.is_match(line) || ERROR_PREFIXES.iter().any(|prefix| content.starts_with(prefix))
}

/// Returns whether `line` contains an error keyword as a whole word rather than as part of an identifier.
pub(crate) fn has_error_word(line: &str) -> bool {
    let mut words = line.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    // Chinese and Japanese have no word separators, so any keyword in those scripts counts.
    words.any(|word| contains_word(ERROR_WORDS, word) || word.ends_with("Exception"))
        || find_error_offsets(line).any(|offset| !line.as_bytes()[offset].is_ascii())
}
