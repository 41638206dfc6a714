//! What both integrations use: the settings that they may see, and their errors.

use runtime::SettingsError;
use serde::Serialize;
use settings::{InvalidValue, Setting, SettingType, schema};
use ts_rs::TS;

#[derive(Debug, thiserror::Error)]
pub(super) enum IntegrationError {
    #[error("there is no setting {0}")]
    UnknownSetting(String),
    #[error("change pi-optimizer's settings in the global scope, or edit .pi/ext_settings.json")]
    UnsupportedScope,
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

/// The outcome of a save. The extension throws `error` to the other extension's menu.
#[derive(Serialize, TS)]
pub(super) struct SaveResult {
    error: Option<String>,
}

impl From<Result<(), IntegrationError>> for SaveResult {
    fn from(result: Result<(), IntegrationError>) -> Self {
        Self { error: result.err().map(|error| error.to_string()) }
    }
}

/// Returns every setting except secrets, which another extension must not receive.
pub(super) fn list_shared_settings() -> impl Iterator<Item = &'static Setting> {
    schema::ALL.iter().copied().filter(|setting| setting.value_type != SettingType::Secret)
}

pub(super) fn find_shared_setting(id: &str) -> Result<&'static Setting, IntegrationError> {
    list_shared_settings().find(|setting| setting.id() == id).ok_or_else(|| IntegrationError::UnknownSetting(id.into()))
}
