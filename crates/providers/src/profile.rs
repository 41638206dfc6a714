//! The cache and reasoning behavior of one model on one route.

use std::time::Duration;

/// The maximum number of cache breakpoints in a request, including Pi's own and OpenAI's implicit one.
pub const MAX_BREAKPOINTS: usize = 4;
/// The number of positions that a provider searches backward from a breakpoint for a cache entry.
pub const LOOKBACK_POSITIONS: usize = 20;

/// Determines which part of a prompt is still cached after an edit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CacheKind {
    /// Any unchanged prefix is cached.
    Prefix,
    /// Claude. Entries exist only at the breakpoints of earlier requests, and are found only within
    /// [`LOOKBACK_POSITIONS`] of a current breakpoint. A run of tool calls is one position, as is a run of results.
    Breakpoint,
    /// GPT-5.6 and later. Entries exist at the end of each earlier request, of which the latest [`LOOKBACK_POSITIONS`]
    /// are searched, and at explicit breakpoints.
    RequestEnd,
}

/// The syntax of a cache breakpoint in a request payload.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BreakpointFormat {
    /// `cache_control` on a content block of the Anthropic Messages API.
    AnthropicMessages,
    /// `cache_control` on a text part of a chat completions message.
    ChatCompletions,
    /// A `cachePoint` block of the Bedrock Converse API.
    BedrockConverse,
    /// `prompt_cache_breakpoint` on a content part of the OpenAI Responses API.
    OpenAiResponses,
}

/// How long a response's reasoning remains in the billed prompt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReasoningRetention {
    /// Until the next user prompt.
    CurrentTurn,
    /// As long as its message is sent.
    AllTurns,
}

/// The behavior of one model on one route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    /// Which part of a prompt is still cached after an edit.
    pub cache_kind: CacheKind,
    /// The idle time, from the start of the previous request, within which the cache is expected to be warm.
    pub cache_lifetime: Duration,
    /// The idle time after which the cache is expected to be cold. Between the two lifetimes its state is unknown.
    pub max_cache_lifetime: Duration,
    /// Whether cache writes have a one-hour lifetime, at twice the input price.
    pub writes_one_hour_cache: bool,
    /// Whether `PI_CACHE_RETENTION=long` selects one-hour writes on this route.
    pub supports_one_hour_cache: bool,
    /// The format of an additional breakpoint; `None` if the route needs none or is not known to accept one.
    pub breakpoint_format: Option<BreakpointFormat>,
    /// How long reasoning remains in the billed prompt.
    pub reasoning_retention: ReasoningRetention,
    /// Whether an edit invalidates all reasoning that follows it.
    pub binds_reasoning: bool,
    /// Whether the provider rejects a tool-calling message whose reasoning was removed.
    pub requires_reasoning: bool,
    /// The tokens that the provider adds around each tool call.
    pub call_tokens: usize,
    /// The tokens that the provider adds around each tool result.
    pub result_tokens: usize,
}
