//! The state of the provider's prompt cache, inferred from recorded usage.

use jiff::Timestamp;
use providers::{CacheRetention, Model, Profile, Rates, RequestOptions, reports_dropped_reasoning};
use std::time::Duration;
use transcript::Message;

/// No common provider expires a cache sooner, so a miss after a shorter idle time is not an expiration.
const MIN_CACHE_LIFETIME: Duration = Duration::from_mins(5);
/// The limit for extrapolating a lifetime from observed hits.
const MAX_EXTRAPOLATED_LIFETIME: Duration = Duration::from_hours(1);
/// Assuming a cold cache incorrectly costs a rewrite, so a cache that outlived its lifetime is given this margin.
const LIFETIME_EXTRAPOLATION_FACTOR: u32 = 3;
/// Providers do not cache smaller prompts.
const MIN_CACHEABLE_TOKENS: f64 = 4096.0;
/// This many consecutive unexplained misses indicate that the provider has no cache.
const MAX_CONSECUTIVE_MISSES: u32 = 4;

/// What happened to the prompt since the previous request.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum PrefixChange {
    #[default]
    None,
    /// Earlier messages were edited while the cache was presumably warm.
    Edited,
    /// A compaction replaced the messages, or they were edited because the cache was cold.
    Invalidated,
}

/// The observations that apply to one model.
#[derive(Clone, Default)]
struct ModelObservations {
    /// The model of the latest response, with the prices that its recorded costs imply.
    model: Model,
    retention: CacheRetention,
    consecutive_miss_count: u32,
    shortest_expired_idle_time: Option<Duration>,
    /// The longest idle time above `MIN_CACHE_LIFETIME` after which the cache was hit.
    longest_warm_idle_time: Duration,
    has_dropped_reasoning: bool,
}

/// The inferred cache state of one branch.
#[derive(Clone, Default)]
pub(crate) struct PromptCacheState {
    observed: ModelObservations,
    /// The provider and id of the model that the user selected.
    selected_model: Option<(String, String)>,
    /// Whether a different model responded to the selected one's request, as with a virtual model.
    is_routed: bool,
    last_used_at: Timestamp,
    last_prompt_tokens: f64,
    prefix_change: PrefixChange,
}

impl PromptCacheState {
    /// Returns whether `response` comes from the same model as the previous response.
    pub(crate) fn is_same_model(&self, response: &Message) -> bool {
        self.observed.model.provider == response.provider && self.observed.model.id == response.model
    }

    /// Records `response`, and returns whether the cache would have been warm without the engine's edits.
    pub(crate) fn record_response(&mut self, response: &Message, ended_at: Timestamp) -> bool {
        let tokens = response.usage.tokens;
        let is_same_model = self.is_same_model(response);
        if !is_same_model {
            let model = Model {
                provider: response.provider.clone(),
                id: response.model.clone(),
                api: response.api.clone(),
                ..Model::default()
            };
            self.observed = ModelObservations { model, ..ModelObservations::default() };
        }
        let started_at = response.started_at.unwrap_or(ended_at);
        let idle_time = self.get_idle_time(started_at);
        let is_hit = tokens.cache_read > self.last_prompt_tokens / 2.0;
        let is_within_lifetime = tokens.cache_read > 0.0 || idle_time < self.get_recorded_profile().max_cache_lifetime;
        let is_edit_miss =
            self.prefix_change == PrefixChange::Edited && is_same_model && self.is_available() && is_within_lifetime;
        if is_same_model {
            self.update_lifetime_bounds(idle_time, is_hit, tokens.cache_read > 0.0);
        }

        self.observed.model.cost.update_from_usage(&response.usage);
        self.observed.has_dropped_reasoning |= reports_dropped_reasoning(response);
        if tokens.cache_write > 0.0 {
            let is_long = response.usage.cache_write_1h > 0.0;
            self.observed.retention = if is_long { CacheRetention::Long } else { CacheRetention::Short };
        }
        self.is_routed = self.selected_model.is_some() && !self.is_selected(&self.observed.model);
        self.last_used_at = started_at;
        self.last_prompt_tokens = tokens.prompt();
        let was_invalidated = std::mem::take(&mut self.prefix_change) == PrefixChange::Invalidated;
        is_hit && !was_invalidated || is_edit_miss
    }

