//! The limits of the project index, and its errors.

use runtime::EffectError;

/// The maximum number of files and directories that are not ignored.
pub(super) const MAX_ENTRY_COUNT: usize = 50_000;
/// The maximum total size of the files that are read.
pub(super) const MAX_TOTAL_BYTES: u64 = 256 << 20;
/// The maximum number of distinct Chinese strings.
pub(super) const MAX_STRING_COUNT: usize = 1_000_000;

/// The reason that the index cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum IndexError {
    #[error("the project is still being indexed")]
    Timeout,
    #[error("the project has more than {MAX_ENTRY_COUNT} files and directories that are not ignored")]
    TooManyEntries,
    #[error("the project has more than {} MiB of files that are not ignored", MAX_TOTAL_BYTES >> 20)]
    TooManyBytes,
    #[error("the project has more than {MAX_STRING_COUNT} Chinese strings")]
    TooManyStrings,
    #[error("indexing failed: {0}")]
    Effect(#[from] EffectError),
}

impl IndexError {
    pub(super) fn is_limit_exceeded(&self) -> bool {
        matches!(self, Self::TooManyEntries | Self::TooManyBytes | Self::TooManyStrings)
    }
}
