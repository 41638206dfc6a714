//! Summarizes finished sessions into facts.
//!
//! The file lock is not held during a model call, so `retain` and manual edits can proceed concurrently.

use super::consolidation::consolidate_facts;
use super::digest::{ChunkOptions, TranscriptChunk, build_chunks};
use super::error::SummarizeError;
use super::model_client::ModelClient;
use super::model_output::parse_summary;
use super::progress::{Progress, RETRY_DELAY, SessionStatus};
use super::schedule::{Trigger, list_due_sessions};
use super::session_reader::read_finished_session;
use super::store::FactStore;
use crate::fact::{Fact, format_session_source};
use crate::format::format_date;
use crate::recall_queue::RecallQueue;
use crate::tombstones::TextOrigin;
use crate::usage::ModelUsage;
use futures_util::lock::Mutex;
use jiff::Timestamp;
use runtime::effects::{FileInfo, ModelInfo};
use runtime::paths::get_file_name;
use runtime::{FeatureResult, Notice, SessionContext};
use serde::Serialize;
use std::rc::Rc;
use text::pluralize;
use transcript::{Role, Session};

/// Keeps the backlog of one project from using the whole daily quota at a single start.
const MAX_CALLS_PER_START: usize = 8;
/// The lock that lets only one process summarize a project. Every version must use the same name.
const SUMMARIZER_LOCK: &str = "summarising";

#[derive(Debug, thiserror::Error)]
#[error("another Pi is summarizing this project's sessions")]
struct SummarizerBusy;

/// The results of one summarization run.
#[derive(Default)]
struct RunResults {
    session_count: usize,
    learned_facts: Vec<Fact>,
    replaced_count: usize,
    usage: ModelUsage,
}

#[derive(Serialize)]
struct LearnedNoticeDetails<'a> {
    learned: &'a [String],
    replaced: usize,
}

pub(super) struct Summarizer {
    session: SessionContext,
    store: Rc<FactStore>,
    queue: RecallQueue,
    pub client: ModelClient,
    /// Held during a run.
    run_lock: Mutex<()>,
}

impl Summarizer {
    pub(super) fn new(store: Rc<FactStore>, client: ModelClient, queue: RecallQueue) -> Self {
        Self { session: store.files.session.clone(), store, queue, client, run_lock: Mutex::new(()) }
    }

    pub(super) fn is_running(&self) -> bool {
        self.run_lock.try_lock().is_none()
    }

    pub(super) async fn wait_until_idle(&self) {
        self.run_lock.lock().await;
    }

    /// Summarizes the sessions that are due, consolidates their facts, and returns the number of sessions.
    pub(super) async fn summarize_due_sessions(&self, trigger: Trigger) -> FeatureResult<usize> {
        let _run_guard = self.run_lock.lock().await;
        let files = &self.store.files;
        // Builds the indexes before the first prompt needs them. That prompt reports an invalid file.
        let _ = self.store.load_indexes().await;
        if list_due_sessions(files, &files.read_progress().await?, trigger).await?.is_empty() {
            return Ok(0);
        }
        let Some(_process_lock) = self.session.try_lock_file(&files.get_path(SUMMARIZER_LOCK)).await? else {
            return if trigger == Trigger::Command { Err(SummarizerBusy.into()) } else { Ok(0) };
        };
        // Another process may have summarized sessions before this one took the lock.
        let progress = files.read_progress().await?;
        let mut results = RunResults::default();
        for file in list_due_sessions(files, &progress, trigger).await? {
            let is_over_limit = trigger == Trigger::SessionStart && results.usage.call_count >= MAX_CALLS_PER_START;
            if is_over_limit || self.client.is_closed.get() {
                break;
            }
            let outcome = self.summarize_session(&file, &progress, &mut results).await;
            self.record_outcome(&file, outcome.as_ref().err()).await?;
            match outcome {
                Ok(()) => results.session_count += 1,
                Err(error) if error.affects_all_sessions() => break,
                Err(_) => {}
            }
        }
        self.consolidate_results(&mut results).await;
        self.notify_results(&results);
        Ok(results.session_count)
    }

    async fn summarize_session(
        &self,
        file: &FileInfo,
        progress: &Progress,
        results: &mut RunResults,
    ) -> Result<(), SummarizeError> {
        let transcript = read_finished_session(&self.store.files, file).await?;
        let model = self.select_model(&transcript).await?;
        let record = progress.sessions.get(get_file_name(&file.path));
        let options = ChunkOptions {
            summarized_entry_count: record.map_or(0, |record| record.summarized_entry_count),
            cleared_at: progress.cleared_at,
            max_chunk_tokens: self.client.get_max_input_tokens(&model),
            tombstones: &self.store.load_tombstones().await?,
            redactor: self.session.redactor(),
        };
        let chunks = build_chunks(&transcript, &options);
        if chunks.is_empty() {
            return Err(SummarizeError::NoConversation);
        }
        for chunk in chunks {
            let system_prompt = prompts::memory::SUMMARIZE;
            let reply = self.client.call_model(&model, system_prompt, chunk.text.clone(), &mut results.usage).await?;
            let texts = parse_summary(&reply, self.session.redactor())?;
            let added = self.save_summary(file, &transcript, &chunk, &texts, progress.cleared_at).await?;
            self.queue.append_facts(&added);
            results.learned_facts.extend(added);
        }
        Ok(())
    }

