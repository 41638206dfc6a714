//! Detection of cache misses in recorded usage. The token counts equal those of Pi's `computeCacheWaste`.

use crate::model::{CacheRetention, Model, RequestOptions};
use crate::pricing::TOKENS_PER_PRICE_UNIT;
use jiff::Timestamp;
use serde::Serialize;
use std::rc::Rc;
use std::time::Duration;
use transcript::{Entry, EntryKind, Message, Role, Usage};

/// Smaller misses result from the granularity of cache entries. Pi uses the same threshold.
const NOISE_FLOOR_TOKENS: f64 = 1024.0;

/// The cause of a cache miss. If several apply, the first one listed is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub enum CacheMissCause {
    /// A different model or provider served the request.
    ModelSwitch,
    /// The idle time exceeded the cache lifetime.
    Expired,
    /// A summary replaced earlier messages. Reported only by [`CacheMissDetector::with_compactions`].
    Compaction,
    /// The context engine evicted earlier steps.
    Eviction,
    /// Another extension edited earlier messages.
    ContextEdit,
    /// The system prompt or the tool definitions changed.
    SystemPromptChange,
    /// The thinking level changed.
    ThinkingLevelChange,
    /// The session records no cause.
    Unknown,
}

impl CacheMissCause {
    /// Returns the name shown to users.
    pub fn label(self) -> &'static str {
        match self {
            Self::ModelSwitch => "Model switch",
            Self::Expired => "Expired while idle",
            Self::Compaction => "Compaction",
            Self::Eviction => "Eviction",
            Self::ContextEdit => "Edit by another extension",
            Self::SystemPromptChange => "System prompt or tools changed",
            Self::ThinkingLevelChange => "Thinking level changed",
            Self::Unknown => "No recorded cause",
        }
    }
}

/// Prompt tokens that the previous request also sent, but that were not read from the cache.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CacheMiss {
    /// The cause.
    pub cause: CacheMissCause,
    /// The number of tokens that were billed again.
    pub tokens: f64,
    /// Their cost in excess of a cache read; 0 if no price is known.
    pub usd: f64,
    /// The time since the previous request or cache refresh.
    pub idle_time: Duration,
}

#[derive(Clone, Debug)]
struct PreviousRequest {
    prompt_tokens: f64,
    model_key: Rc<str>,
    started_at: Timestamp,
    has_reported_cache: bool,
    retention: CacheRetention,
}

/// Finds the cache misses of one branch. Cloning is cheap, so that a caller can store the state at a fork.
#[derive(Clone, Debug, Default)]
pub struct CacheMissDetector {
    previous: Option<PreviousRequest>,
    /// The highest-priority change since the previous request.
    pending_cause: Option<CacheMissCause>,
    reports_compactions: bool,
}

impl CacheMissDetector {
    /// Creates a detector that also reports the first request after a summary, which Pi does not count as a miss.
    pub fn with_compactions() -> Self {
        Self { reports_compactions: true, ..Self::default() }
    }

    /// Records that the engine edits the context before the next request. Call it for each batch entry.
    pub fn record_eviction(&mut self) {
        self.record_cause(CacheMissCause::Eviction);
    }

    /// Processes the branch's next entry, and returns its miss if it is a response that had one.
    ///
    /// `model` is the catalog entry of the response's model, if known. It supplies the cache lifetime, and any price
    /// that the recorded cost does not imply. By default the first request after a summary is not a miss.
    pub fn observe_entry(&mut self, entry: &Entry, model: Option<&Model>) -> Option<CacheMiss> {
        match &entry.kind {
            EntryKind::Message(message) => match message.role {
                Role::Assistant => return self.observe_response(message, entry.timestamp, model),
                Role::System => self.record_cause(CacheMissCause::SystemPromptChange),
                Role::Summary => self.record_summary(),
                _ => {}
            },
            EntryKind::Compaction { .. } => self.record_summary(),
            EntryKind::ContextEdit { .. } => self.record_cause(CacheMissCause::ContextEdit),
            EntryKind::ThinkingLevelChange => self.record_cause(CacheMissCause::ThinkingLevelChange),
            EntryKind::Usage { kind, provider, model, usage }
                if kind == "cache_warm" && usage.tokens.prompt() > 0.0 =>
            {
                self.record_request(format!("{provider}/{model}").into(), usage, entry.timestamp);
            }
            _ => {}
        }
        None
    }

