//! The `/todo` command.

use std::rc::Rc;

use runtime::effects::{Confirm, ReadFile, WriteFile};
use runtime::{Command, CommandKind, EffectError, Notice, UiMode, paths, split_first_word};

use crate::error::{ListError, MarkdownError};
use crate::feature::TodoFeature;
use crate::history::ChangeRecord;
use crate::list::TodoList;
use crate::markdown::{LEGEND, format_checklist, parse_checklist};
use crate::operation::OperationKind;
use crate::payloads::{CopyTodoText, OpenTodoEditor};
use crate::task_reference::parse_operation;
use crate::view::{format_numbered_lines, format_progress};

const DEFAULT_FILE_NAME: &str = "TODO.md";
const MAX_FILE_BYTES: u32 = 4 << 20;

const SUBCOMMANDS: &[(&str, &str)] = &[
    ("edit", "Edit the whole list as Markdown"),
    ("append", "Add a task"),
    ("start", "Mark a task as in progress"),
    ("done", "Mark a task or a phase as done"),
    ("drop", "Abandon a task or a phase"),
    ("rm", "Remove a task or a phase"),
    ("block", "Block a task; a reason may follow a colon"),
    ("unblock", "Unblock a task"),
    ("clear", "Remove every task"),
    ("expand", "Show every task in the widget"),
    ("collapse", "Show only the next tasks in the widget"),
    ("copy", "Copy the list as Markdown"),
    ("export", "Write the list to a file"),
    ("import", "Replace the list with the tasks in a file"),
];

