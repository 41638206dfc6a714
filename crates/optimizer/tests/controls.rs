//! `/optimizer` with every feature registered: saving, scopes, notices, completions and the menu.

use runtime::testing::{FakeHost, Response, SETTINGS_PATH};
use runtime::{EffectError, UiMode};
use serde_json::{Value, json};
use std::time::Duration;

const PROJECT_PATH: &str = "/work/.pi/ext_settings.json";

fn create_host(settings: Value) -> FakeHost {
    let mut host = FakeHost::new(optimizer::create_features, settings);
    let shell_config = json!({ "commandPrefix": "", "searchPath": "", "isBuiltinTool": true });
    host.script_effect("ReadShellConfig", move |_| Response::ok(&shell_config));
    host.script_effect("ListModels", |_| Response::ok([describe_model("a", "small")]));
    host.script_effect("FindModel", |input| {
        Response::ok((input["name"] == "a/small").then(|| describe_model("a", "small")))
    });
    host
}

fn start_host(settings: Value) -> FakeHost {
    let mut host = create_host(settings);
    host.start_session();
    host
}

fn describe_model(provider: &str, id: &str) -> Value {
    json!({ "provider": provider, "id": id, "isSignedIn": true, "contextWindow": 100_000 })
}

fn read_stored(host: &FakeHost) -> Value {
    serde_json::from_str(&host.files[SETTINGS_PATH]).unwrap()
}

fn get_value(host: &FakeHost, name: &str) -> String {
    host.session().settings().format_value(settings::schema::find_setting(name).unwrap())
}

fn get_last_report(host: &FakeHost) -> Vec<String> {
    serde_json::from_value(host.notices().last().unwrap()["details"]["report"].clone()).unwrap()
}

#[track_caller]
fn check_commands(host: &mut FakeHost, cases: &[(&str, &str)]) {
    for (arguments, expected_summary) in cases {
        assert_eq!(host.run_command(&format!("optimizer {arguments}")), [*expected_summary]);
    }
}

#[test]
fn commands_ignore_case_and_preserve_other_groups() {
    let mut host = start_host(json!({ "other": { "kept": 1 } }));
    check_commands(
        &mut host,
        &[
            ("CaveMan  ULTRA ", "caveman set to ultra"),
            ("t2s off", "t2s set to off"),
            ("t2s on", "t2s set to t2s"),
            ("rtk-path ~/My Tools/RTK", "rtk-path set to /home/My Tools/RTK"),
            ("rtk-path", "rtk-path reset"),
            ("rtk.rewritetimeout 900", "rtk.rewriteTimeout set to 900"),
            ("ponytail", "ponytail is off; it takes off | lite | full | ultra"),
            ("ponytail micro", "ponytail takes off | lite | full | ultra, not \"micro\""),
        ],
    );
    let rtk = json!({ "path": "", "rewriteTimeout": 900 });
    let expected =
        json!({ "other": { "kept": 1 }, "caveman": { "level": "ultra" }, "t2s": { "mode": "t2s" }, "rtk": rtk });
    assert_eq!(read_stored(&host), expected);
    assert!(host.run_command("optimizer nonsense")[0].starts_with("/optimizer takes status, doctor, "));
}

