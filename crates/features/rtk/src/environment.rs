//! The checks that depend on the shell, the file system and the process environment.

use std::collections::BTreeSet;
use std::fmt::Write;

use runtime::effects::{FileInfo, ReadFile, StatPaths};
use runtime::{SessionContext, SessionInfo, paths};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::policy::{Candidate, ConfigCheck, SkipReason};

const MAX_CONFIG_BYTES: u32 = 1 << 20;

/// Returns the current configuration of Pi's bash tool.
#[derive(Serialize, TS)]
pub(crate) struct ReadShellConfig {}

/// The response to [`ReadShellConfig`].
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ShellConfig {
    /// Pi's `shellCommandPrefix`.
    pub command_prefix: String,
    /// The current `PATH`, which an extension such as a direnv loader may have changed since the session started.
    pub search_path: String,
    /// Whether the bash tool is Pi's own, and not one that an extension registered.
    pub is_builtin_tool: bool,
}

pub(crate) async fn read_shell_config(session: &SessionContext) -> ShellConfig {
    session.request(ReadShellConfig {}).await.unwrap_or_default()
}

/// Returns the first of `paths` that is an executable file.
pub(crate) async fn find_executable(session: &SessionContext, paths: Vec<String>) -> Option<FileInfo> {
    stat_existing(session, paths).await.into_iter().find(|file| file.is_executable && !file.is_directory)
}

/// Resolves `program` as Pi's bash tool does, but ignores relative `PATH` entries, through which a project could supply
/// its own program.
pub(crate) async fn find_on_path(session: &SessionContext, program: &str) -> Option<FileInfo> {
    let info = session.info();
    let search_path = read_shell_config(session).await.search_path;
    let separator = if info.is_windows { ';' } else { ':' };
    let extension = if info.is_windows { ".exe" } else { "" };
    let file_name = format!("{}{extension}", program.trim_suffix(extension));
    let agent_bin_directory = paths::join(&info.agent_directory, "bin");
    let candidate_paths = std::iter::once(agent_bin_directory.as_str())
        .chain(search_path.split(separator).map(|directory| directory.trim_matches('"')))
        .filter(|directory| paths::is_absolute(directory))
        .map(|directory| paths::join(directory, &file_name));
    find_executable(session, candidate_paths.collect()).await
}

/// Checks `candidate`, a command of a line that starts in `cwd`, against the file system.
pub(crate) async fn check_candidate(
    session: &SessionContext,
    cwd: &str,
    candidate: &Candidate,
) -> Result<(), SkipReason> {
    let is_missing = !candidate.is_run_by_uv && find_on_path(session, &candidate.program).await.is_none();
    SkipReason::NoProgram.skip_if(is_missing)?;
    let directories = CommandDirectories::from_candidate(&session.info(), cwd, candidate);
    if let Some(config_check) = &candidate.rule.config_check {
        SkipReason::Configured.skip_if(has_disallowed_config(session, &directories, config_check).await)?;
    }
    let filtered_entries = candidate.rule.filtered_entries;
    if !filtered_entries.is_empty() {
        let listed_directories =
            if candidate.operands.is_empty() { &directories.working } else { &directories.operands };
        let entry_paths = join_each(listed_directories, filtered_entries);
        SkipReason::FilteredEntries.skip_if(!stat_existing(session, entry_paths).await.is_empty())?;
    }
    Ok(())
}

/// The locations that a command may access. A `cd` can fail, so there is one working directory for each outcome.
struct CommandDirectories {
    working: Vec<String>,
    /// Each operand, resolved against each working directory.
    operands: Vec<String>,
}

impl CommandDirectories {
    fn from_candidate(info: &SessionInfo, cwd: &str, candidate: &Candidate) -> Self {
        let mut working = vec![cwd.to_owned()];
        let mut current = cwd.to_owned();
        for path in &candidate.directory_changes {
            current = resolve_path(info, &current, path);
            working.push(current.clone());
        }
        let mut operands = Vec::new();
        for directory in &working {
            operands.extend(candidate.operands.iter().map(|operand| resolve_path(info, directory, operand)));
        }
        Self { working, operands }
    }
}

