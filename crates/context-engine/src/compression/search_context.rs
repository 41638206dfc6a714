//! Separates the matches of a search from the context lines that `grep -C` prints around them.

use super::line::Line;
use crate::marker::{MarkerId, format_marker};
use std::ops::Range;
use text::pluralize;

/// The location prefix of a match: `src/a.rs:12:`, `12:` or `src/a.rs:`.
struct MatchLocation<'a> {
    path: Option<&'a str>,
    line_number: Option<usize>,
}

impl<'a> MatchLocation<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (first_field, remainder) = text.split_once(':')?;
        if let Ok(line_number) = first_field.parse() {
            return Some(Self { path: None, line_number: Some(line_number) });
        }
        let line_number = remainder.split_once(':').and_then(|(field, _)| field.parse().ok());
        (line_number.is_some() || first_field.contains(['.', '/']))
            .then_some(Self { path: Some(first_field), line_number })
    }

    /// Returns whether `text` is the context line `distance` lines after this match.
    fn is_context_line(&self, text: &str, distance: isize) -> bool {
        let after_path = match self.path {
            Some(path) => text.strip_prefix(path).and_then(|remainder| remainder.strip_prefix('-')),
            None => Some(text),
        };
        let Some(line_number) = self.line_number else { return after_path.is_some() };
        let number = after_path.and_then(|remainder| remainder.split_once('-')?.0.parse::<usize>().ok());
        number.is_some() && number == line_number.checked_add_signed(distance)
    }
}

/// Returns, for each line, whether it is a context line or a group separator.
///
/// A context line must continue the path and line numbers of a match. Its form alone would also match a date.
pub(super) fn find_context_lines(lines: &[Line]) -> Vec<bool> {
    let mut is_context = vec![false; lines.len()];
    for (match_index, line) in lines.iter().enumerate() {
        let Some(location) = MatchLocation::parse(&line.text).filter(|_| !is_context[match_index]) else { continue };
        for direction in [-1, 1] {
            let mut distance = direction;
            while let Some(index) = match_index.checked_add_signed(distance).filter(|index| *index < lines.len())
                && location.is_context_line(&lines[index].text, distance)
            {
                is_context[index] = true;
                distance += direction;
            }
        }
    }
    if is_context.contains(&true) {
        for (line, is_context) in lines.iter().zip(&mut is_context) {
            *is_context |= line.text == "--";
        }
    }
    is_context
}

/// Replaces the context lines within `range` with a single marker, and returns whether `lines` changed.
pub(super) fn remove_context_lines(
    lines: &mut Vec<Line>,
    is_context: &[bool],
    range: Range<usize>,
    marker_id: MarkerId,
) -> bool {
    let removed_indexes: Vec<usize> = range.filter(|&index| is_context[index]).collect();
    let removed_lines: Vec<Line> = removed_indexes.iter().map(|&index| lines[index].clone()).collect();
    let Some(first_removed) = removed_lines.first() else { return false };
    let description = format!("{} around the following matches", pluralize(removed_lines.len(), "context line"));
    let marker = Line { is_marker: true, ..first_removed.with_text(format_marker(marker_id, description)) };
    if !marker.should_replace(&removed_lines) {
        return false;
    }
    let mut output = Vec::new();
    for (index, line) in lines.drain(..).enumerate() {
        if removed_indexes.binary_search(&index).is_err() {
            output.push(line);
        }
    }
    output.insert(removed_indexes[0], marker);
    *lines = output;
    true
}