    fn record_summary(&mut self) {
        if self.reports_compactions {
            self.record_cause(CacheMissCause::Compaction);
        } else {
            self.previous = None;
        }
    }

    fn record_cause(&mut self, cause: CacheMissCause) {
        self.pending_cause = Some(self.pending_cause.map_or(cause, |pending| pending.min(cause)));
    }

    fn record_request(&mut self, model_key: Rc<str>, usage: &Usage, started_at: Timestamp) {
        let previous = self.previous.take();
        let retention = match &previous {
            _ if usage.cache_write_1h > 0.0 => CacheRetention::Long,
            Some(previous) if usage.tokens.cache_write == 0.0 => previous.retention,
            _ => CacheRetention::Short,
        };
        let has_reported_cache = reports_cache(usage) || previous.is_some_and(|previous| previous.has_reported_cache);
        let prompt_tokens = usage.tokens.prompt();
        self.previous = Some(PreviousRequest { prompt_tokens, model_key, started_at, has_reported_cache, retention });
    }

    fn observe_response(
        &mut self,
        response: &Message,
        ended_at: Timestamp,
        model: Option<&Model>,
    ) -> Option<CacheMiss> {
        if response.usage.tokens.prompt() == 0.0 {
            return None;
        }
        let served_model = if response.response_model.is_empty() { &response.model } else { &response.response_model };
        let model_key: Rc<str> = format!("{}/{served_model}", response.provider).into();
        let started_at = response.started_at.unwrap_or(ended_at);
        let miss = self.find_miss(response, &model_key, started_at, model);
        self.record_request(model_key, &response.usage, started_at);
        self.pending_cause = None;
        miss
    }

    fn find_miss(
        &self,
        response: &Message,
        model_key: &str,
        started_at: Timestamp,
        model: Option<&Model>,
    ) -> Option<CacheMiss> {
        let usage = &response.usage;
        let previous = self.previous.as_ref().filter(|previous| previous.has_reported_cache || reports_cache(usage))?;
        let tokens = previous.prompt_tokens.min(usage.tokens.prompt()) - usage.tokens.cache_read;
        if tokens <= NOISE_FLOOR_TOKENS {
            return None;
        }
        let mut model = model.cloned().unwrap_or_else(|| Model {
            provider: response.provider.clone(),
            id: response.model.clone(),
            api: response.api.clone(),
            ..Model::default()
        });
        model.cost.update_from_usage(usage);
        let profile = model.get_profile(RequestOptions { retention: previous.retention, is_oauth: false });
        let idle_time = Duration::try_from(started_at.duration_since(previous.started_at)).unwrap_or_default();
        let cause = if *previous.model_key != *model_key {
            CacheMissCause::ModelSwitch
        } else if idle_time > profile.cache_lifetime {
            CacheMissCause::Expired
        } else {
            self.pending_cause.unwrap_or(CacheMissCause::Unknown)
        };
        Some(CacheMiss { cause, tokens, usd: tokens * calculate_miss_price(&model, usage), idle_time })
    }
}

fn reports_cache(usage: &Usage) -> bool {
    usage.tokens.cache_read + usage.tokens.cache_write > 0.0
}

/// Returns the USD by which one uncached token of `usage` cost more than a cache read.
fn calculate_miss_price(model: &Model, usage: &Usage) -> f64 {
    let cost = model.cost.calculate_cost(usage.tokens, usage.cache_write_1h);
    let uncached_price = (cost.input + cost.cache_write) / (usage.tokens.input + usage.tokens.cache_write);
    let read_price = model.cost.get_unit_prices(usage.tokens.prompt()).cache_read / TOKENS_PER_PRICE_UNIT;
    (uncached_price - read_price).max(0.0)
}
