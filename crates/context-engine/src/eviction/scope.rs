//! Layouts that evict from different ranges of steps.

use super::batch::RequestContext;
use super::candidates::SelectionOptions;
use super::layout::LayoutBuilder;
use super::pricing::PricedLayout;
use crate::batch_history::Frontier;
use crate::engine::Engine;
use providers::Profile;

/// Eviction for a limit must reach this fraction of the limit. Otherwise it would recur almost immediately.
pub(super) const TARGET_FRACTION: f64 = 0.85;

impl Engine {
    /// Evicts the calls that `options` selects. Returns `None` if that changes nothing.
    pub(super) fn evict_selected(&self, options: &SelectionOptions) -> Option<PricedLayout> {
        let step_indexes = options.first_step..self.get_first_protected_step().max(options.first_step);
        let mut builder = LayoutBuilder::new(self, options.profile);
        builder.evict_calls(step_indexes.clone(), &self.select_evicted_calls(options));
        builder.remove_reasoning(step_indexes);
        self.price_layout(builder.finish(), options.profile)
    }

    /// Evicts from the steps after the last of `frontiers`, or from all steps if it is empty.
    pub(super) fn evict_after(
        &self,
        frontiers: &[Frontier],
        request: &RequestContext,
        profile: &Profile,
    ) -> Option<PricedLayout> {
        self.evict_selected(&SelectionOptions {
            first_step: frontiers.last().map_or(self.steps.start(), |frontier| frontier.next_step),
            restored_step_end: self.history.restored_step_end,
            protection: request.protection,
            profile,
        })
    }

    /// Evicts from all steps, which may rewrite earlier digests.
    pub(super) fn evict_all(&self, request: &RequestContext, profile: &Profile) -> Option<PricedLayout> {
        self.evict_after(&[], request, profile)
    }

    /// Evicts from the steps after the frontier, so that the prefix up to the frontier stays cached.
    pub(super) fn evict_after_frontier(&self, request: &RequestContext, profile: &Profile) -> Option<PricedLayout> {
        self.evict_after(&self.history.frontiers, request, profile)
    }

    /// Returns the cheapest layout that reduces the prompt to `TARGET_FRACTION` of `limit`.
    pub(super) fn evict_below(&self, limit: f64, request: &RequestContext, profile: &Profile) -> Option<PricedLayout> {
        let is_sufficient =
            |priced: &PricedLayout| priced.saved_tokens > 0.0 && priced.prompt_tokens as f64 <= limit * TARGET_FRACTION;
        let is_cold = self.cache.is_cold(request.model, profile, request.now);
        let after_frontier = if is_cold { None } else { self.evict_after_frontier(request, profile) };
        after_frontier.filter(is_sufficient).or_else(|| self.evict_all(request, profile).filter(is_sufficient))
    }
}
