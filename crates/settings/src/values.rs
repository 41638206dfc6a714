//! The effective settings: layers over the defaults.

use crate::layer::{Layer, Source};
use crate::schema::{self, Groups};
use crate::setting::{Setting, SettingType, format_input};
use serde_json::{Map, Value};
use std::ops::Deref;

const MASK: &str = "(hidden)";

/// The effective value and the source of every setting. Dereferences to the typed [`Groups`].
#[derive(Clone, PartialEq)]
pub struct Settings {
    layers: Vec<(Source, Layer)>,
    groups: Groups,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Deref for Settings {
    type Target = Groups;

    fn deref(&self) -> &Groups {
        &self.groups
    }
}

impl Settings {
    /// Resolves `layers`, which are in order of increasing precedence.
    pub fn new(layers: Vec<(Source, Layer)>) -> Self {
        let groups = Groups::new(&|setting| resolve_value(&layers, setting));
        Self { layers, groups }
    }

    /// Returns a copy with `layer` above all existing layers.
    pub fn with_layer(&self, source: Source, layer: Layer) -> Self {
        let mut layers = self.layers.clone();
        layers.push((source, layer));
        Self::new(layers)
    }

    /// Returns the source of the effective value of `setting`.
    pub fn get_source(&self, setting: &Setting) -> Source {
        let top_layer = self.layers.iter().rfind(|(_, layer)| layer.get(setting).is_some());
        top_layer.map_or(Source::Default, |(source, _)| *source)
    }

    /// Returns whether any layer sets `setting`.
    pub fn is_set(&self, setting: &Setting) -> bool {
        self.get_source(setting) != Source::Default
    }

    /// Returns the effective value of `setting` in stored form. Features read the typed fields instead.
    pub fn get_value(&self, setting: &'static Setting) -> Value {
        resolve_value(&self.layers, setting)
    }

    /// Formats the effective value of `setting` in input syntax, with secrets masked.
    pub fn format_value(&self, setting: &'static Setting) -> String {
        format_input(&self.get_masked_value(setting))
    }

    /// Returns every effective value by group, with secrets masked.
    pub fn to_json(&self) -> Value {
        let mut groups = Value::Object(Map::new());
        for setting in schema::ALL {
            groups[setting.group][setting.key] = self.get_masked_value(setting);
        }
        groups
    }

    fn get_masked_value(&self, setting: &'static Setting) -> Value {
        let value = self.get_value(setting);
        match (&setting.value_type, value.as_str()) {
            (SettingType::Secret, Some(secret)) if !secret.is_empty() => MASK.into(),
            (SettingType::Url, Some(url)) => mask_credentials(url).into(),
            _ => value,
        }
    }
}

/// Masks up to the last `@`, which also covers a password that a URL parser would read as a path or fragment.
fn mask_credentials(url: &str) -> String {
    match (url.split_once("://"), url.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, host))) => format!("{scheme}://{MASK}@{host}"),
        _ => url.into(),
    }
}

fn resolve_value(layers: &[(Source, Layer)], setting: &'static Setting) -> Value {
    let mut values = layers.iter().filter_map(|(_, layer)| layer.get(setting));
    if setting.value_type != SettingType::TextList {
        return values.next_back().cloned().unwrap_or_else(|| setting.default_value());
    }
    // Lists accumulate, so that a project cannot remove what the user protects.
    let mut items = Vec::new();
    for item in values.filter_map(Value::as_array).flatten() {
        if !items.contains(item) {
            items.push(item.clone());
        }
    }
    Value::Array(items)
}
