//! Converts estimated prompt sizes to the usage that the provider would have reported.
//!
//! Recorded usage is the reference. A scenario's request differs from the recorded one by the estimated difference
//! between their contexts, multiplied by a scale that is fitted to the growth of the recorded prompts.

use crate::category::CostCategory;
use crate::context_window::PromptSize;
use std::ops::Range;
use transcript::UsageBreakdown;

/// The scale starts at 1, with the weight of this many tokens.
const PRIOR_TOKENS: f64 = 2000.0;
/// Smaller growth between two prompts is dominated by framing.
const MIN_GROWTH_TOKENS: f64 = 300.0;
/// A ratio of reported to estimated growth outside this range has a cause other than the tokenizer.
const PLAUSIBLE_SCALES: Range<f64> = 0.6..2.0;

/// Fits the scale to the recorded requests of one branch.
#[derive(Clone, Copy, Default)]
pub(crate) struct UsageCalibrator {
    reported_growth: f64,
    estimated_growth: f64,
    /// The part of the first prompt that is not messages: the system prompt and the tool definitions.
    head_tokens: Option<f64>,
    previous_tokens: UsageBreakdown,
}

/// One recorded request. All token counts are in the provider's tokens unless they are named as estimates.
#[derive(Clone, Copy)]
pub(crate) struct CalibratedUsage {
    pub recorded: UsageBreakdown,
    /// The number of provider tokens per estimated token.
    pub scale: f64,
    pub head_tokens: f64,
    /// The prompt tokens that are neither head nor estimated messages.
    pub unattributed_tokens: f64,
    /// The tokens that were cached, or would have been without the engine's recorded eviction.
    cached_tokens: f64,
    /// The cached fraction of the previous prompt's messages.
    hit_ratio: f64,
    /// The estimated size of the previous prompt's messages.
    previous_estimate: f64,
}

/// How a scenario's tool definitions differ in size from the recorded ones.
#[derive(Clone, Copy)]
pub(crate) struct HeadDifference {
    pub tokens: f64,
    /// The part of `tokens` that `CalibratedUsage` does not already count as cached.
    pub cached_tokens: f64,
}

impl UsageCalibrator {
    /// Estimates the prompt tokens of a request that recorded none.
    pub(crate) fn estimate_prompt(&self, size: &PromptSize, is_cache_warm: bool, bills_writes: bool) -> UsageBreakdown {
        let prompt_tokens = size.current.sum();
        let cached_tokens = match size.cached_after_eviction {
            _ if !is_cache_warm => 0.0,
            Some(cached) => cached.sum().max(size.current[CostCategory::System]),
            None if size.previous.sum_messages() > 0.0 => self.previous_tokens.prompt(),
            None => size.current[CostCategory::System],
        };
        let cache_read = cached_tokens.min(prompt_tokens);
        let cache_write = if bills_writes { prompt_tokens - cache_read } else { 0.0 };
        UsageBreakdown { input: prompt_tokens - cache_read - cache_write, output: 0.0, cache_read, cache_write }
    }

    /// Updates the scale with a recorded request, and returns that request's calibration.
    ///
    /// A recorded eviction hides whether the whole prompt would have been cached, so `is_cache_warm` decides that.
    pub(crate) fn calibrate_request(
        &mut self,
        recorded: UsageBreakdown,
        size: &PromptSize,
        is_cache_warm: bool,
    ) -> CalibratedUsage {
        let prompt_tokens = recorded.prompt();
        let estimate = size.current.sum_messages();
        let previous_estimate = size.previous.sum_messages();
        self.record_growth(prompt_tokens, size);

        // The messages must fit in the prompt, and next to the head unless the head has evidently shrunk.
        let fitted_scale = (self.reported_growth + PRIOR_TOKENS) / (self.estimated_growth + PRIOR_TOKENS);
        let scale_with_head = (prompt_tokens - self.head_tokens.unwrap_or(0.0)) / estimate.max(1.0);
        let scale =
            fitted_scale.min(scale_with_head.max(PLAUSIBLE_SCALES.start)).min(prompt_tokens / estimate.max(1.0));
        let remaining_tokens = (prompt_tokens - scale * estimate).max(0.0);
        let head_tokens = self.head_tokens.get_or_insert(remaining_tokens).min(remaining_tokens);

        let previous_prompt_tokens = self.previous_tokens.prompt();
        let would_have_hit = size.cached_after_eviction.is_some() && is_cache_warm && previous_estimate > 0.0;
        let cached_tokens = if would_have_hit { previous_prompt_tokens } else { recorded.cache_read };
        let hit_ratio = (cached_tokens - head_tokens) / (previous_prompt_tokens - head_tokens).max(1.0);
        CalibratedUsage {
            recorded,
            scale,
            head_tokens,
            unattributed_tokens: remaining_tokens - head_tokens,
            cached_tokens,
            hit_ratio: hit_ratio.clamp(0.0, 1.0),
            previous_estimate,
        }
    }

    /// Records the token counts of a request that the provider accepted.
    pub(crate) fn complete_request(&mut self, recorded: UsageBreakdown) {
        self.previous_tokens = recorded;
    }

    fn record_growth(&mut self, prompt_tokens: f64, size: &PromptSize) {
        let reported = prompt_tokens - self.previous_tokens.prompt();
        let estimated = size.current.sum_messages() - size.previous.sum_messages();
        let is_append = size.previous.sum_messages() > 0.0 && size.cached_after_eviction.is_none();
        // The estimate of a response depends on the scale, so growth that is mostly output is not evidence for it.
        let is_mostly_input = self.previous_tokens.output * 2.0 < reported;
        if is_append
            && is_mostly_input
            && estimated >= MIN_GROWTH_TOKENS
            && PLAUSIBLE_SCALES.contains(&(reported / estimated))
        {
            self.reported_growth += reported;
            self.estimated_growth += estimated;
        }
    }
}

impl CalibratedUsage {
    /// Returns whether any message of the previous prompt was cached.
    pub(crate) fn is_cache_warm(&self) -> bool {
        self.hit_ratio > 0.0
    }

    /// Returns the calibration for repeating this request right after one of `prompt_tokens` and the given `size`.
    pub(crate) fn follow_request(self, prompt_tokens: f64, size: &PromptSize, has_cache: bool) -> Self {
        let hit_ratio = if has_cache { 1.0 } else { 0.0 };
        let previous_estimate = size.current.sum_messages();
        Self { cached_tokens: hit_ratio * prompt_tokens, hit_ratio, previous_estimate, ..self }
    }

    /// Returns the token counts of this request with a context of the given `size`.
    pub(crate) fn predict_tokens(&self, size: &PromptSize, head: HeadDifference, bills_writes: bool) -> UsageBreakdown {
        let head_tokens = (self.head_tokens + head.tokens).max(0.0);
        let prompt_tokens = head_tokens + self.unattributed_tokens + self.scale * size.current.sum_messages();
        let previous_difference = self.scale * (size.previous.sum_messages() - self.previous_estimate);
        let cached_tokens = self.cached_tokens + self.hit_ratio * (previous_difference + head.cached_tokens);
        let max_cached_tokens = match size.cached_after_eviction {
            Some(cached) => head_tokens + self.scale * cached.sum_messages(),
            None => prompt_tokens,
        };
        let cache_read = cached_tokens.min(max_cached_tokens).max(0.0);
        let uncached_tokens = prompt_tokens - cache_read;
        let input = if bills_writes { self.recorded.input.min(uncached_tokens) } else { uncached_tokens };
        UsageBreakdown { input, output: self.recorded.output, cache_read, cache_write: uncached_tokens - input }
    }
}
