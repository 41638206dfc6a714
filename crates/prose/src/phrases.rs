//! Matching of fixed phrases in text that has no word boundaries.
//!
//! `phf` supports only whole keys, and `aho-corasick` builds its automaton at run time, which would add to the cold
//! start. These tables are indexed at compile time by the first character of each phrase.

use std::ops::Range;

/// The UTF-8 length of a common Han character, and the minimum length of a phrase.
const KEY_LENGTH: usize = 3;
const BUCKET_COUNT: usize = 1024;
/// Terminates a bucket's chain. It is also the maximum number of phrases in a map.
const END_OF_CHAIN: u16 = 512;

/// A static list of phrases, each with a value.
pub struct PhraseMap<T: 'static> {
    entries: &'static [(&'static str, T)],
    /// For each bucket, the union of `get_successor_bit` over its phrases. It rejects most offsets in one branch.
    successor_masks: [u32; BUCKET_COUNT],
    /// For each bucket, the index of its first entry.
    first_indexes: [u16; BUCKET_COUNT],
    /// For each entry, the index of the next entry in the same bucket.
    next_indexes: [u16; END_OF_CHAIN as usize],
}

/// A static list of phrases.
pub type PhraseSet = PhraseMap<()>;

/// Builds a [`PhraseMap`] from groups of the form `value => ["phrase" "phrase"],`.
#[macro_export]
macro_rules! phrase_map {
    ($($value:expr => [$($phrase:literal)+],)+) => {
        $crate::PhraseMap::new(&[$($(($phrase, $value),)+)+])
    };
}

/// Builds a [`PhraseSet`] from string literals.
#[macro_export]
macro_rules! phrase_set {
    ($($phrase:literal)+) => {
        $crate::PhraseMap::new(&[$(($phrase, ()),)+])
    };
}

/// Returns the low 10 bits of the code point, given the two continuation bytes of a three-byte character.
#[inline]
const fn get_bucket_index(second_byte: u8, third_byte: u8) -> usize {
    ((second_byte as usize & 0x0f) << 6) | (third_byte as usize & 0x3f)
}

/// Returns a one-bit hash of the second character of `bytes`, or all bits if there is none.
#[inline]
const fn get_successor_bit(bytes: &[u8]) -> u32 {
    match bytes {
        [_, _, _, _, _, last_byte, ..] => 1 << (*last_byte % 32),
        _ => u32::MAX,
    }
}

impl<T: Copy> PhraseMap<T> {
    /// Indexes `entries`. Where several phrases match at one offset, the longest has precedence.
    ///
    /// # Panics
    /// If there are more than 512 entries, or a phrase does not start with a three-byte character.
    pub const fn new(entries: &'static [(&'static str, T)]) -> Self {
        let mut successor_masks = [0; BUCKET_COUNT];
        let mut first_indexes = [END_OF_CHAIN; BUCKET_COUNT];
        let mut next_indexes = [END_OF_CHAIN; END_OF_CHAIN as usize];
        let mut index = 0;
        while index < entries.len() {
            let [0xe0..=0xef, second_byte, third_byte, ..] = *entries[index].0.as_bytes() else {
                panic!("a phrase must start with a three-byte character");
            };
            let bucket_index = get_bucket_index(second_byte, third_byte);
            successor_masks[bucket_index] |= get_successor_bit(entries[index].0.as_bytes());
            // Each chain is sorted by decreasing phrase length.
            let mut previous_index = END_OF_CHAIN;
            let mut next_index = first_indexes[bucket_index];
            while next_index != END_OF_CHAIN && entries[next_index as usize].0.len() > entries[index].0.len() {
                previous_index = next_index;
                next_index = next_indexes[next_index as usize];
            }
            next_indexes[index] = next_index;
            if previous_index == END_OF_CHAIN {
                first_indexes[bucket_index] = index as u16;
            } else {
                next_indexes[previous_index as usize] = index as u16;
            }
            index += 1;
        }
        Self { entries, successor_masks, first_indexes, next_indexes }
    }

    /// Returns the longest entry whose phrase starts `bytes` and is accepted by `filter`.
    #[inline]
    fn find_entry(&self, bytes: &[u8], filter: impl Fn(&str) -> bool) -> Option<(&'static str, T)> {
        let key: &[u8; KEY_LENGTH] = bytes.first_chunk()?;
        let mut index = self.first_indexes[get_bucket_index(key[1], key[2])];
        while index != END_OF_CHAIN {
            let (phrase, value) = self.entries[usize::from(index)];
            // Comparing the last byte first rejects most candidates without a `memcmp` call.
            let last_byte_matches = bytes.get(phrase.len() - 1) == phrase.as_bytes().last();
            if last_byte_matches && bytes.starts_with(phrase.as_bytes()) && filter(phrase) {
                return Some((phrase, value));
            }
            index = self.next_indexes[usize::from(index)];
        }
        None
    }

    /// Returns whether `word` equals a phrase.
    #[inline(never)]
    pub fn contains(&self, word: &str) -> bool {
        self.find_entry(word.as_bytes(), |phrase| phrase.len() == word.len()).is_some()
    }

    /// Returns `text` without its leading phrase, or `None` if it does not start with one.
    #[inline(never)]
    pub fn strip_prefix<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.find_entry(text.as_bytes(), |_| true).map(|(phrase, _)| &text[phrase.len()..])
    }

    /// Returns whether `text` starts with a phrase.
    pub fn matches_start(&self, text: &str) -> bool {
        self.strip_prefix(text).is_some()
    }

    /// Returns whether `text` ends with a phrase.
    #[inline(never)]
    pub fn matches_end(&self, text: &str) -> bool {
        let last_byte = text.as_bytes().last();
        self.entries.iter().any(|(phrase, _)| phrase.as_bytes().last() == last_byte && text.ends_with(phrase))
    }

    /// Returns whether a phrase occurs anywhere in `text`.
    pub fn matches_anywhere(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    /// Returns the byte range and the value of the leftmost phrase in `text`.
    #[inline(never)]
    pub fn find(&self, text: &str) -> Option<(Range<usize>, T)> {
        let mut rest = text.as_bytes();
        loop {
            rest = match rest {
                [0xe0..=0xef, second_byte, third_byte, after @ ..] => {
                    let mask = self.successor_masks[get_bucket_index(*second_byte, *third_byte)];
                    if mask & get_successor_bit(rest) != 0
                        && let Some((phrase, value)) = self.find_entry(rest, |_| true)
                    {
                        let start = text.len() - rest.len();
                        return Some((start..start + phrase.len(), value));
                    }
                    after
                }
                [_, after @ ..] => after,
                [] => return None,
            };
        }
    }

    /// Iterates over the non-overlapping matches in `text`.
    pub fn find_iter(&self, text: &str) -> impl Iterator<Item = (Range<usize>, T)> {
        let mut offset = 0;
        std::iter::from_fn(move || {
            let (range, value) = self.find(&text[offset..])?;
            let start = offset + range.start;
            offset += range.end;
            Some((start..offset, value))
        })
    }
}
