//! Runs shell commands through rtk, a program that shortens the output of other programs.
//!
//! Some of rtk's own rewrites change a command's result, so a command must pass three stages:
//!
//! 1. [`policy`] parses the line and checks each simple command against an allowlist, without I/O.
//! 2. `environment` checks the file system: that the program exists, and that no configuration file changes its output.
//! 3. `client` runs `rtk rewrite`, and accepts only the same words prefixed with `rtk`. Responses are cached on disk.
//!
//! The rewritten line is built by inserting the binary's path, so no text from rtk reaches the shell. `rewrite` runs
//! the stages, and `calls` matches each result to its rewrite and tells the model what rtk omitted.

mod cache;
mod cache_store;
mod calls;
mod client;
mod commands;
mod conflicts;
mod diagnostics;
mod environment;
mod feature;
mod gain;
mod notes;
mod output_analysis;
pub mod policy;
mod preview;
mod process;
mod response;
mod rewrite;
mod stats;
mod tool_input;
mod version;

pub use feature::RtkFeature;
pub use preview::{Action, CommandExplanation, Preview, preview_line};
