//! The rows of the settings menu.

use super::status::{describe_setting, resolve_settings};
use runtime::effects::ListModels;
use runtime::{FeatureResult, SessionContext};
use serde::{Deserialize, Serialize};
use settings::{Setting, SettingType, Settings, Source, schema};
use text::escape_control_characters;
use ts_rs::TS;

/// The label of an empty path or model, which is then detected automatically.
const AUTOMATIC_LABEL: &str = "(automatic)";

/// Displays the menu until the user closes it.
#[derive(Serialize, TS)]
pub(super) struct OpenMenu {
    rows: Vec<MenuRow>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(super) struct MenuRow {
    id: String,
    label: &'static str,
    description: String,
    /// The value in input syntax.
    value: String,
    /// The value and its source.
    display_value: String,
    editor: RowEditor,
}

/// What Enter does on a row.
#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum RowEditor {
    /// Saves the other of two values.
    Toggle { value: &'static str },
    /// Opens a list, so that no intermediate value is saved.
    Select { options: Vec<MenuOption> },
    /// Opens a text field.
    Text,
}

#[derive(Serialize, TS)]
struct MenuOption {
    value: String,
    label: String,
}

#[derive(Deserialize, TS)]
pub(super) struct MenuChange {
    id: String,
    value: String,
}

pub(super) async fn open_menu(session: &SessionContext) -> FeatureResult {
    session.reload_settings().await;
    let rows = create_rows(session).await?;
    Ok(session.request(OpenMenu { rows }).await?)
}

/// Saves `change` and returns the updated rows, so that the menu reverts a value that could not be saved.
pub(super) async fn apply_change(session: &SessionContext, change: MenuChange) -> FeatureResult<Vec<MenuRow>> {
    if let Some(setting) = schema::find_setting(&change.id)
        && let Err(error) = session.save_setting(setting, &change.value).await
    {
        session.warn(error.to_string());
    }
    create_rows(session).await
}

async fn create_rows(session: &SessionContext) -> FeatureResult<Vec<MenuRow>> {
    let settings = resolve_settings(session).await;
    let mut rows = Vec::new();
    for setting in
        schema::ALL.iter().filter(|setting| setting.short_name.is_some() || setting.value_type == SettingType::Model)
    {
        rows.push(create_row(session, &settings, setting).await?);
    }
    Ok(rows)
}

async fn create_row(
    session: &SessionContext,
    settings: &Settings,
    setting: &'static Setting,
) -> FeatureResult<MenuRow> {
    let mut description = setting.description.to_owned();
    if let Some(current_effect) = describe_setting(session, setting).await {
        description += &format!(" Now: {}.", escape_control_characters(&current_effect));
    }
    let value = escape_control_characters(&settings.format_value(setting));
    let mut display_value = if value.is_empty() { AUTOMATIC_LABEL.into() } else { value.clone() };
    let source = settings.get_source(setting);
    if source != Source::Default && !value.is_empty() {
        display_value += &format!(" · {source}");
    }
    let editor = create_editor(session, setting, &value).await?;
    Ok(MenuRow { id: setting.id(), label: setting.label, description, value, display_value, editor })
}

async fn create_editor(session: &SessionContext, setting: &Setting, value: &str) -> FeatureResult<RowEditor> {
    if setting.value_type == SettingType::Model {
        let mut options = vec![MenuOption { value: String::new(), label: AUTOMATIC_LABEL.into() }];
        for model in session.request(ListModels {}).await? {
            let name = format!("{}/{}", model.provider, model.id);
            options.push(MenuOption { label: escape_control_characters(&name), value: name });
        }
        return Ok(RowEditor::Select { options });
    }
    Ok(match *setting.choices() {
        [] => RowEditor::Text,
        [first, second] => RowEditor::Toggle { value: if value == first { second } else { first } },
        ref choices => {
            let options = choices.iter().map(|&choice| MenuOption { value: choice.into(), label: choice.into() });
            RowEditor::Select { options: options.collect() }
        }
    })
}
