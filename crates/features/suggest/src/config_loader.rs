//! Reads the configuration files and resolves the model.

use runtime::effects::{FindModel, ModelInfo, ReadFile};
use runtime::{Diagnostic, SessionContext, paths};
use settings::Settings;
use settings::schema::SUGGESTIONS_ENABLED;

use crate::config::{Config, ConfigFile, FILE_NAME, apply_global_file};

const MAX_FILE_BYTES: u32 = 1 << 20;
/// A session on this provider uses `DEFAULT_MODEL`, which is small and fast, unless a model is configured.
const DEFAULT_MODEL_PROVIDER: &str = "openai-codex";
const DEFAULT_MODEL: &str = "openai-codex/gpt-5.6-terra";

/// Loads the configuration, and collects the errors that it finds.
pub(crate) struct ConfigLoader<'a> {
    session: &'a SessionContext,
    pub(crate) errors: Vec<Diagnostic>,
}

pub(crate) fn get_global_path(session: &SessionContext) -> String {
    paths::join(&paths::join(&session.info().agent_directory, "extensions"), FILE_NAME)
}

pub(crate) fn get_project_path(session: &SessionContext) -> String {
    paths::join(&paths::join(&session.info().cwd, ".pi"), FILE_NAME)
}

pub(crate) fn format_model_name(model: &ModelInfo) -> String {
    format!("{}/{}", model.provider, model.id)
}

impl<'a> ConfigLoader<'a> {
    pub(crate) fn new(session: &'a SessionContext) -> Self {
        Self { session, errors: Vec::new() }
    }

    /// Returns whether the user enabled suggestions. Reads the global file only if the settings do not decide it.
    pub(crate) async fn is_enabled_by_user(&mut self) -> bool {
        let settings = self.session.settings();
        if settings.is_set(&SUGGESTIONS_ENABLED) {
            return settings.suggestions.enabled;
        }
        self.load_user_settings(&settings).await.suggestions.enabled
    }

    pub(crate) async fn load_config(&mut self, settings: &Settings) -> Config {
        let user_settings = self.load_user_settings(settings).await;
        let path = get_project_path(self.session);
        let project_file = self.read_file(&path).await;
        let consequence =
            if project_file.is_enabled_unknown { "suggestions are off in this project" } else { "ignored" };
        self.record_file_errors(&path, &project_file, consequence);
        Config::new(&user_settings, &project_file, self.session.info().is_project_trusted)
    }

    /// Returns the configured or default model if it is usable, and otherwise the session's active model.
    pub(crate) async fn resolve_model(&mut self, config: &Config) -> Option<ModelInfo> {
        let active_model = self.find_model(None).await;
        let session_provider = active_model.as_ref().map_or("", |model| &model.provider);
        let selection = config.select_model(session_provider);
        if let Some(name) = selection.rejected_project_model {
            self.errors.push(Diagnostic::error(
                format!("{name} is ignored: {} may not select another provider", get_project_path(self.session)),
                "to allow it, select it with /optimizer suggestions-model",
            ));
        }

        let default_model = (session_provider == DEFAULT_MODEL_PROVIDER).then_some(DEFAULT_MODEL);
        let Some(name) = selection.configured.or(default_model) else { return active_model };
        let cause = match self.find_model(Some(name)).await {
            Some(model) if model.is_signed_in => return Some(model),
            Some(_) => "is signed out",
            None => "is not a known provider/modelId",
        };
        if selection.configured.is_some() {
            self.errors.push(Diagnostic::error(
                format!("{name} {cause}; using the active model"),
                "sign in with /login, or select another model with /optimizer suggestions-model",
            ));
        }
        active_model
    }

    /// Displays each collected error, once per session.
    pub(crate) fn emit_warnings(self) {
        for error in self.errors {
            self.session.warn_once(format!("suggestions: {}", error.text));
        }
    }

    async fn load_user_settings(&mut self, settings: &Settings) -> Settings {
        let path = get_global_path(self.session);
        let global_file = self.read_file(&path).await;
        self.record_file_errors(&path, &global_file, "ignored");
        apply_global_file(settings, &global_file)
    }

    async fn read_file(&self, path: &str) -> ConfigFile {
        ConfigFile::from_contents(self.session.request(ReadFile { path: path.into(), max_bytes: MAX_FILE_BYTES }).await)
    }

    fn record_file_errors(&mut self, path: &str, file: &ConfigFile, consequence: &str) {
        for error in &file.errors {
            self.errors
                .push(Diagnostic::error(format!("{path}: {error}; {consequence}"), "correct the file in an editor"));
        }
    }

    async fn find_model(&self, name: Option<&str>) -> Option<ModelInfo> {
        self.session.request(FindModel { name: name.map(str::to_owned) }).await.ok()?
    }
}
