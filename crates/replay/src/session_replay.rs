//! Replays one session in all scenarios, one entry at a time.

mod requests;

use crate::baseline::{Baseline, is_compressed};
use crate::calibration::UsageCalibrator;
use crate::context_window::ContextWindow;
use crate::inspection::{LargestMessages, compare_messages};
use crate::measured_entry::{EntryMeasurer, MeasuredEntry, list_call_ids};
use crate::one_hour_cache::OneHourCacheSimulator;
use crate::pricing::{PricingTable, get_billed_usage};
use crate::reference_index::ReferenceIndex;
use crate::report::{MessageComparison, SessionReport};
use crate::scenario::Scenario;
use crate::simulator::{EngineSettings, ScenarioSimulator, SimulatorCheckpoint};
use crate::slots::SlotList;
use crate::totals::Totals;
use crate::traversal::{Step, plan_traversal};
use jiff::Timestamp;
use providers::{CacheRetention, Model, RequestOptions};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use transcript::{Entry, EntryKind, Role, Session, Usage};
use xxhash_rust::xxh3::xxh3_64;

/// The work that a step takes regardless of its size, in tokens.
const STEP_WORK: usize = 100;

/// Maps a hash of each billed entry to the index of the first file that contained it. A fork starts with copies of its
/// parent's entries, which were paid for once.
pub(crate) type BilledEntries = FxHashMap<u64, usize>;

/// The state, apart from the simulators, that is restored at a fork.
#[derive(Clone, Copy, Default)]
struct BranchState {
    calibrator: UsageCalibrator,
    one_hour_cache: OneHourCacheSimulator,
    latest_timestamp: Timestamp,
    /// The start of the latest request or cache refresh.
    cache_used_at: Timestamp,
    /// The index in the pricing table of the latest response's model.
    model_index: Option<usize>,
    options: RequestOptions,
    /// Whether the next request continues a run, as opposed to following a prompt.
    is_in_run: bool,
    /// Whether the recorded session's engine has changed this branch.
    is_engine_active: bool,
}

/// An entry that has a cost.
#[derive(Clone, Copy)]
struct BilledEntry<'a> {
    entry_index: usize,
    measured: &'a Rc<MeasuredEntry>,
    usage: Usage,
    model_index: usize,
    /// Whether an earlier file already counted this entry.
    is_duplicate: bool,
    is_priced: bool,
}

/// The outcome of a finished replay.
pub(crate) struct SessionResult {
    pub report: SessionReport,
    pub totals: Totals,
    pub ended_at: Timestamp,
    pub had_engine_enabled: bool,
    /// The number of requests that an earlier file already counted.
    pub duplicate_request_count: usize,
}

/// The replay of one session.
pub(crate) struct SessionReplay {
    /// Each entry is taken when it is visited.
    entries: Vec<Option<Entry>>,
    steps: Vec<Step>,
    next_step_index: usize,
    settings: EngineSettings,
    baseline: Baseline,
    pricing: PricingTable,
    measurer: EntryMeasurer,
    /// Indexed by [`Scenario`].
    simulators: [ScenarioSimulator; 4],
    state: BranchState,
    checkpoints: Vec<(BranchState, [SimulatorCheckpoint; 4])>,
    largest_messages: LargestMessages,
    result: SessionResult,
}

impl SessionReplay {
    pub(crate) fn new(session: Session, file_index: usize, catalog: &[Model], settings: EngineSettings) -> Self {
        let baseline = Baseline::new(&session.entries);
        let reference_index = ReferenceIndex::new(&session.entries);
        let simulators = Scenario::ALL.map(|scenario| {
            let window = ContextWindow::new(SlotList::new(session.entries.len(), reference_index.len()));
            let has_engine = scenario.runs_engine() || scenario == Scenario::Recorded && baseline.has_batches();
            ScenarioSimulator::new(scenario, window, has_engine)
        });
        let started_ms = session.started_at.as_millisecond();
        Self {
            steps: plan_traversal(&session),
            next_step_index: 0,
            settings,
            baseline,
            pricing: PricingTable::new(&session.entries, catalog),
            measurer: EntryMeasurer::new(reference_index),
            simulators,
            state: BranchState::default(),
            checkpoints: Vec::new(),
            largest_messages: LargestMessages::default(),
            result: SessionResult {
                report: SessionReport { number: file_index, started_ms, ..SessionReport::default() },
                totals: Totals::default(),
                ended_at: session.started_at,
                had_engine_enabled: false,
                duplicate_request_count: 0,
            },
            entries: session.entries.into_iter().map(Some).collect(),
        }
    }

    /// Returns the completed fraction of the replay.
    pub(crate) fn get_progress(&self) -> f64 {
        self.next_step_index as f64 / self.steps.len().max(1) as f64
    }

    /// Returns the number of requests in the timeline so far.
    pub(crate) fn count_requests(&self) -> usize {
        self.result.report.timeline.off.len()
    }

    /// Runs the next step and returns its work in tokens, or `None` if the replay is complete.
    pub(crate) fn run_step(&mut self, billed_entries: &mut BilledEntries) -> Option<usize> {
        let step = *self.steps.get(self.next_step_index)?;
        self.next_step_index += 1;
        let mut entry_tokens = 0;
        match step {
            Step::Visit(entry_index) => entry_tokens = self.visit_entry(entry_index, billed_entries)?,
            Step::PushCheckpoint => {
                self.checkpoints
                    .push((self.state, self.simulators.each_ref().map(ScenarioSimulator::create_checkpoint)));
            }
            Step::PopCheckpoint => {
                let (state, checkpoints) = self.checkpoints.pop()?;
                self.state = state;
                for (simulator, checkpoint) in self.simulators.iter_mut().zip(checkpoints) {
                    simulator.roll_back(checkpoint);
                }
            }
        }
        // Planning a batch and creating a checkpoint take time proportional to the length of the branch.
        Some(STEP_WORK + entry_tokens + self.get_slots(Scenario::Deep).len() / 8)
    }

