//! Spawns rtk with a timeout.

use std::collections::BTreeMap;
use std::time::Duration;

use runtime::effects::{ProcessOutput, SpawnProcess};
use runtime::{EffectError, SessionContext};

const MAX_STDERR_BYTES: usize = 200;

/// The failure of one rtk invocation.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum ProcessError {
    /// rtk applies Claude Code's permission rules.
    #[error("rtk exited with 2: a deny rule in its permission files matches")]
    Denied,
    #[error("rtk returned an empty response")]
    EmptyResponse,
    #[error("rtk exited with {exit_code}{}", format_stderr(.stderr))]
    Exited { exit_code: i64, stderr: String },
    #[error("rtk was terminated by a signal{}", format_stderr(.stderr))]
    Signaled { stderr: String },
    #[error("rtk could not be started: {0}")]
    Spawn(#[from] EffectError),
    #[error("rtk timed out after {} ms", .0.as_millis())]
    TimedOut(Duration),
}

impl ProcessError {
    /// Creates the error for a process that ended with an unexpected status.
    pub(crate) fn from_output(output: &ProcessOutput) -> Self {
        let stderr = output.stderr.trim().to_owned();
        match output.exit_code {
            Some(exit_code) => Self::Exited { exit_code, stderr },
            None => Self::Signaled { stderr },
        }
    }
}

fn format_stderr(stderr: &str) -> String {
    match stderr.lines().next() {
        Some(line) => format!(": {}", text::truncate_first_line(line, MAX_STDERR_BYTES)),
        None => String::new(),
    }
}

/// Runs the rtk at `binary_path` in the session's working directory, for at most `rtk.rewriteTimeout`.
pub(crate) async fn run_rtk(
    session: &SessionContext,
    binary_path: &str,
    arguments: &[&str],
) -> Result<ProcessOutput, ProcessError> {
    // One event handler may wait for both `--version` and `rewrite`.
    let timeout = session.settings().rtk.rewrite_timeout.min(session.capabilities().handler_timeout / 2);
    let spawn = SpawnProcess {
        program: binary_path.to_owned(),
        args: arguments.iter().map(|argument| (*argument).to_owned()).collect(),
        cwd: session.info().cwd.clone(),
        env: BTreeMap::new(),
    };
    let result = session.with_timeout(timeout, session.request(spawn)).await;
    Ok(result.ok_or(ProcessError::TimedOut(timeout))??)
}
