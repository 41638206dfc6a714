//! Lookups in the conversion tables that `build.rs` generates.

use crate::sets::CharacterSet;

include!(concat!(env!("OUT_DIR"), "/conversion.rs"));

/// Maps `source` to `target` where `source` is at `index` in a phrase. Characters are UTF-16 code units.
struct PhraseRule {
    source: u16,
    target: u16,
    /// The start of the phrase in `PHRASES`.
    phrase_offset: u16,
    phrase_length: u8,
    index: u8,
}

impl PhraseRule {
    /// Returns whether the rest of the phrase ends `before` and starts `after`.
    fn matches_context(&self, before: &str, after: &str) -> bool {
        let phrase = &PHRASES[self.phrase_offset.into()..][..self.phrase_length.into()];
        let index = usize::from(self.index);
        let mut preceding = before.chars().rev();
        let mut following = after.chars();
        phrase[..index].iter().rev().all(|&expected| matches_either_script(expected, preceding.next()))
            && phrase[index + 1..].iter().all(|&expected| matches_either_script(expected, following.next()))
    }
}

/// Converts every Traditional character of `text`, including those in code, paths and Japanese text.
pub fn to_simplified(text: &str) -> String {
    let mut output = String::with_capacity(text.len());
    push_simplified(&mut output, text);
    output
}

/// Appends the result of [`to_simplified`] for `text` to `output`.
pub fn push_simplified(output: &mut String, text: &str) {
    for (offset, character) in text.char_indices() {
        let simplified = if CONTEXT_DEPENDENT.contains(character) {
            simplify_in_context(&text[..offset], character, &text[offset + character.len_utf8()..])
        } else {
            simplify_character(character)
        };
        output.push(simplified);
    }
}

/// Returns the default Simplified form of `character`, without applying phrase rules.
#[inline]
pub fn simplify_character(character: char) -> char {
    let block_index = character as usize / 64;
    let bit_index = character as usize % 64;
    let Some(block) = MAPPED.blocks.get(block_index) else { return simplify_supplementary(character) };
    let lower_bits = block & ((1 << bit_index) - 1);
    let rank = usize::from(RANKS[block_index]) + lower_bits.count_ones() as usize;
    // Mapped and unmapped characters alternate at random in real text, which defeats branch prediction.
    std::hint::select_unpredictable((block >> bit_index) & 1 == 1, decode_code_unit(TARGETS[rank]), character)
}

#[cold]
fn simplify_supplementary(character: char) -> char {
    match SUPPLEMENTARY_PAIRS.binary_search_by_key(&character, |&(source, _)| source) {
        Ok(index) => SUPPLEMENTARY_PAIRS[index].1,
        Err(_) => character,
    }
}

/// Returns the Simplified form of `character` between `before` and `after`, which may be in either script.
#[inline(never)]
fn simplify_in_context(before: &str, character: char, after: &str) -> char {
    let first_index = PHRASE_RULES.partition_point(|rule| decode_code_unit(rule.source) < character);
    PHRASE_RULES[first_index..]
        .iter()
        .take_while(|rule| decode_code_unit(rule.source) == character)
        .find(|rule| rule.matches_context(before, after))
        .map_or_else(|| simplify_character(character), |rule| decode_code_unit(rule.target))
}

fn matches_either_script(expected: u16, actual: Option<char>) -> bool {
    let expected = decode_code_unit(expected);
    actual == Some(expected) || actual == Some(simplify_character(expected))
}

fn decode_code_unit(code_unit: u16) -> char {
    char::from_u32(code_unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER)
}
