//! Reads a finished session of the current project.

use super::directories::KnownDirectories;
use super::error::SummarizeError;
use super::files::ProjectFiles;
use crate::project::Project;
use runtime::effects::{FileInfo, ReadChunk};
use runtime::paths;
use transcript::{Reader, Session};

const MAX_SESSION_BYTES: u64 = 256 << 20;

/// Parses `file` chunk by chunk. Fails early if the session is open, too large or from another project.
pub(super) async fn read_finished_session(files: &ProjectFiles, file: &FileInfo) -> Result<Session, SummarizeError> {
    if files.try_lock_session(&file.path).await?.is_none() {
        return Err(SummarizeError::SessionOpen);
    }
    if file.size > MAX_SESSION_BYTES {
        return Err(SummarizeError::SessionTooLarge);
    }
    let mut reader = Reader::default();
    let mut offset = 0;
    loop {
        let result = files.session.request(ReadChunk { path: file.path.clone(), offset }).await;
        let chunk = result.map_err(SummarizeError::SessionUnreadable)?;
        if chunk.text.is_empty() {
            return Ok(reader.finish()?);
        }
        if offset == 0 {
            let header = Session::parse(chunk.text.lines().next().unwrap_or_default())?;
            if !is_project_directory(files, &header.cwd).await? {
                return Err(SummarizeError::OtherProject);
            }
        }
        reader.push(&chunk.text)?;
        offset = chunk.next_offset;
    }
}

async fn is_project_directory(files: &ProjectFiles, cwd: &str) -> Result<bool, SummarizeError> {
    if KnownDirectories::load(files).await?.has_working_directory(cwd) {
        return Ok(true);
    }
    Ok(paths::is_absolute(cwd) && Project::locate(&files.session, cwd).await?.memory_directory == files.directory)
}
