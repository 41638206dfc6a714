//! Parsing and editing of settings files, and resolution of layers.

use serde_json::{Value, json};
use settings::migration::find_migrated_memory_backend;
use settings::schema::*;
use settings::{CavemanLevel, ContextLevel, Layer, Settings, Source, T2sMode, file, format_input};
use std::time::Duration;

#[track_caller]
fn check_write(before: &str, expected: &str) {
    assert_eq!(file::set_value(before, &CAVEMAN_LEVEL, &json!("full")).unwrap(), expected);
}

fn parse_global(text: &str) -> Settings {
    Settings::new(vec![(Source::Global, file::parse_settings(text, Source::Global).unwrap().layer)])
}

fn format_errors(errors: &[impl ToString]) -> Vec<String> {
    errors.iter().map(ToString::to_string).collect()
}

#[test]
fn every_default_and_choice_round_trips() {
    for setting in ALL {
        assert_eq!(setting.parse_input(&format_input(&setting.default_value())), Ok(setting.default_value()));
        assert_eq!(find_setting(&setting.name().to_uppercase()), Some(*setting));
        assert!(setting.description.len() >= 20, "pi-settings rejects shorter descriptions");
        for choice in setting.choices() {
            let mut layer = Layer::default();
            layer.insert(setting, setting.parse_input(choice).unwrap());
            assert_eq!(Settings::new(vec![(Source::Global, layer)]).format_value(setting), *choice);
        }
    }
}

#[test]
fn only_t2s_is_enabled_by_default() {
    let is_feature_switch =
        |setting: &&&settings::Setting| setting.short_name.is_some() && setting.choices().contains(&"off");
    let enabled: Vec<_> = ALL.iter().filter(is_feature_switch).filter(|setting| setting.default != "off").collect();
    assert_eq!(enabled, [&&T2S_MODE]);
}

