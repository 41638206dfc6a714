//! The decision whether to evict before a request.

use super::batch::{Batch, RequestContext};
use super::candidates::{PROTECTED_REQUEST_COUNT, SelectionOptions};
use super::pricing::PricedLayout;
use super::scope::TARGET_FRACTION;
use crate::classify::OutputKind;
use crate::engine::Engine;
use crate::entry_state::EntryRole;
use crate::record::BatchReason;
use providers::{CacheKind, Profile, Rates};

/// A smaller batch does not justify a notice or the risk of an `expand` call.
const MIN_BATCH_TOKENS: f64 = 1500.0;
/// On a model that binds reasoning, a batch discards the run's reasoning. During a run it must remove this much.
const MIN_MID_RUN_TOKENS: f64 = 50_000.0;
/// A batch that is not priced must remove this fraction of the messages, so that it is not made on every request.
const MIN_UNPRICED_FRACTION: f64 = 0.05;
/// The minimum number of requests between two batches for `context.budget`.
const MIN_BUDGET_INTERVAL: usize = 4;
/// Eviction for the window starts at this fraction of the compaction threshold.
const WINDOW_TRIGGER_FRACTION: f64 = 0.92;
/// The number of further requests that a batch assumes, during a run and after a prompt.
const MIN_EXPECTED_REQUESTS: f64 = 3.0;
const MIN_EXPECTED_REQUESTS_AFTER_PROMPT: f64 = 6.0;
/// The fraction of the cost so far that the session may lose if it ends after those requests.
const MAX_LOSS_RATIO: f64 = 0.015;
/// The accumulated read cost at which a batch is made, as a multiple of its rewrite cost.
const BREAK_EVEN_FACTOR: f64 = 0.9;
/// A model that binds reasoning has few opportunities for a batch, so it uses one earlier.
const BREAK_EVEN_FACTOR_BETWEEN_RUNS: f64 = 0.25;
/// The number of requests over which rewriting earlier digests must break even.
const RELEASED_STEP_HORIZON: f64 = 30.0;
/// The minimum additional saving for which earlier digests are rewritten.
const MIN_RELEASED_TOKENS: f64 = 1000.0;
/// Limits the planning time in long sessions.
const MAX_REVISITED_BATCH_COUNT: usize = 10;

impl Engine {
    /// Returns the batch to save before `request`, or `None` to send the context unchanged.
    pub fn plan_eviction(&self, request: &RequestContext) -> Option<Batch> {
        if self.history.is_batch_refused {
            return None;
        }
        let profile = self.resolve_profile(request);
        let (priced, reason) =
            self.plan_required_batch(request, &profile).or_else(|| self.plan_optional_batch(request, &profile))?;
        Some(self.create_batch(priced, reason, request))
    }

    /// Returns a batch that makes a threshold compaction unnecessary, if one exists.
    pub fn plan_eviction_for_window(&self, request: &RequestContext) -> Option<Batch> {
        let threshold = request.get_compaction_threshold().filter(|_| !self.history.is_batch_refused)?;
        let priced = self.evict_below(threshold as f64, request, &self.resolve_profile(request))?;
        Some(self.create_batch(priced, BatchReason::Window, request))
    }

    /// Returns whether a batch since the last request left the prompt well below the compaction threshold.
    pub fn is_evicted_below_threshold(&self, request: &RequestContext) -> bool {
        let is_below = |threshold| self.predict_prompt_tokens() as f64 <= threshold as f64 * TARGET_FRACTION;
        !self.history.unconfirmed_edits.is_empty() && request.get_compaction_threshold().is_some_and(is_below)
    }

    /// Returns the batch that evicts everything that is not protected, regardless of cost.
    pub fn plan_prune(&self, request: &RequestContext) -> Option<Batch> {
        let profile = self.resolve_profile(request);
        let options = SelectionOptions {
            first_step: self.steps.start(),
            restored_step_end: 0,
            protection: request.protection,
            profile: &profile,
        };
        let priced = self.evict_selected(&options).filter(|priced| priced.saved_tokens > 0.0)?;
        Some(self.create_batch(priced, BatchReason::Prune, request))
    }

