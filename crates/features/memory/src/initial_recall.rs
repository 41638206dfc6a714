//! Adds recalled facts to the start of a session.
//!
//! The facts are saved as a message after the prompt, so they change no earlier byte of a request. Facts that are not
//! ready for the first request are added to a later one, within the same token budget.

use crate::backend::{BLOCKING_TIMEOUT, Backend};
use crate::format::FORMAT_VERSION;
use crate::recall_format::{compute_remaining_tokens, format_fact_lines, format_memories_block};
use crate::recall_queue::RecallQueue;
use crate::sanitize::remove_injected_blocks;
use futures_channel::oneshot;
use runtime::effects::{EntryFilter, ReadBranch};
use runtime::{EffectError, Metric, Notice, SessionContext};
use serde::{Deserialize, Serialize};
use settings::MemoryBackend;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use text::{format_token_count, pluralize, truncate_middle};
use transcript::estimate_tokens;
use ts_rs::TS;

const MESSAGE_TYPE: &str = "optimizer-memory";
/// Bounds the time spent on a large pasted prompt.
const MAX_PROMPT_BYTES: usize = 64 << 10;

/// The custom message that carries recalled facts, as Pi stores it.
#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RecallMessage {
    custom_type: String,
    content: String,
    display: bool,
    details: RecallMessageDetails,
}

#[derive(Clone, Deserialize, Serialize, TS)]
struct RecallMessageDetails {
    version: u64,
    #[ts(type = "string")]
    backend: MemoryBackend,
}

#[derive(Serialize)]
struct RecallNoticeDetails<'a> {
    recalled: &'a str,
}

/// The recall messages on the session's branch, from any backend.
#[derive(Default)]
pub(crate) struct RecallHistory(RefCell<Vec<RecallMessage>>);

impl RecallHistory {
    pub(crate) async fn restore_from_branch(&self, session: &SessionContext) -> Result<(), EffectError> {
        let filters = vec![EntryFilter { custom_type: Some(MESSAGE_TYPE), ..EntryFilter::default() }];
        let entries = session.request(ReadBranch { filters, ..ReadBranch::default() }).await?.entries;
        self.0.replace(entries.iter().filter_map(|entry| RecallMessage::deserialize(entry).ok()).collect());
        Ok(())
    }

    /// Returns the size of the messages as a cost, or `None` if there are none.
    pub(crate) fn to_metric(&self) -> Option<Metric> {
        let token_count: usize = self.0.borrow().iter().map(|message| estimate_tokens(&message.content)).sum();
        (token_count > 0).then(|| Metric {
            saved_tokens: Some(-(token_count as i64)),
            ..Metric::new("recalled facts", format!("{} tokens of context", format_token_count(token_count as u64)))
        })
    }

    fn join_contents(&self, backend: MemoryBackend) -> String {
        let messages = self.0.borrow();
        let backend_messages = messages.iter().filter(|message| message.details.backend == backend);
        backend_messages.map(|message| message.content.as_str()).collect()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum RecallStatus {
    /// The recall has not run, or it failed and the next prompt retries it.
    #[default]
    NotStarted,
    Running,
    Completed,
}

/// The initial recall of one backend.
pub(crate) struct InitialRecall {
    session: SessionContext,
    backend: Rc<dyn Backend>,
    backend_kind: MemoryBackend,
    history: Rc<RecallHistory>,
    queue: RecallQueue,
    status: Cell<RecallStatus>,
    /// Incremented on a branch change, so that the result of an earlier recall is discarded.
    generation: Cell<u32>,
    /// Set once the backend has exceeded [`BLOCKING_TIMEOUT`]. Later prompts do not wait for it.
    has_timed_out: Cell<bool>,
}

impl InitialRecall {
    pub(crate) fn new(
        session: SessionContext,
        backend: Rc<dyn Backend>,
        backend_kind: MemoryBackend,
        history: Rc<RecallHistory>,
        queue: RecallQueue,
    ) -> Self {
        Self {
            session,
            backend,
            backend_kind,
            history,
            queue,
            status: Cell::default(),
            generation: Cell::default(),
            has_timed_out: Cell::default(),
        }
    }

    /// Resets the state for another branch, which may not have received any facts yet.
    pub(crate) fn reset_state(&self) {
        self.generation.update(|generation| generation + 1);
        self.status.set(RecallStatus::NotStarted);
        self.queue.take_facts();
    }

    /// Returns whether a background task may still queue facts.
    pub(crate) fn is_awaiting_facts(&self) -> bool {
        self.status.get() == RecallStatus::Running || self.backend.is_learning()
    }

    /// Starts the recall for `prompt` unless the branch has had one, and waits up to [`BLOCKING_TIMEOUT`] for it.
    pub(crate) async fn start_recall(self: &Rc<Self>, prompt: &str) {
        if self.status.get() != RecallStatus::NotStarted || !self.history.join_contents(self.backend_kind).is_empty() {
            return;
        }
        // A backend that sends the query redacts it. A local search does not need to compile the redactor's patterns.
        let query = remove_injected_blocks(&truncate_middle(prompt, MAX_PROMPT_BYTES));
        if !self.backend.should_recall_initially(&query) {
            return;
        }
        self.status.set(RecallStatus::Running);
        let (sender, completion) = oneshot::channel();
        let task = self.clone().fetch_facts(query, self.generation.get());
        self.session.spawn(async move {
            task.await;
            // The receiver is gone after a timeout.
            let _ = sender.send(());
            Ok(())
        });
        if !self.has_timed_out.get() && self.session.with_timeout(BLOCKING_TIMEOUT, completion).await.is_none() {
            self.has_timed_out.set(true);
            self.session.warn("memory: recall is slow, so its facts will be added to a later request");
        }
    }

    async fn fetch_facts(self: Rc<Self>, query: String, generation: u32) {
        let result = self.backend.recall_initial_facts(&query).await;
        if generation != self.generation.get() {
            return;
        }
        match result {
            Ok(facts) => {
                self.status.set(RecallStatus::Completed);
                self.queue.prepend_facts(facts);
            }
            Err(error) => {
                self.status.set(RecallStatus::NotStarted);
                self.session.warn_once(format!("memory: nothing was recalled: {error}"));
            }
        }
    }

    /// Returns a message with the queued facts that fit the remaining budget, or `None` if there are none.
    pub(crate) fn take_message(&self) -> Option<RecallMessage> {
        if self.queue.is_empty() {
            return None;
        }
        let sent_text = self.history.join_contents(self.backend_kind);
        let mut token_budget = compute_remaining_tokens(self.session.settings().memory.recall_tokens, &sent_text);
        if self.backend.is_learning() {
            // Reserves a quarter for the facts that are still being learned.
            token_budget = token_budget * 3 / 4;
        }
        let lines = format_fact_lines(&self.queue.take_facts(), &sent_text, token_budget, self.session.redactor());
        if lines.is_empty() {
            return None;
        }
        let content = format_memories_block(&lines);
        let tokens = format_token_count(estimate_tokens(&content) as u64);
        let summary = format!("memory: recalled {}, about {tokens} tokens", pluralize(lines.len(), "fact"));
        let notice = Notice::info(summary).with_details(RecallNoticeDetails { recalled: &content });
        self.session.notify(notice.with_expanded_lines(lines));

        let details = RecallMessageDetails { version: FORMAT_VERSION, backend: self.backend_kind };
        let message = RecallMessage { custom_type: MESSAGE_TYPE.into(), content, display: false, details };
        self.history.0.borrow_mut().push(message.clone());
        Some(message)
    }
}
