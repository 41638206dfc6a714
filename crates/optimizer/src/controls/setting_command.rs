//! `/optimizer <setting> [value]` and `/optimizer session <setting> [value]`.

use runtime::{FeatureResult, Notice, SessionContext, split_first_word};
use settings::schema::{self, RTK_PATH};
use settings::{Setting, Source};

#[derive(Debug, thiserror::Error)]
enum CommandError {
    #[error("/optimizer takes {valid_names} or a setting's group.key, not {name:?}")]
    UnknownArgument { name: String, valid_names: String },
    #[error("/optimizer session takes a setting and its value, not {0:?}; /optimizer help lists the settings")]
    UnknownSetting(String),
}

/// Saves the setting that `arguments` names, or displays it if there is no value.
pub(super) async fn run_global_command(session: &SessionContext, arguments: &str) -> FeatureResult {
    let (name, input) = split_first_word(arguments);
    let Some(setting) = schema::find_setting(&name) else {
        return Err(CommandError::UnknownArgument { name, valid_names: list_valid_names(session).join(", ") }.into());
    };
    // `rtk-path` without a value is the documented way to reset it. For other settings that would lose data.
    if input.is_empty() && *setting != RTK_PATH {
        show_setting(session, setting);
        return Ok(());
    }
    Ok(session.save_setting(setting, unquote_input(input).unwrap_or(setting.default)).await?)
}

/// Overrides a setting for this session. Without arguments, lists the overrides.
pub(super) async fn run_session_command(session: &SessionContext, arguments: &str) -> FeatureResult {
    if arguments.is_empty() {
        show_session_overrides(session);
        return Ok(());
    }
    let (name, input) = split_first_word(arguments);
    let setting = schema::find_setting(&name).ok_or(CommandError::UnknownSetting(name))?;
    if input.is_empty() {
        show_setting(session, setting);
        return Ok(());
    }
    Ok(session.set_session_setting(setting, unquote_input(input)).await?)
}

/// Removes one pair of double quotes. Returns `None` for `""`, which resets a setting.
fn unquote_input(input: &str) -> Option<&str> {
    match input.strip_circumfix('"', '"') {
        Some("") => None,
        Some(unquoted) if !unquoted.contains('"') => Some(unquoted),
        _ => Some(input),
    }
}

fn show_setting(session: &SessionContext, setting: &'static Setting) {
    let settings = session.settings();
    let mut value = settings.format_value(setting);
    if value.is_empty() {
        value = "not set".into();
    }
    let source = settings.get_source(setting);
    if !matches!(source, Source::Default | Source::Global) {
        value += &format!(" ({source})");
    }
    session.notify(Notice::info(format!("{} is {value}; it takes {}", setting.name(), setting.describe_values())));
}

fn show_session_overrides(session: &SessionContext) {
    let settings = session.settings();
    let mut overrides = Vec::new();
    for setting in schema::ALL {
        if matches!(settings.get_source(setting), Source::Session | Source::Flag) {
            overrides.push(format!("{} {}", setting.name(), settings.format_value(setting)));
        }
    }
    let summary = if overrides.is_empty() { "no overrides".into() } else { overrides.join(", ") };
    let usage = r#"/optimizer session <setting> <value> sets one, and "" removes it."#;
    session.notify(Notice::info(format!("session: {summary}")).with_report(vec![usage.into()]));
}

fn list_valid_names(session: &SessionContext) -> Vec<&'static str> {
    let mut names: Vec<_> = session.list_subcommands().iter().map(|subcommand| subcommand.name).collect();
    names.retain(|name| !name.contains(' '));
    names.extend(schema::ALL.iter().filter_map(|setting| setting.short_name));
    names
}
