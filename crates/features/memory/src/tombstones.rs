//! Tombstones keep a forgotten fact from being learned again, while allowing a correction of it.
//!
//! A tombstone holds only the hashed terms of the fact, so matching is by term overlap.

use crate::fact::{Fact, strip_context};
use crate::search::{TermSet, collect_terms, is_unspaced_script};
use jiff::Timestamp;
use regex::Regex;
use std::sync::LazyLock;

/// The share of a tombstone's terms that a restatement contains, in a session that may have seen the fact.
const MIN_OVERLAP_PERCENT_IN_EARLIER_SESSION: usize = 60;
/// The same share in a session that started after the fact was forgotten.
const MIN_OVERLAP_PERCENT_IN_LATER_SESSION: usize = 80;

#[derive(Default)]
pub(crate) struct Tombstone {
    /// The time of the fact's last event.
    pub recorded_at: Timestamp,
    pub statement_terms: TermSet,
    /// The terms of the statement with its labels and context. Empty if the fact has neither.
    pub labeled_terms: TermSet,
    /// Whether the statement is only a value, such as `port 6543`, which is a different fact under another label.
    pub requires_label: bool,
}

/// When a text was written, which determines how strictly it is compared with a tombstone.
#[derive(Clone, Copy, Default)]
pub(crate) struct TextOrigin {
    pub session_started_at: Timestamp,
    /// When the user stated the text. After the tombstone's time, a changed word or a negation makes it a correction.
    pub user_stated_at: Option<Timestamp>,
}

impl TextOrigin {
    /// The origin of a text that is newer than every tombstone.
    pub(crate) const LATEST: Self = Self { session_started_at: Timestamp::MAX, user_stated_at: Some(Timestamp::MAX) };
}

impl Tombstone {
    pub(crate) fn from_fact(fact: &Fact) -> Self {
        let statement = fact.get_statement();
        let statement_terms = collect_terms(statement);
        if statement.len() == fact.text.len() {
            return Self { statement_terms, ..Self::default() };
        }
        let word_term_count = statement_terms.iter().filter(|term| !term.has_digit()).count();
        let has_number = word_term_count < statement_terms.len();
        // In a script without spaces, a word of two characters yields about four terms.
        let word_count =
            if statement.contains(is_unspaced_script) { (word_term_count + 1) / 4 } else { word_term_count };
        Self {
            recorded_at: Timestamp::UNIX_EPOCH,
            statement_terms,
            labeled_terms: collect_terms(&fact.text),
            requires_label: word_count < 2 || (word_count == 2 && has_number),
        }
    }

    /// Returns whether a text restates the fact, given the terms of its whole and of its statement.
    fn matches_text(&self, text_terms: &TermSet, statement_terms: &TermSet, origin: TextOrigin) -> bool {
        if self.is_similar(&self.labeled_terms, text_terms, origin) {
            return true;
        }
        if self.requires_label {
            let has_value = !self.statement_terms.is_empty() && self.statement_terms.is_subset(text_terms);
            return has_value && text_terms.is_subset(&self.labeled_terms);
        }
        self.is_similar(&self.statement_terms, statement_terms, origin)
            || (statement_terms != text_terms && self.is_similar(&self.statement_terms, text_terms, origin))
    }

    /// Returns whether `candidate` overlaps `forgotten` enough to be a restatement and is not a correction.
    fn is_similar(&self, forgotten: &TermSet, candidate: &TermSet, origin: TextOrigin) -> bool {
        // One or two terms also occur in many longer sentences on other subjects.
        let has_comparable_length = match forgotten.len() {
            0 => false,
            1 => candidate.len() == 1,
            2 => candidate.len() <= 4,
            _ => true,
        };
        let min_overlap_percent = if origin.session_started_at <= self.recorded_at {
            MIN_OVERLAP_PERCENT_IN_EARLIER_SESSION
        } else {
            MIN_OVERLAP_PERCENT_IN_LATER_SESSION
        };
        let shared_count = forgotten.count_shared(candidate);
        if !has_comparable_length || shared_count * 100 < min_overlap_percent * forgotten.len() {
            return false;
        }
        let changes_number = has_extra_number(forgotten, candidate) && has_extra_number(candidate, forgotten);
        let changes_meaning =
            shared_count < forgotten.len().min(candidate.len()) || forgotten.has_negation() != candidate.has_negation();
        let is_later_user_statement = origin.user_stated_at.is_some_and(|stated_at| stated_at > self.recorded_at);
        !(changes_number || (changes_meaning && is_later_user_statement))
    }
}

