//! Builds a [`StatsReport`] from the engine, the usage history and the other features.

use super::cache_history::CacheHistory;
use super::prompt_head::ReadPromptHead;
use super::report::{CacheReport, CacheState, FeatureMetric, HiddenTotals, Item, Retrievals, StatsReport};
use crate::state::ContextFeature;
use context_engine::{ContextBreakdown, ContextCategory, ContextItem, ItemSource, ItemState};
use runtime::FeatureResult;
use std::cmp::Reverse;
use std::collections::BTreeMap;

impl ContextFeature {
    /// Returns the figures of the current branch, with at most `max_item_count` items in each list.
    pub(super) async fn collect_stats(&self, max_item_count: usize) -> FeatureResult<StatsReport> {
        let state = self.prepare_planning().await?;
        let request = state.to_context();
        let head = self.session.request(ReadPromptHead {}).await?;
        let history = self.cache_history.borrow();
        let metrics = self.session.collect_metrics();

        let engine = self.engine.borrow();
        let mut breakdown = engine.compute_breakdown(request.protection);
        let mut tool_definitions = head.add_to_breakdown(&self.session.collect_prompt_parts(), &mut breakdown);
        let estimated_tokens: usize = breakdown.tokens_by_category.values().sum();
        let used_tokens = match history.latest_usage {
            None => estimated_tokens,
            Some(_) if history.is_usage_stale => engine.predict_prompt_tokens(),
            Some(usage) => usage.total() as usize + breakdown.trailing_tokens,
        };
        let ratio = used_tokens as f64 / estimated_tokens.max(1) as f64;
        for group in &mut tool_definitions {
            group.tokens = scale_tokens(group.tokens, ratio);
        }

        let items: Vec<_> = breakdown.items.iter().map(|item| convert_item(item, ratio)).collect();
        let count_items = |state| items.iter().filter(|item| item.state == state).count();
        let window_tokens = Some(request.model.context_window as usize).filter(|tokens| *tokens > 0);
        let compaction_tokens = request.get_compaction_threshold().filter(|_| head.is_compaction_enabled);
        let cache_state = match history.latest_usage {
            Some(_) => engine.get_cache_status(request.model, request.options, request.now).into(),
            None => CacheState::Unused,
        };
        let retrievals = engine.get_retrieval_counts();
        Ok(StatsReport {
            model: request.model.id.clone(),
            used_tokens,
            reported_tokens: history.latest_usage.map(|usage| usage.prompt() as usize),
            window_tokens,
            compaction_tokens,
            free_tokens: compaction_tokens.or(window_tokens).map(|limit| limit.saturating_sub(used_tokens)),
            categories: scale_categories(&breakdown, ratio),
            tool_definitions,
            cache: create_cache_report(cache_state, &history),
            features: metrics.into_iter().map(|(feature, metric)| FeatureMetric { feature, metric }).collect(),
            hidden: HiddenTotals {
                tokens: items.iter().map(|item| item.hidden_tokens).sum(),
                compressed_count: count_items(ItemState::Compressed),
                evicted_count: count_items(ItemState::Evicted),
                compacted_count: breakdown.compacted_call_count,
            },
            retrievals: Retrievals { expand_count: retrievals.expand_count, repeat_count: retrievals.repeat_count },
            largest_items: select_largest(&items, max_item_count, |item| item.tokens),
            hidden_items: select_largest(&items, max_item_count, |item| item.hidden_tokens),
        })
    }
}

fn create_cache_report(state: CacheState, history: &CacheHistory) -> CacheReport {
    CacheReport { state, request_count: history.request_count, misses: history.misses.clone() }
}

fn scale_tokens(tokens: usize, ratio: f64) -> usize {
    (tokens as f64 * ratio).round() as usize
}

/// Rounds the running total rather than each category, so that the categories sum to the scaled total.
fn scale_categories(breakdown: &ContextBreakdown, ratio: f64) -> BTreeMap<ContextCategory, usize> {
    let mut categories = BTreeMap::new();
    let mut running_total = 0;
    for (category, tokens) in &breakdown.tokens_by_category {
        let start = scale_tokens(running_total, ratio);
        running_total += tokens;
        categories.insert(*category, scale_tokens(running_total, ratio) - start);
    }
    categories
}

fn convert_item(item: &ContextItem, ratio: f64) -> Item {
    Item {
        id: match &item.source {
            ItemSource::Call(location) => Some(location.marker_id),
            ItemSource::Entry(_) => None,
        },
        label: item.label.clone(),
        tokens: scale_tokens(item.tokens, ratio),
        hidden_tokens: scale_tokens(item.hidden_tokens, ratio),
        state: item.state,
        is_protected: item.is_protected,
        source: item.source.clone(),
        protection_pattern: item.protection_pattern.clone(),
    }
}

/// Returns up to `max_count` of the `items` whose size is not zero, largest first.
fn select_largest(items: &[Item], max_count: usize, get_size: fn(&Item) -> usize) -> Vec<Item> {
    let mut selected: Vec<_> = items.iter().filter(|item| get_size(item) > 0).collect();
    selected.sort_by_key(|item| Reverse(get_size(item)));
    selected.into_iter().take(max_count).cloned().collect()
}
