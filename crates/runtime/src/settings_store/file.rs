//! Reads and edits `ext_settings.json`.

use super::error::SettingsError;
use crate::effects::{ReadFile, WriteFile};
use crate::paths;
use crate::session::SessionContext;
use serde_json::Value;
use settings::file::{self, FILE_NAME, ParsedSettings};
use settings::{Setting, Source};

const MAX_FILE_BYTES: u32 = 16 << 20;

/// The global settings file, or that of a project.
pub struct SettingsFile {
    session: SessionContext,
    /// [`Source::Global`] or [`Source::Project`].
    pub source: Source,
    /// The absolute path.
    pub path: String,
}

impl SettingsFile {
    /// Returns the file in the agent directory.
    pub fn for_user(session: &SessionContext) -> Self {
        let path = paths::join(&session.info().agent_directory, FILE_NAME);
        Self { session: session.clone(), source: Source::Global, path }
    }

    /// Returns the file in the project's `.pi` directory, or `None` if Pi does not trust the project.
    pub fn for_project(session: &SessionContext) -> Option<Self> {
        let info = session.info();
        let path = paths::join(&paths::join(&info.cwd, ".pi"), FILE_NAME);
        let is_distinct = path != Self::for_user(session).path;
        (info.is_project_trusted && is_distinct).then(|| Self {
            session: session.clone(),
            source: Source::Project,
            path,
        })
    }

    /// Reads and parses the file. A missing file sets nothing.
    pub async fn read(&self) -> Result<ParsedSettings, SettingsError> {
        self.parse(&self.read_text().await?)
    }

    pub(super) async fn read_text(&self) -> Result<String, SettingsError> {
        let text = self.session.request(ReadFile { path: self.path.clone(), max_bytes: MAX_FILE_BYTES }).await?;
        Ok(text.unwrap_or_default())
    }

    pub(super) fn parse(&self, text: &str) -> Result<ParsedSettings, SettingsError> {
        file::parse_settings(text, self.source)
            .map_err(|source| SettingsError::InvalidFile { path: self.path.clone(), source })
    }

    /// Locks the file and sets `setting` to what `compute_value` returns for its text and contents, if anything.
    pub(super) async fn update(
        &self,
        setting: &Setting,
        compute_value: impl FnOnce(&str, &ParsedSettings) -> Option<Value>,
    ) -> Result<ParsedSettings, SettingsError> {
        let _lock = self.session.lock_file(&self.path).await?;
        let text = self.read_text().await?;
        let parsed = self.parse(&text)?;
        let Some(value) = compute_value(&text, &parsed) else { return Ok(parsed) };
        let text = file::set_value(&text, setting, &value)
            .map_err(|source| SettingsError::InvalidGroup { path: self.path.clone(), source })?;
        self.session.request(WriteFile { path: self.path.clone(), text: text.clone() }).await?;
        self.parse(&text)
    }
}
