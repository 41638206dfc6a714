//! Failures to read or change settings.

use crate::protocol::EffectError;
use settings::file::FileError;
use settings::{InvalidValue, Setting};

/// A failure to read or change a setting.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// The setting rejected the input.
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
    /// The model is not in Pi's catalog.
    #[error("{0} is not a model that Pi knows; /model lists them")]
    UnknownModel(String),
    /// The setting cannot be stored in a session file.
    #[error("{} cannot be saved in a session, because session files are shared; use pi --optimizer", .0.name())]
    NotSessionScoped(&'static Setting),
    /// The file could not be read, locked or written.
    #[error(transparent)]
    Effect(#[from] EffectError),
    /// The file is not a JSON object.
    #[error("{path} is {source}")]
    InvalidFile {
        /// The file.
        path: String,
        /// The syntax error.
        source: FileError,
    },
    /// The group to edit is not a JSON object.
    #[error("in {path}, {source}")]
    InvalidGroup {
        /// The file.
        path: String,
        /// The group's error.
        source: FileError,
    },
    /// Saving failed, and the effective settings are unchanged.
    #[error("{} was not saved: {source}", setting.name())]
    NotSaved {
        /// The setting.
        setting: &'static Setting,
        /// The cause.
        source: Box<SettingsError>,
    },
}
