//! String formatting that several crates share: counts, amounts, truncation and terminal-safe escaping.

use std::borrow::Cow;

/// Formats `count` with a regular English `noun`: `1 fact`, `2 facts`.
pub fn pluralize(count: usize, noun: &str) -> String {
    let suffix = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{suffix}")
}

/// Formats a token count with about three significant digits: `950`, `12.3k`, `207k`, `1.25M`.
pub fn format_token_count(token_count: u64) -> String {
    let count = token_count as f64;
    match token_count {
        0..1_000 => token_count.to_string(),
        1_000..99_950 => format!("{:.1}k", count / 1e3),
        99_950..999_500 => format!("{:.0}k", count / 1e3),
        _ => format!("{:.2}M", count / 1e6),
    }
}

/// Formats an amount in US dollars. A nonzero amount below one cent keeps four decimals.
pub fn format_usd(amount: f64) -> String {
    let magnitude = amount.abs();
    if magnitude < 0.00005 {
        return "$0.00".into();
    }
    let sign = if amount < 0.0 { "-" } else { "" };
    let precision = if magnitude < 0.01 { 4 } else { 2 };
    format!("{sign}${magnitude:.precision$}")
}

/// Replaces each run of whitespace and control characters with one space, and trims the result.
pub fn single_line(text: &str) -> String {
    let is_separator = |character: char| character.is_whitespace() || character.is_control();
    let words: Vec<&str> = text.split(is_separator).filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// Returns at most `max_bytes` of the first line of `text`, followed by `…` if anything was omitted.
pub fn truncate_first_line(text: &str, max_bytes: usize) -> String {
    let line = text.lines().next().unwrap_or_default();
    let prefix = &line[..line.floor_char_boundary(max_bytes)];
    if prefix.len() < text.trim_end().len() { format!("{prefix}…") } else { prefix.into() }
}

/// Keeps `max_bytes` of a longer `text`, two thirds from its start and one third from its end, joined by ` […] `.
pub fn truncate_middle(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(max_bytes * 2 / 3)];
    let tail = &text[text.floor_char_boundary(text.len() - max_bytes / 3)..];
    format!("{head} […] {tail}").into()
}

/// Returns `text` as one line that a terminal cannot interpret: control and bidirectional characters become visible.
pub fn escape_control_characters(text: &str) -> String {
    /// The first code point of the Unicode block Control Pictures, which mirrors the C0 controls.
    const CONTROL_PICTURES: u32 = 0x2400;

    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => escaped.push_str("    "),
            '\n' => escaped.push('⏎'),
            '\0'..='\x1f' => escaped.extend(char::from_u32(CONTROL_PICTURES + character as u32)),
            '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                escaped.extend(character.escape_unicode());
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_counts_and_amounts() {
        assert_eq!([0, 1, 2].map(|count| pluralize(count, "fact")), ["0 facts", "1 fact", "2 facts"]);
        assert_eq!([950, 12_340, 99_960, 999_700].map(format_token_count), ["950", "12.3k", "100k", "1.00M"]);
        assert_eq!([0.0, -1e-9, 0.00123, -2.5].map(format_usd), ["$0.00", "$0.00", "$0.0012", "-$2.50"]);
    }

    #[test]
    fn truncates_at_character_boundaries() {
        assert_eq!(truncate_first_line("匯出報表", 7), "匯出…");
        assert_eq!(truncate_first_line("one\ntwo", 80), "one…");
        assert_eq!(truncate_first_line("one\n", 80), "one");
        assert_eq!(truncate_middle("一二三四五六", 10), "一二 […] 六");
    }

    #[test]
    fn removes_or_escapes_control_characters() {
        assert_eq!(single_line(" a\r\n\u{1b}b\u{3000}c "), "a b c");
        assert_eq!(escape_control_characters("a\n\u{1b}[2J\u{202e}"), r"a⏎␛[2J\u{202e}");
    }
}
