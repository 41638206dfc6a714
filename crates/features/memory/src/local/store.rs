//! The facts of one project.
//!
//! Every change is made under one lock, to text that was read under that lock. Writes are ordered so that a crash
//! between two of them can leave a fact in two files, but never in none.

use super::event_log::{EventLog, FactEvent, format_records};
use super::files::{FileError, ProjectFiles};
use super::index_cache::{ARCHIVE_FILE, FactIndexes, IndexCache, SUMMARY_FILE};
use super::markdown::{self, Removal, format_file_header};
use super::model_output::Replacement;
use super::progress::Progress;
use crate::backend::ForgetOutcome;
use crate::fact::{Fact, contains_fact, sort_by_date};
use crate::recall_format::compute_remaining_tokens;
use crate::tombstones::{TextOrigin, TombstoneSet};
use runtime::effects::{AppendFile, FileLock, ListDirectory, RemovePath};
use runtime::paths;
use transcript::estimate_tokens;

/// Facts that consolidation replaced. They are not searched.
const REPLACED_FILE: &str = "replaced.md";
const EVENT_LOG_FILE: &str = "ledger.txt";

pub(super) struct FactStore {
    pub files: ProjectFiles,
    cache: IndexCache,
}

impl FactStore {
    pub(super) fn new(files: ProjectFiles) -> Self {
        Self { files, cache: IndexCache::default() }
    }

    /// Returns the current facts. New handwritten facts are logged, so that deleting one later leaves a tombstone.
    pub(super) async fn load_indexes(&self) -> Result<FactIndexes, FileError> {
        let indexes = self.cache.load_indexes(&self.files).await?;
        // An unreadable log must not prevent a search. The next write reports it.
        if indexes.has_external_changes
            && let Ok(log_text) = self.files.read_text(EVENT_LOG_FILE).await
            && let Ok(log) = EventLog::parse(&log_text)
        {
            let new_facts = indexes.iter_facts().filter(|fact| !log.contains_fact(fact));
            let text = format_records(FactEvent::Seen, new_facts, self.files.session.now());
            if !text.is_empty() {
                self.files.session.send(AppendFile { path: self.files.get_path(EVENT_LOG_FILE), text });
            }
        }
        Ok(indexes)
    }

    pub(super) async fn load_tombstones(&self) -> Result<TombstoneSet, FileError> {
        // The log is read first, so that a fact that another process adds in between does not appear deleted.
        let log_text = self.files.read_text(EVENT_LOG_FILE).await?;
        let indexes = self.load_indexes().await?;
        Ok(self.parse_event_log(&log_text)?.collect_tombstones(indexes.iter_facts()))
    }

    /// Adds those of `facts` that are new, and returns them.
    pub(super) async fn add_facts(&self, _lock: &FileLock, facts: Vec<Fact>) -> Result<Vec<Fact>, FileError> {
        let indexes = self.load_indexes().await?;
        let mut added = Vec::new();
        for fact in facts {
            if !indexes.contains_fact(&fact) && !contains_fact(&added, &fact) {
                added.push(fact);
            }
        }
        if !added.is_empty() {
            self.append_to_file(SUMMARY_FILE, &added).await?;
            self.log_event(FactEvent::Written, &added).await?;
            self.archive_oldest_facts().await?;
        }
        Ok(added)
    }