#[test]
fn writing_changes_one_value_and_no_other_byte() {
    check_write("\u{feff}\u{feff}", "{\n  \"caveman\": {\n    \"level\": \"full\"\n  }\n}\n");
    check_write("", "{\n  \"caveman\": {\n    \"level\": \"full\"\n  }\n}\n");
    check_write(
        r#"{"z":1e999,"caveman":{"level":"off","x":1.0}}"#,
        r#"{"z":1e999,"caveman":{"level":"full","x":1.0}}"#,
    );
    check_write(
        "\u{feff}{\r\n\t\"9\": 12345678901234567890123\r\n}",
        "{\r\n\t\"9\": 12345678901234567890123,\r\n\t\"caveman\": {\r\n\t\t\"level\": \"full\"\r\n\t}\r\n}",
    );
    check_write("{\n  \"caveman\": {}\n}", "{\n  \"caveman\": {\n    \"level\": \"full\"\n  }\n}");
    check_write("{\n  \"caveman\": null\n}", "{\n  \"caveman\": {\n    \"level\": \"full\"\n  }\n}");
    check_write(r#"{ "caveman": { "a": "\ud800" } }"#, r#"{ "caveman": { "a": "\ud800", "level": "full" } }"#);
    check_write(
        r#"{"caveman":{"level":1},"caveman":{"level":2}}"#,
        r#"{"caveman":{"level":1},"caveman":{"level":"full"}}"#,
    );
}

#[test]
fn invalid_structure_is_never_overwritten() {
    let get_error = |text| file::set_value(text, &CAVEMAN_LEVEL, &json!("full")).unwrap_err().to_string();
    assert_eq!(get_error("{\n\"a\": 1,\n}"), "not valid JSON: trailing comma at line 3 column 1");
    assert_eq!(get_error("\n\"secret\""), "not a JSON object, at line 2");
    assert_eq!(get_error(r#"{"caveman": ["kept"]}"#), "\"caveman\" must be an object, such as {}");
}

#[test]
fn invalid_value_does_not_affect_other_settings() {
    let text = r#"{"t2s":{"mode":"OFF"},"caveman":{"level":"loud","extra":1},"ponytail":7,"rtk":{"enabled":"on","rewriteTimeout":1e999}}"#;
    let settings = parse_global(text);
    assert_eq!(settings.t2s.mode, T2sMode::Off);
    assert!(settings.rtk.enabled);
    assert_eq!(settings.caveman.level, CavemanLevel::Off);
    assert_eq!(settings.rtk.rewrite_timeout, Duration::from_secs(5));
    let errors = format_errors(&file::parse_settings(text, Source::Global).unwrap().skipped);
    assert_eq!(errors.len(), 3);
    assert_eq!(errors[0], "caveman takes off | lite | full | ultra | micro, not \"loud\"");
}

#[test]
fn unknown_keys_exclude_groups_of_other_extensions() {
    let text = r#"{"Caveman":{},"rtk.enabled":true,"rtk":{"path":"","Scope":"wide"},"theirs":{"level":1}}"#;
    let parsed = file::parse_settings(text, Source::Global).unwrap();
    assert_eq!(parsed.unknown_keys, ["Caveman", "rtk.enabled", "rtk.Scope"]);
}

#[test]
fn integers_accept_a_decimal_point_and_a_thousands_suffix() {
    let settings = parse_global(r#"{"rtk":{"rewriteTimeout":2500.0},"context":{"budget":"80k"}}"#);
    assert_eq!(settings.rtk.rewrite_timeout, Duration::from_millis(2500));
    assert_eq!(settings.context.budget, 80_000);
}

#[test]
fn secrets_are_masked() {
    let settings = parse_global(r#"{"hindsight":{"apiToken":"hunter2","apiUrl":"https://me:hunter2@example.org"}}"#);
    assert_eq!(settings.hindsight.api_token, "hunter2");
    assert!(!settings.to_json().to_string().contains("hunter2"));
    assert!(!HINDSIGHT_API_TOKEN.parse_input("hunter2\u{7}").unwrap_err().to_string().contains("hunter2"));
}

#[test]
fn project_file_sets_only_its_groups_and_extends_lists() {
    let text =
        r#"{"context":{"level":"deep","protect":"*.{c,h}, read"},"rtk":{"path":"/x"},"suggestions":{"enabled":true}}"#;
    let project = file::parse_settings(text, Source::Project).unwrap();
    assert_eq!(
        format_errors(&project.skipped),
        ["a project cannot set rtk.path", "a project cannot set suggestions.enabled"]
    );
    let settings = parse_global(r#"{"context":{"protect":["read"]}}"#).with_layer(Source::Project, project.layer);
    assert_eq!(settings.context.level, ContextLevel::Deep);
    assert_eq!(settings.get_source(&CONTEXT_LEVEL), Source::Project);
    assert_eq!(settings.context.protect, ["read", "*.{c,h}"]);
    assert_eq!(settings.rtk.path, "");
    assert!(!settings.suggestions.enabled);
}

#[test]
fn flag_applies_valid_assignments_and_reports_the_others() {
    let mut layer = Layer::default();
    let errors = layer.read_flag("Context = deep, context.protect=a,*.{c,h},todo=on,rtk,nothing=1,");
    assert_eq!(format_errors(&errors), ["expected setting=value, found \"rtk\"", "\"nothing\" is not a setting"]);
    let settings = Settings::new(vec![(Source::Flag, layer)]);
    assert_eq!(settings.context.level, ContextLevel::Deep);
    assert_eq!(settings.context.protect, ["a", "*.{c,h}"]);
    assert!(settings.todo.enabled);
}

#[test]
fn memories_enabled_migrates_only_without_a_stored_backend() {
    assert_eq!(find_migrated_memory_backend(r#"{"memories":{"enabled":true}}"#), Some(json!("local")));
    assert_eq!(find_migrated_memory_backend(r#"{"memories":{"enabled":false},"memory":{}}"#), Some(json!("off")));
    assert_eq!(find_migrated_memory_backend(r#"{"memories":{"enabled":true},"memory":{"backend":"off"}}"#), None);
    assert_eq!(find_migrated_memory_backend(r#"{"memories":{"enabled":"yes"}}"#), None);
}

#[test]
fn random_write_sequences_round_trip() {
    let mut random = fastrand::Rng::with_seed(1);
    for initial_text in ["", "{}", "{\"other\":{\"a\":[1,{}]}}", "{\r\n    \"rtk\": { }\r\n}\r\n"] {
        let mut text = initial_text.to_owned();
        let mut expected: Value = serde_json::from_str(initial_text).unwrap_or(json!({}));
        for _ in 0..200 {
            let setting = ALL[random.usize(..ALL.len())];
            let input = random.choice(setting.choices()).copied().unwrap_or(setting.default);
            let value = setting.parse_input(input).unwrap();
            text = file::set_value(&text, setting, &value).unwrap();
            expected[setting.group][setting.key] = value.clone();
            assert_eq!(serde_json::from_str::<Value>(&text).unwrap().to_string(), expected.to_string());
            assert_eq!(parse_global(&text).get_value(setting), value);
        }
    }
}