/// Returns whether a configuration file sets a key of `config_check`. An unreadable file counts as setting one.
async fn has_disallowed_config(
    session: &SessionContext,
    directories: &CommandDirectories,
    config_check: &ConfigCheck,
) -> bool {
    // These programs also search for configuration relative to their operands.
    let start_directories = directories.working.iter().chain(&directories.operands);
    let search_directories: BTreeSet<_> = start_directories.flat_map(|directory| iter_ancestors(directory)).collect();
    let mut config_paths = join_each([&session.info().home_directory], config_check.user_files);
    config_paths.extend(join_each(search_directories, config_check.project_files));
    for file in stat_existing(session, config_paths).await {
        let Ok(text) = session.request(ReadFile { path: file.path, max_bytes: MAX_CONFIG_BYTES }).await else {
            return true;
        };
        if text.is_some_and(|text| config_check.has_disallowed_key(&text)) {
            return true;
        }
    }
    false
}

/// Hashes every input of `rtk rewrite` other than the command and rtk's version. The result is stored in the cache.
pub(crate) async fn compute_config_fingerprint(session: &SessionContext) -> String {
    let info = session.info();
    let mut text = String::new();
    for (name, value) in info.env.iter().filter(|(name, _)| name.starts_with("RTK_")) {
        _ = writeln!(text, "{name}={value}");
    }
    for file in stat_existing(session, list_rtk_config_paths(&info)).await {
        if file.is_directory {
            // Only its existence matters, and its modification time changes with each entry.
            _ = writeln!(text, "{} 0 0", file.path);
        } else {
            _ = writeln!(text, "{} {} {}", file.path, file.size, file.modified_ms.to_bits());
        }
    }
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

/// Lists the paths that rtk reads: its configuration, its filters, and Claude Code's permission files.
fn list_rtk_config_paths(info: &SessionInfo) -> Vec<String> {
    let variables = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA", "LOCALAPPDATA"];
    let mut base_directories: Vec<_> =
        variables.iter().filter_map(|name| info.get_env(name)).map(str::to_owned).collect();
    base_directories
        .extend(join_each([&info.home_directory], &[".config", ".local/share", "Library/Application Support"]));
    let claude_roots = iter_ancestors(&info.cwd).chain([info.home_directory.as_str()]);
    [
        join_each(base_directories, &["rtk/config.toml", "rtk/filters.toml", "rtk/trusted_filters.json"]),
        join_each(info.get_env("CLAUDE_CONFIG_DIR"), &["settings.json", "settings.local.json"]),
        join_each(claude_roots, &[".claude", ".claude/settings.json", ".claude/settings.local.json"]),
        join_each([&info.cwd], &[".rtk/filters.toml", "composer.json"]),
    ]
    .concat()
}

async fn stat_existing(session: &SessionContext, paths: Vec<String>) -> Vec<FileInfo> {
    session.request(StatPaths { paths }).await.unwrap_or_default().into_iter().flatten().collect()
}

/// Joins each of `names` to each of `directories`.
fn join_each(directories: impl IntoIterator<Item = impl AsRef<str>>, names: &[&str]) -> Vec<String> {
    let mut joined_paths = Vec::new();
    for directory in directories {
        joined_paths.extend(names.iter().map(|name| paths::join(directory.as_ref(), name)));
    }
    joined_paths
}

/// Resolves the shell word `path`, which may start with `~`, against `directory`.
fn resolve_path(info: &SessionInfo, directory: &str, path: &str) -> String {
    match path.strip_prefix('~') {
        Some(suffix) => format!("{}{suffix}", info.home_directory),
        None if paths::is_absolute(path) => path.to_owned(),
        None => paths::join(directory, path),
    }
}

/// Iterates over `directory` and its ancestors.
fn iter_ancestors(directory: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(directory), |directory| paths::get_parent(directory))
}
