//! Makes background model calls within the daily quota, and records their cost.

use super::error::SummarizeError;
use super::files::ProjectFiles;
use super::model_output::ReplyError;
use super::quota::{reserve_quota, settle_reservation};
use crate::usage::{ModelUsage, SessionUsage};
use runtime::effects::{CallModel, FindModel, ModelInfo};
use std::cell::Cell;
use std::time::Duration;
use text::{single_line, truncate_middle};
use transcript::estimate_tokens;

const CALL_TIMEOUT: Duration = Duration::from_mins(3);
const MIN_INPUT_TOKENS: u64 = 500;
const MAX_INPUT_TOKENS: u64 = 24_000;
const MAX_OUTPUT_TOKENS: usize = 4096;
const MAX_ERROR_BYTES: usize = 200;

pub(super) struct ModelClient {
    files: ProjectFiles,
    session_usage: SessionUsage,
    /// Once set, no further call is started.
    pub is_closed: Cell<bool>,
}

impl ModelClient {
    pub(super) fn new(files: ProjectFiles, session_usage: SessionUsage) -> Self {
        Self { files, session_usage, is_closed: Cell::new(false) }
    }

    /// Returns the model that `memory.model` names, or else `default_name`, or else the active model.
    pub(super) async fn resolve_model(&self, default_name: Option<String>) -> Result<ModelInfo, SummarizeError> {
        let session = &self.files.session;
        let configured_name = session.settings().memory.model.clone();
        let name = if configured_name.is_empty() { default_name } else { Some(configured_name) };
        let model = session.request(FindModel { name: name.clone() }).await?.filter(|model| model.is_signed_in);
        model.ok_or_else(|| SummarizeError::ModelUnavailable(name.unwrap_or_else(|| "the active model".into())))
    }

    /// Returns the maximum input of one call: a third of the context window or of the daily quota.
    pub(super) fn get_max_input_tokens(&self, model: &ModelInfo) -> usize {
        let daily_tokens = u64::from(self.files.session.settings().memory.daily_tokens);
        (model.context_window.min(daily_tokens) / 3).clamp(MIN_INPUT_TOKENS, MAX_INPUT_TOKENS) as usize
    }

    /// Returns the text of the model's reply, and adds the call to `run_usage`.
    pub(super) async fn call_model(
        &self,
        model: &ModelInfo,
        system_prompt: &str,
        user_message: String,
        run_usage: &mut ModelUsage,
    ) -> Result<String, SummarizeError> {
        let session = &self.files.session;
        if self.is_closed.get() {
            return Err(SummarizeError::Closed);
        }
        let max_tokens = self.get_max_input_tokens(model).min(MAX_OUTPUT_TOKENS);
        // Some providers count 1.5 times as many tokens as the estimate.
        let max_input_tokens = (estimate_tokens(system_prompt) + estimate_tokens(&user_message)) * 3 / 2;
        let reservation = reserve_quota(session, (max_input_tokens + max_tokens) as u64).await?;
        let reservation = reservation.ok_or(SummarizeError::QuotaExceeded)?;

        let request = CallModel {
            provider: model.provider.clone(),
            id: model.id.clone(),
            system_prompt: system_prompt.into(),
            user_message,
            max_tokens: max_tokens as u32,
            usage_kind: "memory",
        };
        let result = session.with_timeout(CALL_TIMEOUT, session.request(request)).await;
        let usage = match &result {
            Some(Ok(response)) => ModelUsage::from_response(response),
            _ => ModelUsage { call_count: 1, ..ModelUsage::default() },
        };
        run_usage.add_usage(usage);
        self.session_usage.record_call(session, usage);
        settle_reservation(session, reservation, usage.token_count).await?;
        self.files.update_progress(|progress| progress.usage.add_usage(usage)).await?;

        let response =
            result.ok_or(SummarizeError::Timeout)?.map_err(|error| self.create_provider_error(&error.message))?;
        match response.error {
            Some(message) => Err(self.create_provider_error(&message)),
            None if response.is_truncated => Err(ReplyError::Truncated.into()),
            None => Ok(response.text),
        }
    }

    fn create_provider_error(&self, message: &str) -> SummarizeError {
        let message = single_line(&self.files.session.redactor().redact(message));
        SummarizeError::Provider(truncate_middle(&message, MAX_ERROR_BYTES).into_owned())
    }
}
