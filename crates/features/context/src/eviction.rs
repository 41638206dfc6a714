//! The batch lifecycle: planning before a request, and rollback if the provider refuses that request.

use crate::ContextFeature;
use crate::edits::EditError;
use crate::request_state::RequestState;
use context_engine::{BatchRecord, Breakpoint, RequestContext};
use providers::{BreakpointFormat, MAX_BREAKPOINTS, Refusal, classify_refusal};
use runtime::{FeatureResult, Notice};
use serde::{Deserialize, Serialize};
use settings::ContextLevel;
use ts_rs::TS;

/// Pi is about to build a request.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TurnStart {
    is_first_of_run: bool,
}

/// The breakpoints to add to every payload until the next turn starts.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BreakpointPlan {
    format: PayloadFormat,
    breakpoints: Vec<Breakpoint>,
    /// The provider's limit, including Pi's own breakpoints.
    max_count: usize,
}

/// [`BreakpointFormat`] in the protocol.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
enum PayloadFormat {
    AnthropicMessages,
    ChatCompletions,
    BedrockConverse,
    OpenAiResponses,
}

impl From<BreakpointFormat> for PayloadFormat {
    fn from(format: BreakpointFormat) -> Self {
        match format {
            BreakpointFormat::AnthropicMessages => Self::AnthropicMessages,
            BreakpointFormat::ChatCompletions => Self::ChatCompletions,
            BreakpointFormat::BedrockConverse => Self::BedrockConverse,
            BreakpointFormat::OpenAiResponses => Self::OpenAiResponses,
        }
    }
}

#[derive(Serialize)]
struct RefusalDetails {
    error: String,
}

impl ContextFeature {
    /// Saves the batches that are due before the turn's request, and returns the request's breakpoints.
    pub(crate) async fn handle_turn_start(&self, turn: TurnStart) -> FeatureResult<Option<BreakpointPlan>> {
        let state = self.prepare_planning().await?;
        self.warn_if_hidden_text_is_unreachable(&state);
        let request = RequestContext { is_between_runs: turn.is_first_of_run, ..state.to_context() };
        let repair = self.engine.borrow().plan_reference_repair(&request);
        if let Some(batch) = repair {
            self.save_batch(batch, &state).await?;
        }
        let eviction = self.can_evict(&state).then(|| self.engine.borrow().plan_eviction(&request));
        if let Some(batch) = eviction.flatten() {
            self.save_batch(batch, &state).await?;
        }
        Ok(self.plan_breakpoints(&request))
    }

    /// Returns whether steps may be evicted without a command.
    pub(crate) fn can_evict(&self, state: &RequestState) -> bool {
        let is_deep = self.session.settings().context.level == ContextLevel::Deep;
        if is_deep && !state.can_append_edits() {
            self.session.warn_once(EditError::Unsupported.to_string());
            return false;
        }
        is_deep && state.is_expand_active() && !self.refusals.get().is_batch_refused
    }

    fn plan_breakpoints(&self, request: &RequestContext) -> Option<BreakpointPlan> {
        let engine = self.engine.borrow();
        if engine.get_breakpoints().is_empty() || self.refusals.get().is_breakpoint_refused {
            return None;
        }
        let format = engine.resolve_profile(request).breakpoint_format?.into();
        Some(BreakpointPlan { format, breakpoints: engine.get_breakpoints().to_vec(), max_count: MAX_BREAKPOINTS })
    }

    /// Reverts the breakpoints or the batch that may have caused `error`. Returns whether to send the request again.
    pub(crate) async fn handle_request_failure(&self, error: String) -> FeatureResult<bool> {
        let Some(refusal) = classify_refusal(&error) else { return Ok(false) };
        let state = self.prepare_planning().await?;
        let request = state.to_context();
        let details = RefusalDetails { error };
        if refusal == Refusal::Breakpoint && self.plan_breakpoints(&request).is_some() {
            let summary = "context: the provider refused a cache breakpoint; retrying, and sending no more of them";
            let record = BatchRecord { refused_breakpoint: true, ..BatchRecord::default() };
            self.session.notify(Notice::warning(summary).with_details(details).with_details(record));
            self.sync_engine().await?;
            return Ok(true);
        }
        let Some(batch) = self.engine.borrow().plan_rollback(&request) else { return Ok(false) };
        let summary = "context: the provider refused a batch; retrying without it, and this session stays at lean";
        self.save_batch_with_notice(batch, Notice::warning(summary).with_details(details), &state).await?;
        Ok(true)
    }
}
