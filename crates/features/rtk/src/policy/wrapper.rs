//! Removes wrapper programs from a command: `timeout 20 env A=1 git status` runs `git status`.

use shell::{Command, Word};

/// A command without its wrappers.
pub(crate) struct InnerCommand<'a> {
    /// The wrapped program, followed by its arguments.
    pub words: &'a [Word],
    /// The names of the environment variables that the command sets for the program.
    pub variables: Vec<&'a str>,
    pub has_timeout: bool,
    /// Whether `uv run` resolves the program, in which case it need not be on `PATH`.
    pub is_run_by_uv: bool,
}

impl InnerCommand<'_> {
    pub(crate) fn is_rtk(&self) -> bool {
        let file_name = self.words.first().and_then(|program| program.text.rsplit(['/', '\\']).next());
        matches!(file_name, Some("rtk" | "rtk.exe"))
    }
}

/// Strips the wrappers of `command`. A wrapper with flags is not stripped, because a flag can change its behavior.
pub(crate) fn strip_wrappers(command: &Command) -> InnerCommand<'_> {
    let variables = command.assignments.iter().map(|assignment| assignment.name.as_str()).collect();
    let mut inner = InnerCommand { words: &command.words, variables, has_timeout: false, is_run_by_uv: false };
    let mut is_after_env = false;
    while let [first, second, remaining @ ..] = inner.words {
        let wrapper_length = match (first.text.as_str(), first.text.split_once('=')) {
            (_, Some((name, _))) if is_after_env => {
                inner.variables.push(name);
                1
            }
            _ if is_flag(second) => break,
            ("env", _) => {
                is_after_env = true;
                1
            }
            ("command" | "nice", _) => 1,
            ("timeout", _) => {
                inner.has_timeout = true;
                2
            }
            ("uv", _) if second.text == "run" && remaining.first().is_some_and(|word| !is_flag(word)) => {
                inner.is_run_by_uv = true;
                2
            }
            _ => break,
        };
        inner.words = &inner.words[wrapper_length..];
    }
    inner
}

fn is_flag(word: &Word) -> bool {
    word.text.starts_with('-')
}
