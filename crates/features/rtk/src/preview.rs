//! Describes the result of the static checks, for `/rtk explain` and the browser harness.

use std::fmt;

use serde::Serialize;
use settings::RtkScope;

use crate::policy::{CommandCheck, Eligibility, ExecutionContext, Rule, check_line, insert_binary};

/// The result of the static checks for one line.
#[derive(Debug, Serialize)]
pub struct Preview {
    /// The line with `rtk` before each command that an allowlist rule covers, or `None` if there is no such command.
    pub rewritten: Option<String>,
    /// The result for each simple command.
    pub commands: Vec<CommandExplanation>,
}

/// The result for one simple command.
#[derive(Debug, Serialize)]
pub struct CommandExplanation {
    /// The command in source form.
    pub command: String,
    /// What happens to the command.
    pub action: Action,
    /// The name of the matching rule, or the code of the skip reason.
    pub rule: &'static str,
    /// A description of the rule or the skip reason.
    pub explanation: String,
}

/// What happens to a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    /// The command runs through rtk.
    Rewritten,
    /// The command runs as written.
    Unmodified,
    /// No rule or denylist entry covers the program, so the result depends on whether rtk has a filter for it.
    Undetermined,
}

/// Checks `line` without running rtk or reading any file.
pub fn preview_line(line: &str, scope: RtkScope) -> Preview {
    let mut checks = check_line(line, &ExecutionContext::new(scope));
    let mut commands: Vec<_> = checks.iter().map(explain_check).collect();
    for (command, check) in commands.iter_mut().zip(&checks) {
        if has_default_rule(check) {
            command.action = Action::Undetermined;
            command.explanation = "rewritten only if the installed rtk has a filter for this program".to_owned();
        }
    }
    checks.retain(|check| !has_default_rule(check));
    Preview { rewritten: insert_binary(line, "rtk", &checks), commands }
}

fn has_default_rule(check: &CommandCheck) -> bool {
    check.as_candidate().is_some_and(|candidate| candidate.rule.is_default())
}

/// Describes `check`, treating a candidate as rewritten.
pub(crate) fn explain_check(check: &CommandCheck) -> CommandExplanation {
    let command = check.command.clone();
    match &check.eligibility {
        Eligibility::Skip(reason) => CommandExplanation {
            command,
            action: Action::Unmodified,
            rule: reason.code(),
            explanation: reason.to_string(),
        },
        Eligibility::Candidate(candidate) => CommandExplanation {
            command,
            action: Action::Rewritten,
            rule: candidate.rule.name,
            explanation: describe_rule(candidate.rule),
        },
    }
}

fn describe_rule(rule: &Rule) -> String {
    let requirements = format!("{} scope, rtk {} or later", rule.scope, rule.min_version);
    match rule.omissions {
        Some(omissions) => format!("{requirements}; omits {omissions}"),
        None => requirements,
    }
}

impl fmt::Display for CommandExplanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:<10}  {}  [{}] {}", self.action, self.command, self.rule, self.explanation)
    }
}
