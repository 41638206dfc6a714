//! The feature's state and lifecycle.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use runtime::{
    Command, Diagnostic, Feature, FeatureResult, Notice, SessionContext, Tool, ToolRegistrationError, UiMode,
    async_trait,
};
use serde::Serialize;
use serde_json::Value;
use settings::schema::TODO_ENABLED;
use settings::{Setting, Settings};

use crate::TOOL_NAME;
use crate::history::{ChangeRecord, History};
use crate::list::{Status, TodoList};
use crate::payloads::{
    CopyTodoText, CustomMessage, OpenTodoEditor, RenderTodoWidget, RunEnd, RunState, SendTodoMessage, ToolEnd,
};
use crate::snapshot::Snapshot;
use crate::tracker::ReminderTracker;
use crate::view::{format_list_for_model, format_numbered_lines, render_widget};

/// The todo list of one session.
pub struct TodoFeature {
    pub(crate) session: SessionContext,
    pub(crate) state: RefCell<BranchState>,
    pub(crate) is_widget_expanded: Cell<bool>,
    is_widget_visible: Cell<bool>,
}

/// The state that `restore` replaces.
#[derive(Default)]
pub(crate) struct BranchState {
    /// Whether the feature is enabled and its tool is registered.
    pub(crate) is_active: bool,
    registration_error: Option<ToolRegistrationError>,
    pub(crate) list: TodoList,
    revision: u64,
    pub(crate) tracker: ReminderTracker,
    /// Whether the user edited the list and the model has not received the result.
    pub(crate) has_unreported_edit: bool,
    summary_suffix: Option<SummarySuffix>,
}

/// The cached text that follows one compaction summary.
struct SummarySuffix {
    summary_timestamp_ms: u64,
    text: String,
}

#[derive(Serialize)]
struct SummarySuffixDetails<'a> {
    added: &'a str,
}

runtime::protocol! {
    feature TodoFeature as "todo";
    hooks {
        "todo.beforeRun": () => () = handle_before_run;
        "todo.userMessage": () => () = handle_user_message;
        "todo.toolEnd": ToolEnd => () = handle_tool_end;
        "todo.runEnd": RunEnd => () = handle_run_end;
        "todo.createProgressReminder": RunState => Option<CustomMessage> = create_progress_reminder;
        "todo.createReminder": RunState => Option<CustomMessage> = create_reminder;
        "todo.getSummarySuffix": u64 => String = get_summary_suffix;
        "todo.formatCall": Value => String = format_tool_call;
    }
    effects {
        RenderTodoWidget => ();
        SendTodoMessage => ();
        OpenTodoEditor => Option<String>;
        CopyTodoText => ();
    }
    subscriptions TodoSubscription {
        Events = "todo.events";
        ProgressReminder = "todo.progressReminder";
        Reminder = "todo.reminder";
    }
}

#[async_trait(?Send)]
impl Feature for TodoFeature {
    fn commands(self: Rc<Self>) -> Vec<Command> {
        self.create_commands()
    }

    fn tools(self: Rc<Self>) -> Vec<Tool> {
        vec![Tool::new(TOOL_NAME, prompts::todo::TOOL_DESCRIPTION, &self, Self::run_tool)]
    }

    async fn restore(self: Rc<Self>) -> FeatureResult {
        let is_enabled = self.session.settings().todo.enabled && !self.session.capabilities().has_own_todo;
        let registration_error = self.session.set_tool_enabled(TOOL_NAME, is_enabled).await.err();
        if let Some(error) = &registration_error {
            self.session.warn_once(format!("todo: disabled, because {error}"));
        }
        let is_active = is_enabled && registration_error.is_none();
        let history = if is_active { History::read(&self.session).await? } else { History::default() };
        self.state.replace(BranchState {
            is_active,
            registration_error,
            list: history.latest_snapshot.as_ref().map_or_default(Snapshot::to_list),
            revision: history.latest_snapshot.map_or_default(|snapshot| snapshot.revision),
            has_unreported_edit: history.has_unreported_edit,
            ..BranchState::default()
        });
        self.session.set_subscription(TodoSubscription::Events, is_active);
        self.session.set_subscription(TodoSubscription::ProgressReminder, false);
        self.session.set_subscription(TodoSubscription::Reminder, false);
        self.show_widget_if_unfinished();
        Ok(())
    }

