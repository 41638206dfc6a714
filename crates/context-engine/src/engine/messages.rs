//! The engine's handling of message entries.

use super::Engine;
use crate::EXPAND;
use crate::call::{Call, CallContent};
use crate::call_summary::SummarizedResult;
use crate::classify::OutputKind;
use crate::compression::CompressionRecord;
use crate::edit::Replacement;
use crate::entry_state::{EntryRole, MESSAGE_TOKENS, Size, estimate_content_tokens};
use crate::marker::generate_marker_ids;
use crate::savings_tracker::RequestSample;
use crate::step::Step;
use jiff::Timestamp;
use providers::ReasoningRetention;
use serde_json::Value;
use std::rc::Rc;
use transcript::{Block, Message, Role};

const TOKENS_PER_PRICE_UNIT: f64 = 1e6;

impl Engine {
    pub(super) fn observe_message(&mut self, index: usize, message: &Message, timestamp: Timestamp) {
        let image_count = message.content.iter().filter(|block| **block == Block::Image).count();
        self.entries.update_entry(index, |entry| entry.image_count = image_count);
        match message.role {
            Role::System => {}
            // Pi omits failed responses from later requests.
            Role::Assistant if message.is_failed() => {}
            Role::Assistant => self.observe_response(index, message, timestamp),
            Role::ToolResult => self.observe_result(index, message),
            _ => self.observe_prompt(index, message),
        }
    }

    fn observe_prompt(&mut self, index: usize, message: &Message) {
        let size = Size::from_content(estimate_content_tokens(&message.content) + MESSAGE_TOKENS);
        self.entries.initialize_entry(index, EntryRole::Prompt, size, size);
        self.is_new_turn = true;
        if self.cache.get_recorded_profile().reasoning_retention == ReasoningRetention::CurrentTurn {
            self.expire_reasoning();
        }
    }

    /// Stops counting all earlier reasoning, which the provider would also drop with the engine off.
    fn expire_reasoning(&mut self) {
        for step_index in self.steps.indexes() {
            let step = &mut self.steps[step_index];
            step.reasoning_tokens = 0;
            self.entries.update_entry(step.entry_index, |entry| {
                entry.size.reasoning = 0;
                entry.baseline_size.reasoning = 0;
            });
        }
    }

    fn observe_response(&mut self, index: usize, response: &Message, timestamp: Timestamp) {
        if !self.cache.is_same_model(response) {
            self.expire_reasoning();
        }
        let mut tools = response.calls().map(|(_, tool, _)| tool).peekable();
        let is_expand_only = tools.peek().is_some() && tools.all(|tool| tool == EXPAND);
        self.record_request(index, response, timestamp, is_expand_only);
        if self.is_line_index_stale {
            self.prune_line_index();
        }

        let mut step = Step::new(index, response, &self.cache.get_recorded_profile(), self.prompt_size.get_ratio());
        let first_call = self.calls.end();
        for (id, tool, arguments) in response.calls() {
            self.add_call(index, id, tool, arguments);
        }
        step.call_indexes = first_call..self.calls.end();
        step.is_first_of_turn = std::mem::take(&mut self.is_new_turn);
        // Some providers give parallel calls no ids.
        for call_index in step.call_indexes.clone() {
            if self.find_call_index(&self.calls[call_index].id) != Some(call_index) {
                self.call_index_by_id.remove(&self.calls[call_index].id);
                step.has_ambiguous_calls = true;
            }
        }
        let size = step.measure_message(&Replacement::Original);
        let baseline_size = if is_expand_only { Size::default() } else { size };
        self.entries.initialize_entry(index, EntryRole::Response(self.steps.end()), size, baseline_size);
        self.steps.push(step);
    }

