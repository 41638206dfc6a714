//! The effects that scan a project. Each takes a batch, because a round trip for each file would dominate the scan.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Returns the entries of each directory, or an empty list for one that cannot be read.
#[derive(Serialize, TS)]
pub(crate) struct ReadDirectories {
    pub(crate) paths: Vec<String>,
}

/// An entry of a directory. A symbolic link is neither a file nor a directory.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DirectoryEntry {
    pub(crate) name: String,
    pub(crate) is_file: bool,
    pub(crate) is_directory: bool,
}

/// Returns the version of each file, or `None` for one that cannot be inspected.
#[derive(Serialize, TS)]
pub(crate) struct ReadFileVersions {
    pub(crate) paths: Vec<String>,
}

/// The metadata that changes when a file is written.
#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileVersion {
    pub(crate) size: u64,
    /// The status change time, which a copy that preserves timestamps still updates.
    pub(crate) changed_ms: f64,
}

/// Returns the matches of a regular expression in each file, one on each line.
///
/// The result is empty for a file that cannot be read or is not UTF-8.
#[derive(Serialize, TS)]
pub(crate) struct SearchFiles {
    pub(crate) paths: Vec<String>,
    pub(crate) pattern: &'static str,
}