    async fn on_settings_changed(self: Rc<Self>, previous: &Settings, current: &Settings) -> FeatureResult {
        if previous.todo.enabled == current.todo.enabled {
            return Ok(());
        }
        self.restore().await
    }

    async fn describe_setting(self: Rc<Self>, setting: &'static Setting) -> Option<String> {
        let reason = self.get_disabled_reason().filter(|_| *setting == TODO_ENABLED)?;
        Some(format!("disabled, because {reason}"))
    }

    async fn run_diagnostics(self: Rc<Self>) -> Vec<Diagnostic> {
        let state = self.state.borrow();
        let diagnostic = if let Some(error) = &state.registration_error {
            Diagnostic::error(error.to_string(), "run /optimizer todo off to keep that tool, or remove its extension")
        } else if let Some(reason) = self.get_disabled_reason() {
            Diagnostic::ok(format!("todo is disabled, because {reason}"))
        } else if state.is_active {
            Diagnostic::ok("the model has the todo tool")
        } else {
            return Vec::new();
        };
        vec![diagnostic]
    }
}

impl TodoFeature {
    /// Creates the feature for `session`.
    pub fn new(session: SessionContext) -> Self {
        Self {
            session,
            state: RefCell::default(),
            is_widget_expanded: Cell::default(),
            is_widget_visible: Cell::default(),
        }
    }

    /// Returns why the feature is inactive although `todo.enabled` is set.
    pub(crate) fn get_disabled_reason(&self) -> Option<String> {
        let host = self.session.capabilities();
        if host.has_own_todo && self.session.settings().todo.enabled {
            return Some(format!("{} has its own todo tool and reminders", host.name));
        }
        self.state.borrow().registration_error.as_ref().map(ToString::to_string)
    }

    pub(crate) fn clone_list(&self) -> TodoList {
        self.state.borrow().list.clone()
    }

    /// Replaces the list, and returns the snapshot that the caller must store in the session.
    pub(crate) fn set_list(&self, list: TodoList) -> Snapshot {
        let snapshot = {
            let mut state = self.state.borrow_mut();
            state.list = list;
            state.revision += 1;
            Snapshot::new(&state.list, state.revision)
        };
        self.set_widget_visible(true);
        snapshot
    }

    /// Stores `record` in a notice with `summary`. Ctrl+O displays the current list.
    pub(crate) fn store_change(&self, summary: String, record: ChangeRecord) {
        let lines = format_numbered_lines(&self.state.borrow().list);
        self.session.notify(Notice::info(summary).with_details(record).with_expanded_lines(lines));
    }

    pub(crate) fn show_widget_if_unfinished(&self) {
        self.set_widget_visible(self.state.borrow().list.count_tasks(Status::is_unfinished) > 0);
    }

    pub(crate) fn set_widget_visible(&self, is_visible: bool) {
        let is_visible = is_visible && self.session.info().mode == UiMode::Tui;
        let was_visible = self.is_widget_visible.replace(is_visible);
        if is_visible {
            let lines = render_widget(&self.state.borrow().list, self.is_widget_expanded.get());
            self.session.send(RenderTodoWidget { lines });
        } else if was_visible {
            self.session.send(RenderTodoWidget { lines: Vec::new() });
        }
    }

    /// Returns the text to append to the compaction summary that has `summary_timestamp_ms`.
    ///
    /// It holds the list at the time of the compaction, so that later changes do not invalidate the prompt cache.
    async fn get_summary_suffix(&self, summary_timestamp_ms: u64) -> FeatureResult<String> {
        if let Some(suffix) = &self.state.borrow().summary_suffix
            && suffix.summary_timestamp_ms == summary_timestamp_ms
        {
            return Ok(suffix.text.clone());
        }
        let history = History::read(&self.session).await?;
        let list = history.compaction_snapshot.as_ref().map_or_default(Snapshot::to_list);
        let mut text = String::new();
        if list.count_tasks(Status::is_unfinished) > 0 {
            let added = prompts::todo::format_summary_suffix(&format_list_for_model(&list, |_| true));
            let notice = Notice::info("todo: list appended to the compaction summary");
            self.session.notify(notice.with_details(SummarySuffixDetails { added: &added }));
            text = format!("\n\n{added}");
        }
        self.state.borrow_mut().summary_suffix = Some(SummarySuffix { summary_timestamp_ms, text: text.clone() });
        Ok(text)
    }
}
