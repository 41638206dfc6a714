//! The record that a compressed result stores in its `details`.

use crate::marker::MarkerId;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::borrow::Cow;
use transcript::Message;

/// The key of the record in a result's `details`, which Pi saves but does not send to the model.
pub const DETAILS_KEY: &str = "optimizer";
const FORMAT_VERSION: u32 = 1;

/// The stored form of a compression.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct CompressionRecord<'a> {
    version: u32,
    /// The estimated number of tokens removed.
    #[serde(rename = "saved")]
    pub saved_tokens: u32,
    /// The calls that references in the compressed text point to.
    pub sources: Vec<MarkerId>,
    /// The line count of the original. Older records lack it.
    #[serde(rename = "lines", skip_serializing_if = "Option::is_none")]
    pub(crate) line_count: Option<usize>,
    /// Identifies the compressed text, so that later changes to the result can be detected. Older records lack it.
    #[serde(skip_serializing_if = "Option::is_none")]
    compressed: Option<Fingerprint>,
    /// The text that the tool returned. It is omitted from entries that are only observed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original: Option<&'a str>,
}

/// The length and hash of a text.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
struct Fingerprint {
    bytes: usize,
    /// 32 bits, so that it survives conversion to a JavaScript number.
    hash: u32,
}

impl Fingerprint {
    fn new(text: &str) -> Self {
        Self { bytes: text.len(), hash: xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as u32 }
    }

    /// Returns the remainder of `text` if it starts with the fingerprinted text.
    fn strip_from(self, text: &str) -> Option<&str> {
        let (prefix, remainder) = text.split_at_checked(self.bytes)?;
        (Self::new(prefix) == self).then_some(remainder)
    }
}

impl<'a> CompressionRecord<'a> {
    pub(super) fn new(original: &'a str, compressed: &str, saved_tokens: u32, sources: Vec<MarkerId>) -> Self {
        let compressed = Some(Fingerprint::new(compressed));
        let line_count = Some(original.lines().count());
        Self { version: FORMAT_VERSION, saved_tokens, sources, line_count, compressed, original: Some(original) }
    }

    /// Reads the record from a result's `details`. Returns `None` if it is absent, invalid or of another version.
    pub fn read(details: &'a Value) -> Option<Self> {
        Self::deserialize(details.get(DETAILS_KEY)?).ok().filter(|record| record.version == FORMAT_VERSION)
    }
}

/// Returns the text of `result` as its tool returned it, followed by anything that another extension added later.
pub fn get_original_text(result: &Message) -> Cow<'_, str> {
    let text = result.text();
    let Some(CompressionRecord { original: Some(original), compressed, .. }) = CompressionRecord::read(&result.details)
    else {
        return text;
    };
    match compressed.map_or(Some(""), |fingerprint| fingerprint.strip_from(&text)) {
        Some("") => original.into(),
        Some(appended) => format!("{original}{appended}").into(),
        None => format!("{original}\n[Another extension rewrote this result as follows]\n{text}").into(),
    }
}
