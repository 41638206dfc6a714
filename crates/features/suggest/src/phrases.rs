//! Lowercase phrases that identify a reply as something other than a prompt.

/// A list of phrases that match at word boundaries.
pub(crate) struct PhraseSet(&'static [&'static str]);

#[rustfmt::skip]
pub(crate) const QUESTION_PREFIXES: PhraseSet = PhraseSet(&[
    "what is", "what are", "what's", "what about", "what do", "what does", "what should", "what next", "how do",
    "how does", "how about", "how can", "why is", "why did", "why does", "why not", "where is", "which one", "should i",
    "should we", "shall i", "shall we", "can you", "can i", "can we", "could you", "would you", "do you", "did you",
    "does it", "is it", "is there", "is this", "are you", "are there", "want me to", "要不要", "是否",
]);

#[rustfmt::skip]
pub(crate) const QUESTION_SUFFIXES: PhraseSet = PhraseSet(&[
    "吗", "嗎", "呢", "ですか", "ますか", "ましょうか", "でしょうか", "까요", "나요", "습니까",
]);

#[rustfmt::skip]
pub(crate) const META_PHRASES: PhraseSet = PhraseSet(&[
    "no suggestion", "no suggestions", "nothing to suggest", "nothing to add", "nothing further", "stay silent",
    "staying silent", "remain silent", "no next step", "no clear next", "no obvious next", "no follow-up",
    "no further action", "no response", "empty response", "empty string", "empty reply", "the user would",
    "the user might", "the user will", "the user wants", "suggested reply", "suggested prompt", "keine vorschläge",
    "kein vorschlag", "sin sugerencia", "sin sugerencias", "aucune suggestion", "sem sugestão", "sem sugestões",
    "nessun suggerimento", "нет предложений", "제안 없음", "无建议", "無建議", "没有建议", "沒有建議", "暂无", "暫無",
    "无需回复", "提案なし", "提案はありません", "特になし",
]);

/// Matched only against the entire reply.
#[rustfmt::skip]
pub(crate) const META_REPLIES: PhraseSet = PhraseSet(&[
    "done", "all done", "task complete", "none", "nothing", "n/a", "null", "empty", "silence", "unclear", "无", "無",
    "完成", "已完成", "なし", "完了",
]);

/// The subject distinguishes a status report ("the task is done") from an instruction ("make sure it is done").
#[rustfmt::skip]
pub(crate) const STATUS_PREFIXES: PhraseSet = PhraseSet(&[
    "the task", "task", "the work", "all tasks", "everything",
]);

#[rustfmt::skip]
pub(crate) const STATUS_SUFFIXES: PhraseSet = PhraseSet(&[
    " complete", " completed", " done", " finished",
]);

#[rustfmt::skip]
pub(crate) const ERROR_PREFIXES: PhraseSet = PhraseSet(&[
    "api error", "error code", "an error occurred", "something went wrong", "rate limit exceeded", "rate limit reached",
    "too many requests", "request timed out", "request failed", "request was aborted", "internal server error",
    "bad gateway", "service unavailable", "prompt is too long", "context length exceeded", "invalid api key",
    "invalid request", "unauthorized", "overloaded", "connection error", "connection refused", "insufficient quota",
    "quota exceeded", "请求失败", "请求超时", "エラーが発生",
]);

#[rustfmt::skip]
pub(crate) const ASSISTANT_PREFIXES: PhraseSet = PhraseSet(&[
    "i'll", "i will", "i've", "i can", "i can't", "i cannot", "i'm sorry", "i'm going to", "i apologize", "i suggest",
    "i recommend", "i'd suggest", "i'd recommend", "let me", "here's", "here is", "here are", "you should", "you can",
    "you could", "you might", "you may", "as an ai", "sorry", "certainly", "feel free", "我将", "我將", "我来", "我來",
    "让我", "讓我", "你可以", "您可以", "建议你", "建议您", "抱歉", "申し訳",
]);

#[rustfmt::skip]
pub(crate) const PRAISE_PHRASES: PhraseSet = PhraseSet(&[
    "thanks", "thank you", "thx", "looks good", "looks great", "looks fine", "sounds good", "sounds great", "lgtm",
    "well done", "good job", "good work", "great job", "great work", "nice job", "nice work", "that worked",
    "that works", "works great", "works perfectly", "makes sense", "love it", "that's great", "that's perfect", "谢谢",
    "謝謝", "感谢", "感謝", "多谢", "太好了", "太棒了", "很好", "不错", "不錯", "辛苦了", "ありがとう", "素晴らしい",
    "いいですね", "完璧です", "감사합니다", "고마워", "gracias", "merci", "danke", "grazie", "obrigado", "спасибо",
]);

/// Praise only as the first word, unlike in "fix the perfect hash".
#[rustfmt::skip]
pub(crate) const PRAISE_PREFIXES: PhraseSet = PhraseSet(&[
    "great", "nice", "perfect", "awesome", "excellent", "amazing", "cool", "brilliant", "完美",
]);

#[rustfmt::skip]
pub(crate) const ONE_WORD_PROMPTS: PhraseSet = PhraseSet(&[
    "yes", "yeah", "yep", "yup", "sure", "ok", "okay", "no", "nope", "continue", "proceed", "retry", "commit", "push",
    "merge", "deploy", "stop", "check", "exit", "quit", "both", "oui", "non", "ja", "nein", "weiter", "sí", "sim",
    "não", "continúa", "да", "нет", "продолжай", "好", "是", "对", "對", "不", "네",
]);

impl PhraseSet {
    pub(crate) fn matches_exactly(&self, text: &str) -> bool {
        self.0.contains(&text)
    }

    pub(crate) fn matches_prefix(&self, text: &str) -> bool {
        self.0.iter().any(|phrase| text.starts_with(phrase) && is_word_boundary(text, phrase.len()))
    }

    pub(crate) fn matches_suffix(&self, text: &str) -> bool {
        self.0.iter().any(|phrase| text.ends_with(phrase))
    }

    pub(crate) fn matches_anywhere(&self, text: &str) -> bool {
        let mut occurrences = self.0.iter().flat_map(|phrase| text.match_indices(phrase));
        occurrences.any(|(start, phrase)| is_word_boundary(text, start) && is_word_boundary(text, start + phrase.len()))
    }
}

/// Returns whether a sentence in the script of `character` can lack spaces: Thai to Khmer, and CJK.
pub(crate) fn is_unspaced_script(character: char) -> bool {
    matches!(
        character,
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{d7af}' | '\u{20000}'..='\u{323af}'
    )
}

/// Returns whether a word can start or end at `offset`. Names such as `greater-than` and `thanks.html` are one word.
fn is_word_boundary(text: &str, offset: usize) -> bool {
    !(continues_word(text[..offset].chars().rev()) && continues_word(text[offset..].chars()))
}

fn continues_word(mut characters: impl Iterator<Item = char>) -> bool {
    let is_word_character = |c: char| c.is_alphanumeric() && !is_unspaced_script(c);
    match characters.next() {
        Some('-' | '_' | '.' | '/' | '\'') => characters.next().is_some_and(is_word_character),
        character => character.is_some_and(is_word_character),
    }
}
