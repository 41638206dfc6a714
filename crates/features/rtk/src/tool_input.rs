//! Reads the arguments of a bash tool call, whose schema depends on the host and on other extensions.

use runtime::{SessionInfo, paths};
use serde_json::Value;

use crate::rewrite::RewriteRequest;

/// The arguments that are checked or that do not affect execution. Any other argument with a non-default value, such as
/// `pty`, `async` or `host`, prevents a rewrite.
const KNOWN_ARGUMENTS: &[&str] =
    &["command", "timeout", "cwd", "env", "description", "intent", "reason", "title", "label", "i", "_i"];

/// Returns `None` unless `input` describes a local, foreground command.
pub(crate) fn parse_tool_input(info: &SessionInfo, input: &Value) -> Option<RewriteRequest> {
    let arguments = input.as_object()?;
    let has_unknown_argument =
        arguments.iter().any(|(name, value)| !is_default(value) && !KNOWN_ARGUMENTS.contains(&name.as_str()));
    let cwd = input["cwd"].as_str().unwrap_or_default();
    if has_unknown_argument || cwd.contains("://") {
        return None;
    }
    Some(RewriteRequest {
        line: input["command"].as_str()?.to_owned(),
        cwd: paths::resolve_input(info, cwd),
        has_timeout: !is_default(&input["timeout"]),
        variables: input["env"].as_object().into_iter().flat_map(|env| env.keys().cloned()).collect(),
    })
}

fn is_default(value: &Value) -> bool {
    value.is_null() || value == false || value == "" || value == "local"
}
