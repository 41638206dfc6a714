//! Inspects the output of a rewritten command.

/// The messages that follow a path which the shell or a wrapper could not execute.
const EXEC_ERRORS: &[&str] =
    &[": No such file", ": not found", ": command not found", ": Permission denied", ": cannot execute"];
/// The messages that a host appends when it kills a command.
const TERMINATION_MESSAGES: &[&str] = &["Command aborted", "Command cancelled", "Command timed out"];
/// A host appends at most this many nonblank lines to the output.
const MAX_HOST_LINES: usize = 3;
const GIT_OPERATIONS: &[&str] = &["rebase", "merge", "cherry-pick", "revert", "bisect", "am session"];

/// Returns whether `output` reports that `binary_path` could not be executed.
pub(crate) fn has_exec_error(output: &str, binary_path: &str) -> bool {
    output.lines().filter_map(|line| line.split_once(binary_path)).any(|(prefix, suffix)| {
        let message = suffix.trim_start_matches(['\'', '’', '"']);
        let is_zsh_error = suffix.is_empty() && prefix.ends_with("no such file or directory: ");
        is_zsh_error || EXEC_ERRORS.iter().any(|error| message.starts_with(error))
    })
}

/// Returns whether the host killed the command, after a timeout or an abort.
pub(crate) fn was_terminated(output: &str) -> bool {
    iter_content_lines(output).rev().take(MAX_HOST_LINES).any(is_termination_message)
}

/// Returns whether `output` contains anything other than the host's messages.
pub(crate) fn has_program_output(output: &str) -> bool {
    !iter_content_lines(output).all(is_termination_message)
}

/// Returns whether rtk names an `rtk recall` command that retrieves omitted output.
pub(crate) fn has_recall_hint(output: &str) -> bool {
    output.contains("rtk recall ")
}

/// Returns whether rtk's `git status` reports an operation in progress, for which it prints only the name.
pub(crate) fn has_git_operation(output: &str) -> bool {
    output.lines().filter_map(|line| line.split_once(" in progress")).any(|(name, _)| GIT_OPERATIONS.contains(&name))
}

/// Returns `output` without the lines of rtk that would mislead the model, or `None` if it has no such line.
pub(crate) fn remove_misleading_lines(output: &str) -> Option<String> {
    let mut cleaned = String::new();
    let mut lines = output.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        // A model that followed this advice would edit Claude Code's settings.
        let is_hook_advice = line.starts_with("[rtk] /!\\ ") && line.contains("rtk init");
        // This occurs if rtk filters a name that the allowlist does not know, or one created after the check.
        let is_false_empty = line.trim_end() == "(empty)" && lines.peek().is_some_and(|next| is_filtered_count(next));
        if !is_hook_advice && !is_false_empty {
            cleaned.push_str(line);
        }
    }
    (cleaned.len() < output.len()).then_some(cleaned)
}

fn is_filtered_count(line: &str) -> bool {
    line.starts_with("... (") && line.trim_end().ends_with(" filtered)")
}

fn iter_content_lines(output: &str) -> impl DoubleEndedIterator<Item = &str> {
    output.lines().filter(|line| !line.trim().is_empty() && *line != "(no output)")
}

fn is_termination_message(line: &str) -> bool {
    TERMINATION_MESSAGES.iter().any(|message| line.trim_start_matches('[').starts_with(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detects_exec_errors_for_the_binary_only() {
        for (output, expected) in [
            ("x\nbash: line 1: /a b/rtk: No such file or directory\n", true),
            ("timeout: failed to run command ‘/a b/rtk’: No such file or directory", true),
            ("zsh:1: no such file or directory: /a b/rtk", true),
            ("ls: cannot access 'x': No such file or directory", false),
        ] {
            assert_eq!(has_exec_error(output, "/a b/rtk"), expected, "{output}");
        }
    }

    #[test]
    fn distinguishes_host_messages_from_program_output() {
        let timed_out = "hi\n\nCommand timed out after 1 seconds";
        assert!(was_terminated("Command aborted") && !has_program_output("Command aborted"));
        assert!(was_terminated(timed_out) && has_program_output(timed_out));
        assert!(!was_terminated("hi\n\nCommand exited with code 1"));
    }

    #[test]
    fn removes_hook_advice_and_a_false_empty_marker() {
        for (output, expected) in [
            (
                "[rtk] /!\\ No hook installed — run `rtk init -g` for automatic token savings\n* main\n",
                Some("* main\n"),
            ),
            ("(empty)\n... (2 filtered)\n", Some("... (2 filtered)\n")),
            ("(empty)\n", None),
            ("* main\n", None),
        ] {
            assert_eq!(remove_misleading_lines(output).as_deref(), expected);
        }
    }
}
