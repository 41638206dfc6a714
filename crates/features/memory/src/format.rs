//! The version, hash function and date format that all stored files share.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The version of every stored format.
pub(crate) const FORMAT_VERSION: u64 = 1;

/// The reason why a stored file cannot be read. Such a file is never overwritten.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FormatError {
    #[error("invalid JSON: {0}")]
    InvalidJson(#[from] serde_json::Error),
    #[error("format {0} is not supported; this version of pi-optimizer reads format {FORMAT_VERSION}")]
    UnsupportedVersion(u64),
}

#[derive(Deserialize)]
struct VersionHeader {
    version: u64,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u64,
    #[serde(flatten)]
    record: &'a T,
}

/// Parses a JSON file. `version` is checked first, because another version may have other fields.
pub(crate) fn parse_versioned<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    let VersionHeader { version } = serde_json::from_str(text)?;
    if version != FORMAT_VERSION {
        return Err(FormatError::UnsupportedVersion(version));
    }
    Ok(serde_json::from_str(text)?)
}

/// Serializes `record` as a JSON object whose first field is `version`.
pub(crate) fn serialize_versioned(record: &impl Serialize) -> String {
    serde_json::to_string(&Versioned { version: FORMAT_VERSION, record }).expect("stored records have string keys")
}

/// Returns the XXH3 hash of `text` as 16 hexadecimal digits. Fact ids and directory names depend on it.
pub(crate) fn hash_text(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

/// Formats the UTC date of `timestamp`, such as `2027-01-31`.
pub(crate) fn format_date(timestamp: Timestamp) -> String {
    timestamp.strftime("%Y-%m-%d").to_string()
}
