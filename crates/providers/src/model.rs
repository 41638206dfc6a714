//! Pi's model object, and the request options that affect caching.

use crate::pricing::Prices;
use serde::Deserialize;
use serde_with::DefaultOnError;

/// The fields of Pi's model object that affect cost. Missing, null or mistyped fields have their default value.
#[serde_with::apply(_ => #[serde_as(as = "DefaultOnError")])]
#[serde_with::serde_as]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Model {
    /// The provider id.
    pub provider: String,
    /// The model id.
    pub id: String,
    /// The display name, which identifies the model when `id` is a deployment name or an ARN.
    pub name: String,
    /// The wire protocol, such as `anthropic-messages`.
    pub api: String,
    /// The list prices.
    pub cost: Prices,
    /// The context window in tokens; 0 if unknown.
    pub context_window: f64,
    /// Whether the model can reason.
    pub reasoning: bool,
    /// The declared cache lifetimes. Pi warms only caches that declare one.
    pub prompt_cache: PromptCache,
    /// Protocol capabilities.
    pub compat: Compat,
}

/// Pi's `model.promptCache`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct PromptCache {
    /// The lifetime in seconds with [`CacheRetention::Short`].
    pub short: Option<f64>,
    /// The lifetime in seconds with [`CacheRetention::Long`].
    pub long: Option<f64>,
}

/// The fields of Pi's `model.compat` that affect caching and reasoning.
#[serde_with::apply(_ => #[serde_as(as = "DefaultOnError")])]
#[serde_with::serde_as]
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Compat {
    /// `anthropic` if a chat completions route accepts `cache_control`.
    pub cache_control_format: Option<String>,
    /// Whether an OpenAI Responses route accepts explicit cache options.
    pub supports_explicit_prompt_cache_mode: bool,
    /// Whether the route accepts [`CacheRetention::Long`]. Pi's default is `true`.
    pub supports_long_cache_retention: Option<bool>,
    /// Whether the reasoning effort can change during a conversation.
    pub supports_mid_convo_effort: bool,
}

/// The value of `PI_CACHE_RETENTION`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CacheRetention {
    /// Pi's default.
    #[default]
    Short,
    /// One hour on Claude; 24 hours on GPT before 5.6.
    Long,
}

/// Properties of a request that are not in the model object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RequestOptions {
    /// The requested cache retention.
    pub retention: CacheRetention,
    /// Whether the credential is an OAuth token rather than an API key.
    pub is_oauth: bool,
}
