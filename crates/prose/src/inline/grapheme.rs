//! Recognizes character sequences that represent a single ideograph.

use std::ops::Range;

use chinese::is_han;
use unicode_segmentation::UnicodeSegmentation;

/// Returns the grapheme cluster's range if the character at `offset` modifies a preceding Han character.
#[inline(never)]
pub(super) fn find_modified_ideograph(text: &str, offset: usize) -> Option<Range<usize>> {
    let base = text[..offset].chars().next_back().filter(|&base| is_han(base))?;
    let start = offset - base.len_utf8();
    let end = start + text[start..].graphemes(true).next()?.len();
    (end > offset).then_some(start..end)
}

/// Returns the operand count of an ideographic description operator, or `None` for any other character.
pub(super) fn get_operand_count(character: char) -> Option<usize> {
    match character {
        '⿲' | '⿳' => Some(3),
        '\u{2ffe}' | '\u{2fff}' => Some(1),
        '⿰'..='\u{2ffd}' | '\u{31ef}' => Some(2),
        _ => None,
    }
}

/// Returns the byte length of the ideographic description sequence, such as `⿰車馬`, that starts `text`.
pub(super) fn measure_description_sequence(text: &str) -> usize {
    let mut missing_operand_count = 1;
    for (offset, character) in text.char_indices() {
        let is_variation_selector = matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
        let is_radical_or_stroke = matches!(character, '\u{2e80}'..='\u{2fdf}' | '\u{31c0}'..='\u{31e5}');
        match get_operand_count(character) {
            _ if is_variation_selector => {}
            _ if missing_operand_count == 0 => return offset,
            Some(operand_count) => missing_operand_count += operand_count - 1,
            None if is_han(character) || is_radical_or_stroke || character == '？' => missing_operand_count -= 1,
            None => return offset,
        }
    }
    text.len()
}
