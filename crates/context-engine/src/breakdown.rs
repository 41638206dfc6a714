//! Breaks the context down by category and by item, for `/optimizer stats`.

use crate::call::{Call, CallLocation};
use crate::classify::OutputKind;
use crate::edit::Replacement;
use crate::engine::Engine;
use crate::entry_state::{EntryRole, EntryState, IMAGE_TOKENS};
use crate::protection::ProtectionRules;
use jiff::Timestamp;
use providers::{Model, RequestOptions};
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::Duration;

/// A kind of content in the prompt, in display order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub enum ContextCategory {
    /// The system prompt without instructions.
    #[strum(to_string = "System prompt")]
    SystemPrompt,
    /// The definitions of the active tools.
    #[strum(to_string = "Tool definitions")]
    ToolDefinitions,
    /// Context files, skills and the user's answers.
    Instructions,
    /// Messages in the user role.
    Prompts,
    /// The assistant's text.
    Replies,
    /// The reasoning that the provider bills.
    Reasoning,
    /// File reads, searches and `expand` calls.
    Reads,
    /// Commands and all other tools.
    #[strum(to_string = "Command output")]
    CommandOutput,
    /// Calls that edit or write a file.
    Edits,
    /// Images in prompts and results.
    Images,
    /// Digests of evicted steps, and the compaction summary.
    Digests,
}

/// How much of an item the next request includes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ItemState {
    /// All of it.
    Visible,
    /// A compressed result.
    Compressed,
    /// At most a line in a digest.
    Evicted,
}

/// Where the original text of an item is stored.
#[derive(Clone, Debug, PartialEq)]
pub enum ItemSource {
    /// A tool call and its result.
    Call(CallLocation),
    /// The entry with this id: a prompt, a final answer or a summary.
    Entry(String),
}

/// A tool call or a message since the latest compaction. Sizes are estimates.
#[derive(Clone, Debug)]
pub struct ContextItem {
    /// The location of its text.
    pub source: ItemSource,
    /// A short description, such as `read src/a.rs`.
    pub label: String,
    /// Its size in the next request.
    pub tokens: usize,
    /// The size of the text that the engine removed.
    pub hidden_tokens: usize,
    /// How much of it the model receives.
    pub state: ItemState,
    /// The `context.protect` pattern for it: its path, or else its tool. `None` for a message.
    pub protection_pattern: Option<String>,
    /// Whether `context.protect` matches it.
    pub is_protected: bool,
}

/// The composition of the next request's messages. Sizes are estimates.
#[derive(Debug, Default)]
pub struct ContextBreakdown {
    /// The size of each category that occurs. The sum equals [`Engine::get_message_tokens`].
    pub tokens_by_category: BTreeMap<ContextCategory, usize>,
    /// The items, oldest first.
    pub items: Vec<ContextItem>,
    /// The size of the messages after the latest response.
    pub trailing_tokens: usize,
    /// The number of calls that compactions removed.
    pub compacted_call_count: usize,
}

/// The expected state of the provider's cache for the next request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CacheStatus {
    /// Recent requests had no cache reads although their prefix was unchanged.
    Absent,
    /// The next request is billed in full.
    Cold {
        /// The time since the cache was last used.
        idle_time: Duration,
    },
    /// The cache has not expired.
    Warm {
        /// The time until it is expected to expire.
        remaining_time: Duration,
        /// Whether an edit since the last request invalidated part of it.
        is_partial: bool,
    },
}

impl Engine {
    /// Returns the composition of the next request's messages.
    pub fn compute_breakdown(&self, rules: &ProtectionRules) -> ContextBreakdown {
        let mut breakdown = ContextBreakdown { compacted_call_count: self.calls.start(), ..Default::default() };
        for index in self.entries.indexes() {
            let entry = &self.entries[index];
            let image_tokens = (entry.image_count * IMAGE_TOKENS).min(entry.size.content);
            let (category, label) = match entry.role {
                EntryRole::Metadata => continue,
                EntryRole::Response(step_index) => {
                    self.add_response(&mut breakdown, entry, step_index);
                    continue;
                }
                EntryRole::Prompt if self.summary_index == Some(index) => {
                    (ContextCategory::Digests, Some("compaction summary"))
                }
                EntryRole::Prompt => (ContextCategory::Prompts, Some("prompt")),
                EntryRole::Result(_) if matches!(entry.replacement, Replacement::Text(_)) => {
                    breakdown.add_tokens(ContextCategory::Digests, entry.size.content);
                    breakdown.trailing_tokens += entry.size.content;
                    continue;
                }
                EntryRole::Result(call_index) => {
                    (self.calls.get(call_index).map_or(ContextCategory::CommandOutput, categorize_call), None)
                }
                EntryRole::UnmatchedResult => (ContextCategory::CommandOutput, Some("tool result")),
            };
            breakdown.add_tokens(ContextCategory::Images, image_tokens);
            breakdown.add_tokens(category, entry.size.content - image_tokens);
            breakdown.trailing_tokens += entry.size.content;
            breakdown.items.extend(label.map(|label| create_message_item(entry, label)));
        }
        breakdown.items.extend(self.calls.indexes().map(|index| self.create_call_item(index, rules)));
        breakdown
    }

