//! The input and output of every planning function.

use crate::edit::Edit;
use crate::protection::ProtectionRules;
use crate::record::BatchRecord;
use jiff::Timestamp;
use providers::{Model, RequestOptions};

/// The next request and the settings that apply to it.
#[derive(Clone, Copy)]
pub struct RequestContext<'a> {
    /// The selected model.
    pub model: &'a Model,
    /// The cache options of the request.
    pub options: RequestOptions,
    /// The current time.
    pub now: Timestamp,
    /// Whether the request is the first one after a user prompt.
    pub is_between_runs: bool,
    /// The tokens below the context window at which Pi compacts.
    pub reserve_tokens: usize,
    /// The `context.budget` setting; 0 for none.
    pub budget_tokens: usize,
    /// The `context.protect` setting.
    pub protection: &'a ProtectionRules,
}

impl RequestContext<'_> {
    /// Returns the prompt size above which Pi compacts, or `None` if the context window is unknown.
    pub fn get_compaction_threshold(&self) -> Option<usize> {
        (self.model.context_window as usize).checked_sub(self.reserve_tokens).filter(|&threshold| threshold > 0)
    }
}

/// Edits that are saved together, before a request.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The details of the notice, which must be saved before `edits`.
    pub record: BatchRecord,
    /// The edits, ordered so that a result is never in the context without its call.
    pub edits: Vec<Edit>,
    /// A description of each call that the batch evicts or restores, for the user.
    pub items: Vec<String>,
    /// The estimated cost of the next request's prompt in USD; 0 if no price is known.
    pub next_prompt_usd: f64,
}
