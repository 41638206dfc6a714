//! Parses the output of `rtk rewrite`.

use runtime::effects::ProcessOutput;
use serde::{Deserialize, Serialize};

use crate::process::ProcessError;

/// rtk's response for one command. The variant names are stored in the cache file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum RewriteResponse {
    /// The same words, prefixed with `rtk`.
    Rewrite,
    /// No rewrite.
    Declined,
    /// A rewrite with different words, such as `rtk lint` for `npm run lint`.
    Altered,
}

impl RewriteResponse {
    /// Exit codes 0 and 3 both mean success. They differ in whether a Claude Code allow rule matches `command`.
    pub(crate) fn parse(command: &str, output: &ProcessOutput) -> Result<Self, ProcessError> {
        match (output.exit_code, output.stdout.trim()) {
            (Some(0 | 3), "") => Err(ProcessError::EmptyResponse),
            (Some(0 | 3), rewritten) if rewritten.strip_prefix("rtk ") == Some(command) => Ok(Self::Rewrite),
            (Some(0 | 3), rewritten) if rewritten != command => Ok(Self::Altered),
            (Some(0 | 1 | 3), _) => Ok(Self::Declined),
            (Some(2), _) => Err(ProcessError::Denied),
            _ => Err(ProcessError::from_output(output)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_response(exit_code: Option<i64>, stdout: &str) -> Result<RewriteResponse, ProcessError> {
        let output = ProcessOutput { exit_code, stdout: stdout.into(), stderr: "panic\nbacktrace".into() };
        RewriteResponse::parse("ls -l", &output)
    }

    #[test]
    fn accepts_only_the_original_words_with_a_prefix() {
        assert_eq!(parse_response(Some(0), "rtk ls -l"), Ok(RewriteResponse::Rewrite));
        assert_eq!(parse_response(Some(3), "rtk ls -l\r\n"), Ok(RewriteResponse::Rewrite));
        assert_eq!(parse_response(Some(3), "ls -l"), Ok(RewriteResponse::Declined));
        assert_eq!(parse_response(Some(1), ""), Ok(RewriteResponse::Declined));
        assert_eq!(parse_response(Some(0), "rtk ls -l; rm x"), Ok(RewriteResponse::Altered));
    }

    #[test]
    fn reports_the_cause_of_a_failure() {
        assert_eq!(parse_response(Some(0), " \n"), Err(ProcessError::EmptyResponse));
        assert_eq!(parse_response(Some(2), ""), Err(ProcessError::Denied));
        assert_eq!(parse_response(Some(101), "rtk ls -l").unwrap_err().to_string(), "rtk exited with 101: panic");
        assert_eq!(parse_response(None, "").unwrap_err().to_string(), "rtk was terminated by a signal: panic");
    }
}
