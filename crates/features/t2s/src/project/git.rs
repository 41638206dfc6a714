//! Queries git, which alone can read every format of refs and worktrees.

use std::collections::BTreeMap;

use futures_util::future::join3;
use runtime::SessionContext;
use runtime::effects::SpawnProcess;

/// The repository that contains the working directory.
pub(super) struct Repository {
    pub(super) root: String,
    /// The path of the working directory relative to `root`: empty, or ending with a slash.
    pub(super) cwd_prefix: String,
    /// The path of `info/exclude`.
    pub(super) exclude_path: String,
    /// The names of the branches, tags and remote refs, one on each line.
    pub(super) ref_names: String,
}

/// Returns `None` outside a repository, or if git is not installed.
pub(super) async fn find_repository(session: &SessionContext) -> Option<Repository> {
    let (locations, ref_names, current_branch) = join3(
        run_git(
            session,
            &["rev-parse", "--show-toplevel", "--show-prefix", "--path-format=absolute", "--git-path", "info/exclude"],
        ),
        run_git(session, &["for-each-ref", "--count=10000", "--format=%(refname)"]),
        // A branch without commits has no ref yet.
        run_git(session, &["branch", "--show-current"]),
    )
    .await;
    let locations = locations?;
    let mut locations = locations.lines().map(String::from);
    Some(Repository {
        root: locations.next()?,
        cwd_prefix: locations.next()?,
        exclude_path: locations.next()?,
        ref_names: ref_names.into_iter().chain(current_branch).collect(),
    })
}

/// Returns the standard output of git, or `None` if it fails.
async fn run_git(session: &SessionContext, arguments: &[&str]) -> Option<String> {
    let process = SpawnProcess {
        program: "git".into(),
        args: arguments.iter().copied().map(String::from).collect(),
        cwd: session.info().cwd.clone(),
        env: BTreeMap::new(),
    };
    let output = session.request(process).await.ok()?;
    (output.exit_code == Some(0)).then_some(output.stdout)
}
