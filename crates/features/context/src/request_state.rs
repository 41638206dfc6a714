//! The model and settings that apply to the next request.

use crate::ContextFeature;
use context_engine::{EXPAND, ProtectionRules, RequestContext};
use jiff::Timestamp;
use providers::{CacheRetention, Model, RequestOptions};
use runtime::EffectError;
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use ts_rs::TS;

/// Returns the host state that planning depends on.
#[derive(Serialize, TS)]
pub(crate) struct ReadRequestState {}

/// The response to [`ReadRequestState`].
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HostRequestState {
    #[ts(type = "unknown")]
    model: Model,
    is_oauth: bool,
    /// Pi's `compaction.reserveTokens` for the model.
    reserve_tokens: usize,
    active_tools: Vec<String>,
    /// Whether the host's session manager has `appendContextEdit`.
    can_append_edits: bool,
    /// Whether no run is in progress.
    is_idle: bool,
}

/// The owner of the values that a [`RequestContext`] borrows.
pub(crate) struct RequestState {
    host: HostRequestState,
    retention: CacheRetention,
    now: Timestamp,
    budget_tokens: usize,
    protection: Rc<ProtectionRules>,
}

impl RequestState {
    /// Returns the engine's input for a request that follows a prompt.
    pub(crate) fn to_context(&self) -> RequestContext<'_> {
        RequestContext {
            model: &self.host.model,
            options: RequestOptions { retention: self.retention, is_oauth: self.host.is_oauth },
            now: self.now,
            is_between_runs: true,
            reserve_tokens: self.host.reserve_tokens,
            budget_tokens: self.budget_tokens,
            protection: &self.protection,
        }
    }

    pub(crate) fn is_expand_active(&self) -> bool {
        self.host.active_tools.iter().any(|tool| tool == EXPAND)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.host.is_idle
    }

    pub(crate) fn can_append_edits(&self) -> bool {
        self.host.can_append_edits
    }
}

impl ContextFeature {
    /// Synchronizes the engine and returns the state of the next request.
    pub(crate) async fn prepare_planning(&self) -> Result<RequestState, EffectError> {
        let host = self.session.request(ReadRequestState {}).await?;
        self.cache_history.borrow_mut().set_model(&host.model);
        self.sync_engine().await?;
        let is_long = self.session.info().get_env("PI_CACHE_RETENTION") == Some("long");
        Ok(RequestState {
            host,
            retention: if is_long { CacheRetention::Long } else { CacheRetention::Short },
            now: self.session.now(),
            budget_tokens: self.session.settings().context.budget as usize,
            protection: self.protection.borrow().clone(),
        })
    }
}
