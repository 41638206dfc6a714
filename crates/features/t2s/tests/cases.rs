//! Prompts with model-labelled results.

use std::collections::BTreeMap;

use serde::Deserialize;
use t2s::{ConversionPlan, ProtectionReason, StringIndex};

/// A prompt and its exact result.
#[derive(Deserialize)]
struct ExactCase {
    kind: String,
    input: String,
    expected: String,
}

/// A prompt in a project, with substrings that its result must contain.
#[derive(Deserialize)]
struct LiteralCase {
    kind: String,
    input: String,
    #[serde(default)]
    keep: Vec<String>,
    #[serde(default)]
    convert: Vec<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    branches: Vec<String>,
}

fn assert_no_failures(failures: &[String]) {
    assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures.join("\n"));
}

fn format_protected_segments(plan: &ConversionPlan) -> String {
    let segments = plan.explain().segments.into_iter();
    let protected: Vec<_> = segments.filter_map(|segment| Some((segment.protected?, segment.original))).collect();
    format!("skipped: {:?}, protected: {protected:?}", plan.skip_reason())
}

#[test]
fn exact_cases_convert_to_the_expected_text() {
    let mut failures = Vec::new();
    for line in include_str!("../../../../tests/fixtures/data/t2s-cases.jsonl").lines() {
        let case: ExactCase = serde_json::from_str(line).unwrap();
        let actual = t2s::convert(&case.input).unwrap_or_else(|| case.input.clone());
        if actual != case.expected || t2s::convert(&actual).is_some() {
            let reasons = format_protected_segments(&ConversionPlan::new(&case.input));
            failures.push(format!("{}: expected {:?}, {reasons}", case.kind, case.expected));
        }
    }
    assert_no_failures(&failures);
}

#[test]
fn literal_cases_keep_literals_and_convert_prose() {
    let mut failures = Vec::new();
    for line in include_str!("../../../../tests/fixtures/data/t2s-literals.jsonl").lines() {
        let case: LiteralCase = serde_json::from_str(line).unwrap();
        let mut index = StringIndex::default();
        for text in case.files.keys().chain(case.files.values()).chain(&case.branches) {
            index.insert_text(text);
        }
        let mut plan = ConversionPlan::new(&case.input);
        plan.protect_strings(&index, ProtectionReason::Project);
        let reasons = format_protected_segments(&plan);
        let actual = plan.into_converted().unwrap_or_else(|| case.input.clone());
        if let Some(missing) = case.keep.iter().chain(&case.convert).find(|expected| !actual.contains(*expected)) {
            failures.push(format!("{}: {actual:?} lacks {missing:?}, {reasons}", case.kind));
        }
    }
    assert_no_failures(&failures);
}
