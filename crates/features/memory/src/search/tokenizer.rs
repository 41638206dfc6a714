//! Splits text into terms.
//!
//! An identifier yields its parts and its whole, so `getUserName` matches both `get_user_name` and "user name". A script
//! without spaces yields each character and each bigram. Traditional and Simplified Chinese yield the same terms.
//!
//! Tombstones store the output of this module, so it is fixed by the format version. Extend matching at query time
//! instead, as `abbreviations` does.

use super::stemmer::stem_word;
use super::term::{Term, TermSet, is_word_byte};

/// Chinese particles, which are indexed only as part of a bigram.
const STOP_CHARACTERS: [char; 9] = ['的', '了', '是', '在', '和', '吗', '呢', '么', '什'];
/// The distance between a full-width form and its ASCII character.
const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
/// The shortest name that is also indexed without its version number, as `python` is for `python3`.
const MIN_VERSIONED_NAME_LENGTH: usize = 3;

/// Returns the distinct terms of `text`.
pub(crate) fn collect_terms(text: &str) -> TermSet {
    let mut terms = Vec::new();
    push_terms(text, &mut terms);
    terms.into_iter().collect()
}

/// Appends every occurrence of a term in `text` to `terms`.
pub(super) fn push_terms(text: &str, terms: &mut Vec<Term>) {
    if text.is_ascii() {
        return push_word_terms(text.as_bytes(), terms);
    }
    let simplified = chinese::to_simplified(text);
    let mut previous = None;
    let mut words = String::with_capacity(text.len());
    for character in simplified.chars() {
        if !is_unspaced_script(character) {
            previous = None;
            push_normalized(&mut words, character);
            continue;
        }
        if !STOP_CHARACTERS.contains(&character) {
            terms.push(Term::from_character(character));
        }
        if let Some(previous) = previous.replace(character) {
            terms.push(Term::from_bigram(previous, character));
        }
        words.push(' ');
    }
    push_word_terms(words.as_bytes(), terms);
}

/// Returns whether `character` is Thai, kana, Han or Hangul.
pub(crate) fn is_unspaced_script(character: char) -> bool {
    matches!(
        u32::from(character),
        0x0e00..=0x0e7f | 0x3040..=0x30ff | 0x3400..=0x9fff | 0xac00..=0xd7af | 0xf900..=0xfaff | 0x2_0000..=0x3_ffff
    )
}

/// Appends `character` to `words`, mapping full-width forms to ASCII and other non-ASCII punctuation to a space.
fn push_normalized(words: &mut String, character: char) {
    match character {
        '\0'..='\x7f' => words.push(character),
        '！'..='～' => words.extend(char::from_u32(u32::from(character) - FULL_WIDTH_OFFSET)),
        _ if character.is_alphanumeric() => words.extend(character.to_lowercase()),
        _ => words.push(' '),
    }
}

fn push_word_terms(text: &[u8], terms: &mut Vec<Term>) {
    let lowercase = text.to_ascii_lowercase();
    let mut offset = 0;
    while offset < text.len() {
        if !is_word_byte(text[offset]) {
            offset += 1;
            continue;
        }
        let identifier_start = offset;
        let mut part_count = 0;
        let mut next_part = Some(offset);
        while let Some(part_start) = next_part {
            offset = find_part_end(text, part_start);
            push_part_terms(&lowercase[part_start..offset], terms);
            part_count += 1;
            next_part = find_next_part(text, offset);
        }
        if part_count > 1 {
            terms.push(hash_stem(&lowercase[identifier_start..offset]));
        }
    }
}

/// Returns the end of the identifier part at `start`. The parts of `HTTPServer` are `HTTP` and `Server`.
fn find_part_end(text: &[u8], start: usize) -> usize {
    let starts_camel_case_part = |offset: usize| {
        text[offset].is_ascii_uppercase()
            && (text[offset - 1].is_ascii_lowercase() || text.get(offset + 1).is_some_and(u8::is_ascii_lowercase))
    };
    (start + 1..text.len())
        .find(|&offset| !is_word_byte(text[offset]) || starts_camel_case_part(offset))
        .unwrap_or(text.len())
}

/// Returns the start of the part after `part_end`, or `None` if the identifier ends there.
fn find_next_part(text: &[u8], part_end: usize) -> Option<usize> {
    match text[part_end..] {
        [b'_' | b'-' | b'.', next, ..] if is_word_byte(next) => Some(part_end + 1),
        [next, ..] if is_word_byte(next) => Some(part_end),
        _ => None,
    }
}

fn push_part_terms(part: &[u8], terms: &mut Vec<Term>) {
    if !is_stop_word(part) {
        terms.push(hash_stem(part));
    }
    if let Some(name_length) = part.iter().position(u8::is_ascii_digit)
        && name_length >= MIN_VERSIONED_NAME_LENGTH
    {
        terms.push(hash_stem(&part[..name_length]));
    }
}

/// Returns the term for a lowercase `word`.
pub(super) fn hash_stem(word: &[u8]) -> Term {
    // Format 1 stores these five stems under their abbreviations. Other abbreviations belong in `abbreviations`.
    Term::from_word(match stem_word(word) {
        b"configur" => b"config",
        b"authentic" => b"auth",
        b"databas" => b"db",
        b"repositor" => b"repo",
        b"environ" => b"env",
        stem => stem,
    })
}

#[rustfmt::skip]
fn is_stop_word(word: &[u8]) -> bool {
    matches!(
        word,
        b"a" | b"i" | b"s" | b"an" | b"as" | b"at" | b"be" | b"by" | b"do" | b"in" | b"is" | b"it" | b"me" | b"my"
            | b"of" | b"on" | b"or" | b"to" | b"we" | b"and" | b"are" | b"for" | b"how" | b"its" | b"our" | b"the"
            | b"was" | b"you" | b"does" | b"from" | b"that" | b"this" | b"what" | b"with" | b"where" | b"which"
    )
}
