//! Writes sessions with the usage that a provider would report, and replays them.

use providers::{Model, Profile, RequestOptions};
use replay::{ReplayAnalyzer, SavingsReport};
use serde_json::{Value, json};
use transcript::{estimate_json_tokens, estimate_tokens};

pub(crate) const HEAD_TOKENS: f64 = 5000.0;
/// USD per token. An uncached input token costs 1.
pub(crate) const READ_PRICE: f64 = 0.1;
pub(crate) const WRITE_PRICE: f64 = 1.25;
pub(crate) const OUTPUT_PRICE: f64 = 5.0;
pub(crate) const OUTPUT_TOKENS: f64 = 10.0;
/// A Claude model that retains its reasoning without binding it.
pub(crate) const CLAUDE: &str = "claude-opus-5";
const START_MS: u64 = 1_772_409_600_000;

/// The state of the branch that the next entry extends.
#[derive(Clone)]
pub(crate) struct Branch {
    pub leaf_id: Value,
    pub context_tokens: f64,
    pub cached_tokens: f64,
}

/// Builds a session file. Each entry takes one second.
#[derive(Clone)]
pub(crate) struct Recorder {
    pub lines: Vec<Value>,
    pub branch: Branch,
    pub elapsed_seconds: u64,
    /// The provider's tokens per estimated token.
    pub token_scale: f64,
    pub model: &'static str,
    /// The hidden reasoning in each response.
    pub reasoning_tokens: f64,
    pub spent_usd: f64,
}

impl Recorder {
    pub(crate) fn new(model: &'static str) -> Self {
        Self {
            lines: vec![json!({ "type": "session", "version": 3, "timestamp": START_MS })],
            branch: Branch { leaf_id: Value::Null, context_tokens: HEAD_TOKENS, cached_tokens: 0.0 },
            elapsed_seconds: 0,
            token_scale: 1.0,
            model,
            reasoning_tokens: 0.0,
            spent_usd: 0.0,
        }
    }

    /// Appends `entry` and returns its id.
    pub(crate) fn add_entry(&mut self, mut entry: Value) -> String {
        self.elapsed_seconds += 1;
        let id = format!("e{}", self.lines.len());
        entry["timestamp"] = json!(START_MS + self.elapsed_seconds * 1000);
        entry["parentId"] = std::mem::replace(&mut self.branch.leaf_id, json!(id));
        entry["id"] = json!(id);
        self.lines.push(entry);
        id
    }

    pub(crate) fn add_message(&mut self, message: Value, estimated_tokens: usize) -> String {
        self.branch.context_tokens += estimated_tokens as f64 * self.token_scale;
        self.add_entry(json!({ "type": "message", "message": message }))
    }

    pub(crate) fn bill_usage(&mut self, cache_read: f64, cache_write: f64, output: f64) -> Value {
        let costs = [cache_read * READ_PRICE, cache_write * WRITE_PRICE, output * OUTPUT_PRICE];
        self.spent_usd += costs.iter().sum::<f64>();
        let cost = json!({ "cacheRead": costs[0], "cacheWrite": costs[1], "output": costs[2] });
        let reasoning = self.reasoning_tokens;
        json!({ "cacheRead": cache_read, "cacheWrite": cache_write, "output": output, "reasoning": reasoning, "cost": cost })
    }

    pub(crate) fn add_prompt(&mut self, text: &str) -> String {
        self.add_message(json!({ "role": "user", "content": text }), estimate_tokens(text) + 4)
    }

    fn add_response(&mut self, block: Value, estimated_tokens: usize) {
        let Branch { context_tokens, cached_tokens, .. } = self.branch;
        let usage =
            self.bill_usage(cached_tokens, context_tokens - cached_tokens, OUTPUT_TOKENS + self.reasoning_tokens);
        self.branch.cached_tokens = context_tokens;
        self.branch.context_tokens += self.reasoning_tokens;
        let reasoning = (self.reasoning_tokens > 0.0).then(|| json!({ "type": "thinking", "thinking": "" }));
        let content: Vec<Value> = reasoning.into_iter().chain([block]).collect();
        let message = json!({
            "role": "assistant", "content": content, "provider": "p", "model": self.model, "api": self.get_api(), "usage": usage,
        });
        self.add_message(message, estimated_tokens);
    }

