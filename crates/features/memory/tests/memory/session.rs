//! The initial recall, tool registration, subscriptions and metrics.

use crate::support::*;
use runtime::testing::{FakeHost, Response, SETTINGS_PATH};
use runtime::{Host, ToolResult, UiMode};
use serde_json::json;
use std::time::Duration;

#[test]
fn a_disabled_feature_has_no_subscriptions_tools_or_file_access() {
    for (backend, host_program) in [("off", Host::Pi), ("local", Host::OhMyPi), ("hindsight", Host::OhMyPi)] {
        let mut host = create_host(json!({ "memory": { "backend": backend } }));
        host.info.host = host_program;
        host.start_session();
        host.call_hook("session.shutdown", ());
        assert!(host.subscriptions.is_empty());
        let requests = format!("{:?}", host.requests);
        assert!(!["memories", "SetTool", "SendHttpRequest"].iter().any(|word| requests.contains(word)), "{requests}");
    }
}

#[test]
fn a_backend_turned_off_in_the_file_stops_at_the_next_prompt() {
    let mut host = create_learning_host(&[]);
    *get_memory_file(&mut host, SUMMARY_FILE) = "- Use pnpm\n".into();
    host.start_session();
    host.files.insert(SETTINGS_PATH.into(), "{}".into());
    assert_eq!(submit_prompt(&mut host, "hello"), None);
    assert!(host.subscriptions.is_empty());
}

#[test]
fn tool_schemas_match_the_released_bytes() {
    const QUERY: &str = r#"{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}"#;
    const ITEMS: &str = r#"{"type":"object","properties":{"items":{"type":"array","items":{"type":"object","properties":{"content":{"type":"string"},"context":{"type":"string","description":"Where or when it applies"}},"required":["content"]}}},"required":["items"]}"#;
    let mut host = create_learning_host(&[]);
    host.start_session();
    let schemas: Vec<_> = host.get_requests("SetTool").iter().map(|tool| tool["parameters"].to_string()).collect();
    assert_eq!(schemas, [ITEMS, QUERY, QUERY]);
}

#[test]
fn invalid_tool_arguments_name_the_cause() {
    let mut host = create_learning_host(&[]);
    host.start_session();
    for (tool, arguments, expected) in [
        ("retain", json!({ "items": [] }), "from 1 to 100"),
        ("retain", json!({ "items": [{ "content": "a" }, { "content": " - " }] }), "item 2 has no content"),
        ("retain", json!({ "items": [{ "content": "word ".repeat(900) }] }), "item 1 is over 4000 bytes"),
        ("recall", json!({ "query": "?" }), "at least one word"),
    ] {
        assert!(run_tool(&mut host, tool, arguments).contains(expected), "{expected}");
    }
    assert!(host.get_requests("WriteFile").is_empty());
}

#[test]
fn a_first_prompt_with_nothing_to_summarize_takes_no_lock_and_writes_no_file() {
    let mut host = create_learning_host(&[]);
    start_after_sessions(&mut host, &[]);
    submit_prompt(&mut host, "hello");
    assert!(host.get_requests("TryLock").is_empty() && host.get_requests("WriteFile").is_empty());
}

#[test]
fn the_initial_recall_fits_its_budget_and_includes_the_users_facts() {
    let mut host = create_local_host(json!({ "recallTokens": 300 }), |_, _| format_reply(&[]));
    *get_memory_file(&mut host, SUMMARY_FILE) = "Never push to main\n".into();
    start_after_sessions(&mut host, &[]);
    for number in 0..100 {
        retain_fact(&mut host, &format!("Queue {number} is drained nightly"));
    }
    let content = submit_prompt(&mut host, "hello").unwrap();
    assert!(transcript::estimate_tokens(&content) <= 300, "{content}");
    assert!(content.contains("Never push") && content.contains("Queue 99"), "{content}");
    let [summary_count, archive_count] =
        [SUMMARY_FILE, "MEMORY.md"].map(|name| get_memory_file(&mut host, name).matches("Queue").count());
    assert!(summary_count < 15);
    assert_eq!(summary_count + archive_count, 100);
}

