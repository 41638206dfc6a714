//! The checks that one simple command must pass to become a rewrite candidate.

use semver::Version;
use settings::RtkScope;
use shell::{Command, Input, Nesting, Output, Word};

use super::allowlist::{DEFAULT_RULE, RULES};
use super::denylist;
use super::rule::Rule;
use super::shell_state::ShellState;
use super::skip_reason::SkipReason;
use super::wrapper::InnerCommand;

/// Bounds the size of the cache and of rtk's command line.
pub(crate) const MAX_COMMAND_BYTES: usize = 2000;
/// The variables that a command under an allowlist rule may set, because they do not affect rtk's filters.
const ALLOWED_VARIABLES: &[&str] = &[
    "CI",
    "NO_COLOR",
    "PAGER",
    "GIT_PAGER",
    "GIT_OPTIONAL_LOCKS",
    "TZ",
    "RUST_BACKTRACE",
    "CARGO_TARGET_DIR",
    "CGO_ENABLED",
    "GOCACHE",
    "PYTHONPATH",
    "PYTHONDONTWRITEBYTECODE",
    "NODE_ENV",
];

/// The conditions under which a command line will run.
#[derive(Clone, Copy)]
pub struct ExecutionContext<'a> {
    /// The value of the `rtk.scope` setting.
    pub scope: RtkScope,
    /// rtk's version. `None` satisfies every rule, because all old releases report a version.
    pub version: Option<&'a Version>,
    /// Whether the tool call has a timeout.
    pub has_timeout: bool,
    /// Pi's `shellCommandPrefix`, which runs before the line.
    pub command_prefix: &'a str,
    /// The names of the environment variables that the tool call sets.
    pub variables: &'a [String],
    /// Returns whether Pi's environment sets the variable with the given name.
    pub is_inherited: &'a dyn Fn(&str) -> bool,
}

impl ExecutionContext<'_> {
    /// Creates a context with no timeout, prefix or environment variables.
    pub fn new(scope: RtkScope) -> Self {
        Self { scope, version: None, has_timeout: false, command_prefix: "", variables: &[], is_inherited: &|_| false }
    }
}

/// A command that passed all static checks.
#[derive(Debug)]
pub struct Candidate {
    /// The matching rule.
    pub rule: &'static Rule,
    /// The byte offset of the program name in the line.
    pub offset: usize,
    /// The program and arguments in source form, as passed to `rtk rewrite`.
    pub command_text: String,
    /// The program name.
    pub program: String,
    /// Whether `uv run` resolves the program, in which case it need not be on `PATH`.
    pub is_run_by_uv: bool,
    /// The operands of the preceding `cd` commands, in order.
    pub directory_changes: Vec<String>,
    /// The arguments that are not flags.
    pub operands: Vec<String>,
}

impl Candidate {
    /// Returns the program name and subcommand, such as `cargo test`.
    pub fn format_name(&self) -> String {
        if self.rule.is_default() { self.program.clone() } else { self.rule.command.join(" ") }
    }
}

/// One simple command and its position in a line.
pub(crate) struct CommandContext<'a> {
    pub line: &'a str,
    pub execution: &'a ExecutionContext<'a>,
    /// The shell's state before the command.
    pub state: &'a ShellState,
    pub command: &'a Command,
    pub inner: &'a InnerCommand<'a>,
    pub is_last: bool,
    /// Whether a later `;` or `||` discards the command's exit status.
    pub is_exit_status_ignored: bool,
}

