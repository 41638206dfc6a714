//! Conversion of the engine's token estimates to the provider's counts.

/// Below this estimated size, the system prompt dominates the reported count and the ratio is unreliable.
const MIN_CALIBRATION_TOKENS: f64 = 5000.0;
/// The range of plausible ratios between tokenizers.
const MIN_RATIO: f64 = 0.8;
const MAX_RATIO: f64 = 2.0;

/// Relates the estimated size of the messages to the prompt sizes that the provider reported.
#[derive(Clone, Copy, Default)]
pub(crate) struct PromptSizeModel {
    /// The reported size of the system prompt and tool definitions, inferred from the first request.
    head_tokens: Option<f64>,
    ratio: Option<f64>,
    last_reported_tokens: f64,
    last_estimated_tokens: f64,
}

impl PromptSizeModel {
    /// Records a request. `reported_tokens` is 0 if the provider reports no usage.
    pub(crate) fn record_request(&mut self, reported_tokens: f64, estimated_tokens: usize) {
        if reported_tokens == 0.0 {
            return;
        }
        let estimated_tokens = estimated_tokens as f64;
        let head_tokens = *self.head_tokens.get_or_insert((reported_tokens - estimated_tokens).max(0.0));
        if estimated_tokens >= MIN_CALIBRATION_TOKENS {
            self.ratio = Some(((reported_tokens - head_tokens) / estimated_tokens).clamp(MIN_RATIO, MAX_RATIO));
        }
        self.last_reported_tokens = reported_tokens;
        self.last_estimated_tokens = estimated_tokens;
    }

    /// Returns the provider's tokens per estimated token.
    pub(crate) fn get_ratio(&self) -> f64 {
        self.ratio.unwrap_or(1.0)
    }

    /// Returns the prompt size that the provider would report for messages of `estimated_tokens`.
    pub(crate) fn predict_prompt_tokens(&self, estimated_tokens: usize) -> usize {
        let estimated_tokens = estimated_tokens as f64;
        let predicted_tokens =
            self.last_reported_tokens + (estimated_tokens - self.last_estimated_tokens) * self.get_ratio();
        predicted_tokens.max(estimated_tokens * MIN_RATIO).round() as usize
    }
}
