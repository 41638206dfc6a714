//! The messages that inform the model of the list: the progress reminder, the reminder and the report of a user's edit.
//!
//! Pi rebuilds its context after any `turn_end` or `agent_before_settle` handler and after any appended message. If
//! that happens after the last request of a run, idle cache warming stops. The two handlers are therefore subscribed
//! only while a message is due, and an edit is reported only when another request is about to be sent.

use runtime::{FeatureResult, UiMode};

use crate::TOOL_NAME;
use crate::feature::{TodoFeature, TodoSubscription};
use crate::list::Status;
use crate::markdown::format_checklist;
use crate::payloads::{
    CustomMessage, EDIT_MESSAGE_TYPE, PROGRESS_REMINDER_MESSAGE_TYPE, REMINDER_MESSAGE_TYPE, RunEnd, RunState,
    SendTodoMessage, ToolEnd,
};
use crate::question_detection::requests_user_input;
use crate::tracker::ReminderTracker;
use crate::view::format_list_for_model;

impl TodoFeature {
    pub(crate) async fn handle_before_run(&self, (): ()) -> FeatureResult {
        self.report_user_edit();
        Ok(())
    }

    pub(crate) async fn handle_user_message(&self, (): ()) -> FeatureResult {
        self.state.borrow_mut().tracker = ReminderTracker::default();
        self.show_widget_if_unfinished();
        Ok(())
    }

    pub(crate) async fn handle_tool_end(&self, event: ToolEnd) -> FeatureResult {
        self.state.borrow_mut().tracker.record_tool_result(&event.tool_name, event.is_error);
        if !event.run.is_aborted {
            self.report_user_edit();
        }
        self.session.set_subscription(TodoSubscription::ProgressReminder, self.is_progress_reminder_due(&event.run));
        Ok(())
    }

    pub(crate) async fn handle_run_end(&self, event: RunEnd) -> FeatureResult {
        let is_due = event.stop_reason == "stop"
            && self.is_reminder_allowed(&event.run)
            && !requests_user_input(&event.reply_text);
        self.session.set_subscription(TodoSubscription::Reminder, is_due);
        Ok(())
    }

    /// Returns the progress reminder to send with this turn's tool results, so it needs no additional request.
    pub(crate) async fn create_progress_reminder(&self, run: RunState) -> FeatureResult<Option<CustomMessage>> {
        self.session.set_subscription(TodoSubscription::ProgressReminder, false);
        if !self.is_progress_reminder_due(&run) {
            return Ok(None);
        }
        self.state.borrow_mut().tracker.record_progress_reminder();
        let content = prompts::todo::format_progress_reminder(self.count_actionable_tasks(&run));
        Ok(Some(CustomMessage::new_hidden(PROGRESS_REMINDER_MESSAGE_TYPE, content)))
    }

    /// Returns the reminder that continues the run.
    pub(crate) async fn create_reminder(&self, run: RunState) -> FeatureResult<Option<CustomMessage>> {
        self.session.set_subscription(TodoSubscription::Reminder, false);
        if !self.is_reminder_allowed(&run) {
            return Ok(None);
        }
        let max_count = self.session.settings().todo.reminders_max;
        let open_tasks = text::pluralize(self.count_actionable_tasks(&run), "task");
        let mut state = self.state.borrow_mut();
        let number = state.tracker.record_reminder();
        let checklist = format_checklist(&state.list, Status::is_open);
        let content = prompts::todo::format_reminder(number, max_count, checklist.trim_end());
        let summary = format!("todo: {open_tasks} still open · reminder {number} of {max_count} sent to the model");
        Ok(Some(CustomMessage::new_visible(REMINDER_MESSAGE_TYPE, content, summary)))
    }

    /// Sends the list to the model if the user has edited it.
    fn report_user_edit(&self) {
        let mut state = self.state.borrow_mut();
        if !std::mem::take(&mut state.has_unreported_edit) {
            return;
        }
        state.tracker.reset_mutation_count();
        let content = prompts::todo::format_edit_message(&format_list_for_model(&state.list, |_| true));
        self.session.send(SendTodoMessage { message: CustomMessage::new_hidden(EDIT_MESSAGE_TYPE, content) });
    }

    fn is_progress_reminder_due(&self, run: &RunState) -> bool {
        self.state.borrow().tracker.is_progress_reminder_due() && self.count_actionable_tasks(run) > 0
    }

    fn is_reminder_allowed(&self, run: &RunState) -> bool {
        // `pi -p` prints only the last reply, so the reply to a reminder would replace the answer.
        self.session.info().mode != UiMode::Print
            && !run.will_continue
            && self.count_actionable_tasks(run) > 0
            && self.state.borrow().tracker.is_reminder_allowed(self.session.settings().todo.reminders_max)
    }

    /// Returns the number of open tasks, or 0 if the model cannot update them in this `run`.
    fn count_actionable_tasks(&self, run: &RunState) -> usize {
        if run.is_aborted || !run.active_tools.iter().any(|name| name == TOOL_NAME) {
            return 0;
        }
        self.state.borrow().list.count_tasks(Status::is_open)
    }
}
