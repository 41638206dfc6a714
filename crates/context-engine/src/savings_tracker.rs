//! The running savings estimate: the cost of each recorded request with the engine off, minus its actual cost.

use providers::Rates;
use transcript::UsageBreakdown;

/// The size of the `expand` tool definition, which every request includes.
pub const TOOL_TOKENS: f64 = 100.0;

/// The savings on a branch, net of cache rewrites, `expand` calls and the tool definition.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SavingsEstimate {
    /// The saved cost in uncached input tokens, a unit that also exists for models without prices.
    pub saved_cost: f64,
    /// The actual cost in uncached input tokens.
    pub actual_cost: f64,
    /// The saved cost in USD; 0 if no price is known.
    pub saved_usd: f64,
    /// Whether any request omitted text.
    pub is_active: bool,
}

/// One completed request. All sizes are in provider tokens.
pub(crate) struct RequestSample {
    pub usage: UsageBreakdown,
    pub rates: Rates,
    pub usd_per_input_token: f64,
    /// How much larger the prompt would have been with the engine off.
    pub hidden_tokens: f64,
    /// The size of the messages that this request sent for the first time.
    pub new_tokens: f64,
    /// The size that those messages would have had with the engine off.
    pub new_baseline_tokens: f64,
    /// Whether the cache would have been warm with the engine off.
    pub was_cache_warm: bool,
    /// Whether earlier messages were edited since the previous request.
    pub is_prefix_changed: bool,
    /// Whether the response only calls `expand`, so that the request would not exist with the engine off.
    pub is_expand_only: bool,
}

impl SavingsEstimate {
    /// Returns the saved cost as a percentage of the cost with the engine off.
    pub fn get_percent(&self) -> f64 {
        let baseline_cost = self.actual_cost + self.saved_cost;
        if baseline_cost > 0.0 { 100.0 * self.saved_cost / baseline_cost } else { 0.0 }
    }

    pub(crate) fn record_request(&mut self, request: &RequestSample) {
        let RequestSample { usage, rates, .. } = *request;
        self.is_active |= request.hidden_tokens > 0.0;
        let written_tokens = usage.input + usage.cache_write;
        let output_cost = usage.output * rates.output;
        let cost = written_tokens * rates.write + usage.cache_read * rates.read + output_cost;
        self.actual_cost += cost;
        if !self.is_active {
            return;
        }

        let baseline_tokens = usage.prompt() + request.hidden_tokens - TOOL_TOKENS;
        let baseline_written_tokens = if !request.was_cache_warm {
            baseline_tokens - if request.is_prefix_changed { 0.0 } else { usage.cache_read }
        } else if request.is_prefix_changed {
            request.new_baseline_tokens
        } else {
            written_tokens + request.new_baseline_tokens - request.new_tokens
        };
        // An `expand` request writes text that the next request would otherwise have written.
        let mut baseline_cost = baseline_written_tokens * (rates.write - rates.read);
        if !request.is_expand_only {
            baseline_cost += baseline_tokens * rates.read + output_cost;
        }
        self.saved_cost += baseline_cost - cost;
        self.saved_usd += (baseline_cost - cost) * request.usd_per_input_token;
    }
}
