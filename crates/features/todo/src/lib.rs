//! The todo list, which the model maintains through a tool and the user edits through `/todo`.
//!
//! A `TodoList` is a sequence of tasks grouped by phase. It changes only through an `Operation`, which returns a new
//! list or an error. Each change is stored in the session as a `Snapshot`, and the list of a branch is its snapshot
//! with the highest revision.
//!
//! A `ReminderTracker` follows one prompt. It decides when the model receives a hidden progress reminder during
//! the run, or a visible reminder when it stops with open tasks.

mod commands;
mod error;
mod feature;
mod history;
mod list;
mod markdown;
mod operation;
mod payloads;
mod question_detection;
mod reminders;
mod snapshot;
mod task_reference;
mod tool;
mod tracker;
mod view;

pub use feature::TodoFeature;

/// The name of the model's tool.
const TOOL_NAME: &str = "todo";