    /// Updates the cache state and the savings for the request that the entry at `index` responds to.
    fn record_request(&mut self, index: usize, response: &Message, timestamp: Timestamp, is_expand_only: bool) {
        let is_prefix_changed = self.cache.is_prefix_changed();
        let was_cache_warm = self.cache.record_response(response, timestamp);
        let mut usage = response.usage.tokens;
        self.prompt_size.record_request(usage.prompt(), self.entries.tokens());
        let ratio = self.prompt_size.get_ratio();
        let new_entries = &self.entries[self.first_unsent_index..index];
        let new_tokens = new_entries.iter().map(|entry| entry.size.total()).sum::<usize>() as f64 * ratio;
        let new_baseline_tokens: usize = new_entries.iter().map(|entry| entry.baseline_size.total()).sum();
        let has_usage = usage.prompt() > 0.0;
        if !has_usage {
            // Some local servers report no usage.
            usage.input = new_tokens;
            usage.cache_read = self.entries.tokens() as f64 * ratio - new_tokens;
        }
        self.savings.record_request(&RequestSample {
            usage,
            rates: self.cache.get_recorded_rates(usage.prompt()),
            usd_per_input_token: self.cache.get_recorded_model().cost.base.input / TOKENS_PER_PRICE_UNIT,
            hidden_tokens: (self.entries.baseline_tokens() as f64 - self.entries.tokens() as f64) * ratio,
            new_tokens,
            new_baseline_tokens: new_baseline_tokens as f64 * ratio,
            was_cache_warm,
            is_prefix_changed,
            is_expand_only,
        });

        if !was_cache_warm && !is_prefix_changed {
            self.history.record_cache_miss();
        }
        let last_message = (self.entries.start()..index).rfind(|&index| self.entries[index].size.total() > 0);
        self.history.cache_points.extend(last_message);
        self.history.unconfirmed_edits.clear();
        self.first_unsent_index = index;
    }

    fn add_call(&mut self, entry_index: usize, id: &str, tool: &str, arguments: &Value) {
        let index = self.calls.end();
        let unused_id = generate_marker_ids(id, index).find(|id| !self.call_index_by_marker_id.contains_key(id));
        let Some(marker_id) = unused_id else { return };
        let call = Call::new(id, marker_id, tool, arguments, entry_index, self.steps.end(), &mut self.file_names);
        self.retrieval_counts.expand_count += usize::from(tool == EXPAND);
        self.retrieval_counts.repeat_count += usize::from(self.is_repeat_of_evicted_call(&call));
        self.calls.push(call);
        self.call_index_by_id.insert(id.into(), index);
        self.call_index_by_marker_id.insert(marker_id, index);
    }

    /// Commands are excluded, because the model repeats them to get new output.
    fn is_repeat_of_evicted_call(&self, call: &Call) -> bool {
        let Some(&previous_index) = self.latest_call_by_signature.get(&call.signature) else { return false };
        let is_changed = match call.kind {
            OutputKind::File if call.path.is_some() => self.is_file_changed_since(previous_index),
            OutputKind::File | OutputKind::Search => {
                self.latest_change_by_path.values().any(|&change_index| change_index > previous_index)
            }
            _ => true,
        };
        !is_changed && self.calls[previous_index].is_evicted()
    }

    fn observe_result(&mut self, index: usize, message: &Message) {
        let tokens = estimate_content_tokens(&message.content);
        let size = Size::from_content(tokens + self.cache.get_recorded_profile().result_tokens);
        let call_index =
            self.find_call_index(&message.tool_call_id).filter(|&index| self.calls[index].result.is_none());
        let Some(call_index) = call_index else {
            return self.entries.initialize_entry(index, EntryRole::UnmatchedResult, size, size);
        };
        let record = CompressionRecord::read(&message.details);
        let source_ids = record.iter().flat_map(|record| &record.sources);
        let source_indexes = source_ids.filter_map(|id| self.call_index_by_marker_id.get(id).copied()).collect();

        let call = &mut self.calls[call_index];
        let text = message.text();
        let image_count = message.content.iter().filter(|block| matches!(block, Block::Image | Block::Opaque)).count();
        call.is_error = message.is_error;
        call.is_compressed = record.is_some();
        call.source_indexes = source_indexes;
        let result = SummarizedResult {
            text: &text,
            kind: call.kind,
            is_error: call.is_error,
            is_compressed: call.is_compressed,
            line_count: record.as_ref().map_or(Some(text.lines().count()), |record| record.line_count),
            image_count,
        };
        let arguments = call.arguments.value.as_deref().unwrap_or(&Value::Null);
        Rc::make_mut(&mut call.summary).set_result(&call.tool, arguments, &result, &mut self.file_names);
        let value = (image_count == 0).then(|| Rc::new(text.into_owned()));
        call.result = Some(CallContent { entry_index: index, value, tokens, is_evicted: false });
        call.is_whole_file = call.covers_whole_file();

        self.latest_call_by_signature.insert(call.signature, call_index);
        if let Some(path) = call.path.as_ref().filter(|_| call.is_file_change() && !call.is_error) {
            self.latest_change_by_path.insert(path.clone(), call_index);
        }
        self.line_index.add_texts(call_index, &call.get_visible_texts());
        let baseline_size = match record {
            Some(record) => Size::from_content(size.content + record.saved_tokens as usize),
            None if call.tool == EXPAND => Size::default(),
            None => size,
        };
        self.entries.initialize_entry(index, EntryRole::Result(call_index), size, baseline_size);
    }
}
