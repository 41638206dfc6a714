//! The effect of a layout on the prompt cache, and its conversion to a batch.

use super::batch::{Batch, RequestContext};
use super::layout::Layout;
use crate::edit::{Edit, Replacement};
use crate::engine::Engine;
use crate::entry_state::EntryRole;
use crate::record::{BatchReason, BatchRecord, Breakpoint};
use providers::{CacheKind, LOOKBACK_POSITIONS, Prices, Profile};
use transcript::UsageBreakdown;

/// A layout with its sizes, which are estimated tokens unless their name says otherwise.
pub(super) struct PricedLayout {
    pub layout: Layout,
    /// Negative if the layout restores text.
    pub saved_tokens: f64,
    /// The size of the already sent messages that the provider writes to its cache again.
    pub rewritten_tokens: f64,
    /// The size of the prompt after the batch, in the provider's tokens.
    pub prompt_tokens: usize,
    breakpoints: Vec<Breakpoint>,
}

impl Engine {
    /// Returns the profile of the request's model, without a breakpoint format if the provider refused one.
    pub fn resolve_profile(&self, request: &RequestContext) -> Profile {
        let mut profile = self.cache.resolve_profile(request.model, request.options);
        if self.history.is_breakpoint_refused {
            profile.breakpoint_format = None;
        }
        profile
    }

    /// Returns the catalog prices of the request's model, or the recorded prices if the catalog has none.
    pub(super) fn get_prices<'a>(&'a self, request: &RequestContext<'a>) -> &'a Prices {
        if request.model.cost.is_known() { &request.model.cost } else { &self.cache.get_recorded_model().cost }
    }

    /// Measures `layout`. Returns `None` if it changes nothing.
    pub(super) fn price_layout(&self, layout: Layout, profile: &Profile) -> Option<PricedLayout> {
        let first_edit = *layout.changes.keys().next()?;
        let (cached_end, read_breakpoint) = self.find_cached_prefix(&layout, first_edit, profile);
        let mut breakpoints = Vec::new();
        if profile.breakpoint_format.is_some() {
            breakpoints.extend(read_breakpoint);
            breakpoints.extend(layout.frontier.and_then(|index| self.find_breakpoint(&layout, index)));
            breakpoints.dedup();
        }
        let tokens_after = layout.sum_tokens(self, self.entries.indexes());
        Some(PricedLayout {
            saved_tokens: self.entries.tokens() as f64 - tokens_after as f64,
            rewritten_tokens: layout.sum_tokens(self, cached_end.min(self.first_unsent_index)..self.first_unsent_index)
                as f64,
            prompt_tokens: self.prompt_size.predict_prompt_tokens(tokens_after),
            breakpoints,
            layout,
        })
    }

    /// Returns the index of the first entry that is not read from the cache after an edit at `first_edit`, and the
    /// breakpoint that the read requires.
    fn find_cached_prefix(&self, layout: &Layout, first_edit: usize, profile: &Profile) -> (usize, Option<Breakpoint>) {
        let cache_points = &self.history.cache_points;
        let valid_count = cache_points.partition_point(|&index| index < first_edit);
        let mut valid_points = cache_points[..valid_count].iter().rev();
        let is_within_lookback = cache_points.len() - valid_count < LOOKBACK_POSITIONS;
        let cached_prefix = match profile.cache_kind {
            CacheKind::Prefix => Some((first_edit, None)),
            _ if profile.breakpoint_format.is_some() => {
                valid_points.find_map(|&index| Some((index + 1, Some(self.find_breakpoint(layout, index)?))))
            }
            CacheKind::RequestEnd if is_within_lookback => valid_points.next().map(|&index| (index + 1, None)),
            _ => None,
        };
        cached_prefix.unwrap_or((self.entries.start(), None))
    }

    /// Returns a breakpoint on the entry at `entry_index`. A payload has no entry ids, so a call id locates it.
    fn find_breakpoint(&self, layout: &Layout, entry_index: usize) -> Option<Breakpoint> {
        for index in entry_index..self.entries.end() {
            let entry = &self.entries[index];
            let replacement = layout.changes.get(&index).map_or(&entry.replacement, |change| &change.replacement);
            match entry.role {
                EntryRole::Result(call_index) if *replacement != Replacement::Removed => {
                    let is_on_prompt = self.entries[entry_index].role == EntryRole::Prompt;
                    let call_id = self.calls.get(call_index)?.id.clone();
                    return (is_on_prompt || index == entry_index).then_some(Breakpoint { call_id, is_on_prompt });
                }
                EntryRole::Prompt if index > entry_index => return None,
                _ => {}
            }
        }
        None
    }

    /// Converts `priced` to the batch that implements it.
    pub(super) fn create_batch(&self, priced: PricedLayout, reason: BatchReason, request: &RequestContext) -> Batch {
        let next_prompt_usd = self.estimate_prompt_usd(&priced, request);
        let layout = priced.layout;
        let mut changes: Vec<_> = layout.changes.into_iter().collect();
        let mut items = Vec::new();
        for (index, change) in &changes {
            let EntryRole::Result(call_index) = self.entries[*index].role else { continue };
            let is_evicted = matches!(change.replacement, Replacement::Removed | Replacement::Text(_));
            if let Some(call) = self.calls.get(call_index).filter(|call| !(is_evicted && call.is_evicted())) {
                items.push(format!("#{} {}", call.marker_id, call.summary.subject));
            }
        }
        // Pi supplies a missing result, but a result without its call makes the request invalid.
        changes.sort_by_key(|(index, change)| match self.entries[*index].role {
            EntryRole::Result(_) if change.replacement == Replacement::Removed => 0,
            EntryRole::Response(_) => 1,
            _ => 2,
        });
        let mut edits = Vec::new();
        for (index, change) in changes {
            edits.push(Edit { target: self.entries[index].id.clone(), replacement: change.replacement });
        }
        let record = BatchRecord {
            reason: Some(reason),
            tokens_before: self.predict_prompt_tokens(),
            tokens_after: priced.prompt_tokens,
            targets: edits.iter().map(|edit| edit.target.clone()).collect(),
            frontier: layout.frontier.map(|index| self.entries[index].id.clone()),
            breakpoints: priced.breakpoints,
            discards_reasoning: layout.discards_reasoning,
            ..BatchRecord::default()
        };
        Batch { record, edits, items, next_prompt_usd }
    }

    fn estimate_prompt_usd(&self, priced: &PricedLayout, request: &RequestContext) -> f64 {
        let profile = self.resolve_profile(request);
        let prompt_tokens = priced.prompt_tokens as f64;
        let mut written_tokens = prompt_tokens;
        if self.cache.is_available() && !self.cache.is_cold(request.model, &profile, request.now) {
            let unsent_tokens = priced.layout.sum_tokens(self, self.first_unsent_index..self.entries.end());
            let uncached_tokens = (priced.rewritten_tokens + unsent_tokens as f64) * self.prompt_size.get_ratio();
            written_tokens = uncached_tokens.min(prompt_tokens);
        }
        let prices = self.get_prices(request);
        let rates = prices.get_rates(prompt_tokens, profile.writes_one_hour_cache);
        let input = written_tokens * rates.write + (prompt_tokens - written_tokens) * rates.read;
        let base_prices = Prices { base: prices.base, tiers: Vec::new() };
        base_prices.calculate_cost(UsageBreakdown { input, ..UsageBreakdown::default() }, 0.0).input
    }
}
