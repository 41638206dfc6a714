//! Child processes.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use ts_rs::TS;

/// Runs a program without a shell or standard input. Fails if it cannot start. Canceling the effect kills it.
#[derive(Serialize, TS)]
pub struct SpawnProcess {
    /// The executable.
    pub program: String,
    /// The arguments.
    pub args: Vec<String>,
    /// The working directory.
    pub cwd: String,
    /// Variables added to Pi's environment.
    pub env: BTreeMap<String, String>,
}

/// The response to [`SpawnProcess`].
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProcessOutput {
    /// The exit code, or `None` if a signal terminated the process.
    pub exit_code: Option<i64>,
    /// The standard output.
    pub stdout: String,
    /// The standard error.
    pub stderr: String,
}
