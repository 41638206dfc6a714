//! Token counts and costs of a request.

/// The usage that Pi records for one request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// Token counts.
    pub tokens: UsageBreakdown,
    /// Cost in USD; all zero if no cost was recorded.
    pub usd: UsageBreakdown,
    /// The subset of `tokens.cache_write` that was written with a one-hour lifetime.
    pub cache_write_1h: f64,
    /// The subset of `tokens.output` that was reasoning; 0 if the provider does not report it.
    pub reasoning: f64,
}

/// One value for each billing category: token counts, costs or prices.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UsageBreakdown {
    /// Prompt tokens that were neither read from nor written to the cache.
    pub input: f64,
    /// Output tokens, including reasoning.
    pub output: f64,
    /// Prompt tokens read from the cache.
    pub cache_read: f64,
    /// Prompt tokens written to the cache.
    pub cache_write: f64,
}

impl UsageBreakdown {
    /// USD per million tokens of a mid-range model, for weighting the categories when no prices are known.
    pub const TYPICAL_PRICES: Self = Self { input: 3.0, output: 15.0, cache_read: 0.3, cache_write: 3.75 };

    /// Multiplies each category by `factor`.
    pub fn scale_by(self, factor: f64) -> Self {
        self.multiply_by(Self { input: factor, output: factor, cache_read: factor, cache_write: factor })
    }

    /// Multiplies each category by the same category of `factors`.
    pub fn multiply_by(self, factors: Self) -> Self {
        Self {
            input: self.input * factors.input,
            output: self.output * factors.output,
            cache_read: self.cache_read * factors.cache_read,
            cache_write: self.cache_write * factors.cache_write,
        }
    }

    /// Returns the sum of all categories except `output`.
    pub fn prompt(&self) -> f64 {
        self.input + self.cache_read + self.cache_write
    }

    /// Returns the sum of all categories.
    pub fn total(&self) -> f64 {
        self.prompt() + self.output
    }
}