    /// Selects the model of the session's last reply, whose provider has already received the whole branch.
    ///
    /// If that model is unavailable, the active model is used provided that it has the same provider.
    async fn select_model(&self, transcript: &Session) -> Result<ModelInfo, SummarizeError> {
        let mut messages = transcript.branch().into_iter().filter_map(|entry| entry.message());
        let reply = messages.rfind(|message| message.role == Role::Assistant).ok_or(SummarizeError::NoConversation)?;
        let result = self.client.resolve_model(Some(format!("{}/{}", reply.provider, reply.model))).await;
        if result.is_err()
            && let Ok(active_model) = self.client.resolve_model(None).await
            && active_model.provider == reply.provider
        {
            return Ok(active_model);
        }
        result
    }

    /// Stores the fact `texts` of `chunk`, advances the session's progress, and returns the facts that were new.
    ///
    /// Fails if memory was cleared after `cleared_at`, that is, during the model call.
    async fn save_summary(
        &self,
        file: &FileInfo,
        transcript: &Session,
        chunk: &TranscriptChunk,
        texts: &[String],
        cleared_at: Timestamp,
    ) -> Result<Vec<Fact>, SummarizeError> {
        let files = &self.store.files;
        let lock = files.lock_files().await?;
        let mut progress = files.read_progress().await?;
        if progress.cleared_at != cleared_at {
            return Err(SummarizeError::Cleared);
        }
        let tombstones = self.store.load_tombstones().await?;
        let origin = TextOrigin { session_started_at: transcript.started_at, user_stated_at: chunk.corrected_at };
        let has_timestamp = chunk.ended_at != Timestamp::UNIX_EPOCH;
        let date = format_date(if has_timestamp { chunk.ended_at } else { file.modified_at() });
        let source = format_session_source(&transcript.id);
        let allowed_texts = texts.iter().filter(|text| !tombstones.matches_text(text, origin));
        let facts = allowed_texts.map(|text| Fact::new(text, Some(&date), &source)).collect();
        let added = self.store.add_facts(&lock, facts).await?;

        progress.learned_fact_count += added.len();
        progress.sessions.entry(get_file_name(&file.path).into()).or_default().summarized_entry_count = chunk.end_index;
        files.write_progress(&lock, &progress).await?;
        Ok(added)
    }

    async fn record_outcome(&self, file: &FileInfo, error: Option<&SummarizeError>) -> FeatureResult {
        let status = error.map_or(SessionStatus::Summarized, SummarizeError::to_status);
        if let SessionStatus::Failed(reason) = &status {
            self.session.warn_once(format!("memory: summarizing a session failed and will be retried: {reason}"));
        }
        let now = self.session.now();
        let update = |progress: &mut Progress| {
            let record = progress.sessions.entry(get_file_name(&file.path).into()).or_default();
            record.record_status(status, file.size, now);
            // Without a delay, every start would read all sessions of a provider that the user no longer uses.
            if let Some(SummarizeError::ModelUnavailable(_)) = error {
                record.retry_at = now + RETRY_DELAY;
            }
        };
        Ok(self.store.files.update_progress(update).await?)
    }

    async fn consolidate_results(&self, results: &mut RunResults) {
        match consolidate_facts(&self.store, &self.client, &results.learned_facts, &mut results.usage).await {
            Ok(replaced) => {
                self.queue.remove_facts(&replaced);
                results.replaced_count = replaced.len();
            }
            Err(SummarizeError::QuotaExceeded | SummarizeError::Closed) => {}
            Err(error) => self.session.warn(format!("memory: new facts were saved but not consolidated: {error}")),
        }
    }

    fn notify_results(&self, results: &RunResults) {
        if results.session_count == 0 && results.learned_facts.is_empty() {
            return;
        }
        let learned: Vec<_> = results.learned_facts.iter().map(Fact::format_with_provenance).collect();
        let summary = format!(
            "memory: learned {} from {} ({})",
            pluralize(learned.len(), "fact"),
            pluralize(results.session_count, "session"),
            results.usage.format_totals()
        );
        let mut lines: Vec<_> = learned.iter().map(|text| format!("- {text}")).collect();
        if results.replaced_count > 0 {
            lines.push(format!("Moved {} to replaced.md", pluralize(results.replaced_count, "obsolete fact")));
        }
        let details = LearnedNoticeDetails { learned: &learned, replaced: results.replaced_count };
        self.session.notify(Notice::info(summary).with_details(details).with_expanded_lines(lines));
    }
}
