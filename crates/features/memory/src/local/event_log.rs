//! `ledger.txt`: an append-only log of fact events, which holds hashes and no text.
//!
//! A fact in the Markdown files that is not logged as written belongs to the user, and is never moved or replaced. A
//! logged fact that is no longer in those files was deleted or reworded, and becomes a tombstone.

use crate::fact::Fact;
use crate::format::{FORMAT_VERSION, FormatError};
use crate::search::{Term, TermSet};
use crate::tombstones::{Tombstone, TombstoneSet};
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

/// Precedes the labeled terms of a record.
const LABELS_MARKER: &str = "+ ";
/// Precedes the labeled terms of a record whose statement is only a value.
const REQUIRED_LABELS_MARKER: &str = "/ ";
/// Ends a record. A line without it was truncated by a crash and is ignored.
const RECORD_TERMINATOR: char = '.';

#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum FactEvent {
    /// Memory added the fact.
    Written,
    /// The fact was found in a file. This event is logged without the lock, so it never overrides another.
    Seen,
    /// `/memory forget` removed the fact.
    Forgotten,
    /// Consolidation removed the fact, which therefore does not become a tombstone.
    Replaced,
}

/// Formats one record for each of `facts`. A record starts with a line break, so a truncated one corrupts no other.
pub(crate) fn format_records<'a>(
    event: FactEvent,
    facts: impl IntoIterator<Item = &'a Fact>,
    now: Timestamp,
) -> String {
    let mut records = String::new();
    for fact in facts {
        let tombstone = Tombstone::from_fact(fact);
        records += &format!("\n{FORMAT_VERSION} {event} {} {} ", fact.id, now.as_millisecond());
        records += &format_terms(&tombstone.statement_terms);
        if !tombstone.labeled_terms.is_empty() {
            records += if tombstone.requires_label { REQUIRED_LABELS_MARKER } else { LABELS_MARKER };
            records += &format_terms(&tombstone.labeled_terms);
        }
        records.push(RECORD_TERMINATOR);
    }
    records
}

fn format_terms(terms: &TermSet) -> String {
    terms.iter().map(|Term(bits)| format!("{bits:x} ")).collect()
}

fn parse_terms(text: &str) -> TermSet {
    text.split_whitespace().filter_map(|field| u32::from_str_radix(field, 16).ok()).map(Term).collect()
}

struct Record<'a> {
    event: FactEvent,
    /// The time and terms. They are parsed only for the few records that become tombstones.
    payload: &'a str,
}

impl Record<'_> {
    fn to_tombstone(&self) -> Tombstone {
        let (time, terms) = self.payload.split_once(' ').unwrap_or_default();
        let recorded_at = time.parse().ok().and_then(|milliseconds| Timestamp::from_millisecond(milliseconds).ok());
        let requires_label = terms.contains(REQUIRED_LABELS_MARKER);
        let marker = if requires_label { REQUIRED_LABELS_MARKER } else { LABELS_MARKER };
        let (statement_terms, labeled_terms) = terms.split_once(marker).unwrap_or((terms, ""));
        Tombstone {
            recorded_at: recorded_at.unwrap_or_default(),
            statement_terms: parse_terms(statement_terms),
            labeled_terms: parse_terms(labeled_terms),
            requires_label,
        }
    }
}

/// The latest record of each fact id.
pub(crate) struct EventLog<'a>(FxHashMap<&'a str, Record<'a>>);

impl<'a> EventLog<'a> {
    /// Parses `text`, skipping malformed lines. Fails only on a record of another format version.
    pub(crate) fn parse(text: &'a str) -> Result<Self, FormatError> {
        let mut records = FxHashMap::default();
        for line in text.lines().filter_map(|line| line.strip_suffix(RECORD_TERMINATOR)) {
            let mut fields = line.splitn(4, ' ');
            let Some(Ok(version)) = fields.next().map(str::parse) else { continue };
            if version != FORMAT_VERSION {
                return Err(FormatError::UnsupportedVersion(version));
            }
            let Some(Ok(event)) = fields.next().map(str::parse) else { continue };
            let Some((id, payload)) = fields.next().zip(fields.next()) else { continue };
            if event != FactEvent::Seen || !records.contains_key(id) {
                records.insert(id, Record { event, payload });
            }
        }
        Ok(Self(records))
    }

    pub(crate) fn contains_fact(&self, fact: &Fact) -> bool {
        self.0.contains_key(fact.id.as_str())
    }

    /// Returns whether memory wrote `fact` and the user has not edited it since.
    pub(crate) fn is_generated(&self, fact: &Fact) -> bool {
        fact.date.is_some() && self.0.get(fact.id.as_str()).is_some_and(|record| record.event == FactEvent::Written)
    }

    /// Returns a tombstone for each logged fact that is neither replaced nor among `current_facts`.
    pub(crate) fn collect_tombstones<'f>(&self, current_facts: impl Iterator<Item = &'f Fact>) -> TombstoneSet {
        let current_ids: FxHashSet<&str> = current_facts.map(|fact| fact.id.as_str()).collect();
        let mut tombstones = Vec::new();
        for (id, record) in &self.0 {
            if record.event != FactEvent::Replaced && !current_ids.contains(id) {
                tombstones.push(record.to_tombstone());
            }
        }
        TombstoneSet(tombstones)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::local::markdown::parse_facts;
    use crate::tombstones::TextOrigin;

    /// Version 0.1.0 wrote `RELEASED_LEDGER` for `RELEASED_FACTS`. Never regenerate it: users have such files.
    const RELEASED_FACTS: &str = include_str!("../../tests/data/released-facts.txt");
    const RELEASED_LEDGER: &str = include_str!("../../tests/data/released-ledger.txt");

    #[test]
    fn fact_ids_and_term_hashes_match_the_released_ledger() {
        let facts = parse_facts(RELEASED_FACTS).unwrap();
        let now = Timestamp::from_second(1_800_000_000).unwrap();
        assert_eq!(format_records(FactEvent::Seen, &facts, now), RELEASED_LEDGER);
    }

    #[test]
    fn released_records_become_tombstones_only_for_deleted_facts() {
        let facts = parse_facts(RELEASED_FACTS).unwrap();
        let log = EventLog::parse(RELEASED_LEDGER).unwrap();
        assert_eq!(log.collect_tombstones(facts.iter()).0.len(), 0);
        for deleted in &facts {
            let tombstones = log.collect_tombstones(facts.iter().filter(|fact| fact.id != deleted.id));
            assert!(tombstones.matches_text(&deleted.text, TextOrigin::LATEST), "{}", deleted.text);
            assert_eq!(tombstones.0[0].requires_label, Tombstone::from_fact(deleted).requires_label);
        }
    }
}