    fn update_lifetime_bounds(&mut self, idle_time: Duration, is_hit: bool, has_cache_read: bool) {
        let is_prefix_changed = self.prefix_change != PrefixChange::None;
        let could_expire = idle_time > MIN_CACHE_LIFETIME;
        let observed = &mut self.observed;
        if has_cache_read {
            observed.consecutive_miss_count = 0;
        }
        // After an edit, only a read of the system prompt can show that the cache was warm.
        if could_expire && (is_hit || is_prefix_changed && has_cache_read) {
            observed.longest_warm_idle_time = observed.longest_warm_idle_time.max(idle_time);
        } else if could_expire && idle_time <= observed.longest_warm_idle_time {
            observed.longest_warm_idle_time = Duration::ZERO;
        }
        if is_prefix_changed || self.last_prompt_tokens <= MIN_CACHEABLE_TOKENS {
            return;
        }
        let shortest = observed.shortest_expired_idle_time;
        if is_hit {
            observed.shortest_expired_idle_time = shortest.filter(|&shortest| shortest > idle_time);
        } else if could_expire {
            observed.shortest_expired_idle_time = Some(shortest.map_or(idle_time, |shortest| shortest.min(idle_time)));
        } else if !has_cache_read {
            observed.consecutive_miss_count += 1;
        }
    }

    pub(crate) fn record_model_selection(&mut self, provider: &str, model_id: &str) {
        self.selected_model = Some((provider.into(), model_id.into()));
        self.is_routed = false;
    }

    /// Records a request by Pi's cache warmer.
    pub(crate) fn record_refresh(&mut self, timestamp: Timestamp) {
        self.last_used_at = timestamp;
    }

    pub(crate) fn record_edit(&mut self) {
        if self.prefix_change == PrefixChange::None {
            self.prefix_change = PrefixChange::Edited;
        }
    }

    /// Records that the next request misses the cache regardless of the engine's edits.
    pub(crate) fn record_invalidation(&mut self) {
        self.prefix_change = PrefixChange::Invalidated;
    }

    /// Returns whether earlier messages changed since the previous request.
    pub(crate) fn is_prefix_changed(&self) -> bool {
        self.prefix_change != PrefixChange::None
    }

    /// Returns whether the provider appears to have a cache.
    pub(crate) fn is_available(&self) -> bool {
        self.observed.consecutive_miss_count < MAX_CONSECUTIVE_MISSES
    }

    /// Returns the time from the previous request or refresh to `now`.
    pub(crate) fn get_idle_time(&self, now: Timestamp) -> Duration {
        Duration::try_from(now.duration_since(self.last_used_at)).unwrap_or_default()
    }

    /// Returns the idle time after which the cache is assumed to be cold.
    pub(crate) fn estimate_lifetime(&self, profile: &Profile) -> Duration {
        let expired_idle_time = self.observed.shortest_expired_idle_time.unwrap_or(Duration::MAX);
        let lifetime = expired_idle_time.max(profile.cache_lifetime).min(profile.max_cache_lifetime);
        let warm_idle_time = self.observed.longest_warm_idle_time;
        let extrapolated = warm_idle_time.saturating_mul(LIFETIME_EXTRAPOLATION_FACTOR).min(MAX_EXTRAPOLATED_LIFETIME);
        lifetime.max(warm_idle_time).max(extrapolated)
    }

    /// Returns whether a request to `model` at `now` is billed in full regardless of any edit.
    pub(crate) fn is_cold(&self, model: &Model, profile: &Profile, now: Timestamp) -> bool {
        let is_last_model = model.provider == self.observed.model.provider && model.id == self.observed.model.id;
        self.prefix_change == PrefixChange::Invalidated
            || self.get_idle_time(now) > self.estimate_lifetime(profile)
            || !is_last_model && !self.is_virtual(model)
    }

    fn is_selected(&self, model: &Model) -> bool {
        self.selected_model.as_ref().is_some_and(|(provider, id)| *provider == model.provider && *id == model.id)
    }

    fn is_virtual(&self, model: &Model) -> bool {
        self.is_routed && self.is_selected(model)
    }

    /// Returns the profile of the model of the latest response.
    pub(crate) fn get_recorded_profile(&self) -> Profile {
        self.observed.model.get_profile(RequestOptions { retention: self.observed.retention, is_oauth: false })
    }

    /// Returns the profile of `model`, corrected by the observed responses.
    pub(crate) fn resolve_profile(&self, model: &Model, options: RequestOptions) -> Profile {
        if self.is_virtual(model) {
            // Any model may serve the next request, so no breakpoint is known to be valid and binding is assumed.
            return Profile { breakpoint_format: None, binds_reasoning: true, ..self.get_recorded_profile() };
        }
        let mut profile = model.get_profile(options);
        profile.binds_reasoning |= self.observed.has_dropped_reasoning && model.id == self.observed.model.id;
        profile
    }

    /// Returns the model of the latest response, with the prices that its recorded costs imply.
    pub(crate) fn get_recorded_model(&self) -> &Model {
        &self.observed.model
    }

    /// Returns the rates that the recorded costs imply for a prompt of `prompt_tokens`.
    pub(crate) fn get_recorded_rates(&self, prompt_tokens: f64) -> Rates {
        self.observed.model.cost.get_rates(prompt_tokens, self.observed.retention == CacheRetention::Long)
    }
}
