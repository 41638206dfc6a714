//! Parses `ext_settings.json`, and changes one value in it while preserving every other byte.

use crate::json_object::{JsonObject, format_object};
use crate::layer::{Layer, Source};
use crate::schema;
use crate::setting::{InvalidValue, Setting};
use serde_json::Value;

pub use crate::json_object::FileError;

/// The name of the global file and of a project's file.
pub const FILE_NAME: &str = "ext_settings.json";

/// The reason why part of a file was skipped.
#[derive(Debug, thiserror::Error)]
pub enum SkippedValue {
    /// A group is not an object.
    #[error(transparent)]
    Group(#[from] FileError),
    /// A value is invalid.
    #[error(transparent)]
    Invalid(#[from] InvalidValue),
    /// A project's file contains a setting that only the user may set.
    #[error("a project cannot set {}", .0.id())]
    Forbidden(&'static Setting),
}

/// The contents of one settings file.
#[derive(Default)]
pub struct ParsedSettings {
    /// The valid values.
    pub layer: Layer,
    /// One error for each value that is not in `layer`.
    pub skipped: Vec<SkippedValue>,
    /// Keys that resemble this package's but have no effect: misspelled, in the wrong case, or outside their group.
    pub unknown_keys: Vec<String>,
}

/// Parses the `text` of the file for `source`. Fails only if `text` is not a JSON object.
pub fn parse_settings(text: &str, source: Source) -> Result<ParsedSettings, FileError> {
    let root = JsonObject::parse_file(text)?;
    let mut parsed = ParsedSettings::default();
    parsed.unknown_keys.extend(root.keys().filter(|key| is_misplaced_root_key(key)).map(String::from));
    for group in schema::list_groups() {
        match root.get_group(group) {
            Ok(Some(object)) => read_group(&mut parsed, group, &object),
            Ok(None) => {}
            Err(error) => parsed.skipped.push(error.into()),
        }
    }
    for setting in parsed.layer.settings() {
        if !source.can_set(setting) {
            parsed.layer.remove(setting);
            parsed.skipped.push(SkippedValue::Forbidden(setting));
        }
    }
    Ok(parsed)
}

fn read_group(parsed: &mut ParsedSettings, group: &str, object: &JsonObject) {
    let errors = parsed.layer.read_group(group, &object.to_map());
    parsed.skipped.extend(errors.into_iter().map(SkippedValue::from));
    for key in object.keys() {
        if !schema::list_group_settings(group).any(|setting| setting.key == key) {
            parsed.unknown_keys.push(format!("{group}.{key}"));
        }
    }
}

/// Returns whether `key` is a group name in the wrong case, or the name of a setting.
fn is_misplaced_root_key(key: &str) -> bool {
    match schema::list_groups().find(|group| group.eq_ignore_ascii_case(key)) {
        Some(group) => group != key,
        None => schema::find_setting(key).is_some(),
    }
}

/// Returns `text` with `setting` set to `value`.
pub fn set_value(text: &str, setting: &Setting, value: &Value) -> Result<String, FileError> {
    let text = text.trim_start_matches('\u{feff}');
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let root = JsonObject::parse_file(text)?;
    let value = value.to_string();
    let edit = match root.get_group(setting.group)? {
        Some(group) => group.create_edit(text, 2, setting.key, &value),
        None => root.create_edit(text, 1, setting.group, &format_object(text, 2, setting.key, &value)),
    };
    let mut edited = text.to_owned();
    edited.replace_range(edit.range, &edit.replacement);
    Ok(edited)
}
