//! Loads the layers from files, the environment, the command line and the branch.

use super::error::SettingsError;
use super::file::SettingsFile;
use super::store::{Layers, SessionOverride};
use crate::notice::Notice;
use crate::session::SessionContext;
use futures_util::future::join;
use settings::file::{FILE_NAME, ParsedSettings};
use settings::migration::find_migrated_memory_backend;
use settings::schema::MEMORY_BACKEND;
use settings::{Layer, Settings, Source, format_input};
use std::rc::Rc;

/// The key of a [`SessionOverride`] in a notice's details.
const OVERRIDE_KEY: &str = "sessionSetting";

impl SessionContext {
    /// Returns the effective settings.
    pub fn settings(&self) -> Rc<Settings> {
        self.0.settings.get_effective()
    }

    /// Reads the settings files again, to apply changes made by an editor or another Pi.
    pub async fn reload_settings(&self) {
        let (global, project) = join(SettingsFile::for_user(self).read(), self.read_project_file()).await;
        let fallback = "the current settings are unchanged";
        let global = self.extract_layer(global, Source::Global, fallback);
        let project = self.extract_layer(project, Source::Project, fallback);
        let previous = self.0.settings.edit_layers(|layers| {
            if let Some(global) = global {
                layers.global = global;
            }
            if let Some(project) = project {
                layers.project = project;
            }
        });
        if previous != self.settings() {
            self.notify_settings_changed(&previous).await;
        }
    }

    /// Loads every layer at the start of a session, without notifying the features.
    pub(crate) async fn load_settings(&self) {
        let (global, project) = join(self.read_and_migrate_global_file(), self.read_project_file()).await;
        let global = self.extract_layer(global, Source::Global, "using the defaults");
        let project = self.extract_layer(project, Source::Project, "ignoring it");
        let info = self.info();
        let mut environment = Layer::default();
        for (name, error) in environment.read_env(|name| info.get_env(name)) {
            self.warn_once(format!("{name}: {error}; ignoring it"));
        }
        let overrides = self.read_session_overrides().await;
        let flag = self.parse_flag();
        self.0.settings.edit_layers(|layers| {
            layers.global = global.unwrap_or_default();
            layers.project = project.unwrap_or_default();
            layers.environment = environment;
            self.reset_overrides(layers, flag, &overrides);
        });
    }

    /// Applies the session overrides of the new branch after `/tree`.
    pub(crate) async fn restore_session_settings(&self) {
        let overrides = self.read_session_overrides().await;
        let flag = self.parse_flag();
        let previous = self.0.settings.edit_layers(|layers| self.reset_overrides(layers, flag, &overrides));
        if previous != self.settings() {
            self.notify_settings_changed(&previous).await;
        }
    }

    pub(super) async fn notify_settings_changed(&self, previous: &Settings) {
        let current = self.settings();
        self.run_for_each_feature(|feature| feature.on_settings_changed(previous, &current)).await;
    }

    /// Warns about each error in `result`. Returns `None` if the whole file is invalid, which `fallback` explains.
    pub(super) fn extract_layer(
        &self,
        result: Result<ParsedSettings, SettingsError>,
        source: Source,
        fallback: &str,
    ) -> Option<Layer> {
        let parsed = result.inspect_err(|error| self.warn_once(format!("{error}; {fallback}"))).ok()?;
        for error in parsed.skipped {
            match source {
                Source::Project => self.warn_once(format!(".pi/{FILE_NAME}: {error}; ignoring it")),
                _ => self.warn_once(format!("{FILE_NAME}: {error}; using the default")),
            }
        }
        Some(parsed.layer)
    }

    fn reset_overrides(&self, layers: &mut Layers, flag: Layer, overrides: &[SessionOverride]) {
        layers.flag = flag;
        layers.session = Layer::default();
        for record in overrides {
            layers.apply_override(record, self.info().process_start_ms);
        }
    }

    fn parse_flag(&self) -> Layer {
        let mut layer = Layer::default();
        for error in layer.read_flag(self.info().settings_flag.as_deref().unwrap_or_default()) {
            self.warn_once(format!("--optimizer: {error}; ignoring it"));
        }
        layer
    }

    async fn read_session_overrides(&self) -> Vec<SessionOverride> {
        self.read_notice_details(OVERRIDE_KEY).await.unwrap_or_else(|error| {
            self.warn(format!("the session's settings could not be read: {error}"));
            Vec::new()
        })
    }

    async fn read_project_file(&self) -> Result<ParsedSettings, SettingsError> {
        match SettingsFile::for_project(self) {
            Some(file) => file.read().await,
            None => Ok(ParsedSettings::default()),
        }
    }

    async fn read_and_migrate_global_file(&self) -> Result<ParsedSettings, SettingsError> {
        let file = SettingsFile::for_user(self);
        let text = file.read_text().await?;
        let Some(backend) = find_migrated_memory_backend(&text) else { return file.parse(&text) };
        match file.update(&MEMORY_BACKEND, |locked_text, _| find_migrated_memory_backend(locked_text)).await {
            Ok(migrated) => {
                let backend = format_input(migrated.layer.get(&MEMORY_BACKEND).unwrap_or(&backend));
                self.notify(Notice::info(format!("memories.enabled became memory.backend = {backend}")));
                Ok(migrated)
            }
            Err(error) => {
                self.warn(format!("memories.enabled was not migrated: {error}"));
                file.parse(&text)
            }
        }
    }
}
