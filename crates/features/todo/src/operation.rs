//! Changes to the list, requested by the model or by the user.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::ListError;
use crate::list::{Status, TodoList, sanitize_text, to_comparison_key, validate_text};

// Doc comments on this type would become part of the tool schema, which is billed on every request.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum OperationKind {
    Init,
    #[strum(to_string = "append", serialize = "add")]
    Append,
    Start,
    Done,
    Drop,
    #[serde(rename = "rm")]
    #[strum(serialize = "rm")]
    Remove,
    Block,
    Unblock,
    View,
}

impl OperationKind {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    /// Returns whether this operation, when it targets a phase, applies to a task that has `status`.
    fn applies_to(self, status: Status) -> bool {
        match self {
            Self::Start | Self::Block => status.is_open(),
            Self::Done | Self::Drop => status.is_unfinished(),
            Self::Unblock => status == Status::Blocked,
            Self::Init | Self::Append | Self::Remove | Self::View => true,
        }
    }
}

/// A task to add or to change.
pub(crate) struct TaskArgument {
    /// The phase of a new task. If it is empty, the last phase is used.
    pub(crate) phase: String,
    pub(crate) text: String,
}

impl TaskArgument {
    pub(crate) fn new(phase: &str, text: &str) -> Self {
        Self { phase: phase.into(), text: text.into() }
    }
}

pub(crate) struct Operation {
    pub(crate) kind: OperationKind,
    pub(crate) tasks: Vec<TaskArgument>,
    /// The target if `tasks` is empty.
    pub(crate) phase: String,
    pub(crate) block_reason: String,
}

impl Operation {
    /// Creates an operation without a target.
    pub(crate) fn new(kind: OperationKind) -> Self {
        Self { kind, tasks: Vec::new(), phase: String::new(), block_reason: String::new() }
    }

    /// Formats a one-line description, such as `done Write the tests`.
    pub(crate) fn format_summary(&self) -> String {
        let target = match &self.tasks[..] {
            [] => self.phase.clone(),
            [task] => task.text.clone(),
            tasks => text::pluralize(tasks.len(), "task"),
        };
        sanitize_text(&format!("{} {target}", self.kind.name()))
    }

    /// Returns the result of applying the operation to a copy of `list`.
    pub(crate) fn apply_to(&self, list: &TodoList) -> Result<TodoList, ListError> {
        let mut list = list.clone();
        match self.kind {
            OperationKind::View => {}
            OperationKind::Init => {
                list.tasks.clear();
                self.append_tasks(&mut list)?;
            }
            OperationKind::Append => self.append_tasks(&mut list)?,
            OperationKind::Remove => self.remove_tasks(&mut list)?,
            OperationKind::Start => self.set_status(&mut list, Status::InProgress)?,
            OperationKind::Done => self.set_status(&mut list, Status::Completed)?,
            OperationKind::Drop => self.set_status(&mut list, Status::Abandoned)?,
            OperationKind::Block => self.set_status(&mut list, Status::Blocked)?,
            OperationKind::Unblock => self.set_status(&mut list, Status::Pending)?,
        }
        list.restore_invariants();
        Ok(list)
    }

    fn append_tasks(&self, list: &mut TodoList) -> Result<(), ListError> {
        if self.tasks.is_empty() {
            return Err(ListError::MissingItems { operation: self.kind.name() });
        }
        let last_phase = list.tasks.last().map_or_default(|task| task.phase.clone());
        for task in &self.tasks {
            let phase = if task.phase.trim().is_empty() { &last_phase } else { &task.phase };
            list.insert_task(phase, &task.text, Status::Pending)?;
        }
        Ok(())
    }

    fn remove_tasks(&self, list: &mut TodoList) -> Result<(), ListError> {
        for index in self.find_targets(list)?.into_iter().rev() {
            list.tasks.remove(index);
        }
        Ok(())
    }

    fn set_status(&self, list: &mut TodoList, status: Status) -> Result<(), ListError> {
        let targets = self.find_targets(list)?;
        if status == Status::InProgress
            && let Some(active_index) = list.find_first(Status::InProgress)
        {
            list.tasks[active_index].status = Status::Pending;
        }
        for index in targets {
            let task = &mut list.tasks[index];
            if self.kind == OperationKind::Unblock && task.status != Status::Blocked {
                return Err(ListError::NotBlocked(task.text.clone()));
            }
            task.status = status;
            task.block_reason = validate_text(&self.block_reason)?;
        }
        Ok(())
    }

    /// Returns the distinct indexes of the target tasks, in ascending order.
    fn find_targets(&self, list: &TodoList) -> Result<Vec<usize>, ListError> {
        if self.tasks.is_empty() {
            return self.find_phase_targets(list);
        }
        let mut indexes = Vec::new();
        for task in &self.tasks {
            let index = list.find_by_text(&task.text);
            indexes.push(index.ok_or_else(|| ListError::TaskNotFound(sanitize_text(&task.text)))?);
        }
        indexes.sort_unstable();
        indexes.dedup();
        Ok(indexes)
    }

    fn find_phase_targets(&self, list: &TodoList) -> Result<Vec<usize>, ListError> {
        let operation = self.kind.name();
        if self.phase.is_empty() {
            return Err(ListError::MissingTarget { operation });
        }
        let phase_key = to_comparison_key(&self.phase);
        let indexes =
            list.find_indexes(|task| to_comparison_key(&task.phase) == phase_key && self.kind.applies_to(task.status));
        if indexes.is_empty() {
            return Err(ListError::NoTaskInPhase { operation, phase: sanitize_text(&self.phase) });
        }
        Ok(indexes)
    }
}
