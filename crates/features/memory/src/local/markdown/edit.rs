//! Edits a fact file. Users edit the same file, so an edit only appends lines or removes whole facts.

use super::builder::FactSpan;
use super::parser::{parse_facts, parse_spans};
use super::syntax::{SCOPE_BREAK, VERSION_MARKER};
use crate::fact::Fact;
use crate::format::{FORMAT_VERSION, FormatError};

/// The result of [`remove_facts`].
#[derive(Debug, PartialEq)]
pub(crate) enum Removal {
    /// No fact matched.
    Unchanged,
    /// The new text of the file.
    Edited(String),
    /// Nothing was removed, because the text of these other facts would change.
    Blocked(Vec<Fact>),
}

pub(crate) fn format_file_header(title: &str, description: &str) -> String {
    format!("{VERSION_MARKER}{FORMAT_VERSION} -->\n\n# {title}\n\n<!-- {description} -->\n\n")
}

/// Appends `facts` to `file` as list items, with the line ending that the file uses.
pub(crate) fn append_facts(file: &mut String, facts: &[Fact]) {
    let line_ending = detect_line_ending(file);
    if !file.is_empty() && !file.ends_with(['\n', '\r']) {
        file.push_str(line_ending);
    }
    for fact in facts {
        file.extend(["- ", &fact.format_with_provenance(), line_ending]);
    }
}

/// Removes the facts that satisfy `should_remove`, provided that every other fact keeps its text and labels.
pub(crate) fn remove_facts(file: &str, should_remove: impl Fn(&Fact) -> bool) -> Result<Removal, FormatError> {
    let (removed, retained): (Vec<_>, Vec<_>) =
        parse_spans(file)?.into_iter().partition(|span| should_remove(&span.fact));
    if removed.is_empty() {
        return Ok(Removal::Unchanged);
    }
    let line_ending = detect_line_ending(file);
    let scope_break = format!("{SCOPE_BREAK}{line_ending}");
    let mut dependents = Vec::new();
    // A removed line may be all that separates its neighbors, so each separator is tried, weakest first.
    for separator in ["", line_ending, &scope_break] {
        let edited = splice_file(file, &removed, &retained, separator);
        let changed = find_changed_facts(&retained, &parse_facts(&edited)?);
        if changed.is_empty() {
            return Ok(Removal::Edited(edited));
        }
        // A scope break also changes the labels of facts that do not depend on the removed ones.
        if separator != scope_break {
            dependents = changed;
        }
    }
    Ok(Removal::Blocked(dependents))
}

/// Returns `file` without the `removed` spans, with `separator` in place of each run of them before a `retained` span.
fn splice_file(file: &str, removed: &[FactSpan], retained: &[FactSpan], separator: &str) -> String {
    let mut edited = String::with_capacity(file.len());
    let mut copied_offset = 0;
    for (index, span) in removed.iter().enumerate() {
        edited.push_str(&file[copied_offset..span.range.start]);
        copied_offset = span.range.end;
        let next_removed_offset = removed.get(index + 1).map_or(file.len(), |next| next.range.start);
        let next_retained = retained.get(retained.partition_point(|other| other.range.start < copied_offset));
        if next_retained.is_some_and(|next| next.range.start < next_removed_offset) {
            edited.push_str(separator);
        }
    }
    edited + &file[copied_offset..]
}

/// Returns the facts of `expected` that do not occur, in order, in `actual`.
fn find_changed_facts(expected: &[FactSpan], actual: &[Fact]) -> Vec<Fact> {
    let mut remaining = actual;
    let mut changed = Vec::new();
    for FactSpan { fact, .. } in expected {
        match remaining.iter().position(|candidate| candidate.id == fact.id) {
            Some(index) => remaining = &remaining[index + 1..],
            None => changed.push(fact.clone()),
        }
    }
    changed
}

fn detect_line_ending(file: &str) -> &'static str {
    if file.contains("\r\n") {
        "\r\n"
    } else if file.contains('\r') && !file.contains('\n') {
        "\r"
    } else {
        "\n"
    }
}
