//! Lists the files of a project that are not ignored.

use runtime::effects::ReadFile;
use runtime::{SessionContext, paths};

use super::effects::{DirectoryEntry, ReadDirectories};
use super::error::{IndexError, MAX_ENTRY_COUNT};
use super::git::find_repository;
use super::ignore_rules::{IGNORE_FILE_NAMES, IgnoreRules};

const DIRECTORY_BATCH_SIZE: usize = 64;
const MAX_IGNORE_FILE_BYTES: u32 = 1 << 20;

#[derive(Default)]
pub(super) struct ProjectListing {
    /// The absolute paths of the regular files.
    pub(super) file_paths: Vec<String>,
    /// The working directory, the git refs and the non-ASCII entry names, one on each line.
    pub(super) names: String,
}

struct PendingDirectory {
    path: String,
    /// The path relative to the project root: empty, or ending with a slash.
    prefix: String,
    rules: IgnoreRules,
}

struct Walker<'a> {
    session: &'a SessionContext,
    /// The `prefix` of the working directory.
    cwd_prefix: String,
    pending_directories: Vec<PendingDirectory>,
    entry_count: usize,
    listing: ProjectListing,
}

/// Lists the git repository that contains the working directory or, outside git, the working directory.
pub(super) async fn list_project(session: &SessionContext) -> Result<ProjectListing, IndexError> {
    let cwd = session.info().cwd.clone();
    let mut walker = Walker {
        session,
        cwd_prefix: String::new(),
        pending_directories: Vec::new(),
        entry_count: 0,
        listing: ProjectListing { file_paths: Vec::new(), names: format!("{cwd}\n") },
    };
    let mut root = PendingDirectory { path: cwd, prefix: String::new(), rules: IgnoreRules::default() };
    if let Some(repository) = find_repository(session).await {
        root.path = repository.root;
        walker.cwd_prefix = repository.cwd_prefix;
        walker.listing.names += &repository.ref_names;
        walker.load_ignore_file(&mut root, repository.exclude_path).await;
    }
    walker.pending_directories.push(root);

    while !walker.pending_directories.is_empty() {
        let batch_start = walker.pending_directories.len().saturating_sub(DIRECTORY_BATCH_SIZE);
        let batch = walker.pending_directories.split_off(batch_start);
        let paths = batch.iter().map(|directory| directory.path.clone()).collect();
        for (directory, entries) in batch.into_iter().zip(session.request(ReadDirectories { paths }).await?) {
            walker.visit_directory(directory, entries).await?;
        }
    }
    Ok(walker.listing)
}

impl Walker<'_> {
    /// Adds the ignore file at `path` to the rules of `directory`. An unreadable file ignores nothing.
    async fn load_ignore_file(&self, directory: &mut PendingDirectory, path: String) {
        if let Ok(Some(contents)) = self.session.request(ReadFile { path, max_bytes: MAX_IGNORE_FILE_BYTES }).await {
            directory.rules.add_file(&directory.prefix, &contents);
        }
    }

    async fn visit_directory(
        &mut self,
        mut directory: PendingDirectory,
        entries: Vec<DirectoryEntry>,
    ) -> Result<(), IndexError> {
        for name in IGNORE_FILE_NAMES {
            if entries.iter().any(|entry| entry.is_file && entry.name == name) {
                let path = paths::join(&directory.path, name);
                self.load_ignore_file(&mut directory, path).await;
            }
        }
        for entry in entries {
            self.visit_entry(&directory, &entry);
            if self.entry_count > MAX_ENTRY_COUNT {
                return Err(IndexError::TooManyEntries);
            }
        }
        Ok(())
    }

    fn visit_entry(&mut self, parent: &PendingDirectory, entry: &DirectoryEntry) {
        let relative_path = [parent.prefix.as_str(), &entry.name].concat();
        let is_ignored = parent.rules.is_ignored(&relative_path, entry.is_directory);
        let contains_cwd = self.cwd_prefix.strip_prefix(&relative_path).is_some_and(|rest| rest.starts_with('/'));
        if is_ignored && !contains_cwd {
            return;
        }
        self.entry_count += 1;
        if !entry.name.is_ascii() {
            self.listing.names.extend([&entry.name, "\n"]);
        }
        let path = paths::join(&parent.path, &entry.name);
        if entry.is_file {
            self.listing.file_paths.push(path);
        } else if entry.is_directory && path != self.session.info().session_directory {
            // Session files contain earlier prompts, so they are not indexed. A working directory that the repository
            // ignores is a separate project, so it inherits no rules.
            let rules = if is_ignored { IgnoreRules::default() } else { parent.rules.clone() };
            self.pending_directories.push(PendingDirectory { path, prefix: relative_path + "/", rules });
        }
    }
}
