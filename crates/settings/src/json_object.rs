//! A JSON object that keeps its members as slices of the source text, for format-preserving edits.

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use std::ops::Range;

/// Invalid structure in a settings file.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The text is not JSON.
    #[error("not valid JSON: {0}")]
    Syntax(serde_json::Error),
    /// The root is not an object. The value is omitted, because it may be a secret.
    #[error("not a JSON object, at line {0}")]
    RootNotObject(usize),
    /// The group with this name is not an object.
    #[error("\"{0}\" must be an object, such as {{}}")]
    GroupNotObject(&'static str),
}

/// A replacement for one byte range of a file.
pub(crate) struct TextEdit {
    pub(crate) range: Range<usize>,
    pub(crate) replacement: String,
}

pub(crate) struct JsonObject<'a> {
    source: &'a str,
    members: Vec<(String, &'a str)>,
}

impl<'a> JsonObject<'a> {
    fn parse(source: &'a str) -> serde_json::Result<Self> {
        let Members(members) = serde_json::from_str(source)?;
        Ok(Self { source: source.trim(), members })
    }

    /// Parses a whole file. A blank file is an empty object.
    pub(crate) fn parse_file(text: &'a str) -> Result<Self, FileError> {
        let text = text.trim_start_matches('\u{feff}');
        let text = if text.trim().is_empty() { "{}" } else { text };
        Self::parse(text).map_err(|error| {
            if error.is_data() { FileError::RootNotObject(error.line()) } else { FileError::Syntax(error) }
        })
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|(key, _)| key.as_str())
    }

    /// Returns the last member named `key`, as `JSON.parse` does for duplicate keys.
    fn get_member(&self, key: &str) -> Option<&'a str> {
        self.members.iter().rfind(|(candidate, _)| candidate == key).map(|(_, value)| *value)
    }

    /// Returns the object at `group`, or `None` if it is missing or null.
    pub(crate) fn get_group(&self, group: &'static str) -> Result<Option<Self>, FileError> {
        let source = self.get_member(group).filter(|source| *source != "null");
        source.map(Self::parse).transpose().map_err(|_| FileError::GroupNotObject(group))
    }

    /// Parses every member. One that `Value` cannot represent, such as `1e999`, becomes `{}`, which no setting accepts.
    pub(crate) fn to_map(&self) -> Map<String, Value> {
        let mut map = Map::new();
        for (key, source) in &self.members {
            map.insert(key.clone(), serde_json::from_str(source).unwrap_or(Value::Object(Map::new())));
        }
        map
    }

    /// Returns the edit of `file` that sets `key` to the JSON text `value`. `depth` is the members' nesting level.
    pub(crate) fn create_edit(&self, file: &str, depth: usize, key: &str, value: &str) -> TextEdit {
        if let Some(previous) = self.get_member(key) {
            return TextEdit { range: get_slice_range(file, previous), replacement: value.into() };
        }
        let Some((_, last_member)) = self.members.last() else {
            let replacement = format_object(file, depth, key, value);
            return TextEdit { range: get_slice_range(file, self.source), replacement };
        };
        let body = &self.source[1..];
        let leading_whitespace = &body[..body.len() - body.trim_start().len()];
        let end = get_slice_range(file, last_member).end;
        TextEdit { range: end..end, replacement: format!(",{leading_whitespace}\"{key}\": {value}") }
    }
}

/// Formats an object with one member, using the indentation and line endings of `file`.
pub(crate) fn format_object(file: &str, depth: usize, key: &str, value: &str) -> String {
    let newline = if file.contains("\r\n") { "\r\n" } else { "\n" };
    let indent = detect_indent(file).unwrap_or("  ");
    format!("{{{newline}{}\"{key}\": {value}{newline}{}}}", indent.repeat(depth), indent.repeat(depth - 1))
}

/// Returns the whitespace before the first indented key.
fn detect_indent(file: &str) -> Option<&str> {
    let mut prefixes = file.lines().skip(1).filter_map(|line| Some(line.split_once('"')?.0));
    prefixes.find(|prefix| !prefix.is_empty() && prefix.trim().is_empty())
}

/// Returns the byte range of `slice`, which must point into `file`.
fn get_slice_range(file: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - file.as_ptr().addr();
    start..start + slice.len()
}

/// The members of an object in source order, including duplicates.
struct Members<'a>(Vec<(String, &'a str)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}