    /// Compares the latest request's messages in `scenario` with the baseline.
    pub(crate) fn compare_messages(&self, scenario: Scenario) -> Vec<MessageComparison> {
        compare_messages(self.get_slots(scenario), self.get_slots(Scenario::Off))
    }

    pub(crate) fn finish(mut self, includes_private_details: bool) -> SessionResult {
        for simulator in &mut self.simulators {
            simulator.window.slots.clear();
        }
        let report = &mut self.result.report;
        report.bill = self.result.totals.bill.clone();
        report.largest = self.largest_messages.list_items(&self.simulators, includes_private_details);
        if !includes_private_details {
            // A local model's id is often its path, and a Bedrock ARN contains the account number.
            report.model = report.model.rsplit(['/', '\\']).next().unwrap_or_default().into();
        }
        self.result
    }

    fn get_slots(&self, scenario: Scenario) -> &SlotList {
        &self.simulators[scenario as usize].window.slots
    }

    /// Replays the entry at `entry_index` and returns its size in tokens.
    fn visit_entry(&mut self, entry_index: usize, billed_entries: &mut BilledEntries) -> Option<usize> {
        let entry = self.entries[entry_index].take()?;
        let billed_usage = get_billed_usage(&entry).map(|billed| (*billed.usage, self.pricing.record_usage(&billed)));
        if let Some(response) = entry.message().filter(|message| message.role == Role::Assistant)
            && let Some((usage, model_index)) = billed_usage
        {
            self.update_retention(&usage);
            self.measurer.profile = self.pricing.models[model_index].model.get_profile(self.state.options);
            self.measurer.record_calls(response);
        }
        let recorded = self.measurer.measure_entry(entry);
        let baseline = self.baseline.revert_entry(entry_index, &recorded, self.state.is_engine_active, &self.measurer);

        let billed = billed_usage.map(|(usage, model_index)| {
            let file_index = self.result.report.number;
            let first_file_index =
                *billed_entries.entry(hash_billed_entry(&recorded.entry, &usage)).or_insert(file_index);
            let has_usage = usage.tokens.total() + usage.usd.total() > 0.0;
            let is_priced = has_usage && self.pricing.models[model_index].is_priced();
            let is_duplicate = first_file_index != file_index;
            BilledEntry { entry_index, measured: &recorded, usage, model_index, is_duplicate, is_priced }
        });
        match (billed, recorded.entry.message()) {
            (Some(billed), Some(response)) if response.role == Role::Assistant => {
                self.replay_request(billed, response, baseline.is_some());
            }
            _ => {
                match (billed, &recorded.entry.kind) {
                    (Some(billed), EntryKind::Usage { kind, .. }) if kind == "cache_warm" => {
                        self.replay_refresh(billed)
                    }
                    (Some(billed), _) => self.record_fixed_cost(billed),
                    (None, _) => {}
                }
                self.append_entry(entry_index, &recorded, baseline.as_ref());
            }
        }

        self.state.latest_timestamp = recorded.entry.timestamp;
        self.result.ended_at = self.result.ended_at.max(recorded.entry.timestamp);
        if let Some(baseline) = &baseline {
            self.largest_messages.record_entry(entry_index, baseline, self.count_requests());
        }
        Some(recorded.tokens.sum() as usize)
    }

    /// Appends an entry that is not a billed response to every scenario in which it exists.
    fn append_entry(&mut self, entry_index: usize, recorded: &Rc<MeasuredEntry>, baseline: Option<&Rc<MeasuredEntry>>) {
        for simulator in &mut self.simulators {
            let measured = if simulator.scenario == Scenario::Recorded { Some(recorded) } else { baseline };
            if let Some(measured) = measured {
                simulator.append_file_entry(entry_index, measured, &self.settings, &self.measurer);
            }
        }
        let batch_edits = self.baseline.get_batch_edits(entry_index);
        if let Some(edits) = batch_edits {
            self.simulators[Scenario::Recorded as usize].apply_recorded_batch(edits, &self.measurer);
        }
        self.state.is_engine_active |= batch_edits.is_some() || recorded.entry.message().is_some_and(is_compressed);
        self.result.had_engine_enabled |= self.state.is_engine_active;
        // A prompt that is delivered during a run also starts a new turn.
        self.state.is_in_run &= !recorded.has_role(Role::User);
    }

    /// Infers the session's `PI_CACHE_RETENTION` from the lifetime of the cache writes in `usage`.
    fn update_retention(&mut self, usage: &Usage) {
        if usage.tokens.cache_write > 0.0 {
            let is_long = usage.cache_write_1h > 0.0;
            self.state.options.retention = if is_long { CacheRetention::Long } else { CacheRetention::Short };
        }
    }
}

/// Hashes the properties that a fork's copy of `entry` retains. The id is not used because format version 1 has none.
fn hash_billed_entry(entry: &Entry, usage: &Usage) -> u64 {
    let text_length = entry.message().map_or(0, |message| message.text().len());
    let call_ids: String = entry.message().into_iter().flat_map(list_call_ids).collect();
    let key = format!("{} {} {text_length} {call_ids}", entry.timestamp.as_millisecond(), usage.tokens.total() as u64);
    xxh3_64(key.as_bytes())
}
