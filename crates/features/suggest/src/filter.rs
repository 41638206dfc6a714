//! Rejects a model reply that is not a prompt that the user might type.

use crate::phrases::{self, is_unspaced_script};

const MAX_WORD_COUNT: usize = 12;
const MAX_LABEL_WORD_COUNT: usize = 3;
const MAX_LABEL_UNSPACED_LENGTH: usize = 6;

#[rustfmt::skip]
const QUOTE_PAIRS: [(&str, &str); 9] = [
    ("```", "```"), ("`", "`"), ("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’"), ("「", "」"), ("『", "』"), ("«", "»"),
];
const BRACKET_PAIRS: [(char, char); 6] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>'), ('（', '）'), ('【', '】')];
const ABBREVIATIONS: [&str; 4] = ["e.g.", "i.e.", "etc.", "vs."];

/// The reason why a reply is not shown.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the error messages describe the variants")]
pub enum Rejection {
    #[error("it has no words")]
    Empty,
    #[error("it has more than one line")]
    Multiline,
    #[error("it has control or invisible characters")]
    Control,
    #[error("Pi would run it as a shell command")]
    Shell,
    #[error("Pi would run it as a slash command")]
    Command,
    #[error("it has too many characters or words")]
    Overlong,
    #[error("it contains the redaction marker")]
    Redacted,
    #[error("it is formatted as Markdown")]
    Markdown,
    #[error("it is an error message")]
    Error,
    #[error("it is a comment on the suggestion, not a prompt")]
    Meta,
    #[error("it starts with a label")]
    Label,
    #[error("it is a question")]
    Question,
    #[error("it is thanks or praise")]
    Praise,
    #[error("it is written from the assistant's perspective")]
    Voice,
    #[error("it has more than one sentence")]
    Sentences,
    #[error("it is a single word or is incomplete")]
    Fragment,
}

impl Rejection {
    /// Returns the documented reason code, such as `multiline`.
    pub fn code(self) -> &'static str {
        self.into()
    }
}

/// A rejection, and its predicate on the lowercase reply.
type Rule = (Rejection, fn(&str) -> bool);

/// The first matching rule determines the rejection.
const RULES: &[Rule] = &[
    (Rejection::Markdown, |text| text.contains("```")),
    (Rejection::Multiline, |text| text.contains(['\n', '\r', '\u{2028}', '\u{2029}'])),
    (Rejection::Control, |text| text.contains(is_invisible) || text.starts_with(['\u{200c}', '\u{200d}'])),
    (Rejection::Shell, |text| text.starts_with(['!', '！'])),
    (Rejection::Command, |text| text.starts_with(['/', '／'])),
    (Rejection::Empty, |text| !text.contains(char::is_alphanumeric)),
    (Rejection::Overlong, |text| count_words(text) > MAX_WORD_COUNT),
    (Rejection::Redacted, |text| text.contains(redact::MARK)),
    (Rejection::Markdown, is_markdown),
    (Rejection::Error, is_error_message),
    (Rejection::Meta, is_meta_comment),
    (Rejection::Label, has_label),
    (Rejection::Question, is_question),
    (Rejection::Praise, is_praise),
    (Rejection::Voice, |text| phrases::ASSISTANT_PREFIXES.matches_prefix(text)),
    (Rejection::Sentences, has_multiple_sentences),
    (Rejection::Fragment, is_fragment),
];

/// Returns the prompt in `reply`, without enclosing quotes or a final period, if it has at most `max_chars` characters.
pub fn filter_reply(reply: &str, max_chars: usize) -> Result<&str, Rejection> {
    let text = strip_quotes_and_period(reply);
    if text.chars().count() > max_chars {
        return Err(Rejection::Overlong);
    }
    let lowercase_text = text.to_lowercase().replace('’', "'");
    match RULES.iter().find(|(_, is_match)| is_match(&lowercase_text)) {
        Some((rejection, _)) => Err(*rejection),
        None => Ok(text),
    }
}

fn strip_quotes_and_period(reply: &str) -> &str {
    let mut text = strip_period(reply.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
    for (opening, closing) in QUOTE_PAIRS {
        if let Some(content) = text.strip_circumfix(opening, closing)
            && !content.contains(closing)
            && !content.contains('\n')
        {
            text = strip_period(content.trim());
        }
    }
    text
}

/// Removes a final period, but not the dots of `git add .` or `./...`.
fn strip_period(text: &str) -> &str {
    match text.strip_suffix(['.', '。']) {
        Some(stripped) if !stripped.ends_with(|c: char| c.is_whitespace() || c == '.' || c == '/') => stripped,
        _ => text,
    }
}

fn count_words(text: &str) -> usize {
    text.split_whitespace().count()
}

fn count_unspaced_characters(text: &str) -> usize {
    text.matches(is_unspaced_script).count()
}

/// Excludes the joiners U+200C and U+200D, which Persian, Indic scripts and emoji require.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(character, '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}')
}