    /// Moves each obsolete fact to `replaced.md` if it is unedited and its successor exists. Returns the moved facts.
    pub(super) async fn replace_facts(&self, replacements: &[Replacement<'_>]) -> Result<Vec<Fact>, FileError> {
        let _lock = self.files.lock_files().await?;
        let log_text = self.files.read_text(EVENT_LOG_FILE).await?;
        let indexes = self.load_indexes().await?;
        let log = self.parse_event_log(&log_text)?;
        let mut replaced = Vec::new();
        for &Replacement { obsolete, successor } in replacements {
            if log.is_generated(obsolete) && indexes.contains_fact(obsolete) && indexes.contains_fact(successor) {
                replaced.push(obsolete.clone());
            }
        }
        if !replaced.is_empty() {
            self.append_to_file(REPLACED_FILE, &replaced).await?;
            self.log_event(FactEvent::Replaced, &replaced).await?;
            for name in [ARCHIVE_FILE, SUMMARY_FILE] {
                self.remove_from_file(name, |fact| contains_fact(&replaced, fact)).await?;
            }
        }
        Ok(replaced)
    }

    /// Removes `facts`, and the replaced facts that restate them.
    pub(super) async fn forget_facts(&self, facts: &[Fact]) -> Result<ForgetOutcome, FileError> {
        let _lock = self.files.lock_files().await?;
        let is_requested = |fact: &Fact| contains_fact(facts, fact);
        for name in [ARCHIVE_FILE, SUMMARY_FILE] {
            if let Removal::Blocked(dependents) = self.plan_removal(name, is_requested).await? {
                return Ok(ForgetOutcome::HasDependents(dependents));
            }
        }
        self.log_event(FactEvent::Forgotten, facts).await?;
        for name in [ARCHIVE_FILE, SUMMARY_FILE] {
            self.remove_from_file(name, is_requested).await?;
        }
        let tombstones = TombstoneSet::from_facts(facts);
        self.remove_from_file(REPLACED_FILE, |fact| tombstones.matches_text(&fact.text, TextOrigin::default())).await?;
        Ok(ForgetOutcome::Forgotten)
    }

    /// Deletes all facts and tombstones, and records the time so that earlier sessions are not summarized again.
    pub(super) async fn clear_facts(&self) -> Result<(), FileError> {
        let session = &self.files.session;
        let lock = self.files.lock_files().await?;
        self.files.write_progress(&lock, &Progress { cleared_at: session.now(), ..Progress::default() }).await?;
        // The log is deleted first: without the fact files, each of its facts would become a tombstone.
        session.request(RemovePath { path: self.files.get_path(EVENT_LOG_FILE) }).await?;
        for file in session.request(ListDirectory { path: self.files.directory.clone() }).await? {
            // A crash during an atomic write leaves a temporary file whose name starts with the target's name.
            let file_name = paths::get_file_name(&file.path);
            if [SUMMARY_FILE, ARCHIVE_FILE, REPLACED_FILE].iter().any(|name| file_name.starts_with(name)) {
                session.request(RemovePath { path: file.path }).await?;
            }
        }
        Ok(())
    }

    /// Moves the oldest generated facts to the archive if the summary exceeds `memory.recallTokens`.
    async fn archive_oldest_facts(&self) -> Result<(), FileError> {
        let indexes = self.load_indexes().await?;
        let token_budget = compute_remaining_tokens(self.files.session.settings().memory.recall_tokens, "");
        let mut summary_tokens: usize = indexes.summary.facts.iter().map(estimate_line_tokens).sum();
        if summary_tokens <= token_budget {
            return Ok(());
        }
        let log_text = self.files.read_text(EVENT_LOG_FILE).await?;
        let log = self.parse_event_log(&log_text)?;
        let mut candidates: Vec<_> = indexes.summary.facts.iter().filter(|fact| log.is_generated(fact)).collect();
        sort_by_date(&mut candidates);
        // Shrinking well below the budget avoids rewriting the large archive for every new fact.
        let target_tokens = token_budget * 3 / 4;
        let mut moved = Vec::new();
        for fact in candidates {
            if summary_tokens <= target_tokens {
                break;
            }
            summary_tokens -= estimate_line_tokens(fact);
            moved.push(fact.clone());
        }
        let unarchived: Vec<_> =
            moved.iter().filter(|fact| !contains_fact(&indexes.archive.facts, fact)).cloned().collect();
        if !unarchived.is_empty() {
            self.append_to_file(ARCHIVE_FILE, &unarchived).await?;
        }
        self.remove_from_file(SUMMARY_FILE, |fact| contains_fact(&moved, fact)).await
    }

    fn parse_event_log<'a>(&self, text: &'a str) -> Result<EventLog<'a>, FileError> {
        EventLog::parse(text).map_err(|error| self.files.create_format_error(EVENT_LOG_FILE, error))
    }

    async fn log_event(&self, event: FactEvent, facts: &[Fact]) -> Result<(), FileError> {
        self.files.append_text(EVENT_LOG_FILE, format_records(event, facts, self.files.session.now())).await
    }

    async fn append_to_file(&self, name: &str, facts: &[Fact]) -> Result<(), FileError> {
        let mut text = self.files.read_text(name).await?;
        if text.is_empty() {
            text = format_initial_text(name);
        }
        markdown::append_facts(&mut text, facts);
        self.write_file(name, text).await
    }

    async fn plan_removal(&self, name: &str, should_remove: impl Fn(&Fact) -> bool) -> Result<Removal, FileError> {
        let text = self.files.read_text(name).await?;
        markdown::remove_facts(&text, should_remove).map_err(|error| self.files.create_format_error(name, error))
    }

    async fn remove_from_file(&self, name: &str, should_remove: impl Fn(&Fact) -> bool) -> Result<(), FileError> {
        match self.plan_removal(name, should_remove).await? {
            Removal::Edited(text) => self.write_file(name, text).await,
            Removal::Unchanged | Removal::Blocked(_) => Ok(()),
        }
    }

    async fn write_file(&self, name: &str, text: String) -> Result<(), FileError> {
        self.files.write_text(name, text).await?;
        self.cache.invalidate_index(name);
        Ok(())
    }
}

/// Estimates the tokens of `fact` with its list marker and line break.
fn estimate_line_tokens(fact: &Fact) -> usize {
    estimate_tokens(&fact.format_with_provenance()) + 2
}

fn format_initial_text(file_name: &str) -> String {
    match file_name {
        SUMMARY_FILE => format_file_header("Memory", "Each session starts with these. Add, edit or delete any line."),
        ARCHIVE_FILE => format_file_header("Older memory", "Found by search. Add, edit or delete any line."),
        _ => format_file_header("Replaced facts", "No longer used. To restore one, move it to memory_summary.md."),
    }
}
