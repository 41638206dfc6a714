//! The fields of an allowlist rule.

use semver::Version;
use settings::RtkScope;
use shell::Word;

use super::arguments::{Arguments, Flag, Grammar};
use super::config_check::ConfigCheck;

/// A program, subcommand and set of flags that may run through rtk.
#[derive(Debug)]
pub struct Rule {
    /// The identifier shown in notices and by `/rtk explain`.
    pub name: &'static str,
    /// The narrowest scope that includes the rule.
    pub scope: RtkScope,
    /// The oldest rtk version for which the rule is valid.
    pub min_version: &'static Version,
    /// The program name, followed by the subcommand. Empty for the default rule of the wide scope.
    pub command: &'static [&'static str],
    /// The flags allowed between the program name and the subcommand.
    pub global_flags: &'static [Flag],
    /// The flags allowed after the subcommand.
    pub flags: &'static [Flag],
    /// Whether `-la` is accepted as `-l -a`. False for pytest, where rtk detects `-q` only as a separate argument.
    pub allows_combined_flags: bool,
    /// The flags allowed after `--`, or `None` if `--` is not allowed.
    pub trailing_flags: Option<&'static [Flag]>,
    /// An additional condition on the parsed arguments.
    pub(crate) validate: fn(&Arguments) -> bool,
    /// Whether rtk buffers the output until the program exits, and merges stdout and stderr.
    pub buffers_output: bool,
    /// Whether rtk removes the trailing newline of the output.
    pub drops_final_newline: bool,
    /// The information that rtk removes without a notice, as reported to the model.
    pub omissions: Option<&'static str>,
    /// The environment variables that have the same effect as a flag that the rule does not allow.
    pub disallowed_variables: &'static [&'static str],
    /// The configuration that has the same effect as a flag that the rule does not allow.
    pub config_check: Option<ConfigCheck>,
    /// The directory entries that rtk removes from the output. A directory that contains one is not rewritten.
    pub filtered_entries: &'static [&'static str],
}

impl Rule {
    /// Returns whether this is the wide scope's rule for programs that are not on the allowlist.
    pub fn is_default(&self) -> bool {
        self.command.is_empty()
    }

    /// Parses a command, or returns `None` if this rule does not apply to it.
    pub(crate) fn parse_command<'a>(&self, program: &str, words: &'a [Word]) -> Option<Arguments<'a>> {
        let (_, subcommand) = self.command.split_first().filter(|(name, _)| **name == program)?;
        let grammar = Grammar {
            subcommand,
            global_flags: self.global_flags,
            flags: self.flags,
            allows_combined_flags: self.allows_combined_flags,
            trailing_flags: self.trailing_flags,
        };
        Arguments::parse(&grammar, words).filter(self.validate)
    }
}
