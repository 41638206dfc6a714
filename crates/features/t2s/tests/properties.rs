//! Seeded property tests over prompts that are spliced from test cases and syntax fragments.

use fastrand::Rng;
use serde::Deserialize;
use t2s::{ConversionPlan, SkipReason};

const PROMPT_COUNT: usize = 10_000;

#[rustfmt::skip]
const SYNTAX_FRAGMENTS: &[&str] = &[
    "\n", "\n", "\n\n", "\r\n", "\r", " ", " ", "    ", "\t", "`", "```", "~~~", "\"", "'", "「", "」", "“", "”", "(", ")",
    "（", "）", "[", "]", "{", "}", "<", ">", "</", "/", "\\", ".", ".md", "@", "_", "=", ":", ": ", ";", ",", "#", "- ",
    "+", "> ", "$ ", "|", "，", "？", "\u{fe00}", "\u{301}", "\u{feff}", "\u{a0}", "⿰", "𠮷", "\u{2f800}", "👨‍👩‍👧", "é",
    "著", "覆", "麼", "么", "乾", "裡", "後", "a", "Error", "cd ", "FROM ", "/*", "<<EOF", "\"\"\"", "@@",
];

#[derive(Deserialize)]
struct Case {
    input: String,
}

fn generate_prompts(seed: u64) -> impl Iterator<Item = String> {
    let cases = concat!(
        include_str!("../../../../tests/fixtures/data/t2s-cases.jsonl"),
        include_str!("../../../../tests/fixtures/data/t2s-literals.jsonl"),
    );
    let inputs: Vec<Vec<char>> =
        cases.lines().map(|line| serde_json::from_str::<Case>(line).unwrap().input.chars().collect()).collect();
    let mut rng = Rng::with_seed(seed);
    (0..PROMPT_COUNT).map(move |_| {
        let mut prompt = String::new();
        for _ in 0..rng.usize(1..10) {
            if rng.bool() {
                prompt.push_str(rng.choice(SYNTAX_FRAGMENTS).unwrap());
            } else {
                let input = rng.choice(&inputs).unwrap();
                prompt.extend(input.iter().skip(rng.usize(..=input.len())).take(rng.usize(1..30)));
            }
        }
        prompt
    })
}

fn convert_or_copy(text: &str) -> String {
    t2s::convert(text).unwrap_or_else(|| text.into())
}

#[test]
fn conversion_is_idempotent() {
    for prompt in generate_prompts(1) {
        if let Some(converted) = t2s::convert(&prompt) {
            assert_eq!(t2s::convert(&converted), None, "{prompt:?} was converted to {converted:?}");
        }
    }
}

#[test]
fn only_unprotected_han_characters_change() {
    for prompt in generate_prompts(2) {
        let converted = convert_or_copy(&prompt);
        assert_eq!(converted.chars().count(), prompt.chars().count(), "{prompt:?}");
        for (source, target) in prompt.chars().zip(converted.chars()) {
            assert!(source == target || chinese::is_han(source) && chinese::is_han(target), "{prompt:?}");
        }

        let segments = ConversionPlan::new(&prompt).explain().segments;
        assert_eq!(segments.iter().map(|segment| segment.original.as_str()).collect::<String>(), prompt);
        assert_eq!(segments.iter().map(|segment| segment.converted.as_str()).collect::<String>(), converted);
        for segment in segments.iter().filter(|segment| segment.protected.is_some()) {
            assert_eq!(segment.original, segment.converted, "{prompt:?}");
        }
    }
}

#[test]
fn fenced_text_is_never_converted() {
    let fence = "`".repeat(40);
    for prompt in generate_prompts(3) {
        let converted = t2s::convert(&format!("請看\n{fence}\n{prompt}\n{fence}\n結論"));
        assert_eq!(converted, Some(format!("请看\n{fence}\n{prompt}\n{fence}\n结论")));
    }
}

#[test]
fn line_endings_and_byte_order_mark_do_not_affect_the_result() {
    for prompt in generate_prompts(4).filter(|prompt| !prompt.contains(['\r', '\u{feff}'])) {
        let expected = convert_or_copy(&prompt);
        for ending in ["\r\n", "\r"] {
            assert_eq!(convert_or_copy(&prompt.replace('\n', ending)), expected.replace('\n', ending), "{prompt:?}");
        }
        assert_eq!(convert_or_copy(&format!("\u{feff}{prompt}")), format!("\u{feff}{expected}"), "{prompt:?}");
    }
}

#[test]
fn prompt_over_the_size_limit_is_skipped() {
    let prompt = "說".repeat(t2s::MAX_PROMPT_BYTES / 3 + 1);
    assert_eq!(t2s::convert(&prompt), None);
    assert_eq!(ConversionPlan::new(&prompt).skip_reason(), Some(SkipReason::TooLong));
}
