//! An index from short sequences of lines to their locations in the context.

use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The number of consecutive lines in a key. With fewer, braces and blank lines would match everywhere.
pub(super) const WINDOW_LINE_COUNT: usize = 3;
/// Shorter duplicates cost less than their marker, so shorter texts are not indexed.
const MIN_DUPLICATE_BYTES: usize = 160;

/// The start of a line in a call's visible texts.
#[derive(Clone, Copy)]
pub(super) struct LineLocation {
    pub call_index: u32,
    /// An index into `Call::get_visible_texts`.
    pub text_index: u32,
    pub byte_offset: u32,
}

impl LineLocation {
    /// Returns whether the line is in the call's result rather than in its arguments.
    pub(super) fn is_in_result(self) -> bool {
        self.text_index == 0
    }
}

/// The locations of one window. The first occurrence is retained because it tends to start a longer match.
#[derive(Clone)]
struct Occurrences {
    first: LineLocation,
    last: LineLocation,
}

/// Maps the hash of each window of lines to its occurrences.
#[derive(Clone, Default)]
pub(crate) struct LineIndex(FxHashMap<u64, Occurrences>);

impl LineIndex {
    /// Indexes `texts`, the visible texts of the call at `call_index`.
    pub(crate) fn add_texts(&mut self, call_index: usize, texts: &[&str]) {
        for (text_index, text) in (0..).zip(texts).filter(|(_, text)| text.len() >= MIN_DUPLICATE_BYTES) {
            let lines: Vec<_> = text.split('\n').collect();
            let mut location = LineLocation { call_index: call_index as u32, text_index, byte_offset: 0 };
            for window in lines.array_windows() {
                let occurrences = Occurrences { first: location, last: location };
                self.0.entry(hash_window(*window)).or_insert(occurrences).last = location;
                location.byte_offset += window[0].len() as u32 + 1;
            }
        }
    }

    /// Removes the locations for which `is_visible(call_index, is_in_result)` returns false.
    pub(crate) fn retain(&mut self, is_visible: impl Fn(usize, bool) -> bool) {
        let is_retained = |location: LineLocation| is_visible(location.call_index as usize, location.is_in_result());
        self.0.retain(|_, occurrences| {
            match (is_retained(occurrences.first), is_retained(occurrences.last)) {
                (true, true) => {}
                (true, false) => occurrences.last = occurrences.first,
                (false, true) => occurrences.first = occurrences.last,
                (false, false) => return false,
            }
            true
        });
    }

    /// Returns the first and the last location of the window with `window_hash`.
    pub(super) fn get_locations(&self, window_hash: u64) -> impl Iterator<Item = LineLocation> {
        self.0.get(&window_hash).into_iter().flat_map(|occurrences| [occurrences.first, occurrences.last])
    }
}

pub(super) fn hash_window(window: [&str; WINDOW_LINE_COUNT]) -> u64 {
    FxBuildHasher.hash_one(window)
}
