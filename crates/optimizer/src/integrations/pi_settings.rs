//! The settings provider for `/ext-settings` of pi-settings.

use super::shared::{IntegrationError, find_shared_setting, list_shared_settings};
use runtime::SessionContext;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use settings::{Setting, SettingType, format_input, schema};
use ts_rs::TS;

#[derive(Serialize, TS)]
pub(super) struct SettingsGroup {
    id: &'static str,
    title: &'static str,
    fields: Vec<SettingsField>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct SettingsField {
    id: &'static str,
    label: &'static str,
    #[serde(rename = "type")]
    field_type: &'static str,
    default_value: Value,
    description: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<FieldOption>,
}

#[derive(Serialize, TS)]
struct FieldOption {
    value: &'static str,
}

#[derive(Deserialize, TS)]
pub(super) struct FieldInput {
    id: String,
    text: String,
}

#[derive(Serialize, TS)]
pub(super) struct ParseResult {
    value: Value,
    error: Option<String>,
}

pub(super) fn list_groups() -> Vec<SettingsGroup> {
    let mut groups = Vec::new();
    for id in schema::list_groups() {
        let fields = list_shared_settings().filter(|setting| setting.group == id).map(create_field).collect();
        groups.push(SettingsGroup { id, title: id, fields });
    }
    groups
}

fn create_field(setting: &'static Setting) -> SettingsField {
    let (field_type, choices): (_, &[&str]) = match setting.value_type {
        SettingType::Boolean => ("boolean", &[]),
        SettingType::Enum(choices) => ("enum", choices),
        SettingType::EnumList(_) | SettingType::TextList => ("list", &[]),
        SettingType::Integer { .. } => ("number", &[]),
        SettingType::Path => ("path", &[]),
        SettingType::Text | SettingType::Url | SettingType::Model | SettingType::Secret => ("text", &[]),
    };
    SettingsField {
        id: setting.key,
        label: setting.label,
        field_type,
        default_value: setting.default_value(),
        description: setting.description,
        options: choices.iter().map(|&value| FieldOption { value }).collect(),
    }
}

pub(super) fn parse_field(input: &FieldInput) -> ParseResult {
    match find_shared_setting(&input.id).and_then(|setting| Ok(setting.parse_input(&input.text)?)) {
        Ok(value) => ParseResult { value, error: None },
        Err(error) => ParseResult { value: Value::Null, error: Some(error.to_string()) },
    }
}

/// Saves the values in `state` that differ from the loaded ones, because pi-settings returns every value.
pub(super) async fn save_state(session: &SessionContext, state: &Value) -> Result<(), IntegrationError> {
    let loaded_state = session.settings().to_json();
    for setting in list_shared_settings() {
        let value = &state[setting.group][setting.key];
        if !value.is_null() && *value != loaded_state[setting.group][setting.key] {
            session.save_setting(setting, &format_input(value)).await?;
        }
    }
    Ok(())
}
