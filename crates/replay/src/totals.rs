//! Accumulates costs, for one session or for all of them.

use crate::category::{CostCategory, PerCategory};
use crate::one_hour_cache::OneHourOutcome;
use crate::report::{CacheMissSummary, CategoryCost, CostSummary, OneHourCacheSummary};
use crate::scenario::{PerScenario, Scenario};
use providers::{CacheMiss, CacheMissCause};
use std::collections::BTreeMap;
use std::ops::AddAssign;
use strum::{EnumCount, VariantArray};

/// A category below this fraction of the cost would be displayed as 0.0%.
const MIN_VISIBLE_FRACTION: f64 = 0.0005;

/// The sums from which a report is built.
#[derive(Clone, Default)]
pub(crate) struct Totals {
    pub bill: CostSummary,
    pub one_hour_cache: OneHourCacheSummary,
    pub repeated_call_count: usize,
    category_cost: [PerScenario; CostCategory::COUNT],
    category_usd: [PerScenario; CostCategory::COUNT],
    cache_misses: BTreeMap<CacheMissCause, CacheMissSummary>,
}

impl Totals {
    /// Adds a request of `prompt_tokens` whose cost by category is `cost`.
    pub(crate) fn record_cost(&mut self, scenario: Scenario, cost: PerCategory, prompt_tokens: f64, is_priced: bool) {
        let usd = if is_priced { cost } else { PerCategory::default() };
        self.bill.cost[scenario] += cost.sum();
        self.bill.usd[scenario] += usd.sum();
        self.bill.tokens[scenario] += prompt_tokens;
        for &category in CostCategory::VARIANTS {
            self.category_cost[category as usize][scenario] += cost[category];
            self.category_usd[category as usize][scenario] += usd[category];
        }
    }

    pub(crate) fn record_cache_miss(&mut self, miss: CacheMiss, is_priced: bool) {
        let CacheMiss { cause, tokens, usd: cost, .. } = miss;
        let usd = if is_priced { cost } else { 0.0 };
        self.add_cache_misses(&CacheMissSummary { cause, label: cause.label(), count: 1, tokens, cost, usd });
    }

    pub(crate) fn record_one_hour_outcome(&mut self, outcome: OneHourOutcome, is_priced: bool) {
        self.one_hour_cache.avoided_misses += usize::from(outcome.avoids_miss);
        self.one_hour_cache.saved_cost += outcome.saved_cost;
        if is_priced {
            self.one_hour_cache.saved_usd += outcome.saved_cost;
        }
    }

    /// Returns the categories that are visible in some scenario, most expensive first.
    pub(crate) fn list_categories(&self) -> Vec<CategoryCost> {
        let min_cost = self.bill.cost.off * MIN_VISIBLE_FRACTION;
        let mut categories = Vec::new();
        for &category in CostCategory::VARIANTS {
            let cost = self.category_cost[category as usize];
            if Scenario::ALL.iter().any(|&scenario| cost[scenario] > min_cost) {
                categories.push(CategoryCost {
                    kind: category.label(),
                    cost,
                    usd: self.category_usd[category as usize],
                });
            }
        }
        categories.sort_by(|left, right| right.cost.off.total_cmp(&left.cost.off));
        categories
    }

    /// Returns the recorded cache misses by cause, most expensive first.
    pub(crate) fn list_cache_misses(&self) -> Vec<CacheMissSummary> {
        let mut misses: Vec<_> = self.cache_misses.values().cloned().collect();
        misses.sort_by(|left, right| right.cost.total_cmp(&left.cost));
        misses
    }

    fn add_cache_misses(&mut self, misses: &CacheMissSummary) {
        let empty = CacheMissSummary { count: 0, tokens: 0.0, cost: 0.0, usd: 0.0, ..*misses };
        let summary = self.cache_misses.entry(misses.cause).or_insert(empty);
        summary.count += misses.count;
        summary.tokens += misses.tokens;
        summary.cost += misses.cost;
        summary.usd += misses.usd;
    }
}

impl AddAssign<&Self> for Totals {
    fn add_assign(&mut self, other: &Self) {
        self.bill += &other.bill;
        self.repeated_call_count += other.repeated_call_count;
        self.one_hour_cache.requests += other.one_hour_cache.requests;
        self.one_hour_cache.avoided_misses += other.one_hour_cache.avoided_misses;
        self.one_hour_cache.saved_cost += other.one_hour_cache.saved_cost;
        self.one_hour_cache.saved_usd += other.one_hour_cache.saved_usd;
        for index in 0..CostCategory::COUNT {
            self.category_cost[index] += other.category_cost[index];
            self.category_usd[index] += other.category_usd[index];
        }
        for misses in other.cache_misses.values() {
            self.add_cache_misses(misses);
        }
    }
}
