//! Formats the list for the widget, for `/todo` and for the model.

use serde::Serialize;
use ts_rs::TS;

use crate::list::{Status, Task, TodoList};
use crate::markdown::format_checklist;

const PROGRESS_BAR_WIDTH: usize = 10;
const COLLAPSED_ROW_COUNT: usize = 3;
const EXPANDED_ROW_COUNT: usize = 20;

/// The name of a color in Pi's theme.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum ThemeColor {
    Accent,
    Success,
    Warning,
    Muted,
    Dim,
}

#[derive(Serialize, TS)]
pub(crate) struct WidgetLine {
    color: ThemeColor,
    text: String,
}

/// Formats a summary such as `2/5 done, 1 blocked`. The total excludes dropped tasks.
pub(crate) fn format_progress(list: &TodoList) -> String {
    let mut progress = format!("{}/{} done", count_completed_tasks(list), count_planned_tasks(list));
    for (counted_status, label) in [(Status::Blocked, "blocked"), (Status::Abandoned, "dropped")] {
        let count = list.count_tasks(|status| status == counted_status);
        if count > 0 {
            progress += &format!(", {count} {label}");
        }
    }
    progress
}

/// Formats the progress and the tasks that match `status_filter` as Markdown for the model.
pub(crate) fn format_list_for_model(list: &TodoList, status_filter: fn(Status) -> bool) -> String {
    if list.tasks.is_empty() {
        return "The list is empty.".into();
    }
    format!("{}\n{}", format_progress(list), format_checklist(list, status_filter)).trim_end().into()
}

/// Formats each task below its phase, with the number that `/todo` accepts.
pub(crate) fn format_numbered_lines(list: &TodoList) -> Vec<String> {
    let has_headings = list.has_named_phases();
    let mut lines = Vec::new();
    let mut current_phase = "";
    for (index, task) in list.tasks.iter().enumerate() {
        if has_headings && task.phase != current_phase {
            current_phase = &task.phase;
            lines.push(task.phase.clone());
        }
        lines.push(format!("{:>2}. {}", index + 1, render_task(task).text));
    }
    lines
}

/// Renders the heading and the unfinished tasks, or all tasks in list order if `is_expanded`.
pub(crate) fn render_widget(list: &TodoList, is_expanded: bool) -> Vec<WidgetLine> {
    if list.tasks.is_empty() {
        return Vec::new();
    }
    let (visible_tasks, total_count) = if is_expanded {
        (select_expanded_tasks(list), list.tasks.len())
    } else {
        (select_collapsed_tasks(list), list.count_tasks(Status::is_unfinished))
    };
    let hidden_count = total_count - visible_tasks.len();
    let mut lines = vec![render_heading(list)];
    lines.extend(visible_tasks.into_iter().map(render_task));
    if hidden_count > 0 {
        lines.push(WidgetLine { color: ThemeColor::Dim, text: format!("  {hidden_count} more: /todo") });
    }
    lines
}

/// Returns a window of the list that includes the task in progress.
fn select_expanded_tasks(list: &TodoList) -> Vec<&Task> {
    let max_start = list.tasks.len().saturating_sub(EXPANDED_ROW_COUNT);
    let start = list.find_first(Status::InProgress).unwrap_or(0).min(max_start);
    list.tasks[start..].iter().take(EXPANDED_ROW_COUNT).collect()
}

fn select_collapsed_tasks(list: &TodoList) -> Vec<&Task> {
    let mut tasks = Vec::new();
    for status in [Status::InProgress, Status::Pending, Status::Blocked] {
        tasks.extend(list.tasks.iter().filter(|task| task.status == status));
    }
    // One additional task uses the same row as the line "1 more".
    if tasks.len() > COLLAPSED_ROW_COUNT + 1 {
        tasks.truncate(COLLAPSED_ROW_COUNT);
    }
    tasks
}

fn render_heading(list: &TodoList) -> WidgetLine {
    let filled_width = count_completed_tasks(list) * PROGRESS_BAR_WIDTH / count_planned_tasks(list).max(1);
    let bar = "━".repeat(filled_width) + &"┄".repeat(PROGRESS_BAR_WIDTH - filled_width);
    let mut text = format!("Todo {} {bar}", format_progress(list));
    if list.has_named_phases()
        && let Some(index) = list.find_first(Status::InProgress)
    {
        text += &format!(" {}", list.tasks[index].phase);
    }
    let is_finished = list.count_tasks(Status::is_unfinished) == 0;
    WidgetLine { color: if is_finished { ThemeColor::Success } else { ThemeColor::Muted }, text }
}

fn render_task(task: &Task) -> WidgetLine {
    let (symbol, color) = match task.status {
        Status::Pending => ('○', ThemeColor::Muted),
        Status::InProgress => ('▸', ThemeColor::Accent),
        Status::Completed => ('✓', ThemeColor::Dim),
        Status::Abandoned => ('✗', ThemeColor::Dim),
        Status::Blocked => ('!', ThemeColor::Warning),
    };
    let mut text = format!("{symbol} {}", task.text);
    if !task.block_reason.is_empty() {
        text += &format!(" ({})", task.block_reason);
    }
    WidgetLine { color, text }
}

fn count_completed_tasks(list: &TodoList) -> usize {
    list.count_tasks(|status| status == Status::Completed)
}

fn count_planned_tasks(list: &TodoList) -> usize {
    list.count_tasks(|status| status != Status::Abandoned)
}
