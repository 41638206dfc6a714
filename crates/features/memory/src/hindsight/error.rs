//! The errors of the Hindsight backend. Any text from the server has already been redacted.

use crate::format::FormatError;
use runtime::EffectError;
use semver::Version;

/// The first version that honors a client's operation id, without which a retry would store a batch twice.
pub(super) const MIN_SERVER_VERSION: Version = Version::new(0, 8, 6);
pub(super) const MAX_BANK_ID_BYTES: usize = 192;

#[derive(Debug, thiserror::Error)]
pub(super) enum HindsightError {
    #[error("hindsight.apiUrl is not a valid HTTP URL")]
    InvalidUrl,
    #[error("{0:?} is not a valid Hindsight bank id: use up to {MAX_BANK_ID_BYTES} bytes and no slash")]
    InvalidBankId(String),
    #[error("{0:?} is not a valid Hindsight id")]
    InvalidId(String),
    #[error("Hindsight at {address} {failure}")]
    Request { address: String, failure: RequestFailure },
    #[error("clearing stopped, because Hindsight listed a document of another project")]
    ForeignDocument,
    #[error("Hindsight still lists documents of this project; run /memory clear again")]
    ClearIncomplete,
    #[error("Hindsight is still storing earlier turns; run /memory clear again shortly")]
    DeliveryInProgress,
    #[error("the outbox for {address} is full (8 MB), so new messages are dropped; see /memory diagnose")]
    OutboxFull { address: String },
    #[error("the outbox could not be saved: {0}")]
    OutboxWrite(EffectError),
    #[error("{path}: {source}")]
    InvalidOutbox { path: String, source: FormatError },
    #[error(transparent)]
    Effect(#[from] EffectError),
}

/// Why a request failed. Each message continues "Hindsight at `address`".
#[derive(Debug, thiserror::Error)]
pub(super) enum RequestFailure {
    #[error("cannot be reached: {0}")]
    Unreachable(String),
    #[error("did not respond within {0} ms")]
    Timeout(u128),
    #[error("redirected the request ({0}), and redirects are not followed")]
    Redirected(u16),
    #[error("refused the token ({0})")]
    Unauthorized(u16),
    #[error("has no such bank")]
    BankNotFound,
    #[error("returned {status}{}{detail}", if detail.is_empty() { "" } else { ": " })]
    Status { status: u16, detail: String },
    #[error("returned an invalid response: {0}")]
    InvalidResponse(String),
    #[error("did not confirm a batch")]
    Unconfirmed,
    #[error("is version {0}; upgrade it to {MIN_SERVER_VERSION} or later")]
    UnsupportedVersion(Version),
    #[error("ignored the operation id; upgrade it to {MIN_SERVER_VERSION} or later")]
    OperationIdIgnored,
}

impl HindsightError {
    pub(super) fn get_failure(&self) -> Option<&RequestFailure> {
        match self {
            Self::Request { failure, .. } => Some(failure),
            _ => None,
        }
    }

    pub(super) fn is_connection_failure(&self) -> bool {
        matches!(self.get_failure(), Some(RequestFailure::Unreachable(_) | RequestFailure::Timeout(_)))
    }

    /// Returns whether the same request may succeed later.
    pub(super) fn is_transient(&self) -> bool {
        self.is_connection_failure()
            || matches!(self.get_failure(), Some(RequestFailure::Status { status: 429 | 500.., .. }))
    }

    pub(super) fn is_not_found(&self) -> bool {
        matches!(self.get_failure(), Some(RequestFailure::BankNotFound | RequestFailure::Status { status: 404, .. }))
    }

    /// Returns whether resending the same batch automatically would be useless or would store it twice.
    pub(super) fn is_batch_rejection(&self) -> bool {
        matches!(
            self.get_failure(),
            Some(RequestFailure::Status { status: 400 | 409 | 413 | 422, .. } | RequestFailure::OperationIdIgnored)
        )
    }
}
