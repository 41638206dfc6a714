//! The engine's state, which is a fold over the entries of a branch.

mod edits;
mod messages;

use crate::archive::Archive;
use crate::batch_history::BatchHistory;
use crate::call::Call;
use crate::compression::LineIndex;
use crate::entry_state::{EntryList, EntryRole, MESSAGE_TOKENS, Size};
use crate::file_names::FileNameTable;
use crate::marker::MarkerId;
use crate::offset_vec::OffsetVec;
use crate::prompt_cache::PromptCacheState;
use crate::prompt_size::PromptSizeModel;
use crate::record::{BatchRecord, Breakpoint};
use crate::savings_tracker::SavingsEstimate;
use crate::step::Step;
use rustc_hash::FxHashMap;
use transcript::{Entry, EntryKind, estimate_tokens};

/// How often the model needed evicted text again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetrievalCounts {
    /// The number of `expand` calls.
    pub expand_count: usize,
    /// The number of calls that repeat an evicted read or search while no file changed.
    pub repeat_count: usize,
}

/// The context of one branch. Only [`Engine::observe_entry`] modifies it.
#[derive(Clone, Default)]
pub struct Engine {
    /// The entries, steps and calls that the latest compaction left in the context.
    pub(crate) entries: EntryList,
    pub(crate) steps: OffsetVec<Step>,
    pub(crate) calls: OffsetVec<Call>,
    /// The calls that compactions removed.
    pub(crate) archive: Archive,
    pub(crate) entry_index_by_id: FxHashMap<String, usize>,
    pub(crate) call_index_by_id: FxHashMap<String, usize>,
    pub(crate) call_index_by_marker_id: FxHashMap<MarkerId, usize>,
    /// The index of the latest call with a result, by signature.
    pub(crate) latest_call_by_signature: FxHashMap<u64, usize>,
    /// The index of the latest successful `edit` or `write` call, by path.
    pub(crate) latest_change_by_path: FxHashMap<String, usize>,
    pub(crate) file_names: FileNameTable,
    pub(crate) line_index: LineIndex,
    /// Whether `line_index` refers to text that an edit removed.
    is_line_index_stale: bool,
    /// The index of the latest compaction entry.
    pub(crate) summary_index: Option<usize>,
    /// The index of the first entry that no successful request has included.
    pub(crate) first_unsent_index: usize,
    /// Whether a user message follows the latest response.
    is_new_turn: bool,
    pub(crate) cache: PromptCacheState,
    pub(crate) prompt_size: PromptSizeModel,
    pub(crate) history: BatchHistory,
    savings: SavingsEstimate,
    retrieval_counts: RetrievalCounts,
}

impl Engine {
    /// Processes the next entry of the branch, including the engine's own notices and edits.
    pub fn observe_entry(&mut self, entry: &Entry) {
        let index = self.entries.push(&entry.id);
        self.entry_index_by_id.insert(entry.id.clone(), index);
        match &entry.kind {
            EntryKind::Message(message) => self.observe_message(index, message, entry.timestamp),
            EntryKind::Compaction { summary, first_kept, .. } => self.observe_compaction(index, summary, first_kept),
            EntryKind::ContextEdit { target, content } => self.observe_edit(target, content.as_deref()),
            EntryKind::ModelChange { provider, model } => self.cache.record_model_selection(provider, model),
            EntryKind::Usage { kind, .. } if kind == "cache_warm" => self.cache.record_refresh(entry.timestamp),
            _ => {
                if let Some(record) = BatchRecord::read(entry) {
                    self.observe_record(record);
                }
            }
        }
    }

    /// Returns the estimated size of the next request's messages, without the system prompt and tool definitions.
    pub fn get_message_tokens(&self) -> usize {
        self.entries.tokens()
    }

    /// Returns the expected size of the next request in the provider's tokens.
    pub fn predict_prompt_tokens(&self) -> usize {
        self.prompt_size.predict_prompt_tokens(self.entries.tokens())
    }

    /// Returns the estimated savings of all requests so far.
    pub fn get_savings(&self) -> SavingsEstimate {
        self.savings
    }

    /// Returns how often the model needed evicted text again.
    pub fn get_retrieval_counts(&self) -> RetrievalCounts {
        self.retrieval_counts
    }

    /// Returns the cache breakpoints to add to the next request.
    pub fn get_breakpoints(&self) -> &[Breakpoint] {
        &self.history.breakpoints
    }

    /// Returns whether the provider refused a batch on this branch.
    pub fn is_batch_refused(&self) -> bool {
        self.history.is_batch_refused
    }

    /// Returns whether the provider refused a breakpoint on this branch.
    pub fn is_breakpoint_refused(&self) -> bool {
        self.history.is_breakpoint_refused
    }

    fn observe_compaction(&mut self, index: usize, summary: &str, first_kept_id: &str) {
        let first_entry = self.entry_index_by_id.get(first_kept_id).copied().unwrap_or(index);
        // The previous summary is replaced even if it follows `first_entry`.
        if let Some(previous_index) = self.summary_index.replace(index) {
            self.entries.clear_entry(previous_index);
        }
        let first_step = self.steps.partition_point(|step| step.entry_index < first_entry);
        let first_call = self.calls.partition_point(|call| call.arguments.entry_index < first_entry);
        for call_index in self.calls.start()..first_call {
            let location = self.locate_call(call_index);
            self.archive.push(&self.calls[call_index], &location);
        }
        self.entries.drop_before(first_entry);
        self.steps.drop_before(first_step);
        self.calls.drop_before(first_call);
        self.entry_index_by_id.retain(|_, entry_index| *entry_index >= first_entry);
        self.call_index_by_id.retain(|_, call_index| *call_index >= first_call);
        self.latest_call_by_signature.retain(|_, call_index| *call_index >= first_call);
        self.prune_line_index();

        let size = Size::from_content(estimate_tokens(summary) + MESSAGE_TOKENS);
        self.entries.initialize_entry(index, EntryRole::Prompt, size, size);
        self.first_unsent_index = self.first_unsent_index.max(first_entry);
        self.history.invalidate_from(0);
        self.history.breakpoints.clear();
        self.history.unconfirmed_edits.clear();
        self.history.last_request_index = self.steps.end();
        self.cache.record_invalidation();
    }

    fn prune_line_index(&mut self) {
        self.is_line_index_stale = false;
        self.line_index.retain(|call_index, is_result| match self.calls.get(call_index) {
            Some(call) if is_result => call.get_visible_result().is_some(),
            Some(call) => call.arguments.value.is_some(),
            None => false,
        });
    }
}
