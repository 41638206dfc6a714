//! [`SessionContext`], with one file for each group of its methods.

mod commands;
mod context;
mod notices;
mod tool_results;
mod tools;

pub(crate) use commands::{CommandInvocation, RegisterCommand};
pub use context::SessionContext;
pub(crate) use notices::AppendNotice;
pub(crate) use tool_results::ToolResultPatch;
pub use tools::ToolRegistrationError;
pub(crate) use tools::{FindToolOwner, SetTool};
