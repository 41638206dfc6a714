//! The `retain`, `recall` and `reflect` tools.

use crate::backend::Backend;
use crate::recall_format::{MAX_TOOL_RESULT_TOKENS, format_fact_lines};
use crate::retain::RetainItem;
use futures_channel::oneshot;
use runtime::{FeatureResult, SessionContext};
use schemars::JsonSchema;
use serde::Deserialize;
use std::rc::Rc;

pub(crate) const TOOL_NAMES: [&str; 3] = ["retain", "recall", "reflect"];
const NO_MATCHES: &str = "Nothing in memory matches.";

#[derive(Deserialize, JsonSchema)]
pub(crate) struct QueryArguments {
    query: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolError {
    #[error("Memory is turned off.")]
    Disabled,
    #[error("query must contain at least one word.")]
    EmptyQuery,
}

impl QueryArguments {
    pub(crate) fn validate_query(&self) -> Result<&str, ToolError> {
        if self.query.contains(char::is_alphanumeric) { Ok(&self.query) } else { Err(ToolError::EmptyQuery) }
    }
}

pub(crate) async fn run_retain(
    session: &SessionContext,
    backend: Rc<dyn Backend>,
    items: Vec<RetainItem>,
) -> FeatureResult<String> {
    let has_secret = items.iter().any(|item| item.format_fact_text().contains(redact::MARK));
    // Aborting the tool must not release the file lock during a write, so the write runs as a task of its own.
    let (sender, receiver) = oneshot::channel();
    session.spawn(async move {
        // The receiver is gone if the tool was aborted.
        let _ = sender.send(backend.retain_items(items).await);
        Ok(())
    });
    let mut text = receiver.await??;
    if has_secret {
        // Otherwise the model would tell the user that their password is saved.
        text += " Secrets are never kept: each was saved as [redacted].";
    }
    Ok(text)
}

pub(crate) async fn run_recall(session: &SessionContext, backend: &dyn Backend, query: &str) -> FeatureResult<String> {
    let facts = backend.recall_facts(query).await?;
    let lines = format_fact_lines(&facts, "", MAX_TOOL_RESULT_TOKENS, session.redactor());
    Ok(if lines.is_empty() { NO_MATCHES.into() } else { lines.join("\n") })
}

pub(crate) async fn run_reflect(backend: &dyn Backend, query: &str) -> FeatureResult<String> {
    Ok(backend.answer_question(query).await?.unwrap_or_else(|| NO_MATCHES.into()))
}
