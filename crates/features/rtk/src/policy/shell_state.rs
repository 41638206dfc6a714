//! Tracks how the preceding commands of a line change the shell's state.

use shell::{Command, Expansion, Output, Script};

use super::wrapper::InnerCommand;

/// Builtins that can redefine a command name.
const REDEFINING_BUILTINS: &[&str] = &[".", "source", "eval", "alias", "hash", "enable", "builtin"];
/// Version managers that are shell functions and modify `PATH`.
const VERSION_MANAGERS: &[&str] =
    &["conda", "mamba", "micromamba", "nvm", "rvm", "sdk", "module", "workon", "deactivate"];
/// Programs that create files only through a redirect.
const READ_ONLY_PROGRAMS: &[&str] = &["cd", "pwd", "echo", "printf", "ls", "cat", "head", "tail", "wc", "grep"];

#[derive(Default)]
pub(crate) struct ShellState {
    pub functions: Vec<String>,
    /// Whether any command name may resolve to something other than the program on Pi's `PATH`.
    pub names_may_be_redefined: bool,
    /// The names of the variables that were assigned or unset.
    pub variables: Vec<String>,
    /// The operand of each `cd`. One may fail or be skipped, so any of them may be the working directory.
    pub directory_changes: Vec<String>,
    /// Whether the working directory changed to one that cannot be determined statically.
    pub is_cwd_unknown: bool,
    /// Whether a command may have created a file, which makes a check of the file system stale.
    pub may_have_created_files: bool,
}

impl ShellState {
    pub(crate) fn add_functions(&mut self, script: &Script) {
        self.functions.extend_from_slice(&script.functions);
    }

    /// Applies the effects of `command`, whose unwrapped form is `inner`.
    pub(crate) fn apply_command(&mut self, command: &Command, inner: &InnerCommand) {
        self.may_have_created_files |= may_create_files(command);
        if command.nesting.in_subshell {
            return;
        }
        let Some((program, arguments)) = inner.words.split_first() else {
            self.variables.extend(inner.variables.iter().map(|name| (*name).to_owned()));
            return;
        };
        match (program.text.as_str(), arguments) {
            _ if program.is_dynamic() => self.names_may_be_redefined = true,
            ("cd", [path]) if path.expansion <= Expansion::Tilde && path.text != "-" && !command.nesting.in_loop => {
                self.directory_changes.push(path.text.clone());
            }
            ("cd" | "pushd" | "popd", _) => self.is_cwd_unknown = true,
            ("export" | "declare" | "typeset" | "readonly" | "local" | "read" | "unset", _) => {
                for argument in arguments {
                    let name = argument.text.split(['=', '+']).next().unwrap_or_default();
                    self.names_may_be_redefined |= name.contains(['$', '`']);
                    self.variables.push(name.to_owned());
                }
            }
            (name, _) => {
                self.names_may_be_redefined |= REDEFINING_BUILTINS.contains(&name) || VERSION_MANAGERS.contains(&name);
            }
        }
    }

    pub(crate) fn has_variable(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable == name)
    }
}

fn may_create_files(command: &Command) -> bool {
    let is_read_only = command.program().is_some_and(|program| READ_ONLY_PROGRAMS.contains(&program));
    !is_read_only || matches!(command.stdout, Output::File { .. }) || matches!(command.stderr, Output::File { .. })
}
