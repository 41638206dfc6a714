//! Identifies the project that a directory belongs to.
//!
//! A project key is a hash of a path or remote as a string. Keys name stored directories and Hindsight tags, so those
//! strings must not be normalized any further.

use crate::format::hash_text;
use runtime::effects::{ReadFile, StatPaths};
use runtime::{EffectError, SessionContext, paths};

const MAX_NAME_LENGTH: usize = 24;
const KEY_HASH_LENGTH: usize = 8;
const MAX_GIT_FILE_BYTES: u32 = 1 << 20;
const SEPARATORS: [char; 2] = ['/', '\\'];

pub(crate) struct Project {
    /// Derived from the path of the main checkout, or from the working directory outside git.
    pub key: String,
    /// The directory of the project's memory files.
    pub memory_directory: String,
    /// The git directory that all worktrees share.
    git_directory: Option<String>,
}

/// Returns the directory that holds the memory of every project.
pub(crate) fn get_memories_directory(session: &SessionContext) -> String {
    paths::join(&session.info().agent_directory, "memories")
}

impl Project {
    /// Returns the project that contains `cwd`.
    pub(crate) async fn locate(session: &SessionContext, cwd: &str) -> Result<Self, EffectError> {
        let cwd = resolve_real_path(session, cwd).await?;
        let git_directory = find_git_directory(session, &cwd).await?;
        let key = compute_project_key(git_directory.as_deref().map_or(&cwd, get_repository_root));
        Ok(Self { memory_directory: paths::join(&get_memories_directory(session), &key), key, git_directory })
    }

    /// Returns a key derived from the `origin` remote, which is the same for every clone.
    pub(crate) async fn read_origin_key(&self, session: &SessionContext) -> Option<String> {
        let config = read_git_file(session, &paths::join(self.git_directory.as_ref()?, "config")).await;
        parse_origin(&config).map(|origin| compute_project_key(&origin))
    }
}

async fn find_git_directory(session: &SessionContext, cwd: &str) -> Result<Option<String>, EffectError> {
    let home = resolve_real_path(session, &session.info().home_directory).await?;
    // A dotfiles repository in the home directory must not merge every directory below it into one project.
    let ancestors = std::iter::successors(Some(cwd), |path| paths::get_parent(path).filter(|parent| *parent != home));
    let paths = ancestors.map(|directory| paths::join(directory, ".git")).collect();
    match session.request(StatPaths { paths }).await?.into_iter().flatten().next() {
        Some(entry) if entry.is_directory => Ok(Some(entry.path)),
        Some(file) => resolve_git_file(session, &file.path).await.map(Some),
        None => Ok(None),
    }
}

/// Follows the `.git` file of a worktree or submodule at `path` to the common git directory.
async fn resolve_git_file(session: &SessionContext, path: &str) -> Result<String, EffectError> {
    let text = read_git_file(session, path).await;
    let Some(target) = text.strip_prefix("gitdir:") else { return Ok(path.into()) };
    let git_directory = paths::join(paths::get_parent(path).unwrap_or_default(), target.trim());
    let common_directory = read_git_file(session, &paths::join(&git_directory, "commondir")).await;
    resolve_real_path(session, &join_common_directory(&git_directory, common_directory.trim())).await
}

fn join_common_directory(git_directory: &str, common_directory: &str) -> String {
    // If the repository was moved, this path is hashed unresolved. Existing keys include the trailing separator.
    if common_directory.is_empty() { format!("{git_directory}/") } else { paths::join(git_directory, common_directory) }
}

/// Returns the checkout that contains a hidden `git_directory`. A bare repository or a submodule is its own root.
fn get_repository_root(git_directory: &str) -> &str {
    match git_directory.trim_end_matches(SEPARATORS).rsplit_once(SEPARATORS) {
        Some((parent, name)) if name.starts_with('.') => {
            // `/` and `C:\` keep their separator. A network share does not, unlike in `paths::get_parent`.
            let is_root = parent.is_empty() || parent.ends_with(':');
            &git_directory[..parent.len() + usize::from(is_root)]
        }
        _ => git_directory,
    }
}

