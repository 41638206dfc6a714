//! Counts the events of one prompt that determine when a progress reminder or a reminder is due.

use crate::TOOL_NAME;

const MUTATING_TOOLS: [&str; 5] = ["bash", "eval", "edit", "write", "ast_edit"];
const MUTATIONS_PER_PROGRESS_REMINDER: u32 = 12;
const MAX_PROGRESS_REMINDER_COUNT: u32 = 2;

/// The counters for one user prompt.
#[derive(Default)]
pub(crate) struct ReminderTracker {
    /// Successful mutating tool calls since the model last received the list.
    mutation_count: u32,
    progress_reminder_count: u32,
    reminder_count: u32,
    /// Whether no tool has run since the last reminder, in which case another one would get the same reply.
    is_stalled: bool,
}

impl ReminderTracker {
    pub(crate) fn record_tool_result(&mut self, tool_name: &str, is_error: bool) {
        self.is_stalled = false;
        if tool_name == TOOL_NAME {
            self.reset_mutation_count();
        } else if !is_error && MUTATING_TOOLS.contains(&tool_name) {
            self.mutation_count += 1;
        }
    }

    pub(crate) fn reset_mutation_count(&mut self) {
        self.mutation_count = 0;
    }

    pub(crate) fn is_progress_reminder_due(&self) -> bool {
        self.mutation_count >= MUTATIONS_PER_PROGRESS_REMINDER
            && self.progress_reminder_count < MAX_PROGRESS_REMINDER_COUNT
    }

    pub(crate) fn record_progress_reminder(&mut self) {
        self.progress_reminder_count += 1;
        self.reset_mutation_count();
    }

    pub(crate) fn is_reminder_allowed(&self, max_count: u32) -> bool {
        !self.is_stalled && self.reminder_count < max_count
    }

    /// Counts a reminder, and returns its one-based number.
    pub(crate) fn record_reminder(&mut self) -> u32 {
        self.reminder_count += 1;
        self.is_stalled = true;
        self.reset_mutation_count();
        self.reminder_count
    }
}
