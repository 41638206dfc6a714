//! The feature's output in the menu, `/optimizer status` and `/optimizer doctor`.

use runtime::{Diagnostic, SessionContext, UiMode};
use settings::Setting;
use settings::schema::{SUGGESTIONS_ENABLED, SUGGESTIONS_MODEL};

use crate::config::{Config, GLOBAL_FILE_SOURCE};
use crate::config_loader::{ConfigLoader, format_model_name, get_global_path, get_project_path};

/// It registers no command or tool, so it is detectable only in Pi's settings.
const CONFLICTING_PACKAGE: &str = "pi-prompt-suggestions";

/// Returns why this session cannot display suggestions, regardless of the settings.
pub(crate) fn get_unavailable_reason(session: &SessionContext) -> Option<String> {
    let host = session.capabilities();
    if host.has_own_suggestions {
        return Some(format!("not available, because {} has its own predictions", host.name));
    }
    (session.info().mode != UiMode::Tui).then(|| "inactive, because suggestions appear only in the terminal".into())
}

pub(crate) async fn describe_setting(session: &SessionContext, setting: &Setting) -> Option<String> {
    if *setting != SUGGESTIONS_ENABLED && *setting != SUGGESTIONS_MODEL {
        return None;
    }
    let mut loader = ConfigLoader::new(session);
    let config = loader.load_config(&session.settings()).await;
    if *setting == SUGGESTIONS_ENABLED {
        return describe_enabled_state(session, &config);
    }
    loader.resolve_model(&config).await.as_ref().map(format_model_name)
}

pub(crate) async fn run_diagnostics(session: &SessionContext) -> Vec<Diagnostic> {
    let mut loader = ConfigLoader::new(session);
    let config = loader.load_config(&session.settings()).await;
    let is_usable = config.is_enabled() && !session.capabilities().has_own_suggestions;
    let model = if is_usable { loader.resolve_model(&config).await } else { None };

    // File errors are reported even while suggestions are off, because an invalid file can be the reason.
    let mut diagnostics = loader.errors;
    if let Some(state) = describe_enabled_state(session, &config) {
        diagnostics.push(Diagnostic::ok(format!("suggestions: {state}")));
    }
    if !is_usable {
        return diagnostics;
    }
    let usage_note = if session.info().can_append_usage { "" } else { "; this Pi cannot add their cost to its totals" };
    diagnostics.push(match model {
        Some(model) => Diagnostic::ok(format!("suggestions come from {}{usage_note}", format_model_name(&model))),
        None => Diagnostic::error("suggestions have no model", "select one with /model"),
    });
    diagnostics.extend(find_conflicts(session).await);
    diagnostics
}

/// Returns `None` if the value of `suggestions.enabled` needs no explanation.
fn describe_enabled_state(session: &SessionContext, config: &Config) -> Option<String> {
    if config.is_disabled_by_project {
        return Some(format!("off in this project, by {}", get_project_path(session)));
    }
    if !config.is_enabled() {
        return None;
    }
    let is_enabled_by_file = config.settings.get_source(&SUGGESTIONS_ENABLED) == GLOBAL_FILE_SOURCE;
    get_unavailable_reason(session)
        .or_else(|| is_enabled_by_file.then(|| format!("on, by {}", get_global_path(session))))
}

async fn find_conflicts(session: &SessionContext) -> Vec<Diagnostic> {
    let global_settings_path = runtime::paths::join(&session.info().agent_directory, "settings.json");
    let mut conflicts = Vec::new();
    for package in session.list_pi_sources().await {
        if package.source.contains(CONFLICTING_PACKAGE) {
            let scope_flag = if package.settings_path == global_settings_path { "" } else { " -l" };
            conflicts.push(Diagnostic::error(
                format!("{CONFLICTING_PACKAGE} is also installed, so each run can make two suggestion calls"),
                format!("pi remove{scope_flag} {}", package.source),
            ));
        }
    }
    conflicts
}
