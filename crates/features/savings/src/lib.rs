//! `/optimizer savings` and `/optimizer report`: replays the user's session files and presents the result.
//!
//! The `replay` crate computes the figures. This crate finds and reads the files, formats the result for the terminal,
//! and writes the HTML report.

mod effects;
mod error;
mod feature;
mod replay_task;
mod report_file;
mod scope;
mod summary;

pub use feature::SavingsFeature;
pub use replay::MessageComparison;