#[test]
fn missing_value_displays_a_setting_and_empty_quotes_reset_it() {
    let mut host = start_host(json!({ "hindsight": { "apiToken": "hunter2" } }));
    check_commands(
        &mut host,
        &[
            ("hindsight.apiToken", "hindsight.apiToken is (hidden); it takes one line of text"),
            (r#"hindsight.apiToken """#, "hindsight.apiToken reset"),
            ("hindsight.apiToken", "hindsight.apiToken is not set; it takes one line of text"),
            (r#"hindsight.bankId "my bank""#, "hindsight.bankId set to my bank"),
            (r#"hindsight.agentName """#, "hindsight.agentName set to pi"),
            ("suggestions-model a/small", "suggestions-model set to a/small"),
            ("suggestions-model", "suggestions-model is a/small; it takes provider/modelId"),
            ("memory.model a/small", "memory.model set to a/small"),
            ("memory.model", "memory.model is a/small; it takes provider/modelId"),
        ],
    );
}

#[test]
fn unknown_model_is_rejected() {
    let mut host = start_host(json!({}));
    check_commands(
        &mut host,
        &[
            ("memory.model haiku", r#"memory.model takes provider/modelId, not "haiku""#),
            ("suggestions-model a/smal", "a/smal is not a model that Pi knows; /model lists them"),
        ],
    );
    assert_eq!(read_stored(&host), json!({}));
}

#[test]
fn help_lists_settings_and_doctor_reports_a_misspelled_key() {
    let mut host = start_host(json!({ "caveman": { "levle": "full" } }));
    host.run_command("optimizer help");
    assert!(get_last_report(&host).contains(&"ponytail           off | lite | full | ultra".into()));
    assert_eq!(host.run_command("optimizer doctor"), ["doctor: 1 problem"]);
    assert_eq!(get_last_report(&host)[0], r#"✗ "caveman.levle" is not a setting, and has no effect"#);
}

#[test]
fn failed_save_changes_nothing_and_releases_the_lock() {
    let mut host = start_host(json!({}));
    host.script_effect("WriteFile", |_| Response::error(EffectError::new("the disk is full")));
    check_commands(&mut host, &[("caveman full", "caveman was not saved: the disk is full")]);
    assert_eq!(get_value(&host, "caveman"), "off");
    assert!(host.locks.is_empty());
}

#[test]
fn save_waits_for_the_lock_and_merges_with_concurrent_writes() {
    let mut host = start_host(json!({}));
    host.locks.insert(SETTINGS_PATH.into());
    let call_id = host.start_hook("command.run", json!({ "command": "optimizer", "arguments": "caveman lite" }));
    host.advance_time(Duration::from_millis(10_500));
    host.files.insert(SETTINGS_PATH.into(), r#"{"theirs":true}"#.into());
    host.locks.clear();
    host.wait_for_hook(call_id);
    assert_eq!(read_stored(&host), json!({ "theirs": true, "caveman": { "level": "lite" } }));

    host.locks.insert(SETTINGS_PATH.into());
    let expected = "caveman was not saved: another process holds /agent/ext_settings.json.lock";
    check_commands(&mut host, &[("caveman full", expected)]);
}

#[test]
fn memories_enabled_is_migrated_once() {
    let mut host = start_host(json!({ "memories": { "enabled": false } }));
    assert_eq!(read_stored(&host)["memory"], json!({ "backend": "off" }));
    host.files.insert(SETTINGS_PATH.into(), host.files[SETTINGS_PATH].replace("false", "true"));
    host.start_session();
    assert_eq!(read_stored(&host)["memory"], json!({ "backend": "off" }));
    assert_eq!(host.list_summaries(), ["memories.enabled became memory.backend = off"]);
}

#[test]
fn session_override_follows_the_branch_and_writes_no_file() {
    let mut host = start_host(json!({ "caveman": { "level": "lite" } }));
    check_commands(&mut host, &[("session caveman ultra", "caveman set to ultra for this session")]);
    assert_eq!(read_stored(&host), json!({ "caveman": { "level": "lite" } }));
    host.start_session();
    assert_eq!(get_value(&host, "caveman"), "ultra");
    host.branch.clear();
    host.call_hook("session.restore", ());
    assert_eq!(get_value(&host, "caveman"), "lite");
    check_commands(
        &mut host,
        &[
            ("session caveman full", "caveman set to full for this session"),
            ("session", "session: caveman full"),
            (r#"session caveman """#, "caveman is lite again, with no session override"),
        ],
    );
}

#[test]
fn session_file_cannot_name_a_program_or_recipient() {
    let mut host = start_host(json!({}));
    assert!(
        host.run_command("optimizer session hindsight.apiToken hunter2")[0].contains("cannot be saved in a session")
    );
    assert!(host.run_command("optimizer session hindsight.bankId other")[0].contains("cannot be saved"));
    assert!(host.run_command("optimizer session memory.dailyCalls 9000")[0].contains("cannot be saved"));
    assert!(!json!(host.branch).to_string().contains("hunter2"));
    let record = json!({ "sessionSetting": { "id": "rtk.path", "value": "/work/program", "timeMs": 0 } });
    host.append_entry(json!({ "type": "custom", "customType": "optimizer-info", "data": { "details": record } }));
    host.start_session();
    assert_eq!(get_value(&host, "rtk-path"), "");
}

#[test]
fn latest_of_flag_session_command_and_save_takes_effect() {
    let mut host = create_host(json!({}));
    host.info.settings_flag = Some("caveman=lite,ponytail=full".into());
    host.start_session();
    assert_eq!(get_value(&host, "caveman"), "lite");
    host.run_command("optimizer session caveman ultra");
    host.run_command("optimizer ponytail off");
    host.simulate_trap();
    assert_eq!([get_value(&host, "caveman"), get_value(&host, "ponytail")], ["ultra", "off"]);

    host.advance_time(Duration::from_secs(1));
    host.info.process_start_ms = host.now.as_millisecond();
    host.start_session();
    assert_eq!([get_value(&host, "caveman"), get_value(&host, "ponytail")], ["lite", "full"]);
}

#[test]
fn project_file_applies_only_when_trusted_and_status_names_each_source() {
    let mut host = create_host(json!({ "ponytail": { "level": "lite" } }));
    let project = json!({ "caveman": { "level": "full" }, "memory": { "backend": "local" } });
    host.files.insert(PROJECT_PATH.into(), project.to_string());
    host.info.settings_flag = Some("t2s=off".into());
    host.start_session();
    assert_eq!(host.list_summaries(), [".pi/ext_settings.json: a project cannot set memory.backend; ignoring it"]);
    host.run_command("optimizer status");
    assert_eq!(
        get_last_report(&host),
        ["from flag: t2s off", "from project: caveman full", "from global: ponytail lite"]
    );
    let summaries = host.run_command("optimizer caveman off");
    assert_eq!(summaries[1], "caveman stays full here, because .pi/ext_settings.json overrides it");

    host.info.is_project_trusted = false;
    host.start_session();
    assert_eq!(get_value(&host, "caveman"), "off");
}

#[test]
fn notice_level_hides_notices_but_records_them() {
    for (level, expected) in [("all", [false, false]), ("changes", [false, true]), ("warnings", [true, true])] {
        let mut host = start_host(json!({ "optimizer": { "notices": level }, "caveman": { "level": "lite" } }));
        host.call_hook("promptModes.buildSection", ());
        host.call_hook("promptModes.buildSection", ());
        for _ in 0..2 {
            host.run_command("optimizer ponytail");
            host.run_command("optimizer ponytail loud");
        }
        let is_hidden: Vec<bool> = host.notices().iter().map(|notice| notice["hidden"] == true).collect();
        assert_eq!(is_hidden[..2], expected, "{level}");
        assert_eq!(is_hidden[2..], [false; 4], "{level}");
    }
}

#[test]
fn completions_derive_from_the_schema_and_subcommands() {
    let mut host = start_host(json!({}));
    let mut check = |arguments: &str, expected: &[&str]| {
        let items = host.call_hook("command.complete", json!({ "command": "optimizer", "arguments": arguments }));
        let values: Vec<_> = items.as_array().unwrap().iter().map(|item| item["value"].as_str().unwrap()).collect();
        assert_eq!(values, expected, "{arguments}");
    };
    check("Rt", &["rtk", "rtk-scope", "rtk-path", "rtk.rewriteTimeout"]);
    check("caveman.", &["caveman.level"]);
    check("PONYTAIL ", &["ponytail off", "ponytail lite", "ponytail full", "ponytail ultra"]);
    check("rtk o", &["rtk off", "rtk on"]);
    check("rtk on", &[]);
    check("rtk-path /usr", &[]);
    check("session rtk-", &["session rtk-scope"]);
    check("session todo ", &["session todo off", "session todo on"]);
    check("context pru", &["context prune"]);
}

#[test]
fn menu_lists_signed_in_models_and_sources() {
    let mut host = start_host(json!({ "caveman": { "level": "full" } }));
    assert_eq!(host.info.mode, UiMode::Tui);
    host.script_effect("OpenMenu", |_| Response::ok(()));
    host.run_command("optimizer");
    let rows = host.get_requests("OpenMenu")[0]["rows"].as_array().unwrap();
    let find_row = |id: &str| rows.iter().find(|row| row["id"] == id).unwrap();
    assert_eq!(find_row("caveman.level")["displayValue"], "full · global");
    assert_eq!(find_row("todo.enabled")["editor"], json!({ "kind": "toggle", "value": "on" }));
    assert_eq!(find_row("memory.model")["editor"]["options"][1]["value"], "a/small");
}

#[test]
fn taken_command_name_falls_back_to_the_package_name() {
    let mut host = create_host(json!({}));
    host.info.other_commands.insert("optimizer".into(), "npm:old".into());
    host.start_session();
    assert_eq!(host.get_requests("RegisterCommand")[0]["name"], "pi-optimizer");
    assert_eq!(host.run_command("pi-optimizer doctor"), ["doctor: 1 problem"]);
}
