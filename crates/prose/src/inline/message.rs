//! Delimits an error message or a comment that is cited within a sentence.

use crate::scan::{limit_lookahead, take_first_word};
use crate::{PhraseSet, phrase_set, sentence};

const MAX_MESSAGE_BYTES: usize = 250;

static MESSAGE_NOUNS: PhraseSet = phrase_set! {
    "錯誤訊息" "错误讯息" "錯誤信息" "错误信息" "警告訊息" "警告讯息" "報錯" "报错"
};

/// Returns whether a colon after `before` introduces a program's message.
pub(super) fn introduces_message(before: &str) -> bool {
    MESSAGE_NOUNS.matches_end(before.trim_end_matches(['是', '為', '为']))
}

/// Returns the message that starts `text`. It ends at punctuation, or at a space after which the sentence resumes.
pub(super) fn take_message(text: &str) -> &str {
    let text = limit_lookahead(text, MAX_MESSAGE_BYTES);
    let text = text.split_inclusive("*/").next().unwrap_or(text);
    for (offset, character) in text.char_indices() {
        let is_end = match character {
            '\n' | '\r' | '，' | '。' | '？' | '；' => true,
            ' ' => !text[..offset].trim_ascii().is_empty() && resumes_sentence(&text[offset + 1..]),
            _ => false,
        };
        if is_end {
            return &text[..offset];
        }
    }
    text
}

fn resumes_sentence(text: &str) -> bool {
    sentence::starts_with_connective(text) || sentence::is_conversational(take_first_word(text))
}
