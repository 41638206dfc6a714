//! Replays the recorded requests of one branch with `PI_CACHE_RETENTION=long`.
//!
//! Every cache write then costs twice the input price. In return, a cache that expired within the hour is a hit, and Pi
//! needs almost no cache refreshes.

use crate::pricing::ModelPricing;
use jiff::{SignedDuration, Timestamp};
use providers::{CacheMiss, CacheMissCause};
use transcript::Usage;

const LIFETIME: SignedDuration = SignedDuration::from_hours(1);
/// Pi refreshes a cache at 90% of its lifetime.
const REFRESH_INTERVAL: SignedDuration = SignedDuration::from_mins(54);

/// The effect of the one-hour cache on one request.
pub(crate) struct OneHourOutcome {
    /// Negative if the request becomes more expensive.
    pub saved_cost: f64,
    pub avoids_miss: bool,
}

/// The state of the one-hour cache on one branch.
#[derive(Clone, Copy, Default)]
pub(crate) struct OneHourCacheSimulator {
    last_used_at: Timestamp,
}

impl OneHourCacheSimulator {
    /// Reprices a request that was sent at `timestamp` with a five-minute cache.
    pub(crate) fn simulate_request(
        &mut self,
        usage: Usage,
        miss: Option<CacheMiss>,
        timestamp: Timestamp,
        pricing: &ModelPricing,
    ) -> OneHourOutcome {
        let is_warm = timestamp.duration_since(self.last_used_at) <= LIFETIME;
        self.last_used_at = timestamp;
        let avoided_miss = miss.filter(|miss| is_warm && miss.cause == CacheMissCause::Expired);

        let mut tokens = usage.tokens;
        let recovered_tokens = avoided_miss.map_or(0.0, |miss| miss.tokens.min(tokens.cache_write));
        tokens.cache_read += recovered_tokens;
        tokens.cache_write -= recovered_tokens;
        let repriced = pricing.calculate_cost(Usage { tokens, cache_write_1h: tokens.cache_write, ..usage });
        let saved_cost = pricing.calculate_cost(usage).usd.total() - repriced.usd.total();
        OneHourOutcome { saved_cost, avoids_miss: recovered_tokens > 0.0 }
    }

    /// Reprices a recorded cache refresh. Its whole cost is saved unless the one-hour cache also needs it.
    pub(crate) fn simulate_refresh(&mut self, usage: Usage, timestamp: Timestamp) -> OneHourOutcome {
        let is_needed = timestamp.duration_since(self.last_used_at) >= REFRESH_INTERVAL;
        if is_needed {
            self.last_used_at = timestamp;
        }
        OneHourOutcome { saved_cost: if is_needed { 0.0 } else { usage.usd.total() }, avoids_miss: false }
    }
}
