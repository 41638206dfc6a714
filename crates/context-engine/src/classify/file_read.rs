//! Determines which files, and which part of them, a call of kind `File` reads.

use super::shell_command::FILE_READERS;
use super::{contains_word, get_command, get_path, is_path_key};
use serde_json::Value;
use shell::{Command, Operator};

/// Programs that print their entire input.
const WHOLE_FILE_READERS: &[&str] = &["cat", "nl", "bat", "batcat", "less", "more", "type"];
/// Arguments that hold the one-based number of the first line to read.
const START_LINE_KEYS: &[&str] = &["offset", "start_line", "startLine"];

/// The extent of a read.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct FileRead {
    /// The paths relative to the session's working directory.
    pub paths: Vec<String>,
    /// Whether the call is known to request entire files.
    pub is_whole: bool,
    /// The file line number of the first line of the result, if it is known.
    pub first_line_number: Option<usize>,
}

impl FileRead {
    /// Analyzes the `arguments` of a read tool or of a shell command that prints files.
    pub(crate) fn from_arguments(arguments: &Value) -> Self {
        match (get_path(arguments), get_command(arguments)) {
            (Some(path), _) => Self::from_tool_arguments(path, arguments),
            (None, Some(line)) => Self::from_command_line(line),
            (None, None) => Self::default(),
        }
    }

    fn from_tool_arguments(path: &str, arguments: &Value) -> Self {
        let mut fields = arguments.as_object().into_iter().flatten();
        let is_whole = fields.all(|(key, value)| is_path_key(key) || key == "command" || value.is_null());
        let start_line = START_LINE_KEYS.iter().find_map(|key| arguments[key].as_u64());
        Self { paths: vec![path.into()], is_whole, first_line_number: Some(start_line.unwrap_or(1).max(1) as usize) }
    }

    fn from_command_line(line: &str) -> Self {
        let Ok(script) = shell::parse(line) else { return Self::default() };
        let commands: Vec<_> = script.commands.iter().filter(|command| command.program() != Some("cd")).collect();
        let is_whole = commands.iter().all(|command| runs_any(command, WHOLE_FILE_READERS));
        let paths = collect_read_paths(&script.commands);
        let first_line_number = match commands.as_slice() {
            [command] if paths.len() == 1 => get_first_line_number(command),
            [first, second] if second.operator == Operator::Pipe && runs_any(first, WHOLE_FILE_READERS) => {
                get_first_line_number(second)
            }
            _ => None,
        };
        Self { paths, is_whole, first_line_number }
    }
}

fn runs_any(command: &Command, programs: &[&str]) -> bool {
    command.program().is_some_and(|program| contains_word(programs, program))
}

/// Returns the file operands of the readers among `commands`, each joined to the directory of any preceding `cd`.
fn collect_read_paths(commands: &[Command]) -> Vec<String> {
    let mut directory = String::new();
    let mut paths = Vec::new();
    for command in commands {
        let operands = command.arguments().iter().map(|word| word.text.as_str());
        let mut operands = operands.filter(|operand| is_path_operand(operand));
        if command.program() == Some("cd") {
            directory = join_path(&directory, operands.next().unwrap_or("~"));
        } else if runs_any(command, FILE_READERS) {
            paths.extend(operands.map(|operand| join_path(&directory, operand)));
        }
    }
    paths
}

fn join_path(directory: &str, path: &str) -> String {
    if directory.is_empty() || path.starts_with(['/', '~']) { path.into() } else { format!("{directory}/{path}") }
}

/// Returns false for options, counts and `sed` or `awk` scripts.
fn is_path_operand(operand: &str) -> bool {
    let is_line_range =
        operand.trim_end_matches('p').bytes().all(|byte| byte.is_ascii_digit() || b",$".contains(&byte));
    let is_script = operand.contains(['{', ';', '<', '>']) || operand.contains("==") || operand.ends_with("/p");
    !operand.starts_with(['-', '+']) && !is_script && !is_line_range
}

/// Returns the number of the first input line that `command` prints, if it prints one contiguous range.
fn get_first_line_number(command: &Command) -> Option<usize> {
    let mut arguments = command.arguments().iter().map(|word| word.text.as_str());
    match command.program()? {
        "sed" => arguments.find_map(|script| {
            let (start, end) = script.strip_suffix('p')?.split_once(',')?;
            start.parse().ok().filter(|_| end == "$" || end.parse::<usize>().is_ok())
        }),
        "tail" => arguments.find_map(|argument| argument.trim_start_matches("-n").strip_prefix('+')?.parse().ok()),
        "awk" | "gawk" | "gsed" | "tac" => None,
        _ => Some(1),
    }
}

/// Returns `text` without the continuation note that Pi's `read` tool appends to a partial result.
pub(crate) fn strip_continuation_note(text: &str) -> &str {
    match text.rsplit_once("\n\n[") {
        Some((content, note)) if note.ends_with("to continue.]") => content,
        _ => text,
    }
}
