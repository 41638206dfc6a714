//! A fact: one statement with its date and source.

use crate::format::hash_text;

/// The maximum length of a fact that a model writes.
pub(crate) const MAX_FACT_BYTES: usize = 4000;
/// The length of a session id prefix that is enough for `pi --session` to find the session.
const SESSION_ID_PREFIX_LENGTH: usize = 13;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fact {
    /// `/memory forget` accepts a prefix of this id.
    pub id: String,
    /// `label: label: statement [context]`. The labels and the context are optional.
    pub text: String,
    /// A date such as `2027-01-31`. A fact written by hand has none.
    pub date: Option<String>,
    /// Where the fact came from. It may be empty.
    pub source: String,
    /// The byte offset in `text` at which the labels (enclosing headings and parent items) end.
    pub statement_offset: usize,
}

impl Fact {
    /// Creates a fact of the local backend, whose id is derived from `text`.
    pub(crate) fn new(text: &str, date: Option<&str>, source: &str) -> Self {
        Self {
            id: compute_fact_id(text),
            text: text.into(),
            date: date.map(str::to_owned),
            source: source.into(),
            statement_offset: 0,
        }
    }

    /// Returns the text without its labels and context.
    pub(crate) fn get_statement(&self) -> &str {
        strip_context(&self.text[self.statement_offset..])
    }

    /// Returns whether the id starts with any of `prefixes`.
    pub(crate) fn has_id_prefix(&self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.id.starts_with(prefix))
    }

    /// Formats the text followed by the date and source in parentheses.
    pub(crate) fn format_with_provenance(&self) -> String {
        match (self.date.as_deref(), self.source.as_str()) {
            (None, "") => self.text.clone(),
            (None, provenance) | (Some(provenance), "") => format!("{} ({provenance})", self.text),
            (Some(date), source) => format!("{} ({date}, {source})", self.text),
        }
    }
}

/// Hashes `text` without its final period and backslash escapes, which a Markdown formatter may add.
fn compute_fact_id(text: &str) -> String {
    hash_text(&text.trim_end_matches(['.', '。']).replace('\\', ""))
}

/// Returns whether `facts` has a fact with the id of `fact`.
pub(crate) fn contains_fact(facts: &[Fact], fact: &Fact) -> bool {
    facts.iter().any(|existing| existing.id == fact.id)
}

/// Sorts `facts` oldest first, with undated facts last. The sort is stable.
pub(crate) fn sort_by_date(facts: &mut [&Fact]) {
    facts.sort_by_key(|&fact| (fact.date.is_none(), &fact.date));
}

/// Removes a trailing ` [context]` from `text`. The context may contain balanced brackets.
pub(crate) fn strip_context(text: &str) -> &str {
    if !text.ends_with(['[', ']']) {
        return text;
    }
    let mut depth = 0;
    for (offset, byte) in text.bytes().enumerate().rev() {
        match byte {
            b']' => depth += 1,
            b'[' => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return text[..offset].strip_suffix(' ').unwrap_or(text);
        }
    }
    text
}

/// Formats the source of a fact that came from the session `session_id`.
pub(crate) fn format_session_source(session_id: &str) -> String {
    let safe_characters = session_id.chars().filter(|&character| character.is_ascii_alphanumeric() || character == '-');
    let prefix: String = safe_characters.take(SESSION_ID_PREFIX_LENGTH).collect();
    format!("session {prefix}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_by_date_is_stable_and_puts_undated_facts_last() {
        let dates = [None, Some("2027-02-01"), Some("2027-01-01"), Some("2027-02-01"), None, Some("2026-12-31")];
        let facts: Vec<_> =
            dates.iter().zip('a'..).map(|(date, text)| Fact::new(&text.to_string(), *date, "")).collect();
        let mut sorted: Vec<_> = facts.iter().collect();
        sort_by_date(&mut sorted);
        assert_eq!(sorted.iter().map(|fact| fact.text.as_str()).collect::<String>(), "fcbdae");
    }

    #[test]
    fn strips_only_a_trailing_context() {
        for (text, expected) in [
            ("Use pnpm [see items[0] of [docs]]", "Use pnpm"),
            ("Read items[0]", "Read items[0]"),
            ("Use [pnpm] here", "Use [pnpm] here"),
            ("Unbalanced]", "Unbalanced]"),
        ] {
            assert_eq!(strip_context(text), expected);
        }
    }
}
