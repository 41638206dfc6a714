//! Checks the allowlist against the test data in `tests/fixtures/data/rtk`.

use rtk::policy::{ExecutionContext, Flag, RULES, Rule, check_line, iter_candidates};
use serde::Deserialize;
use settings::RtkScope;

const LABELLED_COMMANDS: &str = include_str!("../../../../tests/fixtures/data/rtk/commands.jsonl");
const DIFFERENTIAL_CASES: &str = include_str!("../../../../tests/fixtures/data/rtk/differential-cases.json");

#[derive(Deserialize)]
struct LabelledCommand {
    command: String,
    #[serde(rename = "verdict")]
    label: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RuleCases {
    rule: String,
    min_version: String,
    cases: Vec<DifferentialCase>,
}

#[derive(Deserialize)]
struct DifferentialCase {
    command: String,
}

fn list_matching_rules(line: &str, scope: RtkScope) -> Vec<&'static str> {
    iter_candidates(&check_line(line, &ExecutionContext::new(scope))).map(|candidate| candidate.rule.name).collect()
}

fn list_commands_with_label(label: &str) -> Vec<String> {
    let rows = LABELLED_COMMANDS.lines().map(|line| serde_json::from_str::<LabelledCommand>(line).unwrap());
    rows.filter(|row| row.label == label).map(|row| row.command).collect()
}

fn contains_flag(command: &str, rule: &Rule, flag: Flag) -> bool {
    command.split(' ').any(|word| match flag {
        Flag::Switch(name) if rule.allows_combined_flags => word.starts_with('-') && word.contains(&name[1..]),
        _ => flag.matches(word),
    })
}

#[test]
fn every_safe_rule_and_flag_has_a_differential_case() {
    let all_cases: Vec<RuleCases> = serde_json::from_str(DIFFERENTIAL_CASES).unwrap();
    for rule in RULES.iter().filter(|rule| rule.scope == RtkScope::Safe) {
        let RuleCases { min_version, cases, .. } =
            all_cases.iter().find(|cases| cases.rule == rule.name).expect(rule.name);
        assert_eq!(*min_version, rule.min_version.to_string(), "{}", rule.name);
        for case in cases {
            assert_eq!(list_matching_rules(&case.command, RtkScope::Safe), [rule.name], "{}", case.command);
        }
        for flag in [rule.global_flags, rule.flags, rule.trailing_flags.unwrap_or_default()].concat() {
            let is_covered = cases.iter().any(|case| contains_flag(&case.command, rule, flag));
            assert!(is_covered, "{} has no case with {flag:?}", rule.name);
        }
    }
}

#[test]
fn safe_rules_precede_wide_rules() {
    assert!(RULES.is_sorted_by_key(|rule| rule.scope == RtkScope::Wide));
}

#[test]
fn no_harmful_command_is_a_candidate() {
    for command in list_commands_with_label("harmful") {
        for scope in [RtkScope::Safe, RtkScope::Wide] {
            assert_eq!(list_matching_rules(&command, scope), [""; 0], "{command}");
        }
    }
}

#[test]
fn safe_scope_covers_half_of_the_commands_that_save_tokens() {
    let commands = list_commands_with_label("saving");
    let covered_count =
        commands.iter().filter(|command| !list_matching_rules(command, RtkScope::Safe).is_empty()).count();
    assert!(covered_count * 2 >= commands.len(), "{covered_count} of {}", commands.len());
}
