//! Hashed search terms.
//!
//! Tombstones store these hashes without their text, so a change to any hash requires a new format version.

const FNV_OFFSET_BASIS: u32 = 0x811c_9dc5;
const FNV_PRIME: u32 = 0x0100_0193;
/// The multiplier of Knuth's multiplicative hash.
const GOLDEN_RATIO_PRIME: u32 = 0x9e37_79b1;

/// A 31-bit hash of a word, a character or a bigram. The lowest bit is set if the word contains a digit.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct Term(pub u32);

impl Term {
    /// Hashes a lowercase `word` with FNV-1a, skipping the separators inside an identifier.
    pub(super) fn from_word(word: &[u8]) -> Self {
        let mut hash = FNV_OFFSET_BASIS;
        let mut has_digit = false;
        for &byte in word {
            // A period after a digit is hashed, so that the versions 1.10 and 11.0 differ.
            if is_word_byte(byte) || (byte == b'.' && has_digit) {
                hash = (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME);
                has_digit |= byte.is_ascii_digit();
            }
        }
        Self(hash << 1 | u32::from(has_digit))
    }

    pub(super) fn from_character(character: char) -> Self {
        Self(hash_character(character) << 1)
    }

    pub(super) fn from_bigram(first: char, second: char) -> Self {
        let combined = hash_character(first).rotate_left(13) ^ hash_character(second);
        Self(combined.wrapping_mul(FNV_PRIME) << 1)
    }

    pub(crate) fn has_digit(self) -> bool {
        self.0 & 1 == 1
    }
}

fn hash_character(character: char) -> u32 {
    u32::from(character).wrapping_mul(GOLDEN_RATIO_PRIME)
}

/// Returns whether `byte` is an ASCII letter or digit, or part of a non-ASCII character.
pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// A sorted set of terms.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TermSet(Vec<Term>);

impl FromIterator<Term> for TermSet {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_unstable();
        terms.dedup();
        Self(terms)
    }
}

impl TermSet {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Term> {
        self.0.iter().copied()
    }

    pub(crate) fn contains(&self, term: Term) -> bool {
        self.0.binary_search(&term).is_ok()
    }

    /// Returns the size of the intersection with `other`.
    pub(crate) fn count_shared(&self, other: &Self) -> usize {
        self.iter().filter(|&term| other.contains(term)).count()
    }

    pub(crate) fn is_subset(&self, other: &Self) -> bool {
        self.count_shared(other) == self.len()
    }

    /// Returns whether the set contains an English or Chinese negation. `t` is the last term of `don't`.
    pub(crate) fn has_negation(&self) -> bool {
        let english = ["not", "no", "never", "t"].map(|word| Term::from_word(word.as_bytes()));
        let chinese = ['不', '没', '别'].map(Term::from_character);
        english.into_iter().chain(chinese).any(|term| self.contains(term))
    }
}
