//! Reads rtk's own savings statistics with `rtk gain`.

use runtime::SessionContext;
use serde::Deserialize;

use crate::process::{ProcessError, run_rtk};

/// The runs that `rtk gain` includes.
#[derive(Clone, Copy, PartialEq, strum::Display)]
pub(crate) enum GainScope {
    #[strum(to_string = "this project")]
    Project,
    #[strum(to_string = "all projects")]
    Global,
}

/// The totals that rtk has recorded. It estimates a token as four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct GainSummary {
    #[serde(rename = "total_commands")]
    pub command_count: usize,
    #[serde(rename = "total_input")]
    pub input_tokens: i64,
    #[serde(rename = "total_output")]
    pub output_tokens: i64,
    #[serde(rename = "total_saved")]
    pub saved_tokens: i64,
}

#[derive(Deserialize)]
struct GainReport {
    summary: GainSummary,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum GainError {
    #[error("`rtk gain` failed: {0}")]
    Process(#[from] ProcessError),
    #[error("`rtk gain` returned invalid JSON: {0}")]
    InvalidOutput(#[from] serde_json::Error),
}

impl GainSummary {
    pub(crate) fn compute_saved_percent(&self) -> i64 {
        self.saved_tokens.saturating_mul(100).checked_div(self.input_tokens).unwrap_or(0)
    }
}

pub(crate) async fn read_gain(
    session: &SessionContext,
    binary_path: &str,
    scope: GainScope,
) -> Result<GainSummary, GainError> {
    let mut arguments = vec!["gain", "--format", "json"];
    if scope == GainScope::Project {
        arguments.push("--project");
    }
    let output = run_rtk(session, binary_path, &arguments).await?;
    if output.exit_code != Some(0) {
        return Err(ProcessError::from_output(&output).into());
    }
    Ok(serde_json::from_str::<GainReport>(&output.stdout)?.summary)
}
