//! Converts the list to and from a Markdown checklist, the form that the user edits and the model reads.

use crate::error::{ListError, MarkdownError};
use crate::list::{Status, TodoList, validate_text};

pub(crate) const LEGEND: &str = "[ ] pending, [>] in progress, [x] done, [-] dropped, [!] blocked";

/// A line with a bullet, a number or a checkbox.
pub(crate) struct ListItem<'a> {
    status: Status,
    pub(crate) text: &'a str,
}

/// Formats the tasks of `list` that match `status_filter`.
pub(crate) fn format_checklist(list: &TodoList, status_filter: fn(Status) -> bool) -> String {
    let has_headings = list.has_named_phases();
    let mut output = String::new();
    let mut current_phase = "";
    for task in list.tasks.iter().filter(|task| status_filter(task.status)) {
        if has_headings && task.phase != current_phase {
            current_phase = &task.phase;
            output += &format!("## {current_phase}\n");
        }
        output += &format!("- [{}] {}\n", get_checkbox_mark(task.status), task.text);
        if !task.block_reason.is_empty() {
            output += &format!("  > {}\n", task.block_reason);
        }
    }
    output
}

/// Parses list items with any bullet and an optional checkbox, or one task per line if `text` has no list item.
///
/// A plain line among list items could be a task or a comment, so it is an error.
pub(crate) fn parse_checklist(text: &str) -> Result<TodoList, MarkdownError> {
    let lines: Vec<_> =
        text.lines().flat_map(|line| line.split('\r')).map(|line| line.trim_matches(is_blank)).collect();
    let mut parser = Parser {
        list: TodoList::default(),
        has_list_items: lines.iter().any(|line| parse_list_item(line).is_some()),
        phase: "",
        blocked_task_index: None,
    };
    for (index, line) in lines.into_iter().enumerate() {
        parser.parse_line(line).map_err(|source| MarkdownError { line_number: index + 1, source })?;
    }
    parser.list.restore_invariants();
    Ok(parser.list)
}

struct Parser<'a> {
    list: TodoList,
    has_list_items: bool,
    phase: &'a str,
    /// The previous task, if it is blocked and its reason may follow.
    blocked_task_index: Option<usize>,
}

impl<'a> Parser<'a> {
    fn parse_line(&mut self, line: &'a str) -> Result<(), ListError> {
        if is_ignored_line(line) {
            return Ok(());
        }
        if let Some(heading) = parse_heading(line) {
            self.phase = heading;
            return Ok(());
        }
        if let Some(index) = self.blocked_task_index.take()
            && let Some(reason) = line.strip_prefix('>')
        {
            self.list.tasks[index].block_reason = validate_text(reason)?;
            return Ok(());
        }
        let item = match parse_list_item(line) {
            Some(item) => item,
            None if self.has_list_items => return Err(ListError::UnrecognizedLine),
            None => ListItem { status: Status::Pending, text: line },
        };
        if !item.text.trim().is_empty() {
            let index = self.list.insert_task(self.phase, item.text, item.status)?;
            self.blocked_task_index = (item.status == Status::Blocked).then_some(index);
        }
        Ok(())
    }
}

/// Returns whether `line` is empty, a horizontal rule, a code fence or a comment.
fn is_ignored_line(line: &str) -> bool {
    line.chars().all(|c| matches!(c, '-' | '*' | '_' | '='))
        || line.starts_with("```")
        || line.starts_with("<!--") && line.ends_with("-->")
}

/// Includes the invisible characters that editors add to a file.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

fn parse_heading(line: &str) -> Option<&str> {
    line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(is_blank)
}

pub(crate) fn parse_list_item(line: &str) -> Option<ListItem<'_>> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_bullet = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•', '–', '—'])
    };
    match after_bullet.filter(|text| text.starts_with(|c| is_blank(c) || c == '[')) {
        Some(text) => parse_checkbox(text.trim_start()).or(Some(ListItem { status: Status::Pending, text })),
        None => parse_checkbox(line),
    }
}

fn parse_checkbox(input: &str) -> Option<ListItem<'_>> {
    let (mark, text) = input.strip_prefix('[')?.split_once(']')?;
    let status = match mark.trim() {
        "" => Status::Pending,
        ">" | "/" => Status::InProgress,
        "x" | "X" | "✓" | "✔" => Status::Completed,
        "-" | "~" => Status::Abandoned,
        "!" => Status::Blocked,
        _ => return None,
    };
    Some(ListItem { status, text })
}

fn get_checkbox_mark(status: Status) -> char {
    match status {
        Status::Pending => ' ',
        Status::InProgress => '>',
        Status::Completed => 'x',
        Status::Abandoned => '-',
        Status::Blocked => '!',
    }
}
