//! Locates the rtk binary, runs `rtk rewrite`, and tracks whether rtk is usable.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

use futures_util::future::{FutureExt, Shared};
use runtime::effects::FileInfo;
use runtime::{SessionContext, Task, paths};
use semver::Version;

use crate::cache_store::CacheStore;
use crate::environment::{find_executable, find_on_path};
use crate::process::{ProcessError, run_rtk};
use crate::response::RewriteResponse;
use crate::version::{MIN_VERSION, parse_version};

const INSTALL_HINT: &str = "install it with `brew install rtk` or from github.com/rtk-ai/rtk";
pub(crate) const UPGRADE_HINT: &str = "upgrade it with `brew upgrade rtk` or from github.com/rtk-ai/rtk";

#[derive(Clone)]
pub(crate) struct Binary {
    /// The path with symbolic links unresolved. It uses `/` on Windows too, because bash executes it.
    pub path: String,
    pub version: Option<Version>,
}

impl fmt::Display for Binary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => write!(formatter, "rtk {version} at {}", self.path),
            None => write!(formatter, "rtk of unknown version at {}", self.path),
        }
    }
}

/// The reason that commands cannot be rewritten through rtk.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum RtkError {
    #[error("rtk is not on PATH")]
    NotFound,
    #[error("rtk.path names {0}, which is not an executable file")]
    InvalidPath(String),
    #[error("rtk {0} is not supported ({MIN_VERSION} or later is required)")]
    UnsupportedVersion(Version),
    #[error(transparent)]
    Process(#[from] ProcessError),
    /// An earlier invocation timed out, so calls do not wait for rtk.
    #[error("rtk is not responding, so commands run unmodified until it does")]
    Unresponsive,
    /// The shell that runs the commands could not execute rtk.
    #[error("the bash tool could not start rtk, so rewriting has stopped")]
    Unreachable,
}

impl RtkError {
    /// Returns the corrective action.
    pub(crate) fn format_fix(&self) -> String {
        match self {
            Self::NotFound => format!("{INSTALL_HINT}, or set its path with /optimizer rtk-path"),
            Self::InvalidPath(_) => {
                format!("correct it with /optimizer rtk-path (empty means PATH), or {INSTALL_HINT}")
            }
            Self::UnsupportedVersion(_) => UPGRADE_HINT.into(),
            Self::Process(_) => "check that `rtk --version` works in a terminal".into(),
            Self::Unresponsive => "run `rtk rewrite ls` in a terminal, or increase rtk.rewriteTimeout".into(),
            Self::Unreachable => {
                "install rtk at the same path where that tool runs commands and /reload, or /rtk off".into()
            }
        }
    }

    pub(crate) fn format_warning(&self) -> String {
        format!("{self}, so commands run unmodified; {}", self.format_fix())
    }
}

/// One `rtk --version` invocation, which concurrent callers share.
#[derive(Clone)]
struct VersionProbe {
    file: FileInfo,
    task: Shared<Task<Result<Binary, ProcessError>>>,
}

pub(crate) struct RtkClient {
    session: SessionContext,
    cache_store: Rc<CacheStore>,
    probe: RefCell<Option<VersionProbe>>,
    is_unresponsive: Cell<bool>,
    is_retrying: Cell<bool>,
    is_unreachable: Cell<bool>,
}

impl RtkClient {
    pub(crate) fn new(session: SessionContext, cache_store: Rc<CacheStore>) -> Self {
        Self {
            session,
            cache_store,
            probe: RefCell::default(),
            is_unresponsive: Cell::default(),
            is_retrying: Cell::default(),
            is_unreachable: Cell::default(),
        }
    }

    /// Returns an error if an earlier failure has paused rewriting.
    pub(crate) fn check_health(&self) -> Result<(), RtkError> {
        if self.is_unreachable.get() {
            return Err(RtkError::Unreachable);
        }
        if self.is_unresponsive.get() { Err(RtkError::Unresponsive) } else { Ok(()) }
    }

