//! `/optimizer doctor`, and the checks that belong to no feature.

use futures_util::future::join_all;
use runtime::{CommandKind, Diagnostic, FeatureResult, Notice, SessionContext, SettingsFile, format_diagnostics};
use serde::Serialize;
use text::pluralize;

#[derive(Serialize)]
struct DoctorDetails {
    #[serde(rename = "findings")]
    diagnostics: Vec<Diagnostic>,
}

pub(super) async fn show_diagnostics(session: &SessionContext) -> FeatureResult {
    session.reload_settings().await;
    let results = join_all(session.features().into_iter().map(|feature| feature.run_diagnostics())).await;
    let diagnostics = results.concat();
    let notice = match diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count() {
        0 => Notice::info("doctor: no problems"),
        error_count => Notice::warning(format!("doctor: {}", pluralize(error_count, "problem"))),
    };
    let report = format_diagnostics(&diagnostics);
    session
        .notify(notice.with_report(report).with_details(DoctorDetails { diagnostics }).with_expanded_lines(Vec::new()));
    Ok(())
}

/// Reports `main_name` and each feature's slash command if another extension owns the name.
pub(super) fn check_command_names(session: &SessionContext, main_name: &'static str) -> Vec<Diagnostic> {
    let slash_commands = session.list_commands().into_iter().filter(|command| command.kind == CommandKind::Slash);
    let mut diagnostics = Vec::new();
    for name in std::iter::once(main_name).chain(slash_commands.map(|command| command.name)) {
        if let Some(owner) = session.info().other_commands.get(name) {
            let fix = "if this package replaces that one, uninstall it with `pi remove`";
            diagnostics.push(Diagnostic::error(format!("/{name} belongs to {owner}"), fix));
        }
    }
    diagnostics
}

pub(super) async fn check_settings_files(session: &SessionContext) -> Vec<Diagnostic> {
    let global_file = SettingsFile::for_user(session);
    let fix = format!("set it again with /optimizer, or edit {}", global_file.path);
    let mut diagnostics = check_settings_file(&global_file, &fix).await;
    if let Err(error) = session.try_lock_file(&global_file.path).await {
        let fix = format!("make {} writable, or free some disk space", session.info().agent_directory);
        diagnostics.push(Diagnostic::error(format!("settings cannot be saved: {error}"), fix));
    }
    if diagnostics.is_empty() {
        diagnostics.push(Diagnostic::ok(format!("settings in {} are valid", global_file.path)));
    }
    if let Some(project_file) = SettingsFile::for_project(session) {
        diagnostics.extend(check_settings_file(&project_file, &format!("edit {}", project_file.path)).await);
    }
    diagnostics
}

/// Returns an error with `fix` for each value in `file` that has no effect.
async fn check_settings_file(file: &SettingsFile, fix: &str) -> Vec<Diagnostic> {
    let parsed = match file.read().await {
        Ok(parsed) => parsed,
        Err(error) => {
            return vec![Diagnostic::error(
                error.to_string(),
                "correct the file in an editor; it is never overwritten",
            )];
        }
    };
    let mut diagnostics: Vec<_> =
        parsed.skipped.iter().map(|error| Diagnostic::error(error.to_string(), fix)).collect();
    for key in &parsed.unknown_keys {
        diagnostics.push(Diagnostic::error(format!("{key:?} is not a setting, and has no effect"), fix));
    }
    diagnostics
}
