//! Detects tool calls in which the model wrote a marker instead of the real text.

use crate::call::visit_strings;
use crate::classify::{IdentifierWords, SEARCH_PROGRAMS, contains_word};
use crate::marker::{MarkerId, find_marker_ids, find_trailing_marker};
use crate::{Engine, OutputKind};
use serde_json::Value;
use shell::{Input, Output};

const WRITE_TOOL_WORDS: &[&str] =
    &["write", "edit", "multiedit", "patch", "create", "update", "replace", "insert", "append", "save", "eval"];
/// Arguments that hold the text to replace. A marker is allowed there so that the model can remove one from a file.
const REPLACED_TEXT_KEYS: &[&str] = &["oldText", "old_text", "oldString", "old_string", "old_str"];
const SEARCH_KEYS: &[&str] = &["search", "pattern", "query", "grep"];
const COMMAND_KEYS: &[&str] = &["command", "cmd", "script"];
const READ_ONLY_PROGRAMS: &[&str] =
    &["grep", "egrep", "fgrep", "rg", "echo", "printf", "cat", "head", "tail", "wc", "cd", "ls"];

impl Engine {
    /// Returns the id of a marker that the call uses in place of real text.
    ///
    /// A marker with any id counts at the end of an argument. Elsewhere in an argument, only a marker that this branch
    /// issued counts, so that documentation and tests can quote markers.
    pub fn find_written_marker(&self, tool: &str, arguments: &Value) -> Option<MarkerId> {
        let mut marker_id = None;
        visit_strings("", arguments, &mut |key, text| {
            if marker_id.is_none() && tool != crate::EXPAND && find_marker_ids(text).next().is_some() {
                marker_id = self.check_argument(tool, arguments, key, text);
            }
        });
        marker_id
    }

    /// Checks `text`, the value of the argument named `key`.
    fn check_argument(&self, tool: &str, arguments: &Value, key: &str, text: &str) -> Option<MarkerId> {
        let kind = OutputKind::from_call(tool, arguments);
        let is_search_key = contains_word(SEARCH_KEYS, key);
        if contains_word(REPLACED_TEXT_KEYS, key) || is_search_key && kind == OutputKind::Search {
            return None;
        }
        if let Some(marker_id) = find_trailing_marker(text) {
            return Some(marker_id);
        }
        if contains_word(COMMAND_KEYS, key) {
            if is_read_only_command_line(text) {
                return None;
            }
            return self.find_issued_marker(text).or_else(|| find_marker_in_shell_words(text));
        }
        // A tool that is not classified as a read or a search is assumed to write.
        let can_write = IdentifierWords::new(tool).contains_any(WRITE_TOOL_WORDS) || kind == OutputKind::Output;
        self.find_issued_marker(text).filter(|_| can_write && !is_search_key)
    }
}

/// Returns the id of a marker at the end of a word or here-document of `line`, other than a search pattern.
fn find_marker_in_shell_words(line: &str) -> Option<MarkerId> {
    let script = shell::parse(line).ok()?;
    let mut commands = script.commands.iter().filter(|command| !is_program_in(command, SEARCH_PROGRAMS));
    commands.find_map(|command| {
        let heredoc = match &command.stdin {
            Input::Text(text) => Some(text),
            _ => None,
        };
        command.words.iter().chain(heredoc).find_map(|word| find_trailing_marker(&word.text))
    })
}

fn is_program_in(command: &shell::Command, programs: &[&str]) -> bool {
    command.words.first().is_some_and(|word| contains_word(programs, &word.text))
}

fn is_read_only_command_line(line: &str) -> bool {
    shell::parse(line).is_ok_and(|script| script.commands.iter().all(is_read_only_command))
}

fn is_read_only_command(command: &shell::Command) -> bool {
    let redirects_to_file =
        [&command.stdout, &command.stderr].iter().any(|output| matches!(output, Output::File { .. }));
    is_program_in(command, READ_ONLY_PROGRAMS) && !redirects_to_file
}
