//! Finds the session files that a command's argument denotes.

use crate::error::SavingsError;
use runtime::effects::{FileInfo, ListDirectory, StatPaths};
use runtime::{SessionContext, SessionInfo, paths};

/// Pi's sessions are at depth 2. The remaining levels are for subagent sessions and the user's own directories.
const MAX_DEPTH: usize = 4;
const MAX_DIRECTORY_COUNT: usize = 20_000;

/// A set of session files.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scope {
    Project,
    All,
    /// An absolute path to a file or directory.
    Path(String),
}

impl Scope {
    pub(crate) fn parse(info: &SessionInfo, argument: &str) -> Self {
        match argument {
            "" => Self::Project,
            _ if argument.eq_ignore_ascii_case("all") => Self::All,
            path => Self::Path(resolve_path(info, path)),
        }
    }

    /// Returns the argument that parses to this scope.
    pub(crate) fn as_argument(&self) -> &str {
        match self {
            Self::Project => "",
            Self::All => "all",
            Self::Path(path) => path,
        }
    }

    pub(crate) fn get_label(&self) -> &str {
        match self {
            Self::Project => "this project",
            Self::All => "all projects",
            Self::Path(path) => paths::get_file_name(path),
        }
    }

    /// Returns the working directory that a session must have. A custom session directory can serve many projects.
    pub(crate) fn get_required_cwd(&self, info: &SessionInfo) -> Option<String> {
        let directory = &info.session_directory;
        let is_shared = !directory.is_empty() && paths::get_file_name(directory) != encode_directory_name(&info.cwd);
        (*self == Self::Project && is_shared).then(|| info.cwd.clone())
    }

    fn list_roots(&self, info: &SessionInfo) -> Vec<String> {
        let sessions_directory = paths::join(&info.agent_directory, "sessions");
        let project_directory = match info.session_directory.as_str() {
            // The current session is not saved, but earlier ones may be.
            "" => paths::join(&sessions_directory, &encode_directory_name(&info.cwd)),
            directory => directory.into(),
        };
        match self {
            Self::Project => vec![project_directory],
            Self::All => vec![sessions_directory, project_directory],
            Self::Path(path) => vec![path.clone()],
        }
    }

    /// Returns the files sorted by name. Names start with the time, so a session precedes its forks.
    pub(crate) async fn find_files(&self, session: &SessionContext) -> Result<Vec<FileInfo>, SavingsError> {
        let roots = session.request(StatPaths { paths: self.list_roots(&session.info()) }).await?;
        let mut pending: Vec<(FileInfo, usize)> = roots.into_iter().flatten().map(|root| (root, 0)).collect();
        if let (Self::Path(path), true) = (self, pending.is_empty()) {
            return Err(SavingsError::MissingInput { path: path.clone() });
        }
        let mut files = Vec::new();
        let mut directory_count = 0;
        while let Some((file, depth)) = pending.pop() {
            let name = paths::get_file_name(&file.path);
            let is_root = depth == 0;
            if !file.is_directory {
                if is_root || name.ends_with(".jsonl") {
                    files.push(file);
                }
            } else if is_root || depth < MAX_DEPTH && !name.starts_with('.') && name != "node_modules" {
                directory_count += 1;
                if directory_count > MAX_DIRECTORY_COUNT {
                    let path = self.get_label().into();
                    return Err(SavingsError::TooManyDirectories { path, limit: MAX_DIRECTORY_COUNT });
                }
                let listing = session.request(ListDirectory { path: file.path }).await;
                let children = if is_root { listing? } else { listing.unwrap_or_default() };
                pending.extend(children.into_iter().map(|child| (child, depth + 1)));
            }
        }
        files.sort_by_cached_key(|file| (paths::get_file_name(&file.real_path).to_owned(), file.real_path.clone()));
        files.dedup_by(|left, right| left.real_path == right.real_path);
        Ok(files)
    }
}

/// Makes a typed path absolute. Pi's completion puts `@` before a path.
pub(crate) fn resolve_path(info: &SessionInfo, input: &str) -> String {
    paths::resolve_input(info, input.trim_prefix('@'))
}

/// Returns Pi's name for the session directory of the project in `cwd`.
fn encode_directory_name(cwd: &str) -> String {
    format!("--{}--", cwd.trim_start_matches(['/', '\\']).replace(['/', '\\', ':'], "-"))
}
