//! Recognizes a label by its delimiters: `[再玩一次]`, `設定 > 帳號`, `舊名稱 → 新名稱`, or spaces within Chinese text.

use std::ops::Range;

use chinese::is_han;
use prose::{Span, sentence};

use crate::reason::ProtectionReason;

const MAX_LABEL_BYTES: usize = 120;
const BRACKET_PAIRS: [(char, char); 6] =
    [('[', ']'), ('【', '】'), ('［', '］'), ('〔', '〕'), ('〖', '〗'), ('＜', '＞')];

/// Returns the span of the label that the bracket, arrow or space at `offset` of `text` delimits.
pub(super) fn find_label(text: &str, offset: usize) -> Option<Span<ProtectionReason>> {
    let before = &text[text.ceil_char_boundary(offset.saturating_sub(MAX_LABEL_BYTES))..offset];
    let rest = &text[offset..text.floor_char_boundary(offset + MAX_LABEL_BYTES)];
    let range = match rest.chars().next()? {
        ' ' => offset..offset + measure_spaced_label(before, rest)?,
        '>' | '＞' | '→' => find_arrow_operands(before, rest, offset)?,
        _ => offset..offset + measure_bracketed_label(rest)?,
    };
    Some(Span { start: range.start, end: range.end, reason: ProtectionReason::Label })
}

/// Returns the byte length of the bracketed label that starts `text`. The text of a Markdown link is prose.
fn measure_bracketed_label(text: &str) -> Option<usize> {
    let (opener, closer) = BRACKET_PAIRS.into_iter().find(|&(opener, _)| text.starts_with(opener))?;
    let (label, after) = text.split_once(closer)?;
    let is_link_text = opener == '[' && after.starts_with('(');
    (!is_link_text && !label.contains(['\n', '\r'])).then_some(label.len() + closer.len_utf8())
}

/// Returns the byte length of the space and the word that start `rest`, if spaces separate the word from Chinese text.
fn measure_spaced_label(before: &str, rest: &str) -> Option<usize> {
    if !before.ends_with(is_han) {
        return None;
    }
    let after = rest[1..].trim_start_matches(is_han);
    let word = &rest[1..rest.len() - after.len()];
    let is_delimited = after.strip_prefix(' ').is_some_and(|next| next.starts_with(is_han));
    (is_delimited && !sentence::is_sentence(word)).then_some(1 + word.len())
}

/// Returns the range of the Chinese words on both sides of the arrow that starts `rest`, which is at `offset`.
fn find_arrow_operands(before: &str, rest: &str, offset: usize) -> Option<Range<usize>> {
    let left = before.trim_end_matches(['-', '=']).trim_end_matches(' ');
    let right = rest.trim_start_matches(['>', '＞', '→']).trim_start_matches(' ');
    if !left.ends_with(is_han) || !right.starts_with(is_han) {
        return None;
    }
    let start = offset - before.len() + left.trim_end_matches(is_han).len();
    Some(start..offset + rest.len() - right.trim_start_matches(is_han).len())
}
