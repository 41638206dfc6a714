//! `/optimizer savings` and `/optimizer report` on the fake host.

use runtime::testing::{FakeHost, Response};
use runtime::{Feature, SessionContext, UiMode};
use savings::SavingsFeature;
use serde_json::{Value, json};
use std::rc::Rc;
use std::time::Duration;

const DEFAULT_REPORT_PATH: &str = "/agent/pi-optimizer/pi-optimizer-report.html";
const PAGE_PREFIX: &str = r#"<meta name="generator" content="pi-optimizer report"><script id="figures">"#;

fn create_features(session: &SessionContext) -> Vec<Rc<dyn Feature>> {
    vec![Rc::new(SavingsFeature::new(session.clone()))]
}

/// Formats a session with one request for each of `responses`, which override the fields of a default response.
fn format_responses(day: u32, responses: &[Value]) -> String {
    let timestamp = |minute| format!("2026-03-{day:02}T09:{minute:02}:00.000Z");
    let mut lines = vec![json!({ "type": "session", "timestamp": timestamp(0) })];
    for (index, overrides) in responses.iter().enumerate() {
        let usage = json!({ "input": 1000, "output": 100, "cost": { "input": 1.0, "output": 0.5 } });
        let mut response =
            json!({ "role": "assistant", "content": "Hi.", "provider": "p", "model": "m", "usage": usage });
        response.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        for message in [json!({ "role": "user", "content": "Hello." }), response] {
            lines.push(json!({ "type": "message", "timestamp": timestamp(10 * index), "message": message }));
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn format_session(day: u32) -> String {
    format_responses(day, &[json!({})])
}

fn create_host(mode: UiMode, files: &[(&str, String)]) -> FakeHost {
    let mut host = FakeHost::new(create_features, json!({}));
    host.info.mode = mode;
    host.files.extend(files.iter().map(|(path, text)| (path.to_string(), text.clone())));
    host.script_effect("ReadCatalogModel", |_| Response::ok(()).with_delay(Duration::from_millis(200)));
    host.script_effect("WaitForEscape", |_| Response::ok(()).with_delay(Duration::from_hours(1)));
    host.script_effect("RenderReport", |input| Response::ok(format!("{PAGE_PREFIX}{}", input["report"])));
    host.start_session();
    host.branch.clear();
    host
}

fn create_host_with_history(mode: UiMode) -> FakeHost {
    let files = [
        ("/sessions/a.jsonl", format_session(1)),
        ("/sessions/notes.txt", "notes".into()),
        ("/agent/sessions/--other--/b.jsonl", format_session(2)),
        ("/agent/sessions/--other--/c.jsonl", "{}".into()),
    ];
    create_host(mode, &files)
}

fn get_report_lines(host: &FakeHost) -> Vec<&str> {
    let notice = host.notices().pop().unwrap();
    notice["details"]["report"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect()
}

fn read_session_count(host: &FakeHost, path: &str) -> Value {
    let report: Value = serde_json::from_str(host.files[path].strip_prefix(PAGE_PREFIX).unwrap()).unwrap();
    report["sessionCount"].clone()
}

#[test]
fn each_scope_finds_its_files() {
    let mut host = create_host_with_history(UiMode::Json);
    for (argument, expected) in [
        ("", "savings in this project: 1 session, 1 request"),
        ("all", "savings in all projects: 2 sessions, 2 requests"),
        ("ALL", "savings in all projects: 2 sessions, 2 requests"),
        ("@/agent/sessions/--other--/b.jsonl", "savings in b.jsonl: 1 session, 1 request"),
        (
            "/sessions/notes.txt",
            "/sessions/notes.txt cannot be read as a Pi session: the first line is not a JSON object",
        ),
        ("al", "/work/al does not exist; expected all, a session file or a directory of sessions"),
        ("Cancel", "no savings replay is running"),
    ] {
        assert_eq!(host.run_subcommand(&format!("savings {argument}")), [expected]);
    }
    let details = &host.notices()[1]["details"];
    assert_eq!(details["savings"]["bill"]["usd"]["recorded"], 3.0);
    assert_eq!((&details["savingsOf"], details["skippedFiles"].as_array().unwrap().len()), (&json!("all"), 1));
}

#[test]
fn a_shared_session_directory_is_filtered_by_working_directory() {
    let format_in = |cwd: &str, day| format_session(day).replacen('{', &format!(r#"{{"cwd":"{cwd}","#), 1);
    let files = [("/sessions/a.jsonl", format_in("/work", 1)), ("/sessions/b.jsonl", format_in("/other", 2))];
    let mut host = create_host(UiMode::Json, &files);
    assert_eq!(host.run_subcommand("savings"), ["savings in this project: 1 session, 1 request"]);
    assert_eq!(host.run_subcommand("savings all"), ["savings in all projects: 2 sessions, 2 requests"]);
}

#[test]
fn an_unsaved_session_finds_the_sessions_of_its_project() {
    let mut host = create_host(UiMode::Json, &[("/agent/sessions/--work--/a.jsonl", format_session(1))]);
    host.info.session_directory.clear();
    host.start_session();
    assert_eq!(host.run_subcommand("savings"), ["savings in this project: 1 session, 1 request"]);
}

#[test]
fn the_terminal_does_not_store_data_of_other_projects() {
    let mut host = create_host_with_history(UiMode::Tui);
    host.run_subcommand("savings all");
    host.run_subcommand("report");
    host.run_subcommand("savings /agent/sessions/--other--/c.jsonl");
    let messages = host.get_requests("ShowMessage");
    assert!(messages[0]["text"].as_str().unwrap().contains("2 sessions, 2 requests\nSpent $3.00"));
    assert!(messages[1]["text"].as_str().unwrap().contains("--other--:\n   2  b.jsonl"));
    assert!(messages[2]["text"].as_str().unwrap().contains("c.jsonl cannot be read"));
    let expected = json!({ "summary": "savings replayed", "details": { "savingsOf": "all" }, "hidden": true });
    assert_eq!(host.notices(), [&expected]);
}

#[test]
fn the_summary_states_the_source_of_its_amounts() {
    let unbilled = |model| json!({ "model": model, "usage": { "input": 1000, "output": 100 } });
    let files = [("/sessions/a.jsonl", format_responses(1, &[json!({}), unbilled("listed"), unbilled("unlisted")]))];
    let mut host = create_host(UiMode::Tui, &files);
    let model = json!({ "cost": { "input": 1000 } });
    host.script_effect("ReadCatalogModel", move |name| Response::ok((name["id"] == "listed").then_some(&model)));
    host.run_subcommand("savings");
    let lines = get_report_lines(&host);
    assert_eq!(lines[0], "Spent about $2.50 and sent 3.0k prompt tokens. Estimated cost by kind:");
    assert!(lines.contains(&"No cost was recorded for 1 request, so list prices are used."));
    assert!(lines.contains(&"No price is known for 1 request: left out of the totals."));
}

#[test]
fn the_summary_ends_with_the_actions_that_were_not_taken() {
    let usage = json!({ "cacheWrite": 100_000, "cost": { "cacheWrite": 0.375 } });
    let response = json!({ "model": "claude-opus-5", "api": "anthropic-messages", "usage": usage });
    let mut host = create_host(UiMode::Tui, &[("/sessions/a.jsonl", format_responses(1, &vec![response; 4]))]);
    host.script_effect("ReadCatalogModel", |_| Response::ok(json!({ "cost": { "input": 3, "cacheRead": 0.3 } })));
    host.run_subcommand("savings");
    let lines = get_report_lines(&host);
    assert!(lines.contains(&"Expired while idle              69.0%    $1.03  3 requests"), "{lines:#?}");
    assert_eq!(lines.last(), Some(&"1. Use the one-hour cache, 54.0% ($0.81): PI_CACHE_RETENTION=long pi"));
    assert!(lines.iter().all(|line| line.chars().count() <= 78));

    host.info.env.insert("PI_CACHE_RETENTION".into(), "long".into());
    host.start_session();
    host.run_subcommand("savings");
    assert_eq!(get_report_lines(&host).last(), Some(&"No further change would have saved 1% of this cost."));
}

#[test]
fn escape_and_the_cancel_argument_stop_a_replay() {
    let mut host = create_host_with_history(UiMode::Tui);
    let session = host.session();
    let (command, arguments) = session.find_subcommand("savings all").unwrap();
    session.spawn(command.run(arguments));
    assert!(host.run_subcommand("savings")[0].contains("already running"));
    host.run_subcommand("savings cancel");
    host.script_effect("WaitForEscape", |_| Response::ok(()).with_delay(Duration::from_millis(100)));
    host.run_subcommand("savings all");
    assert_eq!(host.list_summaries()[1..], ["savings cancelled"; 2]);
}

#[test]
fn progress_is_displayed_and_then_cleared() {
    let mut host = create_host_with_history(UiMode::Rpc);
    host.run_subcommand("savings all");
    let updates = host.get_requests("SetReplayProgress");
    assert!(updates[0]["text"].as_str().unwrap().starts_with("Replaying 3 session files: "));
    assert_eq!(updates.last().unwrap()["text"], Value::Null);
}

#[test]
fn the_report_covers_the_latest_result_even_after_a_resume() {
    let mut host = create_host_with_history(UiMode::Tui);
    host.run_subcommand("report");
    assert_eq!(read_session_count(&host, DEFAULT_REPORT_PATH), 1);
    assert!(get_report_lines(&host).ends_with(&["Numbered sessions in /sessions:", "   1  a.jsonl"]));
    host.run_subcommand("savings all");
    host.start_session();
    host.run_subcommand("report");
    assert_eq!(read_session_count(&host, DEFAULT_REPORT_PATH), 2);
}

#[test]
fn report_arguments_select_the_input_and_the_output() {
    for (arguments, expected_path, expected_count) in [
        ("All", DEFAULT_REPORT_PATH, 2),
        ("/agent/sessions", DEFAULT_REPORT_PATH, 1),
        ("march.html", "/work/march.html", 1),
        ("@savings-v1.2", "/work/savings-v1.2.html", 1),
        ("all --output /sessions", "/sessions/pi-optimizer-report.html", 2),
        ("--output=new/", "/work/new/pi-optimizer-report.html", 1),
        ("/sessions/a.jsonl --output \"my page\"", "/work/my page.html", 1),
    ] {
        let mut host = create_host_with_history(UiMode::Json);
        let file_count = host.files.len();
        host.run_subcommand(&format!("report {arguments}"));
        assert_eq!(read_session_count(&host, expected_path), expected_count, "{arguments}");
        assert_eq!(host.files.len(), file_count + 1);
    }
}

#[test]
fn invalid_report_arguments_write_nothing() {
    let mut host = create_host_with_history(UiMode::Json);
    host.files.insert("/work/index.html".into(), "<p>mine".into());
    host.files.insert("/work/docs/a.md".into(), String::new());
    let files = host.files.clone();
    for (arguments, expected) in [
        ("index.html", "is not a savings report"),
        ("--output index", "is not a savings report"),
        ("missing.jsonl", "does not exist"),
        ("all --output", "requires a file or directory"),
        ("docs", "use --output"),
    ] {
        assert!(host.run_subcommand(&format!("report {arguments}"))[0].contains(expected), "{arguments}");
    }
    assert_eq!(host.files, files);
}
