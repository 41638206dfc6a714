//! The entries of the session.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// The `customType` of this package's notices.
pub const NOTICE_TYPE: &str = "optimizer-info";

/// Returns entries of the current branch, oldest first.
#[derive(Default, Serialize, TS)]
pub struct ReadBranch {
    /// The id of the last entry that was already read, or `None` to start at the root.
    pub after: Option<String>,
    /// The maximum number of entries to return.
    pub limit: Option<u32>,
    /// Selects the entries that match any filter. An empty list selects all.
    pub filters: Vec<EntryFilter>,
    /// The fields to leave out.
    pub projection: Projection,
}

/// The response to [`ReadBranch`].
#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BranchPage {
    /// Whether the page starts at the root, because `after` was `None` or is not on the branch.
    pub is_from_start: bool,
    /// The entries in Pi's session format.
    #[ts(type = "unknown[]")]
    pub entries: Vec<Value>,
}

/// Returns the entries with the given ids as they were first saved, with null for a missing one.
#[derive(Default, Serialize, TS)]
pub struct ReadEntries {
    /// The entry ids.
    pub ids: Vec<String>,
    /// The fields to leave out.
    pub projection: Projection,
}

/// Matches an entry that has all of the given properties.
#[derive(Clone, Copy, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EntryFilter {
    /// The entry's `type`.
    pub entry_type: Option<&'static str>,
    /// The entry's `customType`.
    pub custom_type: Option<&'static str>,
    /// The `role` of its message.
    pub role: Option<&'static str>,
    /// The `toolName` of its message.
    pub tool_name: Option<&'static str>,
    /// A key that is present in the `details` of its message, of its `data`, or of the entry itself.
    pub details_key: Option<&'static str>,
}

impl EntryFilter {
    /// Matches this package's notices whose details have `key`.
    pub fn for_notice(key: &'static str) -> Self {
        Self { custom_type: Some(NOTICE_TYPE), details_key: Some(key), ..Self::default() }
    }
}

/// Removes fields before entries cross the boundary. Images, signatures and details can be far larger than the text.
#[derive(Clone, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Projection {
    /// If set, every `details` object keeps only these keys, and a custom entry's `data` keeps only `details`.
    pub details_keys: Option<Vec<&'static str>>,
    /// Dotted paths to remove, such as `message.content.data`. A path applies to each element of an array.
    pub omitted_paths: Vec<&'static str>,
}
