//! A session that drives the engine as the live feature does, with a provider that caches every unchanged prefix.

use context_engine::{
    Batch, BatchReason, DETAILS_KEY, Engine, NOTICE_TYPE, NewResult, ProtectionRules, RequestContext,
};
use jiff::Timestamp;
use prompts::context::DIGEST_HEADER;
use providers::{Model, RequestOptions};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::time::Duration;
use transcript::{
    Block, Entry, EntryKind, Message, Role, Usage, UsageBreakdown, estimate_json_tokens, estimate_tokens,
};

const SYSTEM_PROMPT_TOKENS: usize = 1000;
const REASONING_TOKENS: usize = 50;
pub(crate) const RESERVE_TOKENS: usize = 16_384;

/// A tool call with its scripted output. An output that contains `exited with code` or `rejected` is an error.
pub(crate) struct ScriptedCall(pub(crate) &'static str, pub(crate) Value, pub(crate) String);

pub(crate) struct Session {
    pub(crate) engine: Engine,
    pub(crate) entries: Vec<Entry>,
    pub(crate) model: Model,
    pub(crate) has_cache: bool,
    /// Whether `plan_eviction` runs before each request.
    pub(crate) is_deep: bool,
    pub(crate) budget_tokens: usize,
    pub(crate) protection: ProtectionRules,
    /// Each saved batch, with the index of the request that follows it.
    pub(crate) batches: Vec<(usize, Batch)>,
    pub(crate) request_count: usize,
    pub(crate) total_usd: f64,
    now: Timestamp,
    is_between_runs: bool,
    cached_messages: Vec<Vec<Block>>,
}

pub(crate) fn create_model(id: &str, api: &str) -> Model {
    let cost = json!({ "input": 1, "output": 5, "cacheRead": 0.1, "cacheWrite": 1.25 });
    serde_json::from_value(json!({ "provider": "p", "id": id, "api": api, "cost": cost })).unwrap()
}

pub(crate) fn create_source(name: &str, line_count: usize) -> String {
    (1..=line_count).map(|line| format!("let {name}_{line} = compute({line}, \"{name}\");\n")).collect()
}

fn count_tokens(content: &[Block]) -> usize {
    let count_block = |block: &Block| match block {
        Block::Text(text) => estimate_tokens(text) + 10,
        Block::ToolCall { arguments, .. } => estimate_json_tokens(arguments) + 20,
        _ => REASONING_TOKENS,
    };
    content.iter().map(count_block).sum()
}

impl Session {
    /// Creates a `deep` session on a model with a prefix cache, and sends the first prompt.
    pub(crate) fn new() -> Self {
        Self::with_model(create_model("m", "openai-completions"))
    }

    pub(crate) fn with_model(model: Model) -> Self {
        let mut session = Self {
            engine: Engine::default(),
            entries: Vec::new(),
            model,
            has_cache: true,
            is_deep: true,
            budget_tokens: 0,
            protection: ProtectionRules::default(),
            batches: Vec::new(),
            request_count: 0,
            total_usd: 0.0,
            now: Timestamp::from_second(1_700_000_000).unwrap(),
            is_between_runs: true,
            cached_messages: Vec::new(),
        };
        session.send_prompt("Start.");
        session
    }

    /// Creates a session that evicts only when a test saves a batch.
    pub(crate) fn without_automatic_eviction() -> Self {
        Self { is_deep: false, ..Self::new() }
    }

    pub(crate) fn append_entry(&mut self, kind: EntryKind) {
        let entry = Entry { id: self.entries.len().to_string(), parent_id: None, timestamp: self.now, kind };
        self.engine.observe_entry(&entry);
        self.entries.push(entry);
    }

    pub(crate) fn get_stored_message(&self, entry_id: &str) -> &Message {
        self.entries[entry_id.parse::<usize>().unwrap()].message().unwrap()
    }

    pub(crate) fn get_request_context(&self) -> RequestContext<'_> {
        RequestContext {
            model: &self.model,
            options: RequestOptions::default(),
            now: self.now,
            is_between_runs: self.is_between_runs,
            reserve_tokens: RESERVE_TOKENS,
            budget_tokens: self.budget_tokens,
            protection: &self.protection,
        }
    }

    /// Advances the clock by `duration`. The provider's cache expires if `expires_cache` is true.
    pub(crate) fn advance_clock(&mut self, duration: Duration, expires_cache: bool) {
        self.now += duration;
        if expires_cache {
            self.cached_messages.clear();
        }
    }

    /// Saves the record of `batch` and its first `edit_count` edits.
    pub(crate) fn save_partial_batch(&mut self, batch: &Batch, edit_count: usize) {
        self.append_entry(EntryKind::Custom {
            custom_type: NOTICE_TYPE.into(),
            data: json!({ "details": batch.record }),
        });
        for edit in &batch.edits[..edit_count] {
            let content = edit.apply_to_message(self.get_stored_message(&edit.target));
            self.append_entry(EntryKind::ContextEdit { target: edit.target.clone(), content });
        }
    }

    pub(crate) fn save_batch(&mut self, batch: Batch) {
        self.save_partial_batch(&batch, batch.edits.len());
        self.batches.push((self.request_count, batch));
    }

    pub(crate) fn run_prune(&mut self) {
        self.save_batch(self.engine.plan_prune(&self.get_request_context()).expect("steps are evictable"));
    }

    pub(crate) fn run_restore(&mut self, id: Option<&str>) {
        self.save_batch(self.engine.plan_restore(id, &self.get_request_context()).unwrap());
    }

    /// Compacts everything before the assistant message of the call `call_id`.
    pub(crate) fn compact_before(&mut self, call_id: &str) {
        let first_kept = self.engine.find_call(call_id).unwrap().call_entry;
        self.append_entry(EntryKind::Compaction { summary: "Summary.".into(), first_kept, usage: Usage::default() });
    }

    pub(crate) fn list_batch_reasons(&self) -> Vec<BatchReason> {
        self.batches.iter().filter_map(|(_, batch)| batch.record.reason).collect()
    }

    /// Returns the messages that Pi would send, without a compaction's summary.
    pub(crate) fn project_messages(&self) -> Vec<Message> {
        let mut edits = HashMap::new();
        let mut first_index = 0;
        for entry in &self.entries {
            match &entry.kind {
                EntryKind::ContextEdit { target, content } => drop(edits.insert(target, content)),
                EntryKind::Compaction { first_kept, .. } => first_index = first_kept.parse().unwrap(),
                _ => {}
            }
        }
        let project_entry = |entry: &Entry| {
            let message = entry.message()?;
            let content = edits.get(&entry.id).map_or(Some(&message.content), |content| content.as_ref())?;
            Some(Message { content: content.clone(), ..message.clone() })
        };
        self.entries[first_index..].iter().filter_map(project_entry).collect()
    }

    pub(crate) fn get_context_text(&self) -> String {
        self.project_messages().iter().map(|message| format!("{}\n", message.text())).collect()
    }

    pub(crate) fn list_digests(&self) -> Vec<String> {
        let texts = self.project_messages().into_iter().map(|message| message.text().into_owned());
        texts.filter(|text| text.starts_with(DIGEST_HEADER)).collect()
    }

    pub(crate) fn send_prompt(&mut self, text: &str) {
        self.append_entry(EntryKind::Message(Box::new(Message {
            content: vec![Block::Text(text.into())],
            ..Message::default()
        })));
        self.is_between_runs = true;
    }

    /// Ends the run with an answer, and sends another prompt.
    pub(crate) fn start_next_run(&mut self) {
        self.run_step(&format!("Answer {}.", self.request_count), Vec::new());
        self.send_prompt(&format!("Prompt {}.", self.request_count));
    }

    /// Saves the batch that is due before the next request, if any.
    pub(crate) fn evict_if_due(&mut self) {
        if let Some(batch) = self.engine.plan_eviction(&self.get_request_context()).filter(|_| self.is_deep) {
            self.save_batch(batch);
        }
    }

    fn bill_request(&mut self) -> Usage {
        let messages: Vec<_> = self.project_messages().into_iter().map(|message| message.content).collect();
        let prompt_tokens = SYSTEM_PROMPT_TOKENS + messages.iter().map(|content| count_tokens(content)).sum::<usize>();
        let unchanged = messages.iter().zip(&self.cached_messages).take_while(|(sent, cached)| sent == cached);
        let cached_tokens = SYSTEM_PROMPT_TOKENS + unchanged.map(|(content, _)| count_tokens(content)).sum::<usize>();
        let cache_read = if self.has_cache && !self.cached_messages.is_empty() { cached_tokens as f64 } else { 0.0 };
        self.cached_messages = messages;
        let tokens =
            UsageBreakdown { input: 0.0, output: 80.0, cache_read, cache_write: prompt_tokens as f64 - cache_read };
        let usd = self.model.cost.calculate_cost(tokens, 0.0);
        self.total_usd += usd.total();
        Usage { tokens, usd, reasoning: REASONING_TOKENS as f64, ..Usage::default() }
    }

    /// Makes one request. The id of each call is `c<request index>_<position>`.
    pub(crate) fn run_step(&mut self, text: &str, calls: Vec<ScriptedCall>) {
        self.evict_if_due();
        let call_ids: Vec<_> = (0..calls.len()).map(|position| format!("c{}_{position}", self.request_count)).collect();
        let mut content = vec![Block::Thinking(format!("Reasoning {}.", self.request_count))];
        if !text.is_empty() {
            content.push(Block::Text(text.into()));
        }
        for (id, ScriptedCall(tool, arguments, _)) in call_ids.iter().zip(&calls) {
            content.push(Block::ToolCall { id: id.clone(), name: (*tool).into(), arguments: arguments.clone() });
        }
        let usage = self.bill_request();
        let Model { provider, id: model, api, .. } = self.model.clone();
        let response = Message { role: Role::Assistant, content, provider, model, api, usage, ..Message::default() };
        self.append_entry(EntryKind::Message(Box::new(response)));
        for (id, ScriptedCall(tool, _, output)) in call_ids.into_iter().zip(calls) {
            self.append_result(id, tool, &output);
        }
        self.request_count += 1;
        self.is_between_runs = false;
    }

    fn append_result(&mut self, tool_call_id: String, tool: &str, output: &str) {
        let is_error = output.contains("exited with code") || output.contains("rejected");
        let compressed = self.engine.compress_result(NewResult { call_id: &tool_call_id, text: output, is_error });
        let details = compressed.as_ref().map_or_default(|compressed| json!({ DETAILS_KEY: compressed.record }));
        let content = vec![Block::Text(compressed.map_or(output.into(), |compressed| compressed.text))];
        let name = tool.into();
        let result =
            Message { role: Role::ToolResult, tool_call_id, name, is_error, content, details, ..Message::default() };
        self.append_entry(EntryKind::Message(Box::new(result)));
    }

    pub(crate) fn call_tool(&mut self, tool: &'static str, arguments: Value, output: &str) {
        self.run_step("", vec![ScriptedCall(tool, arguments, output.into())]);
    }

    /// Reads `file_count` unrelated files of about 1,000 tokens, one per request, named `file<request index>`.
    pub(crate) fn read_files(&mut self, file_count: usize) {
        for _ in 0..file_count {
            let name = format!("file{}", self.request_count);
            self.call_tool("read", json!({ "path": name }), &create_source(&name, 80));
        }
    }
}
