//! Character-level conversion of Traditional Chinese to Simplified, and the character sets that identify a script.
//!
//! The tables in `tables/` derive from OpenCC's `tw2s` chain and its Hong Kong variants. Most characters have one
//! Simplified form. For the few dozen that depend on the word, such as 著 and 覆, the longest matching phrase decides.
//!
//! The memory feature stores hashes of converted text, so the output of [`to_simplified`] is a stored format.

mod conversion;
pub mod sets;

pub use conversion::{push_simplified, simplify_character, to_simplified};

/// Returns whether `character` is a Han ideograph.
#[inline]
pub fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}
