//! Distinguishes the frames of a progress indicator from records that are separated by carriage returns.

use regex::Regex;
use std::sync::LazyLock;

/// A percentage, a `done/total` counter or a bar. The leftmost one is the frame's indicator.
static INDICATOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?<percent>[0-9]+(?:\.[0-9]+)?) ?%|(?<done>[0-9]+)/(?<total>[0-9/]+)|\[[#=>][#=> .-]{2,}\]|[━╸▀-▟]{3,}",
    )
    .expect("INDICATOR is a valid pattern")
});
/// A number with an optional size, time or rate unit.
static QUANTITY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9?][0-9.,]*(?: ?(?:[kKMGT]i?B?|B|ms|it|[smh])(?:/(?:s|it))?(?-u:\b))?")
        .expect("QUANTITY is a valid pattern")
});
const FIELD_DELIMITERS: [char; 3] = [',', ';', '\t'];

/// A parsed frame. Updates of one indicator have equal labels and words, and non-decreasing values.
struct ProgressFrame<'a> {
    /// The text before the indicator.
    label: &'a str,
    /// The letters after the indicator, excluding units.
    words: String,
    /// The completed fraction, or 0 if the indicator is a bar or a spinner.
    value: f64,
}

/// Returns, for each of `frames`, whether the next frame is a later state of the same progress indicator.
pub(super) fn find_superseded_frames(frames: &[String]) -> Vec<bool> {
    let parsed: Vec<_> = frames.iter().map(|frame| parse_frame(frame)).collect();
    let mut is_superseded = Vec::with_capacity(frames.len());
    for run in parsed.chunk_by(|frame, next| is_same_indicator(frame.as_ref(), next.as_ref())) {
        // Measurements with one label, such as CPU load samples, rise and fall. Progress only rises.
        let is_progress = run.iter().flatten().map(|frame| frame.value).is_sorted();
        is_superseded.extend(std::iter::repeat_n(is_progress, run.len() - 1));
        is_superseded.push(false);
    }
    is_superseded
}

fn is_same_indicator(frame: Option<&ProgressFrame>, next: Option<&ProgressFrame>) -> bool {
    frame.zip(next).is_some_and(|(frame, next)| frame.label == next.label && frame.words == next.words)
}

fn parse_frame(frame: &str) -> Option<ProgressFrame<'_>> {
    let text = frame.trim_matches(|character| character == ' ' || is_spinner(character));
    let Some(indicator) = INDICATOR.captures(text) else {
        let has_spinner = text.len() < frame.trim_matches(' ').len();
        return has_spinner.then(|| ProgressFrame { label: text, words: String::new(), value: 0.0 });
    };
    let label = text[..indicator.get_match().start()].trim_end_matches(' ');
    let suffix = &text[indicator.get_match().end()..];
    if label.ends_with(FIELD_DELIMITERS) || suffix.starts_with(FIELD_DELIMITERS) {
        return None;
    }
    let value = if let Some(percent) = indicator.name("percent") {
        percent.as_str().parse::<f64>().ok()? / 100.0
    } else if let Some(total) = indicator.name("total") {
        // A fraction that is followed only by numeric columns is a record.
        let is_numeric = suffix.bytes().all(|byte| byte.is_ascii_digit() || b" .,-".contains(&byte));
        if is_numeric && suffix.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        // A date such as `1/11/2027` has a second slash in `total`, which fails to parse.
        indicator["done"].parse::<f64>().ok()? / total.as_str().parse::<f64>().ok()?
    } else {
        0.0
    };
    let words = QUANTITY.replace_all(suffix, "").chars().filter(|character| character.is_alphabetic()).collect();
    (value <= 1.0).then_some(ProgressFrame { label, words, value })
}

fn is_spinner(character: char) -> bool {
    matches!(character, '|' | '/' | '-' | '\\' | '◐'..='◓' | '\u{2800}'..='\u{28ff}')
}
