//! A suffix stemmer for English. Its output is hashed into tombstones, so it is fixed by the format version.

/// The shortest stem that removing a derivational suffix may leave.
const MIN_DERIVED_STEM_LENGTH: usize = 4;

/// Returns the stem of a lowercase `word`: `caching` and `caches` become `cach`, `deployment` becomes `deplo`.
pub(super) fn stem_word(word: &[u8]) -> &[u8] {
    let mut stem = strip_inflection(word);
    for suffix in ["ment", "ion", "at", "e"] {
        if let Some(shorter) = stem.strip_suffix(suffix.as_bytes())
            && shorter.len() >= MIN_DERIVED_STEM_LENGTH
        {
            stem = shorter;
        }
    }
    let ends_with_doubled_letter =
        matches!(stem, [_, _, .., first, second] if first == second && first.is_ascii_lowercase());
    let ends_with_y = matches!(stem, [_, _, _, .., b'y']);
    if ends_with_doubled_letter || ends_with_y { &stem[..stem.len() - 1] } else { stem }
}

/// Removes a plural or verb ending if at least three letters remain.
fn strip_inflection(word: &[u8]) -> &[u8] {
    let suffix_length = match word {
        [_, _, _, .., b'i', b'n', b'g'] | [_, _, _, .., b'i', b'e', b's' | b'd'] => 3,
        [_, _, _, .., b'e', b'd' | b's'] => 2,
        [.., b's', b's'] => 0,
        [_, _, _, .., b's' | b'e' | b'y'] => 1,
        _ => 0,
    };
    &word[..word.len() - suffix_length]
}
