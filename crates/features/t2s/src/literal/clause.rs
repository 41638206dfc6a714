//! Clause boundaries.

use std::ops::Range;

use prose::{PhraseSet, phrase_set};

use super::cues::LiteralCue;

/// The maximum distance between a cue and the words that a rule examines. The bound keeps the scan linear.
const MAX_CONTEXT_BYTES: usize = 120;

/// Words with which a user starts the next instruction.
static INSTRUCTION_OPENERS: PhraseSet = phrase_set! {
    "然后" "另外" "其他" "其它" "其余" "并" "顺便" "记得" "但" "而" "还有" "接着" "同时" "最后" "不要" "不用" "别" "把"
    "请把" "请修" "请查" "请找" "可是" "不过" "否则" "所以" "因为" "这样" "改完" "做完" "完成后" "之后" "应该"
};

/// Words that a user addresses to the model, and that a product rarely displays.
static REQUEST_MARKERS: PhraseSet = phrase_set! {
    "帮我" "我要" "我想" "我希望" "告诉我" "麻烦" "怎么" "为什么" "为何" "哪里" "这是" "一下"
};

/// How far a literal continues after its cue.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// To the end of the clause.
    Clause,
    /// To the next `。` or the next instruction.
    Sentence,
    /// Like `Sentence`, and also back over the previous clause.
    Message,
    /// To the end of the line or the next instruction.
    Line,
}

/// The clause around a cue.
pub(super) struct Clause<'a> {
    text: &'a str,
    cue: Range<usize>,
    /// The text of the clause before the cue.
    pub(super) before: &'a str,
    /// The text of the clause after the cue.
    pub(super) after: &'a str,
}

impl<'a> Clause<'a> {
    /// Returns the clause of `text` that contains the range `cue`.
    pub(super) fn around(text: &'a str, cue: Range<usize>) -> Self {
        let before = &text[text.ceil_char_boundary(cue.start.saturating_sub(MAX_CONTEXT_BYTES))..cue.start];
        let after = &text[cue.end..text.floor_char_boundary(cue.end + MAX_CONTEXT_BYTES)];
        let before = before.rsplit(is_clause_delimiter).next().unwrap_or(before);
        Self { text, cue, before, after: take_clause(after) }
    }

    fn start(&self) -> usize {
        self.cue.start - self.before.len()
    }

    pub(super) fn cue_text(&self) -> &'a str {
        &self.text[self.cue.clone()]
    }

    /// Returns the start offset of the previous clause, if it is in the same sentence and is not an instruction.
    fn find_previous_clause_start(&self) -> Option<usize> {
        let end = self.text[..self.start()].strip_suffix(['，', ',', '！'])?.len();
        let previous = Self::around(self.text, end..end);
        (!is_instruction(previous.before)).then(|| previous.start())
    }

    /// Returns the clause that follows this one in the same sentence, or an empty string.
    pub(super) fn get_next_clause(&self) -> &'a str {
        let rest = self.text[self.cue.end + self.after.len()..].strip_prefix(['，', ',']).unwrap_or_default();
        take_clause(&rest[..rest.floor_char_boundary(MAX_CONTEXT_BYTES)])
    }

    /// Returns the offset at which the operands of a cue of this `kind` start, or `None` if they may start anywhere.
    pub(super) fn get_operand_start(&self, kind: LiteralCue) -> Option<usize> {
        match kind {
            LiteralCue::Name
            | LiteralCue::Display
            | LiteralCue::Write
            | LiteralCue::Output
            | LiteralCue::Lookup
            | LiteralCue::TextNoun
            | LiteralCue::EnglishTerm => Some(self.cue.end),
            LiteralCue::Replace => self.before.rfind(['把', '将']).map(|offset| self.start() + offset),
            _ => None,
        }
    }

    /// Returns the range of the clause and of the adjacent clauses that `extent` includes.
    pub(super) fn extend(&self, extent: Extent) -> Range<usize> {
        let mut end = self.cue.end + take_clause(&self.text[self.cue.end..]).len();
        while let Some(delimiter) = self.text[end..].chars().next() {
            let is_final = match delimiter {
                '\n' | '\r' => true,
                '。' | '？' | '?' | '；' | ';' => extent != Extent::Line,
                _ => extent == Extent::Clause,
            };
            if is_final {
                break;
            }
            let next_clause = take_clause(&self.text[end + delimiter.len_utf8()..]);
            if is_instruction(next_clause) {
                break;
            }
            end += delimiter.len_utf8() + next_clause.len();
        }
        let previous_start = if extent == Extent::Message { self.find_previous_clause_start() } else { None };
        previous_start.unwrap_or(self.start())..end
    }
}

fn is_clause_delimiter(character: char) -> bool {
    matches!(character, '，' | '。' | '？' | '！' | '；' | ',' | '?' | '!' | ';' | '\n' | '\r' | '\u{feff}')
}

fn take_clause(text: &str) -> &str {
    &text[..text.find(is_clause_delimiter).unwrap_or(text.len())]
}

/// Returns whether `text` reads as the user's instruction rather than as the continuation of a literal.
pub(super) fn is_instruction(text: &str) -> bool {
    INSTRUCTION_OPENERS.matches_start(text.trim_start()) || REQUEST_MARKERS.matches_anywhere(text)
}
