//! `folders.txt`: the directories in which a project's sessions have run and been saved.
//!
//! Each worktree and subdirectory has its own session directory, and a worktree may be removed before its sessions are
//! summarized. The file is append-only, so starting in a new directory needs no lock and no flush.

use super::files::{FileError, ProjectFiles};

const DIRECTORIES_FILE: &str = "folders.txt";
/// Each line starts with the format version and the kind of directory.
const SESSION_DIRECTORY_PREFIX: &str = "1 sessions ";
const WORKING_DIRECTORY_PREFIX: &str = "1 work ";

pub(super) struct KnownDirectories {
    text: String,
}

impl KnownDirectories {
    /// Reads the file and adds the directories of the current session. They are stored only if the session is saved.
    pub(super) async fn load(files: &ProjectFiles) -> Result<Self, FileError> {
        let info = files.session.info();
        let mut directories = Self { text: files.read_text(DIRECTORIES_FILE).await? };
        let mut new_lines = String::new();
        for (prefix, path) in
            [(SESSION_DIRECTORY_PREFIX, &info.session_directory), (WORKING_DIRECTORY_PREFIX, &info.cwd)]
        {
            if !path.is_empty() && !directories.list_paths(prefix).any(|existing| existing == path) {
                new_lines.extend(["\n", prefix, path]);
            }
        }
        directories.text += &new_lines;
        if info.session_file.is_some() && !new_lines.is_empty() {
            files.append_text(DIRECTORIES_FILE, new_lines).await?;
        }
        Ok(directories)
    }

    pub(super) fn list_session_directories(&self) -> impl Iterator<Item = &str> {
        self.list_paths(SESSION_DIRECTORY_PREFIX)
    }

    pub(super) fn has_working_directory(&self, path: &str) -> bool {
        self.list_paths(WORKING_DIRECTORY_PREFIX).any(|existing| existing == path)
    }

    fn list_paths(&self, prefix: &'static str) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(move |line| line.strip_prefix(prefix))
    }
}