fn is_markdown(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(is_block_marker)
        || text.split_whitespace().any(has_emphasis_marker)
        || text.starts_with('_') && text.ends_with('_')
        || text.contains("~~")
        || text.contains("](")
}

/// Returns whether `word` starts a heading, a list item, a quote or a table row.
fn is_block_marker(word: &str) -> bool {
    word.chars().all(|c| matches!(c, '#' | '-' | '+' | '>' | '•' | '|' | '→'))
        || word.strip_suffix(['.', ')']).is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Returns whether `word` has an asterisk that is not part of a glob.
fn has_emphasis_marker(word: &str) -> bool {
    let is_glob = word.contains("*.") || word.contains("/*") || word.contains("*/");
    word.starts_with("**") && !word.starts_with("**/") || word.contains('*') && !is_glob
}

fn is_error_message(text: &str) -> bool {
    let has_http_status =
        matches!(text.trim_prefix("http ").as_bytes(), [b'4' | b'5', b'0'..=b'2', b'0'..=b'9', b' ' | b':', ..]);
    let has_error_type =
        text.split_once(':').is_some_and(|(label, _)| count_words(label) == 1 && label.ends_with("error"));
    has_http_status || has_error_type || phrases::ERROR_PREFIXES.matches_prefix(text)
}

fn is_meta_comment(text: &str) -> bool {
    let is_bracketed =
        BRACKET_PAIRS.iter().any(|&(opening, closing)| text.starts_with(opening) && text.ends_with(closing));
    let is_model_markup = text.starts_with('<') && text.contains("</");
    let is_status_report =
        phrases::STATUS_PREFIXES.matches_prefix(text) && phrases::STATUS_SUFFIXES.matches_suffix(text);
    is_bracketed
        || is_model_markup
        || is_status_report
        || phrases::META_REPLIES.matches_exactly(text.trim_end_matches(['!', '！']))
        || phrases::META_PHRASES.matches_anywhere(text)
}

/// Detects a short prefix before a colon. A later colon is part of the prompt, as in "commit with the message fix: x".
fn has_label(text: &str) -> bool {
    for (offset, colon) in text.match_indices([':', '：']) {
        let next_character = text[offset + colon.len()..].chars().next();
        if colon == "：" || next_character.is_none_or(|c| c == ' ' || is_unspaced_script(c)) {
            let label = &text[..offset];
            return count_words(label) <= MAX_LABEL_WORD_COUNT
                && count_unspaced_characters(label) <= MAX_LABEL_UNSPACED_LENGTH;
        }
    }
    false
}

fn is_question(text: &str) -> bool {
    text.contains(['？', '¿', '؟', '\u{37e}'])
        || text.trim_end_matches(['!', '"', '\'', ')', '”']).ends_with('?')
        || text.contains("? ")
        || phrases::QUESTION_PREFIXES.matches_prefix(text)
        || phrases::QUESTION_SUFFIXES.matches_suffix(text)
}

fn is_praise(text: &str) -> bool {
    phrases::PRAISE_PHRASES.matches_anywhere(text) || phrases::PRAISE_PREFIXES.matches_prefix(text)
}

fn has_multiple_sentences(text: &str) -> bool {
    text.trim_end_matches(['。', '！']).contains(['。', '！'])
        || text.split_whitespace().rev().skip(1).any(ends_sentence)
}

fn ends_sentence(word: &str) -> bool {
    let has_terminator = word.ends_with('!') || strip_period(word).len() < word.len();
    has_terminator && word.contains(char::is_alphanumeric) && !ABBREVIATIONS.contains(&word.trim_start_matches('('))
}

fn is_fragment(text: &str) -> bool {
    let is_incomplete =
        text.ends_with(['…', ',', '，', '、', '\\']) || text.ends_with("...") && !text.ends_with("/...");
    let is_single_word = count_words(text) == 1 && count_unspaced_characters(text) < 2;
    is_incomplete || is_single_word && !phrases::ONE_WORD_PROMPTS.matches_exactly(text.trim_end_matches(['!', '！']))
}
