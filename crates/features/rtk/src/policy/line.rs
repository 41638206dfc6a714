//! Checks every command of a line, and builds the rewritten line.

use settings::RtkScope;
use shell::{Operator, ParseError};

use super::allowlist::RULES;
use super::eligibility::{Candidate, CommandContext, ExecutionContext, MAX_COMMAND_BYTES};
use super::shell_state::ShellState;
use super::skip_reason::SkipReason;
use super::wrapper::strip_wrappers;

/// Bounds the number of processes that one tool call can spawn.
const MAX_CANDIDATES: usize = 16;
const DISABLE_VARIABLE: &str = "RTK_DISABLED";

/// The result of checking one command.
#[derive(Debug)]
pub struct CommandCheck {
    /// The simple command, or the whole line if one reason applies to all of it.
    pub command: String,
    /// Whether the command may be rewritten.
    pub eligibility: Eligibility,
}

/// Whether a command may be rewritten.
#[derive(Debug)]
pub enum Eligibility {
    /// The command runs unmodified.
    Skip(SkipReason),
    /// The command is rewritten if rtk has a matching rewrite.
    Candidate(Candidate),
}

impl CommandCheck {
    /// Returns the candidate, or `None` if the command is skipped.
    pub fn as_candidate(&self) -> Option<&Candidate> {
        match &self.eligibility {
            Eligibility::Candidate(candidate) => Some(candidate),
            Eligibility::Skip(_) => None,
        }
    }

    pub(crate) fn into_candidate(self) -> Option<Candidate> {
        match self.eligibility {
            Eligibility::Candidate(candidate) => Some(candidate),
            Eligibility::Skip(_) => None,
        }
    }
}

/// Iterates over the candidates in `checks`.
pub fn iter_candidates(checks: &[CommandCheck]) -> impl Iterator<Item = &Candidate> {
    checks.iter().filter_map(CommandCheck::as_candidate)
}

/// A prefilter for [`check_line`] that does not parse. Returns `false` only if `line` has no candidate.
pub fn may_have_candidate(line: &str, scope: RtkScope) -> bool {
    if line.len() > shell::MAX_BYTES {
        return false;
    }
    let mut safe_rules = RULES.iter().take_while(|rule| rule.scope == RtkScope::Safe);
    scope == RtkScope::Wide || safe_rules.any(|rule| rule.command.iter().all(|word| contains_word(line, word)))
}

fn contains_word(line: &str, word: &str) -> bool {
    let is_word_character = |character: char| character.is_ascii_alphanumeric() || "./-_".contains(character);
    memchr::memmem::find_iter(line.as_bytes(), word).any(|offset| {
        !line[..offset].ends_with(is_word_character) && !line[offset + word.len()..].starts_with(is_word_character)
    })
}

/// Returns whether any command in `line` runs rtk.
pub fn invokes_rtk(line: &str) -> bool {
    shell::parse(line).is_ok_and(|script| script.commands.iter().any(|command| strip_wrappers(command).is_rtk()))
}

/// Checks each simple command of `line`. Returns a single item if one reason applies to the whole line.
pub fn check_line(line: &str, execution: &ExecutionContext) -> Vec<CommandCheck> {
    check_commands(line, execution).unwrap_or_else(|reason| {
        let command = line[..line.floor_char_boundary(MAX_COMMAND_BYTES)].to_owned();
        vec![CommandCheck { command, eligibility: Eligibility::Skip(reason) }]
    })
}

fn check_commands(line: &str, execution: &ExecutionContext) -> Result<Vec<CommandCheck>, SkipReason> {
    let script = shell::parse(line).map_err(|error| match error {
        ParseError::Syntax => SkipReason::Unparsed,
        ParseError::TooLong | ParseError::TooDeep => SkipReason::TooLarge,
    })?;
    let mut state = create_initial_state(execution)?;
    state.add_functions(&script);

    // Commands before this index do not contribute to the line's exit status.
    let final_chain_index =
        script.commands.iter().rposition(|command| matches!(command.operator, Operator::Sequence | Operator::Or));
    let mut checks = Vec::new();
    let mut full_check_count = 0;
    for (index, command) in script.commands.iter().enumerate() {
        let inner = strip_wrappers(command);
        SkipReason::UsesRtk.skip_if(inner.is_rtk())?;
        let is_disabled = inner.variables.contains(&DISABLE_VARIABLE) || state.has_variable(DISABLE_VARIABLE);
        SkipReason::Disabled.skip_if(is_disabled)?;
        if !command.words.is_empty() {
            let context = CommandContext {
                line,
                execution,
                state: &state,
                command,
                inner: &inner,
                is_last: index + 1 == script.commands.len(),
                is_exit_status_ignored: Some(index) < final_chain_index,
            };
            let result = context.check_eligibility();
            // Both results may scan all preceding text, so they share a limit that keeps the total time linear.
            full_check_count += usize::from(matches!(result, Ok(_) | Err(SkipReason::Configured)));
            SkipReason::TooLarge.skip_if(full_check_count > MAX_CANDIDATES)?;
            let eligibility = result.map_or_else(Eligibility::Skip, Eligibility::Candidate);
            checks.push(CommandCheck { command: context.format_command(), eligibility });
        }
        state.apply_command(command, &inner);
    }
    let has_candidate = iter_candidates(&checks).next().is_some();
    SkipReason::Disabled.skip_if(has_candidate && (execution.is_inherited)(DISABLE_VARIABLE))?;
    Ok(checks)
}

/// Returns the shell's state after the command prefix has run.
fn create_initial_state(execution: &ExecutionContext) -> Result<ShellState, SkipReason> {
    let mut state = ShellState { variables: execution.variables.to_vec(), ..ShellState::default() };
    if !execution.command_prefix.is_empty() {
        let prefix = shell::parse(execution.command_prefix).map_err(|_| SkipReason::Shadowed)?;
        state.add_functions(&prefix);
        for command in &prefix.commands {
            state.apply_command(command, &strip_wrappers(command));
        }
    }
    Ok(state)
}

/// Inserts `binary_path` before each candidate and preserves all other bytes. Returns `None` without a candidate.
pub fn insert_binary(line: &str, binary_path: &str, checks: &[CommandCheck]) -> Option<String> {
    let quoted_path = shell::quote(binary_path);
    let mut rewritten = String::new();
    let mut copied_length = 0;
    for candidate in iter_candidates(checks) {
        rewritten.extend([&line[copied_length..candidate.offset], &quoted_path, " "]);
        copied_length = candidate.offset;
    }
    (!rewritten.is_empty()).then(|| rewritten + &line[copied_length..])
}
