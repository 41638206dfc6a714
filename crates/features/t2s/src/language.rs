//! Checks that a prompt's prose is Traditional Chinese, and that the prompt is not about the script itself.

use chinese::sets::{
    COMMON_KANJI, CharacterSet, HANGUL, JAPANESE_ONLY, OTHER_SCRIPTS, SIMPLIFIED_ONLY, TRADITIONAL_ONLY,
};
use chinese::simplify_character;
use prose::{PhraseMap, PhraseSet, phrase_map, phrase_set};
use rustc_hash::FxHashSet;

use crate::reason::SkipReason;

/// The maximum distance from a comparison's cue back to its first term.
const MAX_TERM_DISTANCE_BYTES: usize = 30;
/// The maximum distance from a word such as 不同 back to the conjunction between the terms.
const MAX_CONJUNCTION_DISTANCE_BYTES: usize = 90;

/// The position of a cue relative to the two terms that it compares.
#[derive(Clone, Copy)]
enum CuePosition {
    /// As in `A改成B`.
    BetweenTerms,
    /// As in `A和B有什麼不同`. A conjunction alone is not a cue, because `關係和系統` has the same form.
    AfterTerms,
}

static VARIANT_CUES: PhraseMap<CuePosition> = phrase_map! {
    CuePosition::BetweenTerms => ["成" "→" "不是" "而是" "改為" "換為" "代為" "正為" "一為"],
    CuePosition::AfterTerms => ["不同" "區別" "差別" "差異" "一樣" "哪"],
};

static SCRIPT_CUES: PhraseSet = phrase_set! {
    "改成" "改為" "改为" "換成" "换成" "替換" "替换" "取代" "轉成" "转成" "變成" "变成" "寫成" "写成" "不是" "繁" "簡體"
    "简体" "區別" "区别" "差別" "差别" "→"
};

/// Returns the reason not to convert `text`, whose unprotected segments are `prose`.
pub(crate) fn check_language(text: &str, prose: &[&str]) -> Result<(), SkipReason> {
    let contains = |set: &CharacterSet| prose.iter().any(|segment| set.intersects(segment));
    let is_mixed = contains(&OTHER_SCRIPTS);
    if is_mixed && contains(&JAPANESE_ONLY) {
        return Err(SkipReason::Japanese);
    }
    if is_mixed && contains(&HANGUL) {
        return Err(SkipReason::Korean);
    }
    if !contains(&TRADITIONAL_ONLY) {
        return Err(if is_mixed { SkipReason::Simplified } else { SkipReason::NothingTraditional });
    }
    // If the prose consists of common kanji, the protected text or forms such as 学 and 国 identify the language.
    if !prose.iter().any(|segment| segment.contains(is_distinctly_chinese)) {
        if is_mixed || JAPANESE_ONLY.intersects(text) {
            return Err(SkipReason::Japanese);
        }
        if HANGUL.intersects(text) {
            return Err(SkipReason::Korean);
        }
    }
    if is_mixed && is_mostly_simplified(prose) && prose.iter().any(|segment| cites_traditional_word(segment)) {
        return Err(SkipReason::Simplified);
    }
    if is_mixed && compares_scripts(prose) || prose.iter().any(|segment| compares_variants(segment)) {
        return Err(SkipReason::BothScripts);
    }
    Ok(())
}

fn filter_characters(prose: &[&str], set: &CharacterSet) -> impl Iterator<Item = char> {
    prose.iter().flat_map(|segment| segment.chars()).filter(|&character| set.contains(character))
}

fn is_mostly_simplified(prose: &[&str]) -> bool {
    filter_characters(prose, &SIMPLIFIED_ONLY).count() > filter_characters(prose, &TRADITIONAL_ONLY).count()
}

/// Returns whether `text` mentions the Traditional script, or has a Traditional word after a space.
fn cites_traditional_word(text: &str) -> bool {
    let is_traditional = |word: &str| TRADITIONAL_ONLY.intersects(word) && !SIMPLIFIED_ONLY.intersects(word);
    text.contains("繁体") || text.contains("繁體") || text.split(' ').skip(1).any(is_traditional)
}

/// Returns whether `character` is a Chinese function word or an ideograph that is uncommon in Japanese.
fn is_distinctly_chinese(character: char) -> bool {
    matches!(character, '這' | '請' | '我' | '是' | '把' | '的' | '在' | '個' | '為' | '也' | '那')
        || matches!(character, '一'..='\u{9fff}') && !COMMON_KANJI.contains(character)
}

/// Returns whether `prose` has a comparison, and some character in both its Traditional and its Simplified form.
#[inline(never)]
fn compares_scripts(prose: &[&str]) -> bool {
    if !prose.iter().any(|segment| SCRIPT_CUES.matches_anywhere(segment) || segment.contains("->")) {
        return false;
    }
    let simplified: FxHashSet<char> = filter_characters(prose, &SIMPLIFIED_ONLY).collect();
    filter_characters(prose, &TRADITIONAL_ONLY).any(|character| simplified.contains(&simplify_character(character)))
}

/// Returns whether `text` compares two terms that have the same Simplified form, as `把臺北改成台北` does.
fn compares_variants(text: &str) -> bool {
    for (cue, position) in VARIANT_CUES.find_iter(text) {
        let terms = match position {
            CuePosition::BetweenTerms => Some((&text[..cue.start], &text[cue.end..])),
            CuePosition::AfterTerms => {
                let start = text.ceil_char_boundary(cue.start.saturating_sub(MAX_CONJUNCTION_DISTANCE_BYTES));
                text[start..cue.start].rsplit_once(['和', '跟', '與'])
            }
        };
        if terms.is_some_and(|(before, after)| are_variants(before, after)) {
            return true;
        }
    }
    let mut arrow_ends = memchr::memchr_iter(b'>', text.as_bytes());
    arrow_ends.any(|end| text[..end].strip_suffix('-').is_some_and(|before| are_variants(before, &text[end + 1..])))
}

/// Returns whether the last term of `before` and the first term of `after` differ, but are equal once converted.
#[inline(never)]
fn are_variants(before: &str, after: &str) -> bool {
    /// The characters of the verbs and adverbs that may separate the first term from the cue.
    const SEPARATORS: &str = " ，,-=改換换替取代轉转變变寫写統统一律都全部要應应該该並并不還还而被修更正";
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_TERM_DISTANCE_BYTES))..];
    let after = after.trim_start_matches(' ');
    let Some(initial) = after.chars().next().map(simplify_character) else { return false };
    for (start, _) in before.match_indices(|character| simplify_character(character) == initial) {
        let candidate = &before[start..];
        let pairs = candidate.chars().zip(after.chars());
        let equivalent_pairs = pairs.take_while(|&(left, right)| simplify_character(left) == simplify_character(right));
        let term_length = equivalent_pairs.map(|(left, _)| left.len_utf8()).sum();
        let (term, separator) = candidate.split_at(term_length);
        if !after.starts_with(term) && separator.chars().all(|character| SEPARATORS.contains(character)) {
            return true;
        }
    }
    false
}