/// Returns the text of `path`, or an empty string if it is missing or unreadable.
async fn read_git_file(session: &SessionContext, path: &str) -> String {
    let result = session.request(ReadFile { path: path.into(), max_bytes: MAX_GIT_FILE_BYTES }).await;
    result.ok().flatten().unwrap_or_default()
}

/// Resolves the symbolic links in `path`. A path that does not exist is returned unchanged.
async fn resolve_real_path(session: &SessionContext, path: &str) -> Result<String, EffectError> {
    let info = session.request(StatPaths { paths: vec![path.into()] }).await?.pop().flatten();
    Ok(info.map_or_else(|| path.into(), |info| info.real_path))
}

/// Returns `name-1a2b3c4d` for a path or remote. The key is valid as a directory name, a bank id and a tag.
fn compute_project_key(location: &str) -> String {
    let last_component = location.trim_end_matches(SEPARATORS).rsplit(SEPARATORS).next().unwrap_or_default();
    let slugify = |character: char| if character.is_alphanumeric() { character.to_ascii_lowercase() } else { '-' };
    let slug: String = last_component.chars().take(MAX_NAME_LENGTH).map(slugify).collect();
    let name = match slug.trim_matches('-') {
        "" => "project",
        name => name,
    };
    format!("{name}-{}", &hash_text(location)[..KEY_HASH_LENGTH])
}

/// Returns the `origin` remote of a git `config` as `host/path`, which is the same over SSH and HTTPS.
fn parse_origin(config: &str) -> Option<String> {
    let lines = config.lines().map(str::trim).skip_while(|line| *line != "[remote \"origin\"]").skip(1);
    let mut entries = lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    let (_, url) = entries.find(|(key, _)| key.trim() == "url")?;
    let url = url.trim().trim_matches('"');
    let (authority, path) = match url.split_once("://") {
        Some((_, location)) => location.split_once('/')?,
        None => url.split_once(':')?,
    };
    let host = authority.rsplit('@').next()?.split(':').next()?;
    let path = path.trim_matches('/').trim_end_matches(".git");
    // A local remote, such as `C:\repo` or `file:///repo`, does not identify the repository on another machine.
    (host.len() > 1).then(|| format!("{host}/{path}").to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn project_keys_match_the_released_version() {
        for (location, expected) in [
            ("/work", "work-4e3229a1"),
            ("/home/me/My App/", "my-app-1b41254a"),
            (r"C:\work\My App", "my-app-39c6b1e5"),
            ("/", "project-47429295"),
            ("/srv/專案", "專案-f9acb286"),
            ("/srv/a-very-long-repository-name-over-the-limit", "a-very-long-repository-n-2d106014"),
            ("/srv/app.git", "app-git-b0cd49a0"),
            ("git.test/team/app", "app-61cdaff9"),
        ] {
            assert_eq!(compute_project_key(location), expected);
        }
    }

    #[test]
    fn the_root_of_a_checkout_is_its_unchanged_path() {
        for root in ["/work", "/", "/a b/專案", r"C:\work", r"C:\", r"\\server\share", r"\\server\share\a"] {
            assert_eq!(get_repository_root(&paths::join(root, ".git")), root);
        }
        assert_eq!(get_repository_root("/srv/app.git"), "/srv/app.git");
    }

    #[test]
    fn the_path_of_a_moved_repository_matches_the_released_version() {
        assert_eq!(join_common_directory("/moved/.git/worktrees/a", ""), "/moved/.git/worktrees/a/");
    }

    #[test]
    fn all_forms_of_a_remote_have_the_same_origin() {
        let parse_url = |url| parse_origin(&format!("[core]\r\n[remote \"origin\"]\r\n\turl = {url}\r\n"));
        for url in ["git@git.test:Team/app.git", "https://me:pw@git.test/team/app/", "ssh://git@git.test:22/team/app"] {
            assert_eq!(parse_url(url).as_deref(), Some("git.test/team/app"));
        }
        for url in ["../app", r"C:\app", "file:///app"] {
            assert_eq!(parse_url(url), None);
        }
    }
}
