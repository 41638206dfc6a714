//! One scenario of one session. At `lean` and `deep` it applies the engine's decisions as a live session does.

use crate::context_window::{ContextWindow, WindowCheckpoint};
use crate::measured_entry::{EntryMeasurer, MeasuredEntry, replace_message};
use crate::pricing::ModelPricing;
use crate::scenario::Scenario;
use context_engine::expand::OriginalCall;
use context_engine::{
    Batch, Breakpoint, DETAILS_KEY, EXPAND, Engine, NOTICE_TYPE, NewResult, ProtectionRules, RequestContext,
};
use jiff::Timestamp;
use providers::{CacheMiss, CacheMissDetector};
use serde_json::json;
use std::rc::Rc;
use transcript::{Block, Entry, EntryKind, Message, Role, Usage, UsageBreakdown};

/// The user's settings that affect the engine's decisions.
#[derive(Clone, Default)]
pub struct EngineSettings {
    /// The `context.budget` setting; 0 for none.
    pub budget_tokens: usize,
    /// The `context.protect` setting.
    pub protection: ProtectionRules,
}

/// The state, apart from the context window, that is restored at a fork.
#[derive(Clone)]
struct BranchState {
    /// In the recorded scenario it only observes, and exists only if the session has batches.
    engine: Option<Engine>,
    miss_detector: CacheMissDetector,
    /// A live session saves the results of one response together, so they cannot refer to one another.
    unobserved_results: Vec<Rc<MeasuredEntry>>,
}

/// A state that [`ScenarioSimulator::roll_back`] can return to.
pub(crate) struct SimulatorCheckpoint {
    window: WindowCheckpoint,
    state: BranchState,
}

/// A simulated response that calls `expand`, and its results.
pub(crate) struct ExpandStep {
    pub response: Rc<MeasuredEntry>,
    pub results: Vec<Rc<MeasuredEntry>>,
}

/// The context and the engine of one scenario.
pub(crate) struct ScenarioSimulator {
    pub scenario: Scenario,
    pub window: ContextWindow,
    state: BranchState,
    last_synthetic_id: usize,
}

impl ScenarioSimulator {
    pub(crate) fn new(scenario: Scenario, window: ContextWindow, has_engine: bool) -> Self {
        let state = BranchState {
            engine: has_engine.then(Engine::default),
            miss_detector: CacheMissDetector::default(),
            unobserved_results: Vec::new(),
        };
        Self { scenario, window, state, last_synthetic_id: 0 }
    }

    pub(crate) fn create_checkpoint(&self) -> SimulatorCheckpoint {
        SimulatorCheckpoint { window: self.window.create_checkpoint(), state: self.state.clone() }
    }

    pub(crate) fn roll_back(&mut self, checkpoint: SimulatorCheckpoint) {
        self.window.roll_back(checkpoint.window);
        self.state = checkpoint.state;
    }

    /// Returns the number of calls on this branch that repeated an evicted call.
    pub(crate) fn count_repeated_calls(&self) -> usize {
        self.state.engine.as_ref().map_or(0, |engine| engine.get_retrieval_counts().repeat_count)
    }

    /// Appends the file's entry at `entry_index`, compressed if it is a result that the engine compresses.
    pub(crate) fn append_file_entry(
        &mut self,
        entry_index: usize,
        measured: &Rc<MeasuredEntry>,
        settings: &EngineSettings,
        measurer: &EntryMeasurer,
    ) {
        let compressed = self.compress_result(&measured.entry, settings).map(|entry| measurer.measure_entry(entry));
        self.append_entry(Some(entry_index), compressed.unwrap_or_else(|| measured.clone()), measurer);
    }

    /// Appends an entry that is not a billed response. `entry_index` is `None` for a simulated entry.
    pub(crate) fn append_entry(
        &mut self,
        entry_index: Option<usize>,
        measured: Rc<MeasuredEntry>,
        measurer: &EntryMeasurer,
    ) {
        self.state.miss_detector.observe_entry(&measured.entry, None);
        if measured.has_role(Role::ToolResult) {
            self.state.unobserved_results.push(measured.clone());
        } else {
            self.observe_entry(&measured.entry);
        }
        self.window.append_entry(entry_index, measured, measurer);
    }

    /// Appends a response with the `usage` that it has in this scenario, and returns its cache miss.
    pub(crate) fn append_response(
        &mut self,
        entry_index: Option<usize>,
        measured: &Rc<MeasuredEntry>,
        usage: Usage,
        pricing: &ModelPricing,
        measurer: &EntryMeasurer,
    ) -> Option<CacheMiss> {
        let mut entry = measured.entry.clone();
        set_usage(&mut entry, usage);
        let miss = self.state.miss_detector.observe_entry(&entry, Some(pricing.get_billing_model()));
        if !pricing.is_priced() {
            // A live engine would not see the typical prices either.
            set_usage(&mut entry, Usage { usd: UsageBreakdown::default(), ..usage });
        }
        self.observe_entry(&entry);
        self.window.append_entry(entry_index, measured.clone(), measurer);
        miss
    }

    /// Applies the `edits` of a recorded batch. Version 0.1.0 saves them one turn after they take effect.
    pub(crate) fn apply_recorded_batch(&mut self, edits: &[Entry], measurer: &EntryMeasurer) {
        self.record_eviction();
        for edit in edits {
            if let EntryKind::ContextEdit { target, content } = &edit.kind {
                self.window.edit_entry(target, content.as_deref(), measurer);
            }
        }
    }

