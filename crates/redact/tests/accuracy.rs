//! Measures the error rates on model-labelled lines. `--nocapture` prints them.

use redact::Redactor;
use serde::Deserialize;

const CASES: &str = include_str!("../../../tests/fixtures/data/redaction-cases.jsonl");
const ALPHANUMERIC: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const HEXADECIMAL: &[u8] = b"0123456789abcdef";
const TRIALS_PER_CASE: usize = 50;
/// A secret has leaked if this many consecutive characters of it remain.
const LEAK_LENGTH: usize = 6;

/// A line in which `{password}` and `{hex}` represent generated values.
#[derive(Deserialize)]
struct Case {
    secret: bool,
    text: String,
}

fn generate_value(random: &mut fastrand::Rng, alphabet: &[u8], length: usize) -> String {
    (0..length).map(|_| char::from(alphabet[random.usize(..alphabet.len())])).collect()
}

fn contains_fragment(text: &str, secret: &str) -> bool {
    (0..=secret.len() - LEAK_LENGTH).any(|start| text.contains(&secret[start..start + LEAK_LENGTH]))
}

/// Returns the percentage of trials in which a secret leaks, or in which a line without a secret changes.
fn measure_error_percentage(has_secret: bool) -> f64 {
    let cases = CASES.lines().map(|line| serde_json::from_str::<Case>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case.secret == has_secret).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut total_error_count = 0;
    for case in &cases {
        let mut error_count = 0;
        for _ in 0..TRIALS_PER_CASE {
            let password = generate_value(&mut random, ALPHANUMERIC, 16);
            let key = generate_value(&mut random, HEXADECIMAL, 32);
            let input = case.text.replace("{password}", &password).replace("{hex}", &key);
            let output = Redactor::default().redact(&input);
            let is_error = if has_secret {
                output == input || contains_fragment(&output, &password) || contains_fragment(&output, &key)
            } else {
                output != input
            };
            error_count += usize::from(is_error);
        }
        if error_count > TRIALS_PER_CASE / 5 {
            println!("{error_count} of {TRIALS_PER_CASE} trials failed: {:?}", case.text);
        }
        total_error_count += error_count;
    }
    let percentage = 100.0 * total_error_count as f64 / (cases.len() * TRIALS_PER_CASE) as f64;
    println!("{} cases with secret={has_secret}: {percentage:.1}% errors", cases.len());
    percentage
}

#[test]
fn leaks_at_most_10_percent_of_secrets() {
    assert!(measure_error_percentage(true) <= 10.0);
}

#[test]
fn changes_at_most_15_percent_of_lines_without_a_secret() {
    assert!(measure_error_percentage(false) <= 15.0);
}
