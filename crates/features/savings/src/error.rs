//! The errors of the two commands.

use runtime::EffectError;

/// The reason that a command has no result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SavingsError {
    #[error("a savings replay is already running; /optimizer savings cancel stops it")]
    AlreadyRunning,
    #[error("no savings replay is running")]
    NotRunning,
    #[error("{path} does not exist; expected all, a session file or a directory of sessions")]
    MissingInput { path: String },
    #[error("{path} contains more than {limit} directories; specify a smaller one")]
    TooManyDirectories { path: String, limit: usize },
    #[error("--output requires a file or directory")]
    MissingOutput,
    #[error("{path} exists and is not a savings report, so it was not replaced; specify another file")]
    ForeignFile { path: String },
    #[error("the report was not written, because {path} may be another file and cannot be read: {source}")]
    UnreadableOutput { path: String, source: EffectError },
    #[error("the report could not be written to {path}: {source}")]
    WriteFailed { path: String, source: EffectError },
    #[error(transparent)]
    Protection(#[from] context_engine::PatternError),
    #[error(transparent)]
    Effect(#[from] EffectError),
}
