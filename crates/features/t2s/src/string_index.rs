//! A set of Chinese strings that can be searched for in a prompt.

use std::collections::hash_map::Entry;

use chinese::is_han;
use prose::{Span, SpanList};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// A longer string is indexed in chunks of this many characters, so that its length fits in a `u64` bit mask.
const MAX_STRING_LENGTH: usize = u64::BITS as usize;

/// The hash of an indexed string. A collision only protects text unnecessarily.
pub(crate) type StringHash = u64;

/// Indexes each maximal run of two or more Han characters that conversion would change.
#[derive(Default)]
pub struct StringIndex {
    reference_counts: FxHashMap<StringHash, u32>,
    /// For the first two characters of each string, a mask in which bit `n - 1` denotes a string of `n` characters.
    lengths_by_prefix: FxHashMap<[char; 2], u64>,
}

impl StringIndex {
    /// Adds the strings of `text`, and returns their hashes.
    pub fn insert_text(&mut self, text: &str) -> Vec<StringHash> {
        let mut hashes = Vec::new();
        let decoded = decode_unicode_escapes(text);
        for run in decoded.split(|character| !is_han(character)).filter(|run| !run.is_empty()) {
            if chinese::to_simplified(run) == run {
                continue;
            }
            let characters: Vec<char> = run.chars().collect();
            for chunk in characters.chunks(MAX_STRING_LENGTH) {
                let Some(prefix) = chunk.first_chunk() else { continue };
                *self.lengths_by_prefix.entry(*prefix).or_default() |= 1 << (chunk.len() - 1);
                hashes.push(xxh3_64(String::from_iter(chunk).as_bytes()));
            }
        }
        hashes.sort_unstable();
        hashes.dedup();
        for &hash in &hashes {
            *self.reference_counts.entry(hash).or_default() += 1;
        }
        hashes
    }

    /// Reverts the call to [`Self::insert_text`] that returned `hashes`.
    pub(crate) fn remove(&mut self, hashes: &[StringHash]) {
        for &hash in hashes {
            if let Entry::Occupied(mut entry) = self.reference_counts.entry(hash) {
                *entry.get_mut() -= 1;
                if *entry.get() == 0 {
                    entry.remove();
                }
            }
        }
    }

    pub(crate) fn string_count(&self) -> usize {
        self.reference_counts.len()
    }

    /// Returns a span with `reason` for each occurrence of a string in `text`. Overlapping occurrences are merged.
    pub(crate) fn find_occurrences<R: Copy>(&self, text: &str, reason: R) -> Vec<Span<R>> {
        let mut spans = SpanList::default();
        for (offset, _) in text.match_indices(is_han) {
            if let Some(length) = self.find_longest_prefix(&text[offset..]) {
                spans.push(offset..offset + length, reason);
            }
        }
        spans.into_vec()
    }

    /// Returns the byte length of the longest string that starts `text`.
    fn find_longest_prefix(&self, text: &str) -> Option<usize> {
        let mut characters = text.chars();
        let mut lengths = *self.lengths_by_prefix.get(&[characters.next()?, characters.next()?])?;
        let mut longest = None;
        for (offset, character) in text.char_indices() {
            if lengths == 0 || !is_han(character) {
                break;
            }
            let end = offset + character.len_utf8();
            if lengths & 1 == 1 && self.reference_counts.contains_key(&xxh3_64(&text.as_bytes()[..end])) {
                longest = Some(end);
            }
            lengths >>= 1;
        }
        longest
    }
}

/// Decodes the `\uXXXX` escapes with which JSON and Java properties files often store Chinese text.
fn decode_unicode_escapes(text: &str) -> String {
    let mut segments = text.split("\\u");
    let mut decoded = String::from(segments.next().unwrap_or_default());
    for segment in segments {
        let code_point = segment.get(..4).and_then(|digits| u32::from_str_radix(digits, 16).ok());
        match code_point.and_then(char::from_u32) {
            Some(character) => {
                decoded.push(character);
                decoded.push_str(&segment[4..]);
            }
            None => decoded.extend(["\\u", segment]),
        }
    }
    decoded
}