/// Returns whether `terms` has a term with a digit that `other` lacks.
fn has_extra_number(terms: &TermSet, other: &TermSet) -> bool {
    terms.iter().any(|term| term.has_digit() && !other.contains(term))
}

#[derive(Default)]
pub(crate) struct TombstoneSet(pub Vec<Tombstone>);

impl TombstoneSet {
    pub(crate) fn from_facts(facts: &[Fact]) -> Self {
        Self(facts.iter().map(Tombstone::from_fact).collect())
    }

    /// Returns whether `text` restates a forgotten fact, whatever the context of either.
    pub(crate) fn matches_text(&self, text: &str, origin: TextOrigin) -> bool {
        let text_terms = collect_terms(text);
        let statement_terms = collect_terms(strip_context(text));
        self.0.iter().any(|tombstone| tombstone.matches_text(&text_terms, &statement_terms, origin))
    }

    /// Returns `text` without the sentences that restate a forgotten fact.
    pub(crate) fn remove_matching_sentences(&self, text: &str, origin: TextOrigin) -> String {
        if self.0.is_empty() {
            return text.into();
        }
        split_sentences(text).into_iter().filter(|sentence| !self.matches_text(sentence, origin)).collect()
    }
}

/// Splits `text` after each sentence terminator and line break. The sentences concatenate to `text`.
fn split_sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    let mut previous = ' ';
    for (offset, character) in text.char_indices() {
        let end = offset + character.len_utf8();
        let ends_sentence = matches!((previous, character), (_, '\n' | '。' | '！' | '？') | ('.' | '!' | '?', ' '));
        if ends_sentence || end == text.len() {
            sentences.push(&text[start..end]);
            start = end;
        }
        previous = character;
    }
    sentences
}

/// Returns whether the user's `prompt` restores the forgotten `fact`.
///
/// The prompt must be the fact alone, or have a sentence that is the imperative "remember" followed by the fact. Any
/// other word could deny the fact, so none is allowed.
pub(crate) fn is_restore_request(prompt: &str, fact: &Fact) -> bool {
    static REMEMBER_DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*(?:(?i:(?:please,?\s+)?remember\b)|[请請]?[记記]住)").expect("the pattern is valid")
    });
    let statement_terms = collect_terms(fact.get_statement());
    let allowed_terms = collect_terms(&fact.text);
    let states_fact = |text: &str| {
        let terms = collect_terms(text);
        statement_terms.is_subset(&terms) && terms.is_subset(&allowed_terms) && !text.contains(['?', '？'])
    };
    let sentences = split_sentences(prompt);
    // A fact of several sentences follows the directive in as many sentences.
    let fact_sentence_count = split_sentences(fact.get_statement()).len().max(1);
    let follows_directive = sentences.windows(fact_sentence_count).any(|window| {
        let text = window.concat();
        REMEMBER_DIRECTIVE.find(&text).is_some_and(|directive| states_fact(&text[directive.end()..]))
    });
    follows_directive || states_fact(prompt)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_fact_alone_or_a_remember_directive_restores_a_fact() {
        const FRIDAYS: &str = "Deploys go out on Fridays";
        for (text, prompt, expected) in [
            (FRIDAYS, "Why did you think that? Deploys never go out on Fridays.", false),
            (FRIDAYS, "Deploys go out on Fridays?", false),
            (FRIDAYS, "Remember that deploys go out on Fridays?", false),
            (FRIDAYS, "Deploys go out on Fridays. What nonsense.", false),
            (FRIDAYS, "Deploys go out on Mondays", false),
            (FRIDAYS, "Remember that deploys go out on Mondays rather than Fridays", false),
            (FRIDAYS, "You remember that deploys go out on Fridays. That is wrong.", false),
            (FRIDAYS, "Do not remember that deploys go out on Fridays", false),
            (FRIDAYS, "Stop saying that deploys go out on Fridays", false),
            ("Never deploy the app on Fridays", "Remember: deploy the app on Fridays", false),
            ("每週五上線", "並非每週五上線", false),
            (FRIDAYS, "Deploys do go out on Fridays.", true),
            (FRIDAYS, "Please remember that deploys go out on Fridays. Then fix the build.", true),
            (FRIDAYS, "Do not touch main. Remember: deploys go out on Fridays", true),
            ("Never deploy on Fridays. Ask Dana.", "Remember: never deploy on Fridays. Ask Dana.", true),
            ("週五不要上線", "請記住週五不要上線。先修測試。", true),
        ] {
            let fact = Fact::new(&format!("{text} [releases]"), None, "");
            assert_eq!(is_restore_request(prompt, &fact), expected, "{prompt}");
        }
    }
}
