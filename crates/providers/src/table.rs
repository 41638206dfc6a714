//! The provider table. `docs/reference/providers.md` lists its rules and their sources.

use crate::family::{Family, Version, identify_family};
use crate::model::{CacheRetention, Model, RequestOptions};
use crate::profile::ReasoningRetention::{AllTurns, CurrentTurn};
use crate::profile::{BreakpointFormat, CacheKind, Profile};
use std::time::Duration;

const ONE_HOUR: Duration = Duration::from_hours(1);

/// An unlisted model. No common provider expires a cache within five minutes, and few retain one beyond an hour.
const DEFAULT: Profile = Profile {
    cache_kind: CacheKind::Prefix,
    cache_lifetime: Duration::from_mins(5),
    max_cache_lifetime: ONE_HOUR,
    writes_one_hour_cache: false,
    supports_one_hour_cache: false,
    breakpoint_format: None,
    reasoning_retention: AllTurns,
    binds_reasoning: false,
    requires_reasoning: false,
    call_tokens: 20,
    result_tokens: 10,
};
const CLAUDE: Profile = Profile {
    cache_kind: CacheKind::Breakpoint,
    max_cache_lifetime: Duration::from_mins(5),
    call_tokens: 55,
    result_tokens: 25,
    ..DEFAULT
};
const GPT_5_6: Profile =
    Profile { cache_kind: CacheKind::RequestEnd, cache_lifetime: Duration::from_mins(30), ..DEFAULT };

/// The first row whose family matches and whose version is at most the model's applies. A future version therefore
/// inherits the behavior of the newest listed one.
const TABLE: [(Family, Version, Profile); 16] = [
    (Family::ClaudeFable, (5, 1), Profile { binds_reasoning: true, ..CLAUDE }),
    (Family::ClaudeFable, (0, 0), CLAUDE),
    (Family::ClaudeOpus, (5, 5), Profile { binds_reasoning: true, ..CLAUDE }),
    (Family::ClaudeOpus, (4, 5), CLAUDE),
    (Family::ClaudeOpus, (0, 0), Profile { reasoning_retention: CurrentTurn, ..CLAUDE }),
    (Family::ClaudeSonnet, (5, 5), Profile { binds_reasoning: true, ..CLAUDE }),
    (Family::ClaudeSonnet, (4, 6), CLAUDE),
    (Family::ClaudeSonnet, (0, 0), Profile { reasoning_retention: CurrentTurn, ..CLAUDE }),
    (Family::ClaudeHaiku, (5, 5), Profile { binds_reasoning: true, ..CLAUDE }),
    (Family::ClaudeHaiku, (0, 0), Profile { reasoning_retention: CurrentTurn, ..CLAUDE }),
    (Family::Gpt, (6, 2), Profile { binds_reasoning: true, ..GPT_5_6 }),
    (Family::Gpt, (5, 6), GPT_5_6),
    (Family::Gpt, (0, 0), Profile { reasoning_retention: CurrentTurn, ..DEFAULT }),
    (Family::Gemini, (3, 5), DEFAULT),
    (Family::Gemini, (0, 0), Profile { reasoning_retention: CurrentTurn, ..DEFAULT }),
    (Family::DeepSeek, (0, 0), Profile { requires_reasoning: true, ..DEFAULT }),
];

impl Model {
    /// Returns the behavior of this model for requests with `options`.
    pub fn get_profile(&self, options: RequestOptions) -> Profile {
        let mut profile = self.find_family_profile().unwrap_or(DEFAULT);
        profile.breakpoint_format = self.find_breakpoint_format(profile.cache_kind, options);
        let accepts_long_retention = self.compat.supports_long_cache_retention.unwrap_or(true);
        let is_long = options.retention == CacheRetention::Long && accepts_long_retention;

        let has_lifetime_control = profile.breakpoint_format.is_some() || self.prompt_cache.long.is_some();
        profile.supports_one_hour_cache =
            profile.cache_kind == CacheKind::Breakpoint && has_lifetime_control && accepts_long_retention;
        profile.writes_one_hour_cache = is_long && profile.supports_one_hour_cache;
        if profile.writes_one_hour_cache {
            profile.cache_lifetime = ONE_HOUR;
            profile.max_cache_lifetime = ONE_HOUR;
        } else if is_long && profile.cache_kind == CacheKind::Prefix && self.api.starts_with("openai-") {
            // Pi sends `prompt_cache_retention: "24h"`, which is an upper bound.
            profile.max_cache_lifetime = Duration::from_hours(24);
        }

        let declared_seconds = if is_long { self.prompt_cache.long } else { self.prompt_cache.short };
        if let Some(lifetime) = declared_seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
            profile.cache_lifetime = lifetime;
            profile.max_cache_lifetime = lifetime;
        }
        profile
    }

    fn find_family_profile(&self) -> Option<Profile> {
        let (family, version) = identify_family(&self.id).or_else(|| identify_family(&self.name))?;
        let row = TABLE.iter().find(|(row_family, min_version, _)| *row_family == family && version >= *min_version);
        row.map(|(.., profile)| *profile)
    }

    /// On Claude, a route accepts an additional breakpoint if Pi sends its own there. On GPT, only routes that declare
    /// explicit cache options do, and they reject them with a ChatGPT sign-in.
    fn find_breakpoint_format(&self, cache_kind: CacheKind, options: RequestOptions) -> Option<BreakpointFormat> {
        let accepts_cache_control = match &self.compat.cache_control_format {
            Some(format) => format == "anthropic",
            None => self.provider == "openrouter" && self.id.starts_with("anthropic/"),
        };
        let accepts_explicit_mode = self.compat.supports_explicit_prompt_cache_mode && !options.is_oauth;
        match (cache_kind, self.api.as_str()) {
            (CacheKind::Breakpoint, "anthropic-messages") => Some(BreakpointFormat::AnthropicMessages),
            (CacheKind::Breakpoint, "bedrock-converse-stream") => Some(BreakpointFormat::BedrockConverse),
            (CacheKind::Breakpoint, "openai-completions") if accepts_cache_control => {
                Some(BreakpointFormat::ChatCompletions)
            }
            (CacheKind::RequestEnd, "openai-responses") if accepts_explicit_mode => {
                Some(BreakpointFormat::OpenAiResponses)
            }
            _ => None,
        }
    }
}
