//! Files and directories.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Returns a file's text without its byte order mark, or `None` if it does not exist. Fails if it is not UTF-8.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReadFile {
    /// The file to read.
    pub path: String,
    /// The size above which the effect fails.
    pub max_bytes: u32,
}

/// Returns about 512 kB of a file, ending at a line break or at the end of the file. A longer line is returned whole.
#[derive(Serialize, TS)]
pub struct ReadChunk {
    /// The file to read.
    pub path: String,
    /// The byte offset to start at.
    pub offset: u64,
}

/// The response to [`ReadChunk`].
#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileChunk {
    /// The text, which is empty at the end of the file.
    pub text: String,
    /// The byte offset after `text`.
    pub next_offset: u64,
}

/// Replaces a file atomically, creating its parent directories. Only its owner can read a new file.
#[derive(Serialize, TS)]
pub struct WriteFile {
    /// The file to write.
    pub path: String,
    /// The new contents.
    pub text: String,
}

/// Appends to a file, completely or not at all. Appends are performed in request order.
#[derive(Serialize, TS)]
pub struct AppendFile {
    /// The file to extend or create.
    pub path: String,
    /// The text to append.
    pub text: String,
}

/// Removes a file, or a directory recursively. A missing path is not an error.
#[derive(Serialize, TS)]
pub struct RemovePath {
    /// The path to remove.
    pub path: String,
}

/// Returns the entries of a directory, or an empty list if it does not exist.
#[derive(Serialize, TS)]
pub struct ListDirectory {
    /// The directory to list.
    pub path: String,
}

/// Returns the metadata of each path, following symbolic links, or `None` where it does not exist.
#[derive(Serialize, TS)]
pub struct StatPaths {
    /// The paths to inspect.
    pub paths: Vec<String>,
}

/// The metadata of a file or directory.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileInfo {
    /// The path as requested.
    pub path: String,
    /// The path with symbolic links resolved.
    pub real_path: String,
    /// Whether it is a directory.
    pub is_directory: bool,
    /// Whether this process may execute it.
    pub is_executable: bool,
    /// The size in bytes.
    pub size: u64,
    /// The modification time in fractional milliseconds since the Unix epoch.
    pub modified_ms: f64,
}

impl FileInfo {
    /// Returns the modification time, truncated to milliseconds.
    pub fn modified_at(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.modified_ms as i64).unwrap_or_default()
    }
}