#[test]
fn a_one_shot_run_receives_the_facts_of_a_fast_summary() {
    let mut host = create_learning_host(&[]);
    let response =
        json!({ "text": format_reply(&["Use pnpm"]), "isTruncated": false, "tokenCount": 1, "costUsd": 0.0 });
    host.script_effect("CallModel", move |_| Response::ok(&response).with_delay(Duration::from_millis(500)));
    host.info.mode = UiMode::Print;
    start_after_sessions(&mut host, &[("p", &["a"])]);
    assert!(submit_prompt(&mut host, "hello").unwrap().contains("Use pnpm"));
}

#[test]
fn no_prompt_or_exit_blocks_for_1500_ms() {
    const LIMIT: Duration = Duration::from_millis(1500);
    let mut slow_model_host = create_learning_host(&[]);
    slow_model_host.info.mode = UiMode::Print;
    start_after_sessions(&mut slow_model_host, &[("p", &["a"])]);
    for mut host in [slow_model_host, start_hindsight_host(json!({}), DAY, |_| create_success())] {
        let started_at = host.now;
        for _ in 0..3 {
            submit_prompt(&mut host, "hello");
            complete_turn(&mut host, "hello");
        }
        assert!(host.now < started_at + LIMIT);
        let exit_started_at = host.now;
        host.call_hook("session.shutdown", ());
        assert!(host.now < exit_started_at + LIMIT);
    }
}

#[test]
fn turn_end_is_subscribed_only_for_a_tool_turn_with_queued_facts() {
    let is_subscribed = |host: &FakeHost| host.subscriptions.contains("memory.turnEnd");
    let mut host = create_learning_host(&["Use pnpm"]);
    start_after_sessions(&mut host, &[("p", &["a"])]);
    assert_eq!(submit_prompt(&mut host, "hello"), None);
    host.call_hook("tool.result", ToolResult::default());
    assert!(!is_subscribed(&host));
    host.advance_time(BACKGROUND_DURATION);
    assert!(!is_subscribed(&host));

    host.call_hook("tool.result", ToolResult::default());
    assert!(is_subscribed(&host));
    assert!(host.call_hook("memory.turnEnd", ())["content"].as_str().unwrap().contains("Use pnpm"));
    assert_eq!(Vec::from_iter(&host.subscriptions), ["memory.prompts"]);
}

#[test]
fn metrics_report_the_sessions_cost_and_survive_a_resume() {
    let mut host = create_learning_host(&["Use pnpm"]);
    summarize_prompts(&mut host, &["a"]);
    assert_eq!(
        host.list_summaries().last().unwrap(),
        "memory: learned 1 fact from 1 session (1 call, 1.0k tokens, $0.01)"
    );
    let recalled_tokens = transcript::estimate_tokens(&submit_prompt(&mut host, "hello").unwrap()) as i64;
    let metrics = host.session().collect_metrics();
    let amounts: Vec<_> = metrics.iter().map(|(_, metric)| (metric.saved_tokens, metric.saved_usd)).collect();
    assert_eq!(amounts, [(Some(-recalled_tokens), None), (Some(-1000), Some(-0.01))]);

    host.start_session();
    assert_eq!(host.session().collect_metrics(), metrics);
    assert_eq!(submit_prompt(&mut host, "again"), None);
}

#[test]
fn aborting_retain_does_not_interrupt_its_writes() {
    let mut host = create_learning_host(&[]);
    host.start_session();
    let call = json!({ "name": "retain", "id": "1", "arguments": { "items": [{ "content": "Use pnpm" }] } });
    let call_id = host.start_hook("tool.run", call);
    host.cancel_hook(call_id);
    host.advance_time(Duration::from_secs(1));
    assert!(get_memory_file(&mut host, SUMMARY_FILE).contains("Use pnpm"));
    assert!(get_memory_file(&mut host, "ledger.txt").contains(" written "));
}
