//! The description of the todo tool, and the messages about the list.
//!
//! The list is always substituted last, so that its text is never interpreted as a placeholder.

/// The tool description, which is sent with every request.
pub const TOOL_DESCRIPTION: &str = text!("todo-tool");

/// Formats the hidden mid-run message for `open_task_count` open tasks.
pub fn format_progress_reminder(open_task_count: usize) -> String {
    text!("todo-progress-reminder").replace("{open}", &open_task_count.to_string())
}

/// Formats reminder `number` of `max_count`, which lists the open `tasks`.
pub fn format_reminder(number: u32, max_count: u32, tasks: &str) -> String {
    text!("todo-reminder")
        .replace("{number}", &number.to_string())
        .replace("{max}", &max_count.to_string())
        .replace("{tasks}", tasks)
}

/// Formats the hidden message that reports the `list` after an edit by the user.
pub fn format_edit_message(list: &str) -> String {
    text!("todo-edited").replace("{list}", list)
}

/// Formats the text that appends `list` to a compaction summary.
pub fn format_summary_suffix(list: &str) -> String {
    text!("todo-summary-suffix").replace("{list}", list)
}
