//! Implements [`Backend`] on the fact store and the summarizer.

use super::files::ProjectFiles;
use super::index_cache::FactIndexes;
use super::model_client::ModelClient;
use super::report;
use super::schedule::Trigger;
use super::store::FactStore;
use super::summarizer::Summarizer;
use crate::backend::{BLOCKING_TIMEOUT, Backend, FactPage, ForgetOutcome};
use crate::fact::{Fact, MAX_FACT_BYTES, format_session_source, sort_by_date};
use crate::format::format_date;
use crate::project::Project;
use crate::recall_format::{MAX_TOOL_RESULT_TOKENS, format_fact_lines};
use crate::recall_queue::RecallQueue;
use crate::retain::RetainItem;
use crate::tombstones::{TextOrigin, is_restore_request};
use crate::usage::SessionUsage;
use jiff::Timestamp;
use runtime::effects::FileLock;
use runtime::{Diagnostic, FeatureResult, SessionContext, UiMode, async_trait};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;
use text::{pluralize, truncate_middle};

/// How long after its start summarization may delay the initial recall. The remainder is for reading the files.
const SUMMARIZATION_WAIT: Duration = BLOCKING_TIMEOUT.saturating_sub(Duration::from_millis(200));
/// The first lock loads a library, which is deferred until the first request has been sent.
const SESSION_LOCK_DELAY: Duration = Duration::from_millis(250);
const MAX_PROMPT_MATCHES: usize = 6;
/// More facts than the largest `memory.recallTokens` can hold.
const MAX_INITIAL_FACTS: usize = 2500;
const MAX_RECALL_MATCHES: usize = 20;
const MAX_REFLECT_MATCHES: usize = 60;

pub(crate) struct LocalBackend {
    session: SessionContext,
    store: Rc<FactStore>,
    summarizer: Rc<Summarizer>,
    background_started_at: Cell<Option<Timestamp>>,
    /// Tells other processes that this session is not finished.
    session_lock: Rc<Cell<Option<FileLock>>>,
    /// The user's latest prompt. It is cleared when a fact is forgotten, so that it cannot restore that fact.
    latest_prompt: RefCell<String>,
}

impl LocalBackend {
    pub(crate) fn open(session: &SessionContext, project: Project, queue: RecallQueue, usage: SessionUsage) -> Self {
        let files = ProjectFiles { session: session.clone(), directory: project.memory_directory };
        let store = Rc::new(FactStore::new(files.clone()));
        let backend = Self {
            session: session.clone(),
            summarizer: Rc::new(Summarizer::new(store.clone(), ModelClient::new(files, usage), queue)),
            store,
            background_started_at: Cell::default(),
            session_lock: Rc::default(),
            latest_prompt: RefCell::default(),
        };
        // A one-shot run that only executes a command would exit during a billed call, so it waits for a prompt.
        if !backend.is_one_shot() {
            backend.start_background_tasks();
        }
        backend
    }

    fn is_one_shot(&self) -> bool {
        matches!(self.session.info().mode, UiMode::Json | UiMode::Print)
    }

    /// Starts summarizing and locks the current session. Later calls do nothing.
    fn start_background_tasks(&self) {
        if self.background_started_at.get().is_some() {
            return;
        }
        self.background_started_at.set(Some(self.session.now()));

        let session = self.session.clone();
        let summarizer = self.summarizer.clone();
        self.session.spawn(async move {
            if let Err(error) = summarizer.summarize_due_sessions(Trigger::SessionStart).await {
                session.warn(format!("memory: sessions were not summarized: {error}"));
            }
            Ok(())
        });

        let Some(session_file) = self.session.info().session_file.clone() else { return };
        let files = self.store.files.clone();
        let summarizer = self.summarizer.clone();
        let session_lock = self.session_lock.clone();
        self.session.spawn(async move {
            files.session.sleep(SESSION_LOCK_DELAY).await;
            if !summarizer.client.is_closed.get() {
                session_lock.set(files.try_lock_session(&session_file).await.ok().flatten());
            }
            Ok(())
        });
    }
}

/// Orders the facts by priority: the best matches for `prompt`, the user's own facts, then the newest.
fn prioritize_facts(indexes: &FactIndexes, prompt: &str, limit: usize) -> Vec<Fact> {
    let matches = indexes.search_facts(prompt, MAX_PROMPT_MATCHES);
    let (handwritten, mut dated): (Vec<_>, Vec<_>) = indexes.summary.facts.iter().partition(|fact| fact.date.is_none());
    sort_by_date(&mut dated);
    let newest_first = dated.into_iter().rev().chain(indexes.archive.facts.iter().rev());
    matches.into_iter().chain(handwritten).chain(newest_first).take(limit).cloned().collect()
}

#[async_trait(?Send)]
impl Backend for LocalBackend {
    fn describe_location(&self) -> String {
        self.store.files.directory.clone()
    }

    fn describe_clear_effect(&self) -> String {
        format!("This erases every fact in {}, including your own edits.", self.describe_location())
    }

    fn is_learning(&self) -> bool {
        self.summarizer.is_running()
    }

