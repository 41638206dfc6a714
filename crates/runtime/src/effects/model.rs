//! Model calls outside the conversation.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Returns a model from Pi's catalog, or `None` if it is unknown.
#[derive(Serialize, TS)]
pub struct FindModel {
    /// `provider/modelId`, or `None` for the session's active model.
    pub name: Option<String>,
}

/// Returns the models whose provider has credentials.
#[derive(Serialize, TS)]
pub struct ListModels {}

/// A model in Pi's catalog.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelInfo {
    /// The provider's name.
    pub provider: String,
    /// The model's id at that provider.
    pub id: String,
    /// Whether the provider has credentials.
    pub is_signed_in: bool,
    /// The context window in tokens.
    pub context_window: u64,
}

/// Sends one request with minimal reasoning. Its usage is added to Pi's totals where the host supports that.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallModel {
    /// The provider's name.
    pub provider: String,
    /// The model's id.
    pub id: String,
    /// The system prompt.
    pub system_prompt: String,
    /// The only user message.
    pub user_message: String,
    /// The output limit.
    pub max_tokens: u32,
    /// The `kind` of the usage entry in the session.
    pub usage_kind: &'static str,
}

/// The response to [`CallModel`].
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelResponse {
    /// The text of the reply.
    pub text: String,
    /// The reason if the request failed or was aborted. Such a request may still be billed.
    pub error: Option<String>,
    /// Whether the reply stopped at `max_tokens`.
    pub is_truncated: bool,
    /// The input and output tokens.
    pub token_count: u64,
    /// The cost in US dollars.
    pub cost_usd: f64,
}
