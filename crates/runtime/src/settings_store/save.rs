//! Changes a setting globally or for one session.

use super::error::SettingsError;
use super::file::SettingsFile;
use super::store::SessionOverride;
use crate::effects::FindModel;
use crate::notice::Notice;
use crate::paths;
use crate::session::SessionContext;
use serde::Serialize;
use serde_json::Value;
use settings::{InvalidValue, Setting, SettingType, Settings, Source};

/// The details of a notice that records a session override.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OverrideDetails<'a> {
    session_setting: &'a SessionOverride,
}

impl SessionContext {
    /// Validates `input`, saves it in the global file, displays a notice and notifies the features, in that order.
    pub async fn save_setting(&self, setting: &'static Setting, input: &str) -> Result<(), SettingsError> {
        let value = self.validate_input(setting, input).await?;
        self.update_global_value(setting, |_| value).await
    }

    /// Applies `edit` to the global items of the list `setting`, and then proceeds as [`Self::save_setting`].
    pub async fn edit_list_setting(
        &self,
        setting: &'static Setting,
        edit: impl FnOnce(&mut Vec<String>),
    ) -> Result<(), SettingsError> {
        let compute_value = |stored: Option<&Value>| {
            let mut items = stored.and_then(|items| serde_json::from_value(items.clone()).ok()).unwrap_or_default();
            edit(&mut items);
            Value::from(items)
        };
        self.update_global_value(setting, compute_value).await
    }

    /// Overrides `setting` in this session only, or removes the override if `input` is `None`.
    pub async fn set_session_setting(
        &self,
        setting: &'static Setting,
        input: Option<&str>,
    ) -> Result<(), SettingsError> {
        let value = match input {
            Some(_) if !Source::Session.can_set(setting) => return Err(SettingsError::NotSessionScoped(setting)),
            Some(input) => setting.parse_input(input)?,
            None => Value::Null,
        };
        let previous = self.settings();
        let record = self.apply_session_override(setting, value);
        let name = setting.name();
        let display_value = self.settings().format_value(setting);
        let summary = match input {
            Some(_) => format!("{name} set to {display_value} for this session"),
            None => format!("{name} is {display_value} again, with no session override"),
        };
        let details = OverrideDetails { session_setting: &record };
        self.notify(Notice::info(summary).with_details(details).with_expanded_lines(Vec::new()));
        self.notify_settings_changed(&previous).await;
        Ok(())
    }

    fn apply_session_override(&self, setting: &Setting, value: Value) -> SessionOverride {
        let record = SessionOverride { id: setting.id(), value, time_ms: self.now().as_millisecond() };
        self.0.settings.edit_layers(|layers| layers.apply_override(&record, self.info().process_start_ms));
        record
    }

    async fn validate_input(&self, setting: &'static Setting, input: &str) -> Result<Value, SettingsError> {
        let value = setting.parse_input(input)?;
        let Some(text) = value.as_str().filter(|text| !text.is_empty()) else { return Ok(value) };
        match setting.value_type {
            SettingType::Path => Ok(paths::resolve_input(&self.info(), text).into()),
            SettingType::Model if !text.contains('/') => {
                Err(InvalidValue::Input { setting, input: text.into() }.into())
            }
            SettingType::Model => match self.request(FindModel { name: Some(text.into()) }).await? {
                Some(_) => Ok(value),
                None => Err(SettingsError::UnknownModel(text.into())),
            },
            _ => Ok(value),
        }
    }

    async fn update_global_value(
        &self,
        setting: &'static Setting,
        compute_value: impl FnOnce(Option<&Value>) -> Value,
    ) -> Result<(), SettingsError> {
        let _reply_scope = self.enter_reply_scope();
        let parsed = SettingsFile::for_user(self)
            .update(setting, |_, parsed| Some(compute_value(parsed.layer.get(setting))))
            .await
            .map_err(|source| SettingsError::NotSaved { setting, source: Box::new(source) })?;
        let global = self.extract_layer(Ok(parsed), Source::Global, "").unwrap_or_default();
        let summary = match Settings::new(vec![(Source::Global, global.clone())]).format_value(setting).as_str() {
            "" => format!("{} reset", setting.name()),
            display_value => format!("{} set to {display_value}", setting.name()),
        };
        let previous = self.0.settings.edit_layers(|layers| layers.global = global);
        let is_cumulative = setting.value_type == SettingType::TextList;

        // The latest instruction takes effect, so a save replaces a session or flag override.
        if !is_cumulative && matches!(previous.get_source(setting), Source::Session | Source::Flag) {
            let record = self.apply_session_override(setting, Value::Null);
            let notice = Notice::info(format!("{} has no session override", setting.name()));
            self.notify(notice.with_details(OverrideDetails { session_setting: &record }).mark_hidden());
        }
        self.notify(Notice::info(summary).with_details(self.settings().to_json()));
        if !is_cumulative {
            self.warn_if_overridden(setting);
        }
        self.notify_settings_changed(&previous).await;
        Ok(())
    }

    fn warn_if_overridden(&self, setting: &'static Setting) {
        let name = setting.name();
        match (self.settings().get_source(setting), setting.env) {
            (Source::Environment, Some(variable)) => {
                self.warn(format!("{variable} is set, and overrides the saved {name}"))
            }
            (Source::Project, _) => {
                let value = self.settings().format_value(setting);
                self.warn(format!("{name} stays {value} here, because .pi/ext_settings.json overrides it"));
            }
            _ => {}
        }
    }
}
