//! The reasons why a session is not summarized.

use super::files::FileError;
use super::model_output::ReplyError;
use super::progress::SessionStatus;
use runtime::EffectError;

#[derive(Debug, thiserror::Error)]
pub(super) enum SummarizeError {
    #[error("not a session file")]
    InvalidSession(#[from] transcript::ParseError),
    #[error("from another project")]
    OtherProject,
    #[error("larger than 256 MB")]
    SessionTooLarge,
    #[error("no conversation")]
    NoConversation,

    #[error("still open in Pi")]
    SessionOpen,
    #[error(transparent)]
    SessionUnreadable(EffectError),
    #[error("{0} is unknown or not signed in")]
    ModelUnavailable(String),
    #[error("the daily quota was reached")]
    QuotaExceeded,
    #[error("memory was cleared during the call")]
    Cleared,
    #[error("memory was turned off")]
    Closed,

    #[error(transparent)]
    InvalidReply(#[from] ReplyError),
    /// The provider's redacted message.
    #[error("{0}")]
    Provider(String),
    #[error("the model did not reply within 3 minutes")]
    Timeout,
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Effect(#[from] EffectError),
}

impl SummarizeError {
    pub(super) fn to_status(&self) -> SessionStatus {
        let reason = self.to_string();
        match self {
            Self::InvalidSession(_) | Self::OtherProject | Self::SessionTooLarge | Self::NoConversation => {
                SessionStatus::Skipped(reason)
            }
            Self::SessionOpen
            | Self::SessionUnreadable(_)
            | Self::ModelUnavailable(_)
            | Self::QuotaExceeded
            | Self::Cleared
            | Self::Closed => SessionStatus::Waiting(reason),
            Self::InvalidReply(_) | Self::Provider(_) | Self::Timeout | Self::File(_) | Self::Effect(_) => {
                SessionStatus::Failed(reason)
            }
        }
    }

    /// Returns whether the next session would fail for the same reason.
    pub(super) fn affects_all_sessions(&self) -> bool {
        matches!(self, Self::QuotaExceeded | Self::Provider(_) | Self::Timeout | Self::File(_) | Self::Effect(_))
    }
}
