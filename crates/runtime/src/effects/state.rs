//! State that the extension holds on behalf of Rust.

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

/// Registers or removes the Pi event handlers of one subscription.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SetSubscription {
    pub(crate) name: &'static str,
    pub(crate) is_enabled: bool,
}

/// Stores an opaque value that survives a trap, until the session ends.
#[derive(Serialize, TS)]
pub struct SaveCheckpoint {
    /// The key, which starts with the feature's name.
    pub key: &'static str,
    /// The value.
    pub value: Value,
}

/// Returns the value of the latest [`SaveCheckpoint`] for `key`, or null.
#[derive(Serialize, TS)]
pub struct LoadCheckpoint {
    /// The key.
    pub key: &'static str,
}
