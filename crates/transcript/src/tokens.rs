//! Token estimates. Tokenizers split text into words, numbers, punctuation and spaces before they merge anything, so
//! counting the transitions between those classes approximates them without a vocabulary.

use serde_json::Value;

const LOWER: usize = 0;
const UPPER: usize = 1;
const DIGIT: usize = 2;
const SPACE: usize = 3;
const NEWLINE: usize = 4;
const PUNCTUATION: usize = 5;
const NON_ASCII: usize = 6;

static BYTE_CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' => LOWER,
            b'A'..=b'Z' => UPPER,
            b'0'..=b'9' => DIGIT,
            b' ' | b'\t' => SPACE,
            b'\n' | b'\r' => NEWLINE,
            0x80.. => NON_ASCII,
            _ => PUNCTUATION,
        } as u8;
        byte += 1;
    }
    classes
};

/// Hundredths of a token for each byte, indexed by the previous byte's class and then its own. Fitted to o200k on
/// recorded tool output; `scripts/fit-token-weights.ts` fits such a table. The size 8 eliminates bounds checks.
static WEIGHTS: [[u8; 8]; 8] = [
    [3, 84, 2, 75, 142, 87, 54, 0],
    [2, 13, 86, 98, 77, 67, 46, 0],
    [194, 75, 28, 31, 112, 35, 36, 0],
    [19, 13, 162, 12, 18, 83, 34, 0],
    [101, 29, 107, 51, 3, 80, 61, 0],
    [79, 69, 143, 47, 52, 3, 68, 0],
    [40, 48, 43, 17, 61, 80, 23, 0],
    [0, 0, 0, 0, 0, 0, 0, 0],
];

/// Estimates the number of tokens in `text`.
pub fn estimate_tokens(text: &str) -> usize {
    let mut hundredths = 0u64;
    let mut previous_class = NEWLINE;
    for &byte in text.as_bytes() {
        let class = usize::from(BYTE_CLASSES[usize::from(byte)] & 7);
        hundredths += u64::from(WEIGHTS[previous_class][class]);
        previous_class = class;
    }
    hundredths.div_ceil(100) as usize
}

/// Estimates the number of tokens in a tool call's arguments, excluding the provider's framing.
pub fn estimate_json_tokens(value: &Value) -> usize {
    match value {
        Value::String(text) => estimate_tokens(text) + 1,
        Value::Array(items) => items.iter().map(estimate_json_tokens).sum(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| estimate_tokens(key) + estimate_json_tokens(value)).sum()
        }
        _ => 2,
    }
}