    pub(crate) fn add_answer(&mut self) {
        self.add_response(json!({ "type": "text", "text": "Done." }), estimate_tokens("Done.") + 4);
    }

    /// Appends `count` pairs of a prompt and an answer.
    pub(crate) fn add_turns(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            self.add_prompt("Continue.");
            self.add_answer();
        }
        self
    }

    /// Appends a call and its result, and returns the id of the result entry.
    pub(crate) fn add_call(&mut self, tool: &str, arguments: Value, result: &str) -> String {
        let id = format!("call{}", self.lines.len());
        let profile = self.get_profile();
        let call_tokens = estimate_json_tokens(&arguments) + profile.call_tokens;
        self.add_response(json!({ "type": "toolCall", "id": id, "name": tool, "arguments": arguments }), call_tokens);
        let message = json!({ "role": "toolResult", "toolCallId": id, "toolName": tool, "content": result });
        self.add_message(message, estimate_tokens(result) + profile.result_tokens)
    }

    pub(crate) fn add_read(&mut self, path: &str) -> String {
        self.add_call("read", json!({ "path": path }), &generate_file(path))
    }

    pub(crate) fn add_edit(&mut self, path: &str, old_text: &str) {
        self.add_call("edit", json!({ "path": path, "edits": [{ "oldText": old_text, "newText": "" }] }), "Edited.");
    }

    /// Advances the clock and expires the cache.
    pub(crate) fn expire_cache(&mut self, minutes: u64) -> &mut Self {
        self.elapsed_seconds += minutes * 60;
        self.branch.cached_tokens = 0.0;
        self
    }

    /// Appends `count` cache refreshes at intervals of four minutes.
    pub(crate) fn add_refreshes(&mut self, count: usize) {
        for _ in 0..count {
            self.elapsed_seconds += 240;
            let usage = self.bill_usage(self.branch.cached_tokens, 0.0, 1.0);
            self.add_entry(
                json!({ "type": "usage", "kind": "cache_warm", "provider": "p", "model": self.model, "usage": usage }),
            );
        }
    }

    pub(crate) fn to_text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    pub(crate) fn replay_session(&self) -> SavingsReport {
        replay_files(&[&self.to_text()])
    }

    fn get_api(&self) -> &'static str {
        if self.model.starts_with("claude") { "anthropic-messages" } else { "openai-responses" }
    }

    fn get_profile(&self) -> Profile {
        Model { id: self.model.into(), ..Model::default() }.get_profile(RequestOptions::default())
    }
}

pub(crate) fn generate_file(name: &str) -> String {
    (0..400).map(|line| format!("let {name}_{line} = compute({line}, \"{name}\");\n")).collect()
}

/// Returns a session that reads two files and then continues for 60 turns without using them.
pub(crate) fn record_stale_reads(model: &'static str) -> Recorder {
    let mut session = Recorder::new(model);
    session.add_prompt("Read these.");
    session.add_read("alpha");
    session.add_read("beta");
    session.add_turns(60);
    session
}

pub(crate) fn load_file(analyzer: &mut ReplayAnalyzer, text: &str) {
    let result = analyzer.open_file(text.len() as u64).and_then(|()| analyzer.push_chunk(text));
    if let Err(error) = result.and_then(|()| analyzer.close_file()) {
        analyzer.reject_file(&error.to_string());
    }
}

pub(crate) fn replay_files(texts: &[&str]) -> SavingsReport {
    replay_with_catalog(texts, json!([]))
}

pub(crate) fn replay_with_catalog(texts: &[&str], catalog: Value) -> SavingsReport {
    let mut analyzer = ReplayAnalyzer::default();
    analyzer.add_models(serde_json::from_value::<Vec<Model>>(catalog).unwrap());
    for text in texts {
        load_file(&mut analyzer, text);
        while analyzer.replay_slice() {}
    }
    analyzer.create_report()
}

#[track_caller]
pub(crate) fn assert_within(actual: f64, expected: f64, relative_tolerance: f64) {
    let tolerance = expected.abs() * (relative_tolerance + 1e-9) + 1e-9;
    assert!((actual - expected).abs() <= tolerance, "expected {expected}, found {actual}");
}
