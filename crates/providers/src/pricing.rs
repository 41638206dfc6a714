//! Request pricing, equivalent to Pi's `calculateCost`.

use serde::Deserialize;
use transcript::{Usage, UsageBreakdown};

pub(crate) const TOKENS_PER_PRICE_UNIT: f64 = 1e6;
/// The price of a one-hour cache write, as a multiple of the input price.
const ONE_HOUR_WRITE_RATE: f64 = 2.0;
/// The price of a five-minute cache write on providers that charge for writes, as a multiple of the input price.
const SHORT_WRITE_RATE: f64 = 1.25;
/// The rates assumed for a model without prices. A local cache read costs about a tenth of the processing time.
const DEFAULT_RATES: Rates = Rates { read: 0.1, write: 1.0, output: 5.0 };

/// Pi's `model.cost`, in USD per million tokens. All prices are zero if they are unknown.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Prices {
    /// The prices below the lowest tier.
    #[serde(flatten)]
    pub base: UsageBreakdown,
    /// Prices that replace `base` for large prompts, in any order.
    #[serde(default)]
    pub tiers: Vec<PriceTier>,
}

/// Prices that apply to the whole request once its prompt exceeds a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PriceTier {
    /// The threshold, in prompt tokens.
    pub input_tokens_above: f64,
    /// USD per million tokens.
    #[serde(flatten)]
    pub prices: UsageBreakdown,
}

/// Prices as multiples of the base price of one uncached input token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// A prompt token read from the cache.
    pub read: f64,
    /// A prompt token not read from the cache, including any write premium.
    pub write: f64,
    /// An output token.
    pub output: f64,
}

impl Prices {
    /// Returns whether any price is known.
    pub fn is_known(&self) -> bool {
        self.base.total() > 0.0
    }

    /// Returns the tier that applies to a prompt of `prompt_tokens`, or `None` if the base prices apply.
    pub fn find_tier(&self, prompt_tokens: f64) -> Option<&PriceTier> {
        let exceeded_tiers = self.tiers.iter().filter(|tier| prompt_tokens > tier.input_tokens_above);
        exceeded_tiers.max_by(|left, right| left.input_tokens_above.total_cmp(&right.input_tokens_above))
    }

    /// Returns the lowest tier threshold that a prompt of `prompt_tokens` does not exceed.
    pub fn find_next_threshold(&self, prompt_tokens: f64) -> Option<f64> {
        let thresholds = self.tiers.iter().map(|tier| tier.input_tokens_above);
        thresholds.filter(|&threshold| prompt_tokens <= threshold).min_by(f64::total_cmp)
    }

    /// Returns the prices, in USD per million tokens, that apply to a prompt of `prompt_tokens`.
    pub fn get_unit_prices(&self, prompt_tokens: f64) -> UsageBreakdown {
        self.find_tier(prompt_tokens).map_or(self.base, |tier| tier.prices)
    }

    /// Returns the cost in USD of `tokens`, where `cache_write_1h` of the written tokens have a one-hour lifetime.
    pub fn calculate_cost(&self, tokens: UsageBreakdown, cache_write_1h: f64) -> UsageBreakdown {
        let prices = self.get_unit_prices(tokens.prompt());
        let short_write_cost = prices.cache_write * (tokens.cache_write - cache_write_1h);
        let one_hour_write_cost = prices.input * ONE_HOUR_WRITE_RATE * cache_write_1h;
        UsageBreakdown {
            input: prices.input * tokens.input / TOKENS_PER_PRICE_UNIT,
            output: prices.output * tokens.output / TOKENS_PER_PRICE_UNIT,
            cache_read: prices.cache_read * tokens.cache_read / TOKENS_PER_PRICE_UNIT,
            cache_write: (short_write_cost + one_hour_write_cost) / TOKENS_PER_PRICE_UNIT,
        }
    }

    /// Returns the rates for a prompt of `prompt_tokens`. They are relative to the base input price, so rates of
    /// different tiers are comparable. Typical rates replace unknown prices.
    pub fn get_rates(&self, prompt_tokens: f64, writes_one_hour_cache: bool) -> Rates {
        let prices = self.get_unit_prices(prompt_tokens);
        let to_rate = |price: f64| (price > 0.0 && self.base.input > 0.0).then(|| price / self.base.input);
        let input = to_rate(prices.input).unwrap_or(1.0);
        let write = if writes_one_hour_cache {
            input * ONE_HOUR_WRITE_RATE
        } else {
            to_rate(prices.cache_write).unwrap_or(DEFAULT_RATES.write).max(input)
        };
        Rates {
            read: to_rate(prices.cache_read).unwrap_or(input * DEFAULT_RATES.read).min(write),
            write,
            output: to_rate(prices.output).unwrap_or(input * DEFAULT_RATES.output),
        }
    }

    /// Replaces the prices of the tier that applies to `usage` with those implied by its recorded cost. A category
    /// without tokens keeps its price. Does nothing if `usage` has no cost.
    pub fn update_from_usage(&mut self, usage: &Usage) {
        let Usage { tokens, usd, cache_write_1h, .. } = *usage;
        if usd.total() <= 0.0 {
            return;
        }
        let threshold = self.find_tier(tokens.prompt()).map(|tier| tier.input_tokens_above);
        let tier = self.tiers.iter_mut().find(|tier| Some(tier.input_tokens_above) == threshold);
        let prices = tier.map_or(&mut self.base, |tier| &mut tier.prices);
        let infer_price = |cost: f64, count: f64| (count > 0.0).then(|| cost / count * TOKENS_PER_PRICE_UNIT);

        prices.output = infer_price(usd.output, tokens.output).unwrap_or(prices.output);
        prices.cache_read = infer_price(usd.cache_read, tokens.cache_read).unwrap_or(prices.cache_read);
        // Some requests bill no uncached input, so its price follows from the write premium.
        let short_write_tokens = tokens.cache_write - cache_write_1h;
        let input_equivalent = short_write_tokens * SHORT_WRITE_RATE + cache_write_1h * ONE_HOUR_WRITE_RATE;
        let is_input_price_missing = prices.input == 0.0 || cache_write_1h > 0.0;
        let implied_input_price = infer_price(usd.cache_write, input_equivalent).filter(|_| is_input_price_missing);
        prices.input = infer_price(usd.input, tokens.input).or(implied_input_price).unwrap_or(prices.input);
        let one_hour_write_cost = prices.input * ONE_HOUR_WRITE_RATE * cache_write_1h / TOKENS_PER_PRICE_UNIT;
        match infer_price((usd.cache_write - one_hour_write_cost).max(0.0), short_write_tokens) {
            Some(price) => prices.cache_write = price,
            None if cache_write_1h > 0.0 => prices.cache_write = prices.input * SHORT_WRITE_RATE,
            None => {}
        }
    }
}
