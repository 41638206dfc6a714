//! Provider behavior that determines what a request costs, shared by the live engine and replay.
//!
//! [`Model`] is Pi's model object. [`Model::get_profile`] combines it with one table of model families and returns a
//! [`Profile`]: the cache type and lifetime, the accepted breakpoint format, the treatment of earlier reasoning, and the
//! token overhead of a tool call.
//!
//! [`Prices`] prices a request as Pi does, including tiers and one-hour cache writes. [`CacheMissDetector`] finds cache
//! misses in recorded usage and assigns a cause. [`classify_refusal`] and [`reports_dropped_reasoning`] interpret a
//! provider's response to an edited history.

mod cache_miss;
mod family;
mod model;
mod pricing;
mod profile;
mod refusal;
mod table;

pub use cache_miss::{CacheMiss, CacheMissCause, CacheMissDetector};
pub use model::{CacheRetention, Compat, Model, PromptCache, RequestOptions};
pub use pricing::{PriceTier, Prices, Rates};
pub use profile::{BreakpointFormat, CacheKind, LOOKBACK_POSITIONS, MAX_BREAKPOINTS, Profile, ReasoningRetention};
pub use refusal::{Refusal, classify_refusal, reports_dropped_reasoning};