    /// Applies the batches that the engine plans for `request`, and returns whether one of them is an eviction.
    pub(crate) fn apply_planned_batches(&mut self, request: &RequestContext, measurer: &EntryMeasurer) -> bool {
        self.observe_results();
        if !self.scenario.runs_engine() {
            return false;
        }
        if let Some(batch) = self.state.engine.as_ref().and_then(|engine| engine.plan_reference_repair(request)) {
            self.apply_batch(&batch, request.now, measurer);
        }
        let engine = self.state.engine.as_ref().filter(|_| self.scenario == Scenario::Deep);
        let Some(batch) = engine.and_then(|engine| engine.plan_eviction(request)) else { return false };
        self.apply_batch(&batch, request.now, measurer);
        true
    }

    /// Returns the engine's breakpoints as prefix lengths in slots.
    pub(crate) fn resolve_breakpoints(&self) -> Vec<usize> {
        let Some(engine) = &self.state.engine else { return Vec::new() };
        let slots = &self.window.slots;
        let find_slot = |breakpoint: &Breakpoint| {
            let location = engine.find_call(&breakpoint.call_id)?;
            if !breakpoint.is_on_prompt {
                return slots.find_index(&location.result_entry?);
            }
            let earlier_slots = &slots.as_slice()[..slots.find_index(&location.call_entry)?];
            earlier_slots.iter().rposition(|slot| slot.content.is_some() && slot.stored.has_role(Role::User))
        };
        engine.get_breakpoints().iter().filter_map(find_slot).map(|index| index + 1).collect()
    }

    /// Creates the step that retrieves `call_ids` immediately before the response in `next_entry`.
    pub(crate) fn create_expand_step(
        &mut self,
        call_ids: &[String],
        next_entry: &Entry,
        measurer: &mut EntryMeasurer,
    ) -> ExpandStep {
        let template = next_entry.message().cloned().unwrap_or_default();
        let mut response = Message { content: Vec::new(), usage: Usage::default(), ..template };
        let mut results = Vec::new();
        for call_id in call_ids {
            let id = self.generate_id();
            results.push(Message {
                role: Role::ToolResult,
                content: vec![Block::Text(self.expand_call(call_id).unwrap_or_default())],
                tool_call_id: id.clone(),
                name: EXPAND.into(),
                ..Message::default()
            });
            response.content.push(Block::ToolCall { id, name: EXPAND.into(), arguments: json!({ "id": call_id }) });
        }
        measurer.record_calls(&response);
        let timestamp = response.started_at.unwrap_or(next_entry.timestamp);
        let mut measure_message =
            |message| measurer.measure_entry(self.create_entry(EntryKind::Message(Box::new(message)), timestamp));
        ExpandStep { response: measure_message(response), results: results.into_iter().map(measure_message).collect() }
    }

    fn apply_batch(&mut self, batch: &Batch, timestamp: Timestamp, measurer: &EntryMeasurer) {
        self.record_eviction();
        let data = json!({ "details": batch.record });
        let notice = self.create_entry(EntryKind::Custom { custom_type: NOTICE_TYPE.into(), data }, timestamp);
        self.observe_entry(&notice);
        for edit in &batch.edits {
            let Some(stored) = self.get_stored_message(&edit.target) else { continue };
            let content = edit.apply_to_message(stored);
            self.window.edit_entry(&edit.target, content.as_deref(), measurer);
            let entry = self.create_entry(EntryKind::ContextEdit { target: edit.target.clone(), content }, timestamp);
            self.observe_entry(&entry);
        }
    }

    fn record_eviction(&mut self) {
        self.window.record_eviction();
        self.state.miss_detector.record_eviction();
    }

    fn observe_entry(&mut self, entry: &Entry) {
        self.observe_results();
        if let Some(engine) = &mut self.state.engine {
            engine.observe_entry(entry);
        }
    }

    fn observe_results(&mut self) {
        for result in self.state.unobserved_results.drain(..) {
            if let Some(engine) = &mut self.state.engine {
                engine.observe_entry(&result.entry);
            }
        }
    }

    fn compress_result(&self, entry: &Entry, settings: &EngineSettings) -> Option<Entry> {
        let engine = self.state.engine.as_ref().filter(|_| self.scenario.runs_engine())?;
        let result = entry.message().filter(|message| message.role == Role::ToolResult)?;
        let is_text = result.content.iter().all(|block| matches!(block, Block::Text(_)));
        if !is_text || engine.is_call_protected(&result.tool_call_id, &settings.protection) {
            return None;
        }
        let text = result.text();
        let compressed = engine.compress_result(NewResult {
            call_id: &result.tool_call_id,
            text: &text,
            is_error: result.is_error,
        })?;
        let details = json!({ DETAILS_KEY: compressed.record });
        Some(replace_message(entry, Message { content: vec![Block::Text(compressed.text)], details, ..result.clone() }))
    }

    /// Returns the text that `expand` returns for `call_id`.
    fn expand_call(&self, call_id: &str) -> Option<String> {
        let location = self.state.engine.as_ref()?.find_call(call_id)?;
        let response = self.get_stored_message(&location.call_entry)?;
        let result = location.result_entry.as_deref().and_then(|id| self.get_stored_message(id));
        let mut original = OriginalCall::new(&location, response, result);
        if location.is_evicted {
            original.add_reasoning(response);
        }
        Some(original.format_whole())
    }

    fn get_stored_message(&self, entry_id: &str) -> Option<&Message> {
        self.window.slots.find_slot(entry_id)?.stored.entry.message()
    }

    fn create_entry(&mut self, kind: EntryKind, timestamp: Timestamp) -> Entry {
        Entry { id: self.generate_id(), parent_id: None, timestamp, kind }
    }

    fn generate_id(&mut self) -> String {
        self.last_synthetic_id += 1;
        format!("replay-{}", self.last_synthetic_id)
    }
}

fn set_usage(entry: &mut Entry, usage: Usage) {
    if let EntryKind::Message(message) = &mut entry.kind {
        message.usage = usage;
    }
}