    /// Plans a batch that a limit or an interruption requires. It may discard reasoning during a run.
    fn plan_required_batch(&self, request: &RequestContext, profile: &Profile) -> Option<(PricedLayout, BatchReason)> {
        if self.history.is_eviction
            && self.history.missing_edit_count > 0
            && let Some(priced) = self.evict_all(request, profile)
        {
            return Some((priced, BatchReason::Interrupted));
        }
        let prompt_tokens = self.predict_prompt_tokens();
        if let Some(threshold) = request.get_compaction_threshold()
            && prompt_tokens as f64 > threshold as f64 * WINDOW_TRIGGER_FRACTION
            && let Some(priced) = self.evict_below(threshold as f64, request, profile)
        {
            return Some((priced, BatchReason::Window));
        }
        if let Some(priced) = self.plan_for_price_tier(request, profile) {
            return Some((priced, BatchReason::PriceTier));
        }
        let is_over_budget = request.budget_tokens > 0 && prompt_tokens > request.budget_tokens;
        if !is_over_budget || self.steps.end() - self.history.last_request_index < MIN_BUDGET_INTERVAL {
            return None;
        }
        let within_budget = self.evict_below(request.budget_tokens as f64, request, profile);
        let priced = within_budget.or_else(|| self.evict_all(request, profile))?;
        self.is_large_fraction(&priced).then_some((priced, BatchReason::Budget))
    }

    fn is_large_fraction(&self, priced: &PricedLayout) -> bool {
        priced.saved_tokens >= self.entries.tokens() as f64 * MIN_UNPRICED_FRACTION
    }

    /// Returns a layout that moves the prompt to a lower price tier, if the next requests repay its rewrite.
    fn plan_for_price_tier(&self, request: &RequestContext, profile: &Profile) -> Option<PricedLayout> {
        let prices = self.get_prices(request);
        let prompt_tokens = self.predict_prompt_tokens() as f64;
        let threshold = prices.find_tier(prompt_tokens)?.input_tokens_above;
        let priced = self.evict_below(threshold, request, profile)?;
        let rates_before = prices.get_rates(prompt_tokens, profile.writes_one_hour_cache);
        let rates_after = prices.get_rates(priced.prompt_tokens as f64, profile.writes_one_hour_cache);
        let saving_per_request = prompt_tokens * rates_before.read - priced.prompt_tokens as f64 * rates_after.read;
        let rewrite_cost =
            priced.rewritten_tokens * self.prompt_size.get_ratio() * (rates_after.write - rates_after.read);
        (saving_per_request * MIN_EXPECTED_REQUESTS >= rewrite_cost).then_some(priced)
    }

    /// Plans a batch whose only purpose is to reduce cost.
    fn plan_optional_batch(&self, request: &RequestContext, profile: &Profile) -> Option<(PricedLayout, BatchReason)> {
        // After an `expand` call the model is about to use old text, possibly including text that is still visible.
        let latest_calls = &self.calls[self.steps.items().last()?.call_indexes.clone()];
        if latest_calls.iter().any(|call| call.kind == OutputKind::Expanded) {
            return None;
        }
        let discards_run_reasoning = profile.binds_reasoning && !request.is_between_runs;
        let min_tokens = if discards_run_reasoning { MIN_MID_RUN_TOKENS } else { MIN_BATCH_TOKENS };
        let ratio = self.prompt_size.get_ratio();
        if (self.entries.tokens() as f64) * ratio < min_tokens {
            return None;
        }
        let is_large_enough = |priced: &PricedLayout| priced.saved_tokens * ratio >= min_tokens;
        if self.cache.is_cold(request.model, profile, request.now) {
            return Some((self.evict_all(request, profile).filter(is_large_enough)?, BatchReason::CacheCold));
        }
        if !self.cache.is_available() {
            let priced = self.evict_all(request, profile).filter(is_large_enough)?;
            return self.is_large_fraction(&priced).then_some((priced, BatchReason::NoCache));
        }
        let priced = self.evict_after_frontier(request, profile).filter(is_large_enough)?;
        if !self.is_cost_effective(&priced, request, profile) {
            return None;
        }
        Some((self.extend_to_released_steps(priced, request, profile), BatchReason::CostEffective))
    }