    fn on_prompt(&self, prompt: &str) {
        self.latest_prompt.replace(truncate_middle(prompt, MAX_FACT_BYTES).into_owned());
        self.start_background_tasks();
    }

    async fn recall_initial_facts(&self, prompt: &str) -> FeatureResult<Vec<Fact>> {
        let deadline = self.background_started_at.get().unwrap_or_default() + SUMMARIZATION_WAIT;
        let timeout = self.session.now().duration_until(deadline).try_into().unwrap_or_default();
        self.session.with_timeout(timeout, self.summarizer.wait_until_idle()).await;
        Ok(prioritize_facts(&self.store.load_indexes().await?, prompt, MAX_INITIAL_FACTS))
    }

    async fn retain_items(&self, items: Vec<RetainItem>) -> FeatureResult<String> {
        let date = format_date(self.session.now());
        let source = format!("retained in {}", format_session_source(&self.session.info().session_id));
        let mut facts: Vec<_> =
            items.iter().map(|item| Fact::new(&item.format_fact_text(), Some(&date), &source)).collect();
        let lock = self.store.files.lock_files().await?;
        let tombstones = self.store.load_tombstones().await?;
        // A forgotten fact may still be in the model's context. Only the user can restore it.
        facts.retain(|fact| {
            !tombstones.matches_text(&fact.text, TextOrigin::LATEST)
                || is_restore_request(&self.latest_prompt.borrow(), fact)
        });
        let allowed_count = facts.len();
        let added_count = self.store.add_facts(&lock, facts).await?.len();

        let mut text = format!("Saved {}.", pluralize(added_count, "fact"));
        if added_count < allowed_count {
            text += &format!(" {} already known.", allowed_count - added_count);
        }
        if allowed_count < items.len() {
            text += &format!(
                " {} not saved: the user had it forgotten, and can restore it by saying \"Remember: <the fact>\".",
                items.len() - allowed_count
            );
        }
        Ok(text)
    }

    async fn recall_facts(&self, query: &str) -> FeatureResult<Vec<Fact>> {
        let indexes = self.store.load_indexes().await?;
        Ok(indexes.search_facts(query, MAX_RECALL_MATCHES).into_iter().cloned().collect())
    }

    /// Returns the matches in date order. The calling model draws the answer itself, which saves a model call.
    async fn answer_question(&self, query: &str) -> FeatureResult<Option<String>> {
        let indexes = self.store.load_indexes().await?;
        let format_lines = |facts: &[&Fact]| {
            format_fact_lines(facts.iter().copied(), "", MAX_TOOL_RESULT_TOKENS, self.session.redactor())
        };
        let mut matches = indexes.search_facts(query, MAX_REFLECT_MATCHES);
        // The budget is applied in rank order, so that it drops the worst matches and not the newest.
        matches.truncate(format_lines(&matches).len());
        sort_by_date(&mut matches);
        let lines = format_lines(&matches);
        Ok((!lines.is_empty()).then(|| format!("{}\n{}", prompts::memory::REFLECT_RESULT_HEADER, lines.join("\n"))))
    }

    async fn list_facts(&self, limit: usize) -> FeatureResult<FactPage> {
        let indexes = self.store.load_indexes().await?;
        Ok(FactPage { facts: prioritize_facts(&indexes, "", limit), total_count: indexes.iter_facts().count() })
    }

    async fn search_facts(&self, query: &str) -> FeatureResult<Vec<Fact>> {
        self.recall_facts(query).await
    }

    async fn find_facts_by_id(&self, id_prefixes: &[&str]) -> FeatureResult<Vec<Fact>> {
        let indexes = self.store.load_indexes().await?;
        Ok(indexes.iter_facts().filter(|fact| fact.has_id_prefix(id_prefixes)).cloned().collect())
    }

    async fn forget_facts(&self, facts: &[Fact]) -> FeatureResult<ForgetOutcome> {
        self.latest_prompt.take();
        Ok(self.store.forget_facts(facts).await?)
    }

    async fn clear_facts(&self) -> FeatureResult {
        Ok(self.store.clear_facts().await?)
    }

    async fn run_sync(&self) -> FeatureResult<String> {
        let session_count = self.summarizer.summarize_due_sessions(Trigger::Command).await?;
        Ok(format!("summarized {}", pluralize(session_count, "session")))
    }

    async fn format_stats(&self) -> FeatureResult<Vec<String>> {
        Ok(report::format_stats(&self.store, self.is_learning()).await?)
    }

    async fn run_diagnostics(&self) -> Vec<Diagnostic> {
        report::run_diagnostics(&self.store, &self.summarizer.client).await
    }

    async fn close(&self) -> FeatureResult {
        self.summarizer.client.is_closed.set(true);
        self.session_lock.take();
        Ok(())
    }

    /// An interactive user is not kept waiting; the next session resumes an interrupted summary.
    async fn shutdown(&self) -> FeatureResult {
        if self.is_one_shot() {
            self.session.with_timeout(BLOCKING_TIMEOUT, self.summarizer.wait_until_idle()).await;
        }
        Ok(())
    }
}