#[derive(Debug, thiserror::Error)]
enum CommandError {
    #[error("the todo list is off: turn it on with /optimizer todo on")]
    NotEnabled,
    #[error("the todo list is off: {reason}")]
    Unavailable { reason: String },
    #[error("/todo takes {}, not {arguments:?}", format_subcommand_names())]
    UnknownSubcommand { arguments: String },
    #[error("/todo edit needs an editor; use /todo import in this mode")]
    NoEditor,
    #[error("{path} does not exist")]
    FileNotFound { path: String },
    #[error("{path} has no tasks")]
    EmptyFile { path: String },
    #[error("{path}, {source}")]
    InvalidFile { path: String, source: MarkdownError },
    #[error("{path} exists and was not overwritten; specify another file")]
    FileExists { path: String },
    #[error(transparent)]
    List(#[from] ListError),
    #[error(transparent)]
    Effect(#[from] EffectError),
}

fn format_subcommand_names() -> String {
    SUBCOMMANDS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}

impl TodoFeature {
    pub(crate) fn create_commands(self: Rc<Self>) -> Vec<Command> {
        if self.session.capabilities().has_own_todo {
            return Vec::new();
        }
        // While the feature is off, another extension's `/todo` is not a conflict.
        let slash_kind =
            if self.session.settings().todo.enabled { CommandKind::Slash } else { CommandKind::OptionalSlash };
        let slash_command = Command::new(slash_kind, "todo", "View and edit the todo list", &self, Self::run_command);
        let subcommand = Command::new(CommandKind::Subcommand, "tasks", "The same as /todo", &self, Self::run_command);
        vec![slash_command.with_words(SUBCOMMANDS), subcommand.with_words(SUBCOMMANDS)]
    }

    async fn run_command(self: Rc<Self>, arguments: String) -> Result<(), CommandError> {
        if !self.state.borrow().is_active {
            let reason = self.get_disabled_reason().ok_or(CommandError::NotEnabled)?;
            return Err(CommandError::Unavailable { reason });
        }
        let (subcommand, input) = split_first_word(&arguments);
        let list = self.clone_list();
        match subcommand.as_str() {
            "" | "view" | "copy" | "export" if list.tasks.is_empty() => {
                self.show_status("the list is empty; add to it with /todo append");
            }
            "" | "view" => {
                let notice = Notice::info(format!("todo: {}", format_progress(&list)));
                self.session.notify(notice.with_report(format_numbered_lines(&list)));
            }
            "expand" | "collapse" => {
                self.is_widget_expanded.set(subcommand == "expand");
                self.set_widget_visible(true);
            }
            "copy" => {
                self.session.request(CopyTodoText { text: format_checklist(&list, |_| true) }).await?;
                self.show_status("copied");
            }
            "export" => self.export_list(&list, self.resolve_path(input)).await?,
            "import" => self.import_list(self.resolve_path(input)).await?,
            "edit" => self.edit_list().await?,
            "clear" if input.is_empty() => self.save_user_edit("cleared", TodoList::default()),
            _ => {
                let kind = subcommand.parse().ok().filter(|kind| *kind != OperationKind::Init);
                let kind = kind.ok_or_else(|| CommandError::UnknownSubcommand { arguments: arguments.clone() })?;
                let operation = parse_operation(&list, kind, input)?;
                self.save_user_edit(&operation.format_summary(), operation.apply_to(&list)?);
            }
        }
        Ok(())
    }

    async fn export_list(&self, list: &TodoList, path: String) -> Result<(), CommandError> {
        let text = format_checklist(list, |_| true);
        let would_overwrite = self.read_file(&path).await?.is_some_and(|existing_text| existing_text != text);
        if would_overwrite {
            let confirmation = Confirm { title: "Replace this file?".into(), message: path.clone() };
            if !self.session.request(confirmation).await? {
                return Err(CommandError::FileExists { path });
            }
        }
        self.session.request(WriteFile { path: path.clone(), text }).await?;
        self.show_status(&format!("written to {path}"));
        Ok(())
    }

    async fn import_list(&self, path: String) -> Result<(), CommandError> {
        let Some(text) = self.read_file(&path).await? else {
            return Err(CommandError::FileNotFound { path });
        };
        match parse_checklist(&text) {
            Err(source) => Err(CommandError::InvalidFile { path, source }),
            Ok(list) if list.tasks.is_empty() => Err(CommandError::EmptyFile { path }),
            Ok(list) => {
                self.save_user_edit("imported", list);
                Ok(())
            }
        }
    }

    /// Reopens the editor after a parse error or a concurrent change, so that no edit by either side is lost.
    async fn edit_list(&self) -> Result<(), CommandError> {
        if matches!(self.session.info().mode, UiMode::Json | UiMode::Print) {
            return Err(CommandError::NoEditor);
        }
        let mut title = format!("Todo: {LEGEND}");
        let mut text = format_checklist(&self.clone_list(), |_| true);
        loop {
            let previous_list = self.clone_list();
            let Some(edited_text) = self.session.request(OpenTodoEditor { title, text }).await? else {
                return Ok(());
            };
            title = match parse_checklist(&edited_text) {
                Err(error) => format!("Not saved: {error}"),
                Ok(_) if self.clone_list() != previous_list => {
                    "The model changed the list during this edit. Save again to replace it.".into()
                }
                Ok(list) => {
                    self.save_user_edit("edited", list);
                    return Ok(());
                }
            };
            text = edited_text;
        }
    }

    fn save_user_edit(&self, description: &str, list: TodoList) {
        if list == self.state.borrow().list {
            self.show_status("nothing changed");
            return;
        }
        let summary = format!("todo: {description} · {}", format_progress(&list));
        let snapshot = self.set_list(list);
        self.state.borrow_mut().has_unreported_edit = true;
        self.store_change(summary, ChangeRecord { snapshot, is_user_edit: true });
    }

    fn resolve_path(&self, input: &str) -> String {
        paths::resolve_input(&self.session.info(), if input.is_empty() { DEFAULT_FILE_NAME } else { input })
    }

    async fn read_file(&self, path: &str) -> Result<Option<String>, EffectError> {
        self.session.request(ReadFile { path: path.into(), max_bytes: MAX_FILE_BYTES }).await
    }

    fn show_status(&self, status: &str) {
        self.session.notify(Notice::info(format!("todo: {status}")));
    }
}