impl CommandContext<'_> {
    /// Runs all checks. The error is the first one that fails.
    pub(crate) fn check_eligibility(&self) -> Result<Candidate, SkipReason> {
        self.check_structure()?;
        let (program, arguments) = self.inner.words.split_first().ok_or(SkipReason::NoRule)?;
        let (rule, operands) = self.find_rule(&program.text, arguments)?;
        SkipReason::Shadowed.skip_if(self.is_shadowed())?;
        SkipReason::Variable.skip_if(self.has_disallowed_variable(rule))?;
        self.check_rule_conditions(rule)?;

        let source_words: Option<Vec<_>> = self.inner.words.iter().map(|word| self.get_source(word)).collect();
        let command_text = source_words.ok_or(SkipReason::Unparsed)?.join(" ");
        let offset = program.span.as_ref().ok_or(SkipReason::Unparsed)?.start;
        if let Some(config_check) = &rule.config_check {
            SkipReason::Configured.skip_if(config_check.may_be_modified_by(&self.line[..offset]))?;
        }
        SkipReason::TooLarge.skip_if(command_text.len() > MAX_COMMAND_BYTES)?;
        Ok(Candidate {
            rule,
            offset,
            command_text,
            program: program.text.clone(),
            is_run_by_uv: self.inner.is_run_by_uv,
            directory_changes: self.state.directory_changes.clone(),
            operands,
        })
    }

    /// Returns the command's words in source form, including wrappers.
    pub(crate) fn format_command(&self) -> String {
        let words: Vec<_> = self.command.words.iter().map(|word| self.get_source(word).unwrap_or(&word.text)).collect();
        words.join(" ")
    }

    /// Requires a top-level command with static words and unredirected stdin and stdout.
    fn check_structure(&self) -> Result<(), SkipReason> {
        let command = self.command;
        SkipReason::Background.skip_if(command.nesting.in_background)?;
        SkipReason::OutputRedirected.skip_if(command.stdout != Output::Inherited && !command.nesting.in_function)?;
        SkipReason::InputRedirected.skip_if(command.stdin != Input::Inherited)?;
        SkipReason::Nested.skip_if(command.nesting != Nesting::default())?;
        SkipReason::DynamicWord.skip_if(command.words.iter().any(Word::is_dynamic))
    }

    /// Returns the rule for a command, and the command's operands.
    fn find_rule(&self, program: &str, words: &[Word]) -> Result<(&'static Rule, Vec<String>), SkipReason> {
        let is_wide = self.execution.scope == RtkScope::Wide;
        for rule in RULES {
            if let Some(arguments) = rule.parse_command(program, words) {
                SkipReason::WideOnly.skip_if(!is_wide && (rule.scope == RtkScope::Wide || self.inner.is_run_by_uv))?;
                return Ok((rule, arguments.operands.iter().map(|operand| operand.text.clone()).collect()));
            }
        }
        SkipReason::NoRule.skip_if(!is_wide)?;
        match denylist::find_skip_reason(program, words) {
            Some(reason) => Err(reason),
            None => Ok((&DEFAULT_RULE, Vec::new())),
        }
    }

    fn check_rule_conditions(&self, rule: &Rule) -> Result<(), SkipReason> {
        let Self { execution, state, command, inner, .. } = self;
        // A buffering filter merges stderr into stdout, which defeats `2>/dev/null`.
        let is_stderr_preserved = match command.stderr {
            Output::Inherited => true,
            Output::Discarded => !rule.buffers_output,
            _ => false,
        };
        SkipReason::OutputRedirected.skip_if(!is_stderr_preserved)?;
        SkipReason::Timeout.skip_if(rule.buffers_output && (execution.has_timeout || inner.has_timeout))?;
        SkipReason::MissingNewline.skip_if(rule.drops_final_newline && !self.is_last)?;
        SkipReason::Configured.skip_if(rule.config_check.is_some() && state.is_cwd_unknown)?;
        let is_directory_unpredictable = state.is_cwd_unknown || state.may_have_created_files;
        SkipReason::FilteredEntries.skip_if(!rule.filtered_entries.is_empty() && is_directory_unpredictable)?;
        let summarizes_run = rule.buffers_output && !rule.is_default();
        SkipReason::ExitStatusIgnored.skip_if(summarizes_run && self.is_exit_status_ignored)?;
        SkipReason::OldRtk.skip_if(execution.version.is_some_and(|version| version < rule.min_version))
    }

    /// Returns whether the program or one of its wrappers may resolve to something other than the file on Pi's `PATH`.
    fn is_shadowed(&self) -> bool {
        let Self { execution, state, command, inner, .. } = self;
        let wrapper_length = command.words.len() - inner.words.len();
        let is_function = |name: &Word| {
            state.functions.contains(&name.text) || (execution.is_inherited)(&format!("BASH_FUNC_{}%%", name.text))
        };
        state.names_may_be_redefined
            || state.has_variable("PATH")
            || inner.variables.contains(&"PATH")
            || (execution.is_inherited)("BASH_ENV")
            || command.words[..=wrapper_length].iter().any(is_function)
    }

    fn has_disallowed_variable(&self, rule: &Rule) -> bool {
        let has_unknown_assignment = self.inner.variables.iter().any(|name| !ALLOWED_VARIABLES.contains(name));
        let is_set = |name: &&str| self.state.has_variable(name) || (self.execution.is_inherited)(name);
        (has_unknown_assignment && !rule.is_default()) || rule.disallowed_variables.iter().any(is_set)
    }

    fn get_source(&self, word: &Word) -> Option<&str> {
        self.line.get(word.span.clone()?)
    }
}
