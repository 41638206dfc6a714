use runtime::testing::FakeHost;
use serde_json::{Value, json};

use crate::support::{complete_run, create_host};

const GLOBAL_PATH: &str = "/agent/extensions/prompt-suggestions.json";
const PROJECT_PATH: &str = "/work/.pi/prompt-suggestions.json";
const ENABLED: &str = r#"{"enabled": true}"#;
const DISABLED: &str = r#"{"enabled": false}"#;

fn start_with_files(global_file: &str, settings: &str, project_file: &str, is_project_trusted: bool) -> FakeHost {
    let mut host = create_host(serde_json::from_str(settings).unwrap(), "main/large");
    host.files.insert(GLOBAL_PATH.into(), global_file.into());
    host.files.insert(PROJECT_PATH.into(), project_file.into());
    host.info.is_project_trusted = is_project_trusted;
    host.start_session();
    host
}

/// Returns the model request that follows a run, if there is one.
fn get_model_request(host: &mut FakeHost) -> Option<Value> {
    if host.subscriptions.contains("suggest.events") {
        complete_run(host);
    }
    host.get_requests("CallModel").pop().cloned()
}

fn run_diagnostics(host: &mut FakeHost) -> String {
    let session = host.session();
    let summaries = host.run_task(async move {
        let diagnostics = session.features().pop().unwrap().run_diagnostics().await;
        session.warn(runtime::format_diagnostics(&diagnostics).join("\n"));
        Ok(())
    });
    summaries.concat()
}

#[test]
fn project_overrides_settings_which_override_the_global_file() {
    let global_file = r#"{"enabled": true, "acceptTab": true, "maxTokens": 1, "model": "other/small"}"#;
    for (is_project_trusted, expected_max_tokens) in [(true, 3), (false, 2)] {
        let settings = r#"{"maxTokens": 2, "model": ""}"#;
        let mut host = start_with_files(global_file, settings, r#"{"maxTokens": 3}"#, is_project_trusted);
        let request = get_model_request(&mut host).unwrap();
        assert_eq!(request["maxTokens"], expected_max_tokens);
        assert_eq!(request["id"], "small");
        assert_eq!(host.get_requests("ShowSuggestion")[0]["acceptsTab"], true);
    }
}

#[test]
fn project_can_disable_but_not_enable_suggestions() {
    for is_project_trusted in [true, false] {
        for (global_file, settings, project_file, is_enabled) in [
            ("", "{}", "", false),
            (ENABLED, "{}", "", true),
            (ENABLED, DISABLED, ENABLED, false),
            (DISABLED, ENABLED, ENABLED, true),
            ("", "{}", ENABLED, false),
            (ENABLED, ENABLED, DISABLED, false),
            ("", ENABLED, r#"{"enabled": false,}"#, false),
            ("", ENABLED, r#"{"enabled": "never"}"#, false),
            ("", ENABLED, "false", false),
            ("", ENABLED, r#"{"display": "neon"}"#, true),
        ] {
            let mut host = start_with_files(global_file, settings, project_file, is_project_trusted);
            assert_eq!(get_model_request(&mut host).is_some(), is_enabled, "{global_file} {settings} {project_file}");
        }
    }
}

#[test]
fn saving_off_overrides_the_global_file() {
    let mut host = start_with_files(ENABLED, "{}", "", true);
    host.save_setting("suggestions", "off");
    assert!(host.subscriptions.is_empty());
}

#[test]
fn selects_the_configured_then_the_default_then_the_active_model() {
    for (active_model, user_model, project_model, expected_model, warning_count) in [
        ("main/large", "", "", "main/large", 0),
        ("openai-codex/large", "", "", "openai-codex/gpt-5.6-terra", 0),
        ("openai-codex/large", "other/org/small", "", "other/org/small", 0),
        ("openai-codex/large", "other/unknown", "", "openai-codex/large", 1),
        ("main/large", "signed-out/small", "", "main/large", 1),
        ("main/large", "", "main/small", "main/small", 0),
        ("main/large", "other/large", "other/small", "other/small", 0),
        ("main/large", "", "other/main/small", "main/large", 1),
    ] {
        let mut host = create_host(json!({ "enabled": true, "model": user_model }), active_model);
        host.files.insert(PROJECT_PATH.into(), json!({ "model": project_model }).to_string());
        host.start_session();
        complete_run(&mut host);
        let request = get_model_request(&mut host).unwrap();
        let (provider, id) = expected_model.split_once('/').unwrap();
        assert_eq!([&request["provider"], &request["id"]], [provider, id]);
        assert_eq!(host.notices().len(), warning_count, "{:?}", host.list_summaries());
    }
}

#[test]
fn start_reads_the_global_file_only_if_enabled_is_unset() {
    for (settings, expected_paths) in [("{}", vec![GLOBAL_PATH]), (DISABLED, vec![])] {
        let host = start_with_files("", settings, "", true);
        let paths = host.get_requests("ReadFile").into_iter().filter_map(|input| input["path"].as_str());
        assert_eq!(paths.filter(|path| path.contains("suggestions")).collect::<Vec<_>>(), expected_paths);
    }
}

#[test]
fn doctor_reports_an_invalid_file_whether_or_not_suggestions_are_enabled() {
    for settings in ["{}", ENABLED, DISABLED] {
        for (contents, cause) in
            [("{\n,", "not valid JSON"), ("[]", "not a JSON object"), (r#"{"display": "neon"}"#, "neon")]
        {
            for (path, global_file, project_file) in [(GLOBAL_PATH, contents, ""), (PROJECT_PATH, "", contents)] {
                let report = run_diagnostics(&mut start_with_files(global_file, settings, project_file, true));
                assert!(report.starts_with(&format!("✗ {path}: ")) && report.contains(cause), "{report}");
            }
        }
    }
    assert_eq!(run_diagnostics(&mut start_with_files("", "{}", "", true)), "");
}

#[test]
fn doctor_reports_the_model_and_the_conflicting_package() {
    let mut host = start_with_files("", ENABLED, "", true);
    let pi_settings = json!({ "packages": ["npm:other", { "source": "npm:pi-prompt-suggestions@1" }] });
    host.files.insert("/agent/settings.json".into(), pi_settings.to_string());
    let report = run_diagnostics(&mut host);
    assert!(report.contains("✓ suggestions come from main/large"), "{report}");
    assert!(report.contains("Fix: pi remove npm:pi-prompt-suggestions@1"), "{report}");
}
