//! Selects the lines whose shape is rare within one output.
//!
//! No keyword list covers every failure message, but a failure seldom resembles the routine lines around it. A line's
//! shape is its sequence of words, with every word that is not frequent in the output replaced by its [`WordClass`].

use super::line::Line;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::{BuildHasher, Hash};

/// A word is part of a template if it occurs in this share of the lines.
const FREQUENT_WORD_RATIO: f64 = 0.3;
/// A shape is rare if it occurs in at most this share of the lines, or in at most `MIN_RARE_COUNT` lines.
const RARE_SHAPE_RATIO: f64 = 0.03;
const MIN_RARE_COUNT: usize = 3;
/// The budget for rare lines, including the marker that each one adds by splitting a gap.
const MAX_RARE_TOKENS: usize = 600;
const MARKER_TOKENS: usize = 14;

#[derive(Clone, Copy, Hash, PartialEq, Eq, PartialOrd, Ord)]
enum WordClass<'a> {
    Frequent(&'a str),
    /// Starts with a letter that is not uppercase, and has no digits or inner punctuation.
    Lowercase,
    Capitalized,
    /// Two or more uppercase letters, or a diagnostic code such as `F821`.
    Uppercase,
    Punctuation,
    /// A number, a path or an identifier.
    Variable,
}

/// Hashes of a line's shape at two resolutions.
#[derive(Clone, Copy)]
struct Shape {
    /// The sequence of word classes.
    sequence: u64,
    /// The set of word classes. It remains informative when free text makes most sequences rare.
    set: u64,
}

/// Marks the rare lines, and the first line of each other shape, as retained within `MAX_RARE_TOKENS`.
pub(super) fn retain_rare_lines(lines: &[Line], is_retained: &mut [bool]) {
    let frequent_words = find_frequent_words(lines);
    let shapes: Vec<_> = lines.iter().map(|line| compute_shape(&line.text, &frequent_words)).collect();
    let sequence_counts = count_occurrences(shapes.iter().map(|shape| shape.sequence));
    let set_counts = count_occurrences(shapes.iter().map(|shape| shape.set));
    let max_rare_count = MIN_RARE_COUNT.max((lines.len() as f64 * RARE_SHAPE_RATIO) as usize);
    let get_cost = |index: usize| lines[index].estimate_tokens() + MARKER_TOKENS;

    let mut visible_sequences: FxHashSet<_> =
        (0..lines.len()).filter(|&index| is_retained[index]).map(|index| shapes[index].sequence).collect();
    let mut candidates = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if is_retained[index] || line.is_marker || !line.text.contains(char::is_alphanumeric) {
            continue;
        }
        let is_first = visible_sequences.insert(shapes[index].sequence);
        if is_first || sequence_counts[&shapes[index].sequence] <= max_rare_count {
            candidates.push(RareLine { is_repeat: !is_first, set_count: set_counts[&shapes[index].set], index });
        }
    }
    if candidates.iter().map(|candidate| get_cost(candidate.index)).sum::<usize>() > MAX_RARE_TOKENS {
        candidates.retain(|candidate| candidate.set_count <= max_rare_count);
        candidates.sort_unstable();
    }
    let mut remaining_tokens = MAX_RARE_TOKENS;
    for candidate in candidates {
        if let Some(tokens) = remaining_tokens.checked_sub(get_cost(candidate.index)) {
            remaining_tokens = tokens;
            is_retained[candidate.index] = true;
        }
    }
}

/// A candidate for retention. The field order is the sort order, highest priority first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RareLine {
    is_repeat: bool,
    set_count: usize,
    index: usize,
}

fn find_frequent_words<'a>(lines: &'a [Line]) -> FxHashSet<&'a str> {
    let counts = count_occurrences(lines.iter().flat_map(|line| line.text.split_whitespace()));
    let min_count = (lines.len() as f64 * FREQUENT_WORD_RATIO) as usize;
    counts.into_iter().filter(|(_, count)| *count >= min_count).map(|(word, _)| word).collect()
}

fn count_occurrences<T: Hash + Eq>(items: impl Iterator<Item = T>) -> FxHashMap<T, usize> {
    let mut counts = FxHashMap::default();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts
}

fn compute_shape(text: &str, frequent_words: &FxHashSet<&str>) -> Shape {
    let mut classes: Vec<_> = text
        .split_whitespace()
        .map(|word| if frequent_words.contains(word) { WordClass::Frequent(word) } else { classify_word(word) })
        .collect();
    classes.dedup();
    let sequence = FxBuildHasher.hash_one(&classes);
    classes.sort_unstable();
    classes.dedup();
    Shape { sequence, set: FxBuildHasher.hash_one(&classes) }
}

fn classify_word(word: &str) -> WordClass<'static> {
    let core = word.trim_matches(|character: char| !character.is_alphanumeric());
    let starts_uppercase = core.starts_with(char::is_uppercase);
    if core.is_empty() {
        WordClass::Punctuation
    } else if starts_uppercase && core.len() > 1 && core.chars().all(|c| c.is_uppercase() || c.is_ascii_digit()) {
        WordClass::Uppercase
    } else if !core.chars().all(char::is_alphabetic) {
        WordClass::Variable
    } else if starts_uppercase {
        WordClass::Capitalized
    } else {
        WordClass::Lowercase
    }
}
