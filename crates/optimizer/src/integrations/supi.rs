//! The rows of `/supi-settings` and the metrics of `/supi-context`.

use super::shared::{IntegrationError, find_shared_setting, list_shared_settings};
use runtime::SessionContext;
use serde::{Deserialize, Serialize};
use settings::{Setting, SettingType, Settings, Source};
use std::collections::BTreeMap;
use ts_rs::TS;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(super) struct SupiRow {
    field: SupiField,
    display_value: String,
    edit_value: String,
    source: &'static str,
}

#[derive(Serialize, TS)]
struct SupiField {
    kind: &'static str,
    key: String,
    label: &'static str,
    description: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<&'static [&'static str]>,
}

#[derive(Deserialize, TS)]
pub(super) struct SupiChange {
    scope: String,
    id: String,
    /// The new value in input syntax, or `None` to reset it.
    input: Option<String>,
}

pub(super) fn list_rows(settings: &Settings) -> Vec<SupiRow> {
    list_shared_settings().map(|setting| create_row(settings, setting)).collect()
}

fn create_row(settings: &Settings, setting: &'static Setting) -> SupiRow {
    let (kind, values) = match setting.value_type {
        SettingType::Boolean => ("boolean", None),
        SettingType::Enum(choices) => ("enum", Some(choices)),
        SettingType::EnumList(_) | SettingType::TextList => ("stringList", None),
        SettingType::Integer { .. } => ("number", None),
        SettingType::Text | SettingType::Path | SettingType::Url | SettingType::Model | SettingType::Secret => {
            ("string", None)
        }
    };
    let value = settings.format_value(setting);
    // SuPi has only these three sources.
    let source = match settings.get_source(setting) {
        Source::Project => "project",
        _ if value == setting.default => "default",
        _ => "global",
    };
    SupiRow {
        field: SupiField { kind, key: setting.id(), label: setting.label, description: setting.description, values },
        display_value: value.clone(),
        edit_value: value,
        source,
    }
}

pub(super) async fn apply_change(session: &SessionContext, change: SupiChange) -> Result<(), IntegrationError> {
    let setting = find_shared_setting(&change.id)?;
    if change.scope != "global" {
        return Err(IntegrationError::UnsupportedScope);
    }
    Ok(session.save_setting(setting, change.input.as_deref().unwrap_or(setting.default)).await?)
}

/// Returns each metric's value by label, or `None` if there are no metrics.
pub(super) fn list_metrics(session: &SessionContext) -> Option<BTreeMap<String, String>> {
    let mut values = BTreeMap::new();
    for (feature_name, metric) in session.collect_metrics() {
        values.insert(format!("{feature_name}: {}", metric.label), metric.value);
    }
    (!values.is_empty()).then_some(values)
}
