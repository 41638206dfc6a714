//! The list and its invariants.

use serde::{Deserialize, Serialize};

use crate::error::ListError;

const DEFAULT_PHASE: &str = "Tasks";
const MAX_TASK_COUNT: usize = 500;
const MAX_TEXT_LENGTH: usize = 1000;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    #[default]
    Pending,
    InProgress,
    Completed,
    Abandoned,
    Blocked,
}

impl Status {
    /// Returns whether the model can work on a task with this status.
    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::InProgress)
    }

    /// Returns whether a task with this status is open or blocked.
    pub(crate) fn is_unfinished(self) -> bool {
        !matches!(self, Self::Completed | Self::Abandoned)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Task {
    pub(crate) phase: String,
    /// The description, which is unique in the list and identifies the task.
    pub(crate) text: String,
    pub(crate) status: Status,
    /// Empty unless `status` is `Blocked`.
    pub(crate) block_reason: String,
}

/// The tasks of each phase are contiguous. If any task is open, exactly one is in progress.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TodoList {
    pub(crate) tasks: Vec<Task>,
}

impl TodoList {
    pub(crate) fn count_tasks(&self, status_filter: impl Fn(Status) -> bool) -> usize {
        self.tasks.iter().filter(|task| status_filter(task.status)).count()
    }

    /// Returns the index of the first task that has `status`.
    pub(crate) fn find_first(&self, status: Status) -> Option<usize> {
        self.tasks.iter().position(|task| task.status == status)
    }

    pub(crate) fn has_named_phases(&self) -> bool {
        self.tasks.iter().any(|task| task.phase != DEFAULT_PHASE)
    }

    /// Inserts a task at the end of `phase`, and returns its index. The caller must then call `restore_invariants`.
    pub(crate) fn insert_task(&mut self, phase: &str, text: &str, status: Status) -> Result<usize, ListError> {
        let mut phase = validate_text(phase)?;
        let text = validate_text(text)?;
        if text.is_empty() {
            return Err(ListError::EmptyTask);
        }
        if self.tasks.len() == MAX_TASK_COUNT {
            return Err(ListError::TooManyTasks { max_count: MAX_TASK_COUNT });
        }
        if self.tasks.iter().any(|task| task.text == text) {
            return Err(ListError::DuplicateTask(text));
        }
        if phase.is_empty() {
            phase = DEFAULT_PHASE.into();
        }
        let last_in_phase = self.tasks.iter().rposition(|task| task.phase == phase);
        let index = last_in_phase.map_or(self.tasks.len(), |index| index + 1);
        self.tasks.insert(index, Task { phase, text, status, block_reason: String::new() });
        Ok(index)
    }

    /// Marks exactly one open task as in progress, and clears the reasons of tasks that are not blocked.
    pub(crate) fn restore_invariants(&mut self) {
        let active_index = self.find_first(Status::InProgress).or(self.find_first(Status::Pending));
        for (index, task) in self.tasks.iter_mut().enumerate() {
            if task.status.is_open() {
                task.status = if Some(index) == active_index { Status::InProgress } else { Status::Pending };
            }
            if task.status != Status::Blocked {
                task.block_reason.clear();
            }
        }
    }

    /// Returns the index of the task that has `text`, or else of the only task with the same comparison key.
    pub(crate) fn find_by_text(&self, text: &str) -> Option<usize> {
        let text = sanitize_text(text);
        if let Some(index) = self.tasks.iter().position(|task| task.text == text) {
            return Some(index);
        }
        let key = to_comparison_key(&text);
        match self.find_indexes(|task| to_comparison_key(&task.text) == key)[..] {
            [index] => Some(index),
            _ => None,
        }
    }

    pub(crate) fn find_indexes(&self, predicate: impl Fn(&Task) -> bool) -> Vec<usize> {
        (0..self.tasks.len()).filter(|index| predicate(&self.tasks[*index])).collect()
    }
}

/// Returns `text` as one line without control characters, bidirectional overrides or byte order marks.
pub(crate) fn sanitize_text(text: &str) -> String {
    let is_format_character = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    text::single_line(&text.replace(is_format_character, " "))
}

/// Sanitizes `text` and checks its length.
pub(crate) fn validate_text(text: &str) -> Result<String, ListError> {
    let text = sanitize_text(text);
    if text.chars().count() > MAX_TEXT_LENGTH {
        return Err(ListError::TextTooLong { max_length: MAX_TEXT_LENGTH });
    }
    Ok(text)
}

/// Returns `text` in lowercase and without a final period, for matching task and phase names.
pub(crate) fn to_comparison_key(text: &str) -> String {
    sanitize_text(text).trim_end_matches(['.', '。']).to_lowercase()
}
