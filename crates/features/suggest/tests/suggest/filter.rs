use serde::Deserialize;
use suggest::{Rejection, filter_reply};

const CASES: &str = include_str!("../../../../../tests/fixtures/data/suggestion-cases.jsonl");

/// A model-labelled reply, with either the expected `text` or the expected rejection `reason`.
#[derive(Deserialize)]
struct Case {
    reply: String,
    text: Option<String>,
    reason: Option<String>,
}

#[test]
fn matches_the_labelled_cases() {
    assert!(CASES.lines().count() >= 100);
    for line in CASES.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let result = filter_reply(&case.reply, 80);
        assert_eq!(result.ok(), case.text.as_deref(), "{line}");
        assert_eq!(result.err().map(Rejection::code), case.reason.as_deref(), "{line}");
    }
}

#[test]
fn accepted_text_is_never_a_command_and_has_no_control_characters() {
    let fragments = [
        "!", "/", " ", "\"", "`", "'", "「", "」", ".", "。", "\n", "\u{1b}", "\u{feff}", "\u{a0}", "run", "测试", "İ",
        ":",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let mut accepted_count = 0;
    for _ in 0..20_000 {
        let reply: String = (0..random.usize(..8)).filter_map(|_| random.choice(fragments)).collect();
        if let Ok(text) = filter_reply(&reply, 12) {
            accepted_count += 1;
            assert!(!text.trim_start().starts_with(['!', '/', '\u{feff}']), "{reply:?}");
            assert!(!text.contains(char::is_control) && text.chars().count() <= 12, "{reply:?}");
        }
    }
    assert!(accepted_count > 500);
}
