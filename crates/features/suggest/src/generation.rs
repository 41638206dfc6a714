//! Generates one suggestion: loads the configuration, calls the model and filters its reply.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use runtime::effects::{AppendFile, CallModel, ModelInfo};
use runtime::{EffectError, Notice, SessionContext, encode_payload, paths};
use serde::Serialize;
use settings::{Settings, SuggestionDisplay};

use crate::config_loader::{ConfigLoader, format_model_name};
use crate::excerpt::build_excerpt;
use crate::filter::{Rejection, filter_reply};
use crate::payloads::{Run, ShowSuggestion, WatchEditor};
use crate::review::requires_review;
use crate::usage::{USAGE_KIND, UsageTotals};

const MODEL_TIMEOUT: Duration = Duration::from_secs(30);
const DEBUG_ENV_NAME: &str = "PI_PROMPT_SUGGESTIONS_DEBUG";
const DEBUG_LOG_NAME: &str = "next-suggestion-debug.log";

/// The reason why a run has no suggestion.
#[derive(Debug, thiserror::Error)]
pub(crate) enum GenerationError {
    #[error("skipped: the run did not end with an answer")]
    NoFinalReply,
    #[error("skipped: turned off")]
    Disabled,
    #[error("skipped: no model is available")]
    NoModel,
    #[error("skipped: Pi or the editor is in use")]
    EditorInUse,
    #[error("{model_name} failed: {source}")]
    CallFailed { model_name: String, source: CallError },
    #[error("rejected, because {rejection}: {reply}")]
    Rejected { rejection: Rejection, reply: String },
    #[error(transparent)]
    Effect(#[from] EffectError),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CallError {
    #[error("no response within {} seconds", MODEL_TIMEOUT.as_secs())]
    Timeout,
    /// A truncated instruction can have a different meaning, so it is never shown.
    #[error("the reply exceeded the token limit; increase suggestions.maxTokens")]
    Truncated,
    #[error("{redacted_message}")]
    Provider { redacted_message: String },
}

pub(crate) struct Generator {
    session: SessionContext,
    pub(crate) usage: RefCell<UsageTotals>,
    /// Suppresses repeated warnings until a call succeeds.
    has_reported_failure: Cell<bool>,
}

impl Generator {
    pub(crate) fn new(session: SessionContext) -> Self {
        Self { session, usage: RefCell::default(), has_reported_failure: Cell::default() }
    }

    pub(crate) async fn generate_suggestion(&self, run: &Run) -> Result<ShowSuggestion, GenerationError> {
        // Pi must finish settling before its idle state is checked.
        self.session.yield_to_host().await;
        let final_reply = run.get_final_reply().ok_or(GenerationError::NoFinalReply)?;

        let mut loader = ConfigLoader::new(&self.session);
        let config = loader.load_config(&self.session.settings()).await;
        let model = loader.resolve_model(&config).await;
        loader.emit_warnings();
        if !config.is_enabled() {
            return Err(GenerationError::Disabled);
        }
        let model = model.ok_or(GenerationError::NoModel)?;

        self.check_editor_is_idle().await?;
        let excerpt = build_excerpt(run, final_reply, self.session.redactor());
        let reply = self.request_prediction(model, excerpt, &config.settings).await?;
        let settings = &config.settings.suggestions;
        let text = match filter_reply(&reply, settings.max_chars as usize) {
            Ok(text) => text,
            Err(rejection) => return Err(GenerationError::Rejected { rejection, reply }),
        };
        let suggestion = ShowSuggestion {
            text: text.into(),
            is_below_editor: settings.display == SuggestionDisplay::BelowEditor,
            accepts_tab: settings.accept_tab,
            requires_review: requires_review(text, final_reply),
        };
        self.check_editor_is_idle().await?;
        Ok(suggestion)
    }

    async fn check_editor_is_idle(&self) -> Result<(), GenerationError> {
        let is_idle = self.session.request(WatchEditor {}).await?;
        if is_idle { Ok(()) } else { Err(GenerationError::EditorInUse) }
    }

    /// Returns the reply of `model` to `excerpt`. The first of consecutive failures is displayed as a warning.
    async fn request_prediction(
        &self,
        model: ModelInfo,
        excerpt: String,
        settings: &Settings,
    ) -> Result<String, GenerationError> {
        let model_name = format_model_name(&model);
        log_debug_event(&self.session, &format!("asking {model_name}"), Some(DebugDetails { sent: &excerpt }));
        let request = CallModel {
            provider: model.provider,
            id: model.id,
            system_prompt: prompts::suggest::format_system_prompt(settings.suggestions.max_chars),
            user_message: excerpt,
            max_tokens: settings.suggestions.max_tokens,
            usage_kind: USAGE_KIND,
        };
        let result =
            self.call_model(request).await.map_err(|source| GenerationError::CallFailed { model_name, source });
        let was_reported = self.has_reported_failure.replace(result.is_err());
        if let Err(error) = &result
            && !was_reported
        {
            self.session.warn(format!("suggestions: {error}"));
        }
        result
    }

    async fn call_model(&self, request: CallModel) -> Result<String, CallError> {
        let create_provider_error =
            |message: &str| CallError::Provider { redacted_message: self.session.redactor().redact(message).into() };
        let result = self.session.with_timeout(MODEL_TIMEOUT, self.session.request(request)).await;
        let response = result.ok_or(CallError::Timeout)?.map_err(|error| create_provider_error(&error.message))?;
        self.usage.borrow_mut().record_call(response.token_count, response.cost_usd);
        match response.error {
            Some(message) => Err(create_provider_error(&message)),
            None if response.is_truncated => Err(CallError::Truncated),
            None => Ok(response.text),
        }
    }
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct DebugDetails<'a> {
    sent: &'a str,
}

/// One line of the debug log.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DebugRecord<'a> {
    time_ms: i64,
    event: &'a str,
    details: Option<DebugDetails<'a>>,
}

/// Appends `event` to the debug log and displays it, if `DEBUG_ENV_NAME` is set to 1.
pub(crate) fn log_debug_event(session: &SessionContext, event: &str, details: Option<DebugDetails>) {
    let info = session.info();
    if info.get_env(DEBUG_ENV_NAME) != Some("1") {
        return;
    }
    let record = encode_payload(DebugRecord { time_ms: session.now().as_millisecond(), event, details });
    session.send(AppendFile { path: paths::join(&info.cwd, DEBUG_LOG_NAME), text: format!("{record}\n") });
    session.notify(Notice::info(format!("suggestion {event}")).with_details(details));
}
