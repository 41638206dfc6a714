//! Formats the results of the `expand` tool from the session's entries.
//!
//! An [`OriginalCall`] is a call as it was before compression or eviction. It is returned whole, as a line range, or
//! through a [`Search`]. Every result is limited to one page.

mod original;
mod page;
mod search;

pub use original::{FileChange, OriginalCall};
pub use search::Search;

/// An invalid argument of `expand`. The model receives the message.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ExpandError {
    /// `lines` is malformed or outside the text.
    #[error("lines must be a range such as 10-40 within {first}-{last}, not {input:?}")]
    InvalidRange {
        /// The value of `lines`.
        input: String,
        /// The number of the first available line.
        first: usize,
        /// The number of the last available line.
        last: usize,
    },
    /// `offset` is past the end of the text.
    #[error("offset must be less than {byte_count}, not {offset}")]
    InvalidOffset {
        /// The value of `offset`.
        offset: usize,
        /// The length of the text.
        byte_count: usize,
    },
}