    pub(crate) fn reset_health(&self) {
        self.is_unresponsive.set(false);
        self.is_unreachable.set(false);
    }

    /// Pauses rewriting until `reset_health`. Returns `false` if it was already marked unreachable.
    pub(crate) fn mark_unreachable(&self) -> bool {
        !self.is_unreachable.replace(true)
    }

    /// Searches on every call, so that an install or upgrade takes effect immediately. The version is cached per file.
    pub(crate) async fn find_binary(&self) -> Result<Binary, RtkError> {
        let file = self.locate_file().await?;
        let binary = self.get_or_start_probe(file).task.await.inspect_err(|error| {
            self.probe.take();
            self.record_error(error);
        })?;
        match binary.version {
            Some(version) if version < MIN_VERSION => Err(RtkError::UnsupportedVersion(version)),
            _ => Ok(binary),
        }
    }

    /// Runs `rtk rewrite` for `command`.
    pub(crate) async fn request_rewrite(&self, binary: &Binary, command: &str) -> Result<RewriteResponse, RtkError> {
        // Without `--`, rtk would parse a command that starts with `-` as its own flag.
        let result = run_rtk(&self.session, &binary.path, &["rewrite", "--", command]).await;
        let output = result.inspect_err(|error| self.record_error(error))?;
        Ok(RewriteResponse::parse(command, &output)?)
    }

    /// Sends `command` to an unresponsive rtk in the background, and resumes rewriting unless it times out again.
    pub(crate) fn schedule_retry(self: &Rc<Self>, command: String) {
        if self.is_retrying.replace(true) {
            return;
        }
        let client = self.clone();
        self.session.spawn(async move {
            let result = match client.find_binary().await {
                Ok(binary) => client.request_rewrite(&binary, &command).await,
                Err(error) => Err(error),
            };
            client.is_retrying.set(false);
            client.is_unresponsive.set(matches!(result, Err(RtkError::Process(ProcessError::TimedOut(_)))));
            Ok(())
        });
    }

    fn record_error(&self, error: &ProcessError) {
        if matches!(error, ProcessError::TimedOut(_)) {
            self.is_unresponsive.set(true);
        }
    }

    async fn locate_file(&self) -> Result<FileInfo, RtkError> {
        let settings = self.session.settings();
        match settings.rtk.path.trim() {
            "" => find_on_path(&self.session, "rtk").await.ok_or(RtkError::NotFound),
            // A name without a separator must not resolve to a file in the project.
            name if !name.contains(['/', '\\']) => {
                find_on_path(&self.session, name).await.ok_or_else(|| RtkError::InvalidPath(name.into()))
            }
            input => {
                let path = paths::resolve_input(&self.session.info(), input);
                find_executable(&self.session, vec![path.clone()]).await.ok_or(RtkError::InvalidPath(path))
            }
        }
    }

    fn get_or_start_probe(&self, file: FileInfo) -> VersionProbe {
        let mut probe = self.probe.borrow_mut();
        probe.take_if(|existing| !is_same_file(&existing.file, &file));
        let start_probe = || {
            let task = load_binary(self.session.clone(), self.cache_store.clone(), file.path.clone());
            VersionProbe { file, task: task.boxed_local().shared() }
        };
        probe.get_or_insert_with(start_probe).clone()
    }
}

fn is_same_file(first: &FileInfo, second: &FileInfo) -> bool {
    first.path == second.path
        && first.real_path == second.real_path
        && first.size == second.size
        && first.modified_ms == second.modified_ms
}

/// Reads the version of the binary at `path`, and loads the cache for that version.
async fn load_binary(
    session: SessionContext,
    cache_store: Rc<CacheStore>,
    path: String,
) -> Result<Binary, ProcessError> {
    let path = if session.info().is_windows { path.replace('\\', "/") } else { path };
    let output = run_rtk(&session, &path, &["--version"]).await?;
    let version = parse_version(&output.stdout).filter(|_| output.exit_code == Some(0));
    cache_store.load_entries(version.clone().filter(|version| *version >= MIN_VERSION)).await;
    Ok(Binary { path, version })
}
