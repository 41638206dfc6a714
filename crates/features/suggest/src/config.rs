//! Combines the settings with the two `prompt-suggestions.json` files.
//!
//! In order of increasing precedence: the global file, the package's own settings, and the project's file.

use runtime::EffectError;
use serde_json::Value;
use settings::schema::{SUGGESTIONS_ENABLED, SUGGESTIONS_MODEL};
use settings::{InvalidValue, Layer, Settings, Source};

pub(crate) const FILE_NAME: &str = "prompt-suggestions.json";
pub(crate) const GLOBAL_FILE_SOURCE: Source = Source::File(FILE_NAME);
const PROJECT_FILE_SOURCE: Source = Source::File(".pi/prompt-suggestions.json");

#[derive(Debug, thiserror::Error)]
pub(crate) enum ConfigError {
    #[error(transparent)]
    Unreadable(#[from] EffectError),
    #[error("not valid JSON: {0}")]
    InvalidJson(#[from] serde_json::Error),
    #[error("not a JSON object")]
    NotAnObject,
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
}

/// The contents of one `prompt-suggestions.json`.
#[derive(Default)]
pub(crate) struct ConfigFile {
    layer: Layer,
    /// One error for each skipped value, or one for the whole file.
    pub(crate) errors: Vec<ConfigError>,
    /// Whether an error makes the value of `enabled` unknown.
    pub(crate) is_enabled_unknown: bool,
}

impl ConfigFile {
    /// Parses the result of reading the file. A missing or blank file sets nothing.
    pub(crate) fn from_contents(contents: Result<Option<String>, EffectError>) -> Self {
        let result = contents.map_err(ConfigError::from).and_then(|text| Self::parse_text(&text.unwrap_or_default()));
        result.unwrap_or_else(|error| Self { layer: Layer::default(), errors: vec![error], is_enabled_unknown: true })
    }

    fn parse_text(text: &str) -> Result<Self, ConfigError> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let Value::Object(values) = serde_json::from_str(text)? else {
            return Err(ConfigError::NotAnObject);
        };
        let mut layer = Layer::default();
        let errors = layer.read_group(SUGGESTIONS_ENABLED.group, &values).into_iter().map(Into::into).collect();
        let has_enabled_key = values.get(SUGGESTIONS_ENABLED.key).is_some_and(|value| !value.is_null());
        let is_enabled_unknown = has_enabled_key && layer.get(&SUGGESTIONS_ENABLED).is_none();
        Ok(Self { layer, errors, is_enabled_unknown })
    }
}

/// The effective configuration in one project.
pub(crate) struct Config {
    /// `enabled` and `model` are the user's values. The project's are in the other fields.
    pub(crate) settings: Settings,
    pub(crate) is_disabled_by_project: bool,
    project_model: Option<String>,
}

/// The result of [`Config::select_model`]. Names have the form `provider/modelId`.
pub(crate) struct ModelSelection<'a> {
    pub(crate) configured: Option<&'a str>,
    pub(crate) rejected_project_model: Option<&'a str>,
}

/// Returns `settings` with the values of `global_file` in place of its defaults.
pub(crate) fn apply_global_file(settings: &Settings, global_file: &ConfigFile) -> Settings {
    let mut layer = global_file.layer.clone();
    for setting in layer.settings() {
        // An empty model means that none is selected.
        if settings.is_set(setting) && settings.get_value(setting) != "" {
            layer.remove(setting);
        }
    }
    settings.with_layer(GLOBAL_FILE_SOURCE, layer)
}

impl Config {
    /// Applies `project_file` to `user_settings`.
    ///
    /// A project can never enable suggestions. An untrusted project can only disable them. An invalid file also
    /// disables them, since it may have been intended to.
    pub(crate) fn new(user_settings: &Settings, project_file: &ConfigFile, is_project_trusted: bool) -> Self {
        let disables_suggestions = project_file.is_enabled_unknown
            || project_file.layer.get(&SUGGESTIONS_ENABLED) == Some(&Value::Bool(false));
        let mut layer = if is_project_trusted { project_file.layer.clone() } else { Layer::default() };
        let project_model = layer.get(&SUGGESTIONS_MODEL).and_then(Value::as_str).filter(|name| !name.is_empty());
        let project_model = project_model.map(str::to_owned);
        layer.remove(&SUGGESTIONS_ENABLED);
        layer.remove(&SUGGESTIONS_MODEL);
        Self {
            settings: user_settings.with_layer(PROJECT_FILE_SOURCE, layer),
            is_disabled_by_project: user_settings.suggestions.enabled && disables_suggestions,
            project_model,
        }
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.settings.suggestions.enabled && !self.is_disabled_by_project
    }

    /// Selects the project's model if it belongs to `session_provider` or to the user's model's provider.
    ///
    /// Otherwise a project could send the conversation to a new recipient.
    pub(crate) fn select_model(&self, session_provider: &str) -> ModelSelection<'_> {
        let user_model = Some(self.settings.suggestions.model.as_str()).filter(|name| !name.is_empty());
        let project_model = self.project_model.as_deref();
        let is_allowed = project_model.and_then(get_provider).is_some_and(|provider| {
            provider == session_provider || Some(provider) == user_model.and_then(get_provider)
        });
        if is_allowed {
            ModelSelection { configured: project_model, rejected_project_model: None }
        } else {
            ModelSelection { configured: user_model, rejected_project_model: project_model }
        }
    }
}

fn get_provider(model_name: &str) -> Option<&str> {
    model_name.split_once('/').map(|(provider, _)| provider)
}
