//! The errors of list operations and of the Markdown parser.

/// The reason why a change was rejected. The list is unchanged.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ListError {
    #[error("a task cannot be empty")]
    EmptyTask,
    #[error("a task, phase or reason can have at most {max_length} characters")]
    TextTooLong { max_length: usize },
    #[error("the list can have at most {max_count} tasks")]
    TooManyTasks { max_count: usize },
    #[error("the task \"{0}\" is a duplicate")]
    DuplicateTask(String),
    #[error("{operation} needs items")]
    MissingItems { operation: &'static str },
    #[error("{operation} needs a task or a phase")]
    MissingTarget { operation: &'static str },
    #[error("no task has the text \"{0}\"")]
    TaskNotFound(String),
    #[error("{operation} applies to no task in the phase \"{phase}\"")]
    NoTaskInPhase { operation: &'static str, phase: String },
    #[error("the task \"{0}\" is not blocked")]
    NotBlocked(String),
    #[error("/todo {operation} takes a task's number, a part of its text, or a phase")]
    MissingReference { operation: &'static str },
    #[error("there is no task {0}")]
    NumberOutOfRange(usize),
    #[error("no task matches \"{0}\"")]
    NoMatch(String),
    #[error("\"{0}\" matches several tasks; use the task number")]
    AmbiguousMatch(String),
    #[error("not a task or a heading; start it with \"- \" or \"## \"")]
    UnrecognizedLine,
}

/// An error in one line of a Markdown checklist.
#[derive(Debug, thiserror::Error)]
#[error("line {line_number}: {source}")]
pub(crate) struct MarkdownError {
    pub(crate) line_number: usize,
    pub(crate) source: ListError,
}
