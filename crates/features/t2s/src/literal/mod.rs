//! Finds the unquoted literals of a prompt: text that the model must reproduce or search for exactly.
//!
//! The rules read the Simplified form of the prompt. Their phrase lists therefore need only one script, and a converted
//! prompt has the same literals as the original. An ambiguous clause is protected, which costs about one token.

mod clause;
mod cues;
mod label;
mod operand;
mod rules;
mod screen;

use std::ops::Range;

use prose::{Span, SpanList};

use self::clause::Clause;
use self::cues::{CUES, Cue, LiteralCue};
use crate::reason::{ProtectionReason, SkipReason};

/// Returns the sorted, disjoint spans of the literals whose cues are in `prose_ranges`.
///
/// `simplified` is the converted form of `original`, with the same byte offsets.
pub(crate) fn find_literals(
    original: &str,
    simplified: &str,
    prose_ranges: &[Range<usize>],
) -> Result<Vec<Span<ProtectionReason>>, SkipReason> {
    let candidates = screen::find_screen_text(simplified, prose_ranges);
    let mut scanner = LiteralScanner { original, simplified, candidates, last_clause: 0..0 };
    for range in prose_ranges {
        scanner.scan_prose(range)?;
    }
    scanner.candidates.sort_by_key(|span| span.start);
    let mut spans = SpanList::default();
    for candidate in scanner.candidates {
        spans.push(candidate.start..candidate.end, candidate.reason);
    }
    Ok(spans.into_vec())
}

struct LiteralScanner<'a> {
    original: &'a str,
    simplified: &'a str,
    /// Unsorted spans, which may overlap.
    candidates: Vec<Span<ProtectionReason>>,
    /// The range of the last clause with a literal. Skipping the cues inside it keeps the scan linear.
    last_clause: Range<usize>,
}

impl LiteralScanner<'_> {
    fn scan_prose(&mut self, range: &Range<usize>) -> Result<(), SkipReason> {
        let prose = &self.simplified[range.clone()];
        let bytes = prose.as_bytes();
        let mut offset = 0;
        while let Some(&byte) = bytes.get(offset) {
            match byte {
                0xe0..=0xef => {
                    offset += 3;
                    continue;
                }
                b'[' | b'>' | b' ' => self.scan_ascii_delimiter(range.start + offset),
                b't' | b'T' | b'c' | b'C' | b'z' if cues::starts_with_language_term(&bytes[offset..]) => {
                    return Err(SkipReason::ChineseRequested);
                }
                _ => {}
            }
            offset += 1;
        }
        for (cue_range, cue) in CUES.find_iter(prose) {
            self.scan_cue(range.start + cue_range.start..range.start + cue_range.end, cue)?;
        }
        Ok(())
    }

    fn scan_ascii_delimiter(&mut self, offset: usize) {
        let (before, rest) = self.simplified.split_at(offset);
        let Some(after_space) = rest.strip_prefix(' ') else {
            return self.candidates.extend(label::find_label(self.simplified, offset));
        };
        if !after_space.starts_with(chinese::is_han) {
            return;
        }
        if before.ends_with(|character: char| !character.is_ascii()) {
            self.candidates.extend(label::find_label(self.simplified, offset));
            self.candidates.extend(screen::find_referenced_text(self.simplified, offset));
        } else if cues::ends_with_english_cue(before) {
            self.scan_clause(offset..offset + 1, LiteralCue::EnglishTerm);
        }
    }

    fn scan_cue(&mut self, range: Range<usize>, cue: Cue) -> Result<(), SkipReason> {
        match cue {
            Cue::Translation => return Err(SkipReason::ChineseRequested),
            Cue::Language if cues::is_output_language(&self.simplified[range.end..]) => {
                return Err(SkipReason::ChineseRequested);
            }
            Cue::Genre if cues::is_composition_request(Clause::around(self.simplified, range.clone()).before) => {
                return Err(SkipReason::ChineseRequested);
            }
            Cue::Genre => self.scan_clause(range, LiteralCue::TextNoun),
            Cue::Literal(kind) => self.scan_clause(range, kind),
            Cue::LabelDelimiter => self.candidates.extend(label::find_label(self.simplified, range.start)),
            Cue::Language | Cue::FalsePositive => {}
        }
        Ok(())
    }

    /// Protects the clause around `cue_range` if it has a literal that conversion would change.
    fn scan_clause(&mut self, cue_range: Range<usize>, kind: LiteralCue) {
        if self.last_clause.contains(&cue_range.start) {
            return;
        }
        if !rules::may_have_literal(kind, &self.simplified[..cue_range.start], &self.simplified[cue_range.end..]) {
            return;
        }
        let clause = Clause::around(self.simplified, cue_range);
        let Some(extent) = rules::find_literal_extent(&clause, kind) else { return };
        let Range { start, end } = clause.extend(extent);
        let operands = clause.get_operand_start(kind).unwrap_or(start)..end;
        if self.original[operands.clone()] != self.simplified[operands] {
            self.candidates.push(Span { start, end, reason: ProtectionReason::Literal });
        }
        self.last_clause = start..end;
    }
}
