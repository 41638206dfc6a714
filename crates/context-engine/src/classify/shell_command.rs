//! Classifies the output of a shell command line.

use super::{OutputKind, contains_token, contains_word, is_file_passthrough};
use shell::{Command, Input, Operator, Output};

#[rustfmt::skip]
pub(super) const FILE_READERS: &[&str] = &[
    "cat", "sed", "head", "tail", "nl", "bat", "batcat", "less", "more", "awk", "gawk", "gsed", "tac", "cut", "od",
    "xxd", "hexdump", "type", "get-content", "zcat", "pr", "fold", "paste", "iconv",
];
pub(crate) const SEARCH_PROGRAMS: &[&str] = &["grep", "egrep", "fgrep", "rg", "ag", "ack", "select-string"];
const VERSION_CONTROL_PROGRAMS: &[&str] = &["git", "gh", "jj", "hg", "svn"];
const INTERPRETERS: &[&str] = &["python", "python3", "node", "bun", "deno", "ruby", "perl", "php"];
/// Programs that execute a command given in their arguments, as separate words or as one string.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "xargs", "find", "fd", "parallel", "sudo", "su", "env", "timeout", "time", "nice", "nohup", "command", "eval",
    "ssh", "docker", "podman", "kubectl", "rtk", "uv", "bash", "sh", "zsh",
];
/// Programs that accompany a search or a diff and print no build or test failures.
#[rustfmt::skip]
const AUXILIARY_PROGRAMS: &[&str] = &[
    "cd", "pushd", "popd", "echo", "printf", "pwd", "ls", "find", "wc", "true", "test", "[", "which", "sleep", "git",
];
/// Maximum depth of nested command lines, as in `ssh host "sh -c 'cat a'"`.
const MAX_NESTING_DEPTH: u8 = 2;

/// Returns the least compressible kind among the commands of `line` whose output reaches the model.
pub(super) fn classify_command_line(line: &str) -> OutputKind {
    classify_nested_line(line, MAX_NESTING_DEPTH)
}

/// Returns whether `line` runs a program other than a reader, a search, a diff or an auxiliary program.
pub(super) fn has_program_output(line: &str) -> bool {
    let is_reporting_program = |command: &Command| {
        command.operator != Operator::Pipe
            && command.program().is_some_and(|program| !contains_word(AUXILIARY_PROGRAMS, program))
            && classify_command(command, MAX_NESTING_DEPTH) == OutputKind::Output
    };
    shell::parse(line).is_ok_and(|script| script.commands.iter().any(is_reporting_program))
}

fn classify_nested_line(line: &str, remaining_depth: u8) -> OutputKind {
    // Fast path: a token scan is much cheaper than parsing.
    let relevant_programs = [FILE_READERS, SEARCH_PROGRAMS, VERSION_CONTROL_PROGRAMS, INTERPRETERS, &["diff", "read"]];
    if !relevant_programs.iter().any(|programs| contains_token(line, programs)) {
        return OutputKind::Output;
    }
    let Ok(script) = shell::parse(line) else { return OutputKind::File };
    let mut kind = OutputKind::Output;
    let mut is_inside_echo = false;
    // The commands of a substitution precede the enclosing command, so iterate in reverse.
    for command in script.commands.iter().rev() {
        let is_substitution = command.nesting.in_substitution;
        if !is_substitution {
            is_inside_echo = command.program().is_some_and(|program| contains_word(&["echo", "printf"], program));
        }
        let is_redirected = matches!(command.stdout, Output::File { .. } | Output::Discarded);
        if !is_redirected && (is_inside_echo || !is_substitution) {
            kind = kind.max(classify_command(command, remaining_depth));
        }
    }
    kind
}

fn classify_command(command: &Command, remaining_depth: u8) -> OutputKind {
    let words = CommandWords::new(command);
    let heredoc = match &command.stdin {
        Input::Text(text) => Some(text),
        _ => None,
    };
    // A reader or search that takes its input from stdin only filters other output.
    let is_filter = command.operator == Operator::Pipe && !words.contains_any(&["xargs", "parallel"])
        || heredoc.is_some() && !words.is_wrapper();
    let mut kind = if is_filter { OutputKind::Output } else { classify_program(command, &words) };

    let is_script = words.runs_any(INTERPRETERS);
    let is_git_show = words.runs_any(&["git"]) && words.contains_any(&["show", "cat-file"]);
    for argument in command.arguments().iter().chain(heredoc) {
        let text = argument.text.as_str();
        if is_script && is_file_printing_script(text) || is_git_show && is_blob_specifier(text) {
            return OutputKind::File;
        }
        if words.is_wrapper() && !is_script && remaining_depth > 0 && text.contains(' ') {
            kind = kind.max(classify_nested_line(text, remaining_depth - 1));
        }
    }
    kind
}

fn classify_program(command: &Command, words: &CommandWords) -> OutputKind {
    let is_line_loop =
        words.runs_any(&["perl", "ruby"]) && words.contains_any(&["-ne", "-pe", "-lne", "-nle", "-n", "-p"]);
    let is_read_builtin = words.get_program() == "read" && matches!(command.stdin, Input::File(_));
    let is_version_control_diff =
        words.runs_any(VERSION_CONTROL_PROGRAMS) && words.contains_any(&["diff", "show", "blame", "-p", "--patch"]);
    if words.runs_any(FILE_READERS) || is_line_loop || is_read_builtin {
        OutputKind::File
    } else if words.runs_any(&["diff"]) || is_version_control_diff {
        OutputKind::Diff
    } else if words.runs_any(SEARCH_PROGRAMS) || words.runs_any(&["git"]) && words.contains_any(&["grep"]) {
        OutputKind::Search
    } else {
        OutputKind::Output
    }
}

fn is_file_printing_script(code: &str) -> bool {
    is_file_passthrough(code) && contains_token(code, &["print", "log", "stdout", "puts", "echo"])
}

/// Returns whether `word` has the form `HEAD:src/a.rs`.
fn is_blob_specifier(word: &str) -> bool {
    word.contains(':') && !word.starts_with('-')
}

/// The words of a command, each without its directory prefix.
struct CommandWords<'a>(Vec<&'a str>);

impl<'a> CommandWords<'a> {
    fn new(command: &'a Command) -> Self {
        Self(command.words.iter().map(|word| word.text.rsplit(['/', '\\']).next().unwrap_or_default()).collect())
    }

    fn get_program(&self) -> &str {
        self.0.first().copied().unwrap_or_default()
    }

    fn is_wrapper(&self) -> bool {
        contains_word(WRAPPERS, self.get_program())
    }

    fn contains_any(&self, candidates: &[&str]) -> bool {
        // The comparison ignores case, so Git's `HEAD` would match the program `head`.
        self.0.iter().any(|word| *word != "HEAD" && contains_word(candidates, word))
    }

    /// Returns whether the command runs one of `programs`, directly or through a wrapper.
    fn runs_any(&self, programs: &[&str]) -> bool {
        if self.is_wrapper() { self.contains_any(programs) } else { contains_word(programs, self.get_program()) }
    }
}
