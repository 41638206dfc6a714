//! Markers of the form `[hidden #123456: description]`, which replace omitted text.
//!
//! An id has six digits, which costs two tokens and makes accidental matches unlikely. Released sessions contain these
//! ids, so their derivation must not change.

use regex::Regex;
use std::fmt::Display;
use std::sync::LazyLock;

const MARKER_PREFIX: &str = "[hidden #";
const MIN_ID: u32 = 100_000;
const ID_COUNT: u32 = 900_000;

/// A marker at the end of a text. Its description may contain bracketed path components, as in `app/[id].tsx`.
static TRAILING_MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\[hidden #([0-9]+)(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]$").expect("TRAILING_MARKER is a valid pattern")
});

/// Identifies one tool call, including its arguments and result, within a branch.
pub type MarkerId = u32;

/// Returns the candidate ids for a call, in probe order.
///
/// `call_index` seeds the hash because some providers reuse one `call_id` for many calls.
pub(crate) fn generate_marker_ids(call_id: &str, call_index: usize) -> impl Iterator<Item = MarkerId> {
    let hash = xxhash_rust::xxh3::xxh3_64_with_seed(call_id.as_bytes(), call_index as u64);
    let start = (hash % u64::from(ID_COUNT)) as u32;
    (0..ID_COUNT).map(move |step| MIN_ID + (start + step) % ID_COUNT)
}

/// Formats a marker for `marker_id`.
pub(crate) fn format_marker(marker_id: MarkerId, description: impl Display) -> String {
    format!("{MARKER_PREFIX}{marker_id}: {description}]")
}

/// Formats the note for a result that was reformatted without omitting content. It is not a marker.
pub(crate) fn format_reformatting_note(marker_id: MarkerId, description: impl Display) -> String {
    format!("[#{marker_id} is complete; removed only {description}]")
}

/// Returns the id of every substring of `text` that starts like a marker.
pub(crate) fn find_marker_ids(text: &str) -> impl Iterator<Item = MarkerId> {
    text.split(MARKER_PREFIX).skip(1).filter_map(|suffix| {
        let digit_count = suffix.bytes().take_while(u8::is_ascii_digit).count();
        suffix[..digit_count].parse().ok()
    })
}

/// Returns the id of the marker at the end of `text`, ignoring trailing whitespace. The id need not have been issued.
pub(crate) fn find_trailing_marker(text: &str) -> Option<MarkerId> {
    // The substring test avoids compiling the pattern in a session without markers.
    if !text.contains(MARKER_PREFIX) {
        return None;
    }
    let captures = TRAILING_MARKER.captures(text.trim_end())?;
    Some(captures[1].parse().unwrap_or(MarkerId::MAX))
}

/// Parses an id given as digits, as `#` and digits, or as a complete marker or digest line.
pub(crate) fn parse_marker_id(input: &str) -> Option<MarkerId> {
    input.trim().trim_start_matches('#').parse().ok().or_else(|| {
        let digits = input.split_once('#')?.1.split(|character: char| !character.is_ascii_digit()).next()?;
        digits.parse().ok()
    })
}
