//! Normalizes text for the detectors, and maps their results back to the source.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// Text in NFKC, without ANSI styles or zero-width characters, with ASCII quotes and decoded `\n`, `\r` and `\t`.
pub(crate) struct NormalizedText {
    text: String,
    /// For each byte of `text`, the source range that produced it.
    source_ranges: Vec<Range<usize>>,
}

impl NormalizedText {
    pub(crate) fn new(source: &str) -> Self {
        let mut normalized =
            Self { text: String::with_capacity(source.len()), source_ranges: Vec::with_capacity(source.len()) };
        let mut offset = 0;
        while let Some(character) = source[offset..].chars().next() {
            let remainder = &source[offset..];
            if let Some(length) = measure_ansi_style(remainder) {
                offset += length;
                continue;
            }
            if let Some(decoded) = decode_escape(remainder) {
                normalized.push(decoded, offset..offset + 2);
                offset += 2;
                continue;
            }
            let source_range = offset..offset + character.len_utf8();
            offset = source_range.end;
            match character {
                '\0'..='\x7f' => normalized.push(character, source_range),
                '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
                '“' | '”' | '„' | '「' | '」' | '『' | '』' => normalized.push('"', source_range),
                '‘' | '’' => normalized.push('\'', source_range),
                _ => {
                    for compatible in character.nfkc() {
                        normalized.push(compatible, source_range.clone());
                    }
                }
            }
        }
        normalized
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns the source range that produced the non-empty `range` of the normalized text.
    pub(crate) fn to_source_range(&self, range: Range<usize>) -> Range<usize> {
        self.source_ranges[range.start].start..self.source_ranges[range.end - 1].end
    }

    fn push(&mut self, character: char, source_range: Range<usize>) {
        self.text.push(character);
        self.source_ranges.resize(self.text.len(), source_range);
    }
}

/// Returns the byte length of the SGR sequence at the start of `text`.
fn measure_ansi_style(text: &str) -> Option<usize> {
    let after_parameters = text.strip_prefix("\x1b[")?.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
    Some(text.len() - after_parameters.strip_prefix('m')?.len())
}

/// Decodes the whitespace escape at the start of `text`, so that a JSON string has the same lines as its content.
fn decode_escape(text: &str) -> Option<char> {
    match text.as_bytes() {
        [b'\\', b'n', ..] => Some('\n'),
        [b'\\', b'r', ..] => Some('\r'),
        [b'\\', b't', ..] => Some('\t'),
        _ => None,
    }
}
