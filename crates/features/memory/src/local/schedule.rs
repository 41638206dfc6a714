//! Selects the session files that are due to be summarized.

use super::directories::KnownDirectories;
use super::files::{FileError, ProjectFiles};
use super::progress::Progress;
use jiff::SignedDuration;
use runtime::effects::{FileInfo, ListDirectory};
use runtime::paths::get_file_name;
use rustc_hash::FxHashSet;

const MAX_SESSION_AGE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// What started a summarization run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trigger {
    SessionStart,
    /// `/memory sync`, which ignores retry delays and the limit on calls for one run.
    Command,
}

/// Returns the project's session files that changed since they were last processed, newest first.
pub(super) async fn list_due_sessions(
    files: &ProjectFiles,
    progress: &Progress,
    trigger: Trigger,
) -> Result<Vec<FileInfo>, FileError> {
    let session = &files.session;
    let info = session.info();
    let current_name = info.session_file.as_deref().map(get_file_name);
    let min_modified_at = progress.cleared_at.max(session.now() - MAX_SESSION_AGE);
    let mut seen_names = FxHashSet::default();
    let mut due_files = Vec::new();
    for directory in KnownDirectories::load(files).await?.list_session_directories() {
        for file in session.request(ListDirectory { path: directory.into() }).await? {
            let name = get_file_name(&file.path);
            let is_eligible =
                name.ends_with(".jsonl") && Some(name) != current_name && file.modified_at() >= min_modified_at;
            let is_due = progress.sessions.get(name).is_none_or(|record| {
                record.processed_size != Some(file.size)
                    && (trigger == Trigger::Command || record.retry_at <= session.now())
            });
            if is_eligible && is_due && seen_names.insert(name.to_owned()) {
                due_files.push(file);
            }
        }
    }
    due_files.sort_by(|left, right| right.modified_ms.total_cmp(&left.modified_ms));
    Ok(due_files)
}
