//! The cache of `rtk rewrite` responses, and its file format.

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::response::RewriteResponse;

const MAX_ENTRIES: usize = 256;
const FORMAT_VERSION: u32 = 1;

/// rtk's response to one command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CacheEntry {
    pub command: String,
    /// A hash of the files and environment variables that rtk reads.
    #[serde(rename = "state")]
    pub config_fingerprint: String,
    #[serde(rename = "answer")]
    pub response: RewriteResponse,
}

#[derive(Serialize, Deserialize)]
struct CacheFile {
    format: u32,
    #[serde(rename = "rtk")]
    rtk_version: String,
    #[serde(rename = "decisions")]
    entries: Vec<CacheEntry>,
}

/// A FIFO cache of at most `MAX_ENTRIES` entries.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// Ordered from oldest to newest.
    entries: Vec<CacheEntry>,
}

impl Cache {
    /// Returns `None` if `text` is corrupt, has another format version, or was not written for `rtk_version`.
    pub(crate) fn from_json(text: &str, rtk_version: &Version) -> Option<Self> {
        let mut file: CacheFile = serde_json::from_str(text).ok()?;
        if file.format != FORMAT_VERSION || file.rtk_version != rtk_version.to_string() {
            return None;
        }
        let excess_count = file.entries.len().saturating_sub(MAX_ENTRIES);
        Some(Self { entries: file.entries.split_off(excess_count) })
    }

    pub(crate) fn to_json(&self, rtk_version: &Version) -> String {
        let file =
            CacheFile { format: FORMAT_VERSION, rtk_version: rtk_version.to_string(), entries: self.entries.clone() };
        serde_json::to_string(&file).expect("a cache file contains only strings and integers")
    }

    pub(crate) fn get(&self, command: &str, config_fingerprint: &str) -> Option<RewriteResponse> {
        self.entries.iter().find(|entry| entry.has_key(command, config_fingerprint)).map(|entry| entry.response)
    }

    pub(crate) fn insert(&mut self, entry: CacheEntry) {
        self.entries.retain(|existing| !existing.has_key(&entry.command, &entry.config_fingerprint));
        if self.entries.len() == MAX_ENTRIES {
            self.entries.remove(0);
        }
        self.entries.push(entry);
    }
}

impl CacheEntry {
    fn has_key(&self, command: &str, config_fingerprint: &str) -> bool {
        self.command == command && self.config_fingerprint == config_fingerprint
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION: Version = Version::new(1, 1, 0);

    #[test]
    fn evicts_the_oldest_entry() {
        let mut cache = Cache::default();
        for index in 0..=MAX_ENTRIES {
            let command = format!("ls -l {index}");
            cache.insert(CacheEntry { command, config_fingerprint: "a".into(), response: RewriteResponse::Rewrite });
        }
        assert_eq!(cache.get("ls -l 0", "a"), None);
        assert_eq!(cache.get("ls -l 1", "a"), Some(RewriteResponse::Rewrite));
        assert_eq!(cache.get("ls -l 1", "b"), None);
    }

    #[test]
    fn file_format_round_trips_for_the_same_rtk_version_only() {
        let text = concat!(
            r#"{"format":1,"rtk":"1.1.0","decisions":[{"command":"git status","state":"2d06","answer":"rewrite"},"#,
            r#"{"command":"a","state":"2d06","answer":"declined"},{"command":"b","state":"2d06","answer":"altered"}]}"#,
        );
        assert_eq!(Cache::from_json(text, &VERSION).unwrap().to_json(&VERSION), text);
        assert!(Cache::from_json(text, &Version::new(1, 1, 1)).is_none());
        assert!(Cache::from_json(&text[..99], &VERSION).is_none());
    }
}
