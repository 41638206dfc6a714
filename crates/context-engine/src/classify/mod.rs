//! Classifies the output of a tool call. The class determines which compression steps apply.

mod file_read;
mod shell_command;

pub(crate) use file_read::{FileRead, strip_continuation_note};
pub(crate) use shell_command::SEARCH_PROGRAMS;

use heck::ToSnakeCase;
use serde_json::Value;

/// The class of a tool call's output, ordered from the most to the least compressible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutputKind {
    /// Program output.
    Output,
    /// File lines selected by a search. Retained lines are not modified.
    Search,
    /// A diff. Its lines are not modified.
    Diff,
    /// A file or report that the model requested in full. It is never truncated.
    File,
    /// A result of `expand`. It can be evicted but is never compressed.
    Expanded,
    /// A todo list. The latest one is never modified.
    Todo,
    /// Instructions or the user's answers. They are never modified.
    Instructions,
}

/// Substrings that identify the path of an instruction file.
const INSTRUCTION_PATH_PARTS: &[&str] = &["AGENTS.", "CLAUDE.", "SKILL.md", "skills/", "\\skills\\"];
/// Argument keys that hold the primary file of a call, in order of precedence.
const PRIMARY_PATH_KEYS: &[&str] = &["path", "file_path", "filePath", "file", "filename"];
const SHELL_TOOL_WORDS: &[&str] = &["bash", "shell", "powershell", "exec", "execute", "run", "terminal"];
/// Functions and programs with which a script reads a file.
const FILE_READ_FUNCTIONS: &[&str] = &[
    "open",
    "read",
    "read_text",
    "readlines",
    "readFile",
    "readFileSync",
    "readTextFile",
    "file_get_contents",
    "getsource",
    "cat",
    "sed",
];

impl OutputKind {
    /// Classifies the output of `tool` from its name and `arguments`.
    pub fn from_call(tool: &str, arguments: &Value) -> Self {
        let name = IdentifierWords::new(tool);
        let command = get_command(arguments);
        if let Some(command) = command.filter(|_| name.contains_any(SHELL_TOOL_WORDS)) {
            return match shell_command::classify_command_line(command) {
                Self::File if contains_instruction_path(command) => Self::Instructions,
                kind => kind,
            };
        }
        let reads_file = name.contains_any(&["read", "readfile", "view", "cat", "open"])
            || name.contains_any(&["get", "fetch", "show"]) && name.contains_any(&["file", "contents"])
            || command == Some("view")
            || arguments["code"].as_str().is_some_and(is_file_passthrough);
        match tool {
            crate::EXPAND => Self::Expanded,
            _ if name.contains_any(&["todo", "todos", "todowrite"]) => Self::Todo,
            _ if name.contains_any(&["skill", "ask", "question", "questionnaire", "plan"]) => Self::Instructions,
            _ if reads_file && contains_instruction_path(&arguments.to_string()) => Self::Instructions,
            _ if reads_file || name.contains_any(&["agent", "subagent", "task", "recall", "reflect"]) => Self::File,
            _ if name.contains_any(&["diff", "edit", "editor", "patch"]) => Self::Diff,
            _ if name.contains_any(&["grep", "search", "find", "glob", "ls"]) => Self::Search,
            _ => Self::Output,
        }
    }
}

/// The lowercase words of an identifier, such as `mcp__files__read_file` or `TodoWrite`.
pub(crate) struct IdentifierWords(String);

impl IdentifierWords {
    pub(crate) fn new(identifier: &str) -> Self {
        Self(identifier.to_snake_case())
    }

    /// Returns whether the identifier contains one of the lowercase `words`.
    pub(crate) fn contains_any(&self, words: &[&str]) -> bool {
        self.0.split('_').any(|word| words.contains(&word))
    }
}

/// Returns whether `word` is an element of `words`, ignoring ASCII case.
pub(crate) fn contains_word(words: &[&str], word: &str) -> bool {
    words.iter().any(|candidate| candidate.eq_ignore_ascii_case(word))
}

/// Returns the path of the file that a call operates on.
pub fn get_path(arguments: &Value) -> Option<&str> {
    PRIMARY_PATH_KEYS.iter().find_map(|key| arguments[key].as_str())
}

/// Returns the command line of a shell tool call.
pub(crate) fn get_command(arguments: &Value) -> Option<&str> {
    arguments["command"].as_str().or(arguments["cmd"].as_str())
}

/// Returns whether the argument named `key` holds file or directory paths.
pub(crate) fn is_path_key(key: &str) -> bool {
    const PATH_WORDS: &[&str] = &["path", "paths", "filepath", "filename", "dir", "directory", "folder", "cwd"];
    contains_word(&["file", "files", "destination"], key) || IdentifierWords::new(key).contains_any(PATH_WORDS)
}

/// Returns whether the call also runs a program that can report failures, as in `npm test; git diff`.
pub(crate) fn has_program_output(arguments: &Value) -> bool {
    get_command(arguments).is_some_and(shell_command::has_program_output)
}

fn contains_instruction_path(text: &str) -> bool {
    INSTRUCTION_PATH_PARTS.iter().any(|part| text.contains(part))
}

/// Returns whether `code` contains one of `words` as a whole token.
fn contains_token(code: &str, words: &[&str]) -> bool {
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && !matches!(character, '-' | '_');
    code.split(is_separator).any(|token| contains_word(words, token))
}

/// Returns whether `code` reads a file without parsing or rewriting it, which suggests that it prints the file.
fn is_file_passthrough(code: &str) -> bool {
    contains_token(code, FILE_READ_FUNCTIONS) && !contains_token(code, &["load", "loads", "parse", "replace"])
}
