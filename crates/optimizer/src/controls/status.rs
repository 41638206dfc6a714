//! `/optimizer status`.

use runtime::{FeatureResult, Notice, SessionContext};
use serde::Serialize;
use settings::{Setting, Settings, Source, schema};
use std::collections::BTreeMap;

#[derive(Serialize)]
struct SourceDetails {
    /// The source of each setting that is not at its default, by id.
    sources: BTreeMap<String, String>,
}

/// Returns the settings with the layers of every feature's own configuration files.
pub(super) async fn resolve_settings(session: &SessionContext) -> Settings {
    let mut settings = Settings::clone(&session.settings());
    for feature in session.features() {
        settings = feature.resolve_settings(settings).await;
    }
    settings
}

/// Returns the first feature's explanation of the current effect of `setting`.
pub(super) async fn describe_setting(session: &SessionContext, setting: &'static Setting) -> Option<String> {
    for feature in session.features() {
        if let Some(description) = feature.describe_setting(setting).await {
            return Some(description);
        }
    }
    None
}

pub(super) async fn show_status(session: &SessionContext) -> FeatureResult {
    session.reload_settings().await;
    let settings = resolve_settings(session).await;
    let mut enabled_names = Vec::new();
    let mut disabled_names = Vec::new();
    let mut lines = format_source_lines(&settings);
    for switch in list_feature_switches() {
        let value = settings.format_value(switch);
        if value == "off" {
            disabled_names.push(switch.name());
            continue;
        }
        let has_levels = switch.choices().len() > 2;
        enabled_names.push(if has_levels { format!("{} {value}", switch.name()) } else { switch.name() });
        for setting in schema::list_group_settings(switch.group) {
            if let Some(description) = describe_setting(session, setting).await {
                lines.push(format!("{}: {description}", setting.name()));
            }
        }
    }
    let mut summary_parts = Vec::new();
    for (state, names) in [("on", enabled_names), ("off", disabled_names)] {
        if !names.is_empty() {
            summary_parts.push(format!("{state}: {}", names.join(", ")));
        }
    }
    let notice = Notice::info(summary_parts.join(" · ")).with_details(settings.to_json());
    session.notify(notice.with_details(collect_sources(&settings)).with_report(lines));
    Ok(())
}

/// Returns the setting that turns each feature on or off, which is the first of its group.
fn list_feature_switches() -> impl Iterator<Item = &'static Setting> {
    let first_settings = schema::list_groups().filter_map(|group| schema::list_group_settings(group).next());
    first_settings.filter(|setting| setting.choices().contains(&"off"))
}

fn collect_sources(settings: &Settings) -> SourceDetails {
    let explicit_settings = schema::ALL.iter().filter(|setting| settings.is_set(setting));
    SourceDetails {
        sources: explicit_settings.map(|setting| (setting.id(), settings.get_source(setting).to_string())).collect(),
    }
}

/// Formats one line for each source, such as `project: context deep, caveman lite`.
fn format_source_lines(settings: &Settings) -> Vec<String> {
    let mut values_by_source: Vec<(Source, Vec<String>)> = Vec::new();
    for setting in schema::ALL.iter().filter(|setting| settings.is_set(setting)) {
        let source = settings.get_source(setting);
        let value = settings.format_value(setting);
        let text = format!("{} {}", setting.name(), if value.is_empty() { "\"\"" } else { &value });
        match values_by_source.iter_mut().find(|(existing, _)| *existing == source) {
            Some((_, values)) => values.push(text),
            None => values_by_source.push((source, vec![text])),
        }
    }
    values_by_source.iter().map(|(source, values)| format!("from {source}: {}", values.join(", "))).collect()
}
