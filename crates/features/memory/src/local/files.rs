//! Reads, writes and locks the files in one project's memory directory.

use super::progress::Progress;
use crate::format::{FormatError, hash_text, parse_versioned, serialize_versioned};
use runtime::effects::{AppendFile, FileLock, ReadFile, WriteFile};
use runtime::{EffectError, SessionContext, paths};

const MAX_FILE_BYTES: u32 = 32 << 20;
const PROGRESS_FILE: &str = "progress.json";
/// The lock that is held for every change to a file that is replaced as a whole.
pub(super) const FILES_LOCK: &str = "files";

#[derive(Debug, thiserror::Error)]
pub(super) enum FileError {
    #[error(transparent)]
    Effect(#[from] EffectError),
    #[error("{path}: {source}")]
    InvalidFormat { path: String, source: FormatError },
    #[error("{path} would exceed its limit of 32 MB")]
    TooLarge { path: String },
}

#[derive(Clone)]
pub(super) struct ProjectFiles {
    pub session: SessionContext,
    pub directory: String,
}

impl ProjectFiles {
    pub(super) fn get_path(&self, name: &str) -> String {
        paths::join(&self.directory, name)
    }

    /// Returns the text of the file `name`, or an empty string if it does not exist.
    pub(super) async fn read_text(&self, name: &str) -> Result<String, FileError> {
        let text = self.session.request(ReadFile { path: self.get_path(name), max_bytes: MAX_FILE_BYTES }).await?;
        Ok(text.unwrap_or_default())
    }

    pub(super) async fn write_text(&self, name: &str, text: String) -> Result<(), FileError> {
        let path = self.get_path(name);
        if text.len() > MAX_FILE_BYTES as usize {
            return Err(FileError::TooLarge { path });
        }
        Ok(self.session.request(WriteFile { path, text }).await?)
    }

    pub(super) async fn append_text(&self, name: &str, text: String) -> Result<(), FileError> {
        Ok(self.session.request(AppendFile { path: self.get_path(name), text }).await?)
    }

    pub(super) fn create_format_error(&self, name: &str, source: FormatError) -> FileError {
        FileError::InvalidFormat { path: self.get_path(name), source }
    }

    pub(super) async fn lock_files(&self) -> Result<FileLock, FileError> {
        Ok(self.session.lock_file(&self.get_path(FILES_LOCK)).await?)
    }

    /// Takes the lock that marks `session_file` as open. Returns `None` while a Pi has that session open.
    pub(super) async fn try_lock_session(&self, session_file: &str) -> Result<Option<FileLock>, FileError> {
        let path = paths::join(&self.get_path("open"), &hash_text(paths::get_file_name(session_file)));
        Ok(self.session.try_lock_file(&path).await?)
    }

    pub(super) async fn read_progress(&self) -> Result<Progress, FileError> {
        let text = self.read_text(PROGRESS_FILE).await?;
        if text.is_empty() {
            return Ok(Progress::default());
        }
        parse_versioned(&text).map_err(|error| self.create_format_error(PROGRESS_FILE, error))
    }

    pub(super) async fn write_progress(&self, _lock: &FileLock, progress: &Progress) -> Result<(), FileError> {
        self.write_text(PROGRESS_FILE, serialize_versioned(progress)).await
    }

    pub(super) async fn update_progress(&self, update: impl FnOnce(&mut Progress)) -> Result<(), FileError> {
        let lock = self.lock_files().await?;
        let mut progress = self.read_progress().await?;
        update(&mut progress);
        self.write_progress(&lock, &progress).await
    }
}