    /// Returns the expected state of the cache for a request to `model` at `now`.
    pub fn get_cache_status(&self, model: &Model, options: RequestOptions, now: Timestamp) -> CacheStatus {
        let profile = self.cache.resolve_profile(model, options);
        let idle_time = self.cache.get_idle_time(now);
        if !self.cache.is_available() {
            CacheStatus::Absent
        } else if self.cache.is_cold(model, &profile, now) {
            CacheStatus::Cold { idle_time }
        } else {
            let remaining_time = self.cache.estimate_lifetime(&profile).saturating_sub(idle_time);
            CacheStatus::Warm { remaining_time, is_partial: self.cache.is_prefix_changed() }
        }
    }

    fn add_response(&self, breakdown: &mut ContextBreakdown, entry: &EntryState, step_index: usize) {
        let step = &self.steps[step_index];
        let mut reply_tokens = entry.size.content;
        for call in self.calls[step.call_indexes.clone()].iter().filter(|call| !call.arguments.is_evicted) {
            let call_tokens = (call.arguments.tokens + step.call_framing_tokens).min(reply_tokens);
            breakdown.add_tokens(
                if call.is_evicted() { ContextCategory::Digests } else { categorize_call(call) },
                call_tokens,
            );
            reply_tokens -= call_tokens;
        }
        breakdown.add_tokens(ContextCategory::Replies, reply_tokens);
        breakdown.add_tokens(ContextCategory::Reasoning, entry.size.reasoning);
        breakdown.trailing_tokens = 0;
        if step.call_indexes.is_empty() {
            breakdown.items.push(create_message_item(entry, "reply"));
        }
    }

    fn create_call_item(&self, call_index: usize, rules: &ProtectionRules) -> ContextItem {
        let call = &self.calls[call_index];
        let result = call.result.as_ref().map(|result| &self.entries[result.entry_index]);
        let result_tokens = result.map_or(0, |entry| entry.size.content);
        let original_tokens = call.arguments.tokens + result.map_or(0, |entry| entry.baseline_size.content);
        let is_compressed =
            call.is_compressed && result.is_some_and(|entry| entry.replacement == Replacement::Original);
        let (state, tokens) = if call.is_evicted() {
            (ItemState::Evicted, 0)
        } else if call.arguments.is_evicted {
            (ItemState::Evicted, result_tokens)
        } else if is_compressed {
            (ItemState::Compressed, call.arguments.tokens + result_tokens)
        } else {
            (ItemState::Visible, call.arguments.tokens + result_tokens)
        };
        ContextItem {
            source: ItemSource::Call(self.locate_call(call_index)),
            label: call.label.clone(),
            tokens,
            hidden_tokens: if state == ItemState::Visible { 0 } else { original_tokens.saturating_sub(tokens) },
            state,
            protection_pattern: Some(call.path.as_deref().map_or_else(|| call.tool.clone(), globset::escape)),
            is_protected: call.is_protected(rules),
        }
    }
}

impl ContextBreakdown {
    /// Adds `tokens` to `category`.
    pub fn add_tokens(&mut self, category: ContextCategory, tokens: usize) {
        if tokens > 0 {
            *self.tokens_by_category.entry(category).or_default() += tokens;
        }
    }
}

fn categorize_call(call: &Call) -> ContextCategory {
    match call.kind {
        _ if call.is_file_change() => ContextCategory::Edits,
        OutputKind::Diff if call.path.is_some() => ContextCategory::Edits,
        OutputKind::File | OutputKind::Search | OutputKind::Expanded => ContextCategory::Reads,
        OutputKind::Instructions => ContextCategory::Instructions,
        OutputKind::Output | OutputKind::Diff | OutputKind::Todo => ContextCategory::CommandOutput,
    }
}

fn create_message_item(entry: &EntryState, label: &str) -> ContextItem {
    ContextItem {
        source: ItemSource::Entry(entry.id.clone()),
        label: label.into(),
        tokens: entry.size.content,
        hidden_tokens: 0,
        state: ItemState::Visible,
        protection_pattern: None,
        is_protected: false,
    }
}
