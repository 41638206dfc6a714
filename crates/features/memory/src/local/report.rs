//! `/memory stats` and `/memory diagnose` for the local backend.

use super::files::{FILES_LOCK, FileError};
use super::model_client::ModelClient;
use super::progress::SessionStatus;
use super::quota::read_daily_usage;
use super::schedule::{Trigger, list_due_sessions};
use super::store::FactStore;
use runtime::Diagnostic;
use runtime::paths::get_file_name;
use std::collections::BTreeMap;
use text::{format_token_count, pluralize};

pub(super) async fn format_stats(store: &FactStore, is_summarizing: bool) -> Result<Vec<String>, FileError> {
    let session = &store.files.session;
    let progress = store.files.read_progress().await?;
    let daily_usage = read_daily_usage(session).await?;
    let indexes = store.load_indexes().await?;
    let tombstones = store.load_tombstones().await?;
    let settings = session.settings();
    let mut lines = vec![
        format!(
            "Facts: {} in the summary, {} older, {} forgotten or reworded",
            indexes.summary.facts.len(),
            indexes.archive.facts.len(),
            tombstones.0.len()
        ),
        format!(
            "This project: {} learned in {}{}",
            pluralize(progress.learned_fact_count, "fact"),
            progress.usage.format_totals(),
            if session.info().can_append_usage { "" } else { " (not included in this Pi's totals)" }
        ),
        format!(
            "Today, all projects: {} of {} calls, {} of {} tokens",
            daily_usage.call_count,
            settings.memory.daily_calls,
            format_token_count(daily_usage.token_count),
            format_token_count(settings.memory.daily_tokens.into())
        ),
    ];

    let mut statuses: Vec<_> = progress.sessions.values().filter_map(|record| record.status.clone()).collect();
    for file in list_due_sessions(&store.files, &progress, Trigger::Command).await? {
        if progress.sessions.get(get_file_name(&file.path)).is_none_or(|record| record.status.is_none()) {
            let reason = if is_summarizing { "summarization is running" } else { "not read yet" };
            statuses.push(SessionStatus::Waiting(reason.into()));
        }
    }
    let mut session_counts = BTreeMap::new();
    for status in statuses {
        *session_counts.entry(status).or_default() += 1;
    }
    lines.extend(session_counts.iter().map(|(status, &count)| format!("{} {status}", pluralize(count, "session"))));
    lines.push("Never read: this session until it ends, and sessions idle for 30 days".into());
    Ok(lines)
}

pub(super) async fn run_diagnostics(store: &FactStore, client: &ModelClient) -> Vec<Diagnostic> {
    let mut diagnostics = vec![check_files(store).await, check_model(store, client).await];
    let progress = store.files.read_progress().await.unwrap_or_default();
    for record in progress.sessions.values().rev() {
        if let Some(SessionStatus::Failed(reason)) = &record.status {
            let fix = "retry with /memory sync, or choose another model with /optimizer memory.model";
            diagnostics.push(Diagnostic::error(format!("summarizing a session failed: {reason}"), fix));
            break;
        }
    }
    diagnostics
}

async fn check_files(store: &FactStore) -> Diagnostic {
    let directory = &store.files.directory;
    // The statistics read every file.
    if let Err(error) = format_stats(store, false).await {
        return Diagnostic::error(error.to_string(), "correct or move the file; it is never overwritten");
    }
    match store.files.session.try_lock_file(&store.files.get_path(FILES_LOCK)).await {
        Ok(_) => Diagnostic::ok(format!("memory in {directory} is readable and writable")),
        Err(error) => Diagnostic::error(error.to_string(), format!("make {directory} writable, or free disk space")),
    }
}

async fn check_model(store: &FactStore, client: &ModelClient) -> Diagnostic {
    let name = store.files.session.settings().memory.model.clone();
    if name.is_empty() {
        return Diagnostic::ok("each finished session is summarized by the provider that it used");
    }
    match client.resolve_model(None).await {
        Ok(_) => Diagnostic::ok(format!("finished sessions are summarized by {name}")),
        Err(error) => Diagnostic::error(format!("memory.model: {error}"), "use /login, or /optimizer memory.model"),
    }
}