    /// Returns the best of `priced` and the layouts that also evict steps that were in use during earlier batches.
    ///
    /// Such a step leaves the digests after it unfinished. Only a prefix cache keeps everything before it without a
    /// breakpoint, so other caches wait until they are cold.
    fn extend_to_released_steps(
        &self,
        priced: PricedLayout,
        request: &RequestContext,
        profile: &Profile,
    ) -> PricedLayout {
        if profile.cache_kind != CacheKind::Prefix {
            return priced;
        }
        let rates = self.get_rates(request, profile);
        let compute_net_saving = |priced: &PricedLayout| {
            priced.saved_tokens * rates.read * RELEASED_STEP_HORIZON
                - priced.rewritten_tokens * (rates.write - rates.read)
        };
        let mut best = priced;
        for frontier_count in (0..self.history.frontiers.len()).rev().take(MAX_REVISITED_BATCH_COUNT) {
            if let Some(candidate) = self.evict_after(&self.history.frontiers[..frontier_count], request, profile)
                && candidate.saved_tokens >= best.saved_tokens + MIN_RELEASED_TOKENS
                && compute_net_saving(&candidate) > compute_net_saving(&best)
            {
                best = candidate;
            }
        }
        best
    }

    fn get_rates(&self, request: &RequestContext, profile: &Profile) -> Rates {
        self.get_prices(request).get_rates(self.predict_prompt_tokens() as f64, profile.writes_one_hour_cache)
    }

    /// Returns whether the cache reads of the evicted text have reached the cost of the rewrite, and whether the
    /// session would still be no more expensive than without the engine if it ended soon.
    fn is_cost_effective(&self, priced: &PricedLayout, request: &RequestContext, profile: &Profile) -> bool {
        let rates = self.get_rates(request, profile);
        let ratio = self.prompt_size.get_ratio();
        let rewrite_cost = priced.rewritten_tokens * ratio * (rates.write - rates.read);
        let read_cost_per_request = priced.saved_tokens * ratio * rates.read;
        let accumulated_read_cost = self.sum_avoidable_reads(priced) * ratio * rates.read;
        let is_rare_opportunity = profile.binds_reasoning && request.is_between_runs;
        let factor = if is_rare_opportunity { BREAK_EVEN_FACTOR_BETWEEN_RUNS } else { BREAK_EVEN_FACTOR };

        let expected_requests =
            if request.is_between_runs { MIN_EXPECTED_REQUESTS_AFTER_PROMPT } else { MIN_EXPECTED_REQUESTS };
        let savings = self.get_savings();
        let max_loss = savings.saved_cost + savings.actual_cost * MAX_LOSS_RATIO;
        let potential_loss = rewrite_cost - read_cost_per_request * expected_requests;
        accumulated_read_cost >= rewrite_cost * factor && potential_loss <= max_loss
    }

    /// Returns the tokens that `priced` removes, each multiplied by the number of requests since it became evictable.
    fn sum_avoidable_reads(&self, priced: &PricedLayout) -> f64 {
        let requests_since_batch = self.steps.end() - self.history.last_request_index;
        let mut token_reads = 0.0;
        for (&index, change) in &priced.layout.changes {
            let entry = &self.entries[index];
            let step_index = match entry.role {
                EntryRole::Response(step_index) => step_index,
                EntryRole::Result(call_index) => self.calls[call_index].step_index,
                _ => continue,
            };
            let request_count = (self.steps.end() - step_index).saturating_sub(PROTECTED_REQUEST_COUNT);
            let saved_tokens = entry.size.total() as f64 - change.tokens as f64;
            token_reads += saved_tokens * request_count.min(requests_since_batch) as f64;
        }
        token_reads
    }
}
