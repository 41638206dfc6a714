//! Divides the cost of one request among the categories of the bill.

use crate::calibration::CalibratedUsage;
use crate::category::{CostCategory, PerCategory};
use crate::context_window::PromptSize;
use providers::CacheMiss;
use transcript::Usage;

/// One request in one scenario.
pub(crate) struct AttributionInput<'a> {
    pub usage: &'a Usage,
    pub calibration: &'a CalibratedUsage,
    pub size: &'a PromptSize,
    /// The size of the scenario's tool definitions minus that of the recorded ones.
    pub head_difference: f64,
    /// The estimated size of the response.
    pub output: PerCategory,
    pub miss: Option<CacheMiss>,
}

/// Returns the cost of a request by category. The values sum to its total cost.
///
/// Tokens that missed the cache are charged to their category as cache reads, and the excess to `CacheMisses`.
pub(crate) fn attribute_cost(input: &AttributionInput) -> PerCategory {
    let Usage { tokens, usd, .. } = input.usage;
    let (missed_tokens, miss_usd) = input.miss.map_or((0.0, 0.0), |miss| (miss.tokens, miss.usd));
    let uncached_usd = usd.input + usd.cache_write;
    let missed_tokens_usd = uncached_usd * missed_tokens / (tokens.input + tokens.cache_write).max(1.0);

    let prompt = scale_prompt(input, input.size.current);
    let previous = scale_prompt(input, input.size.previous);
    // A cache holds a prefix: first the head, then the older messages.
    let cached_tokens = tokens.cache_read + missed_tokens;
    let cached_head = cached_tokens.min(prompt[CostCategory::System]);
    let repeated = PerCategory::from_fn(|category| prompt[category].min(previous[category]));
    let mut cached = repeated.scale_by(((cached_tokens - cached_head) / repeated.sum_messages().max(1.0)).min(1.0));
    cached[CostCategory::System] = cached_head;
    let uncached = PerCategory::from_fn(|category| (prompt[category] - cached[category]).max(0.0));

    let mut output = input.output.scale_by(input.calibration.scale);
    output[CostCategory::Reasoning] = output[CostCategory::Reasoning].max(input.usage.reasoning);

    let mut cost = PerCategory::from_single(CostCategory::CacheMisses, miss_usd);
    cost += distribute_cost(usd.cache_read + missed_tokens_usd - miss_usd, cached);
    cost += distribute_cost(uncached_usd - missed_tokens_usd, uncached);
    cost += distribute_cost(usd.output, output);
    cost
}

/// Converts `estimate` to provider tokens, including the head and the unattributed tokens.
fn scale_prompt(input: &AttributionInput, estimate: PerCategory) -> PerCategory {
    let mut tokens = estimate.scale_by(input.calibration.scale);
    tokens[CostCategory::System] = (input.calibration.head_tokens + input.head_difference.min(0.0)).max(0.0);
    tokens[CostCategory::Unattributed] += input.calibration.unattributed_tokens;
    tokens[CostCategory::Expand] += input.head_difference.max(0.0);
    tokens
}

fn distribute_cost(usd: f64, weights: PerCategory) -> PerCategory {
    if weights.sum() > 0.0 {
        weights.scale_by(usd / weights.sum())
    } else {
        PerCategory::from_single(CostCategory::Unattributed, usd)
    }
}
