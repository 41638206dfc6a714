//! The interface of a memory backend.

use crate::fact::Fact;
use crate::retain::RetainItem;
use jiff::Timestamp;
use runtime::{Diagnostic, FeatureResult, async_trait};
use serde::Deserialize;
use std::time::Duration;
use ts_rs::TS;

/// The maximum time that a backend may block a prompt or shutdown. The end-to-end limit is 1.5 s.
pub(crate) const BLOCKING_TIMEOUT: Duration = Duration::from_millis(1200);

/// A completed prompt or reply.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ConversationMessage {
    pub is_from_user: bool,
    pub text: String,
    #[serde(rename = "timestampMs", with = "jiff::fmt::serde::timestamp::millisecond::required")]
    #[ts(type = "number")]
    pub timestamp: Timestamp,
}

/// The first facts of a listing.
#[derive(Default)]
pub(crate) struct FactPage {
    pub facts: Vec<Fact>,
    pub total_count: usize,
}

pub(crate) enum ForgetOutcome {
    Forgotten,
    /// Nothing was removed, because these facts are nested under a requested one.
    HasDependents(Vec<Fact>),
}

/// Stores and finds the facts of one project.
#[async_trait(?Send)]
pub(crate) trait Backend {
    /// Describes where the facts are stored.
    fn describe_location(&self) -> String;

    /// Describes what [`Backend::clear_facts`] erases, for the confirmation.
    fn describe_clear_effect(&self) -> String;

    /// Returns whether a background task may still add facts to the recall queue.
    fn is_learning(&self) -> bool {
        false
    }

    /// Returns whether `prompt` should start the session's initial recall.
    fn should_recall_initially(&self, _prompt: &str) -> bool {
        true
    }

    /// Handles the user's `prompt` before the model receives it.
    fn on_prompt(&self, _prompt: &str) {}

    /// Handles a completed message. Called only for a backend that records the conversation.
    async fn on_message(&self, _message: ConversationMessage) {}

    /// Handles the end of an agent run. Called only for a backend that records the conversation.
    async fn on_run_settled(&self) {}

    /// Handles a move to another branch of the session.
    async fn on_branch_changed(&self) -> FeatureResult {
        Ok(())
    }

    /// Returns the facts for a session that starts with `prompt`, most important first.
    async fn recall_initial_facts(&self, prompt: &str) -> FeatureResult<Vec<Fact>>;

    /// Stores `items` and returns the result text of the `retain` tool.
    async fn retain_items(&self, items: Vec<RetainItem>) -> FeatureResult<String>;

    /// Returns the best matches for `query`, for the model.
    async fn recall_facts(&self, query: &str) -> FeatureResult<Vec<Fact>>;

    /// Returns the result text of the `reflect` tool, or `None` if nothing matches `query`.
    async fn answer_question(&self, query: &str) -> FeatureResult<Option<String>>;

    /// Returns the first `limit` facts. Like the two methods below, it returns only facts that can be forgotten.
    async fn list_facts(&self, limit: usize) -> FeatureResult<FactPage>;

    /// Returns the best matches for `query`, for the user.
    async fn search_facts(&self, query: &str) -> FeatureResult<Vec<Fact>>;

    /// Returns the facts whose id starts with any of `id_prefixes`.
    async fn find_facts_by_id(&self, id_prefixes: &[&str]) -> FeatureResult<Vec<Fact>>;

    /// Removes `facts` permanently.
    async fn forget_facts(&self, facts: &[Fact]) -> FeatureResult<ForgetOutcome>;

    /// Erases all of the project's facts.
    async fn clear_facts(&self) -> FeatureResult;

    /// Completes the pending background work now, and returns a one-line summary.
    async fn run_sync(&self) -> FeatureResult<String>;

    /// Returns the lines of `/memory stats`.
    async fn format_stats(&self) -> FeatureResult<Vec<String>>;

    /// Runs the checks of `/memory diagnose`.
    async fn run_diagnostics(&self) -> Vec<Diagnostic>;

    /// Stops the background work and releases the locks, after a settings change.
    async fn close(&self) -> FeatureResult;

    /// Finishes what it can within [`BLOCKING_TIMEOUT`], before Pi exits.
    async fn shutdown(&self) -> FeatureResult;
}
