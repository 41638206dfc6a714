//! The Hindsight backend against a scripted server.

use crate::support::*;
use runtime::testing::Response;
use serde_json::{Value, json};
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

const MINUTE: Duration = Duration::from_mins(1);

#[test]
fn an_outage_is_retried_with_backoff_and_the_same_batch() {
    let response = Rc::new(Cell::new(503));
    let status = response.clone();
    let mut host = start_hindsight_host(json!({}), Duration::ZERO, move |url| {
        (if url.ends_with("/version") { 200 } else { status.get() }, create_success().1)
    });
    complete_turn(&mut host, "hello");
    host.advance_time(Duration::from_hours(1));
    assert!((10..25).contains(&get_retain_bodies(&host).len()));
    assert_eq!(host.list_summaries().len(), 1);

    response.set(200);
    host.advance_time(5 * MINUTE);
    assert!(get_retain_bodies(&host).array_windows().all(|[first, second]| first == second));
    assert_eq!(find_outbox_path(&host), None);
}

#[test]
fn a_rejected_batch_is_kept_and_blocks_no_other() {
    for failure in [
        (422, json!({})),
        (200, json!({ "success": true, "status": "failed" })),
        (200, json!({ "success": true, "operation_id": "assigned-by-an-old-server" })),
    ] {
        let (mut host, response) = start_switchable_host(failure);
        complete_turn(&mut host, "first");
        host.advance_time(MINUTE);
        response.replace(create_success());
        complete_turn(&mut host, "second");
        host.advance_time(MINUTE);
        assert_eq!(get_retain_bodies(&host).len(), 2);
        assert!(find_outbox_path(&host).is_some());
        host.run_command("memory sync");
        assert_eq!(find_outbox_path(&host), None);
    }
}

#[test]
fn a_server_before_0_8_6_receives_no_batch_until_it_is_upgraded() {
    let version = Rc::new(Cell::new("0.8.5"));
    let current_version = version.clone();
    let mut host = start_hindsight_host(json!({}), Duration::ZERO, move |url| match url {
        "http://fake.invalid/v1/version" => (404, json!({ "detail": "Not Found" })),
        "http://fake.invalid/version" => (200, json!({ "api_version": current_version.get() })),
        _ => create_success(),
    });
    complete_turn(&mut host, "hello");
    host.advance_time(MINUTE);
    assert!(get_retain_bodies(&host).is_empty());
    assert!(host.list_summaries()[0].contains("is version 0.8.5; upgrade it to 0.8.6 or later"));
    assert!(run_report(&mut host, "memory diagnose").contains("✗ Hindsight at http://fake.invalid is version 0.8.5"));

    version.set("0.10.0");
    host.advance_time(5 * MINUTE);
    assert_eq!(get_retain_bodies(&host).len(), 1);
}

#[test]
fn diagnostics_report_credentials_sent_in_cleartext() {
    for (api_url, api_token, is_reported) in [
        ("HTTP://fake.invalid", "a-token", true),
        ("http://me:a-password@fake.invalid", "", true),
        ("http://fake.invalid", "", false),
        ("https://fake.invalid", "a-token", false),
    ] {
        let settings = json!({ "apiUrl": api_url, "apiToken": api_token });
        let mut host = start_hindsight_host(settings, Duration::ZERO, |_| create_success());
        assert_eq!(run_report(&mut host, "memory diagnose").contains("unencrypted"), is_reported, "{api_url}");
    }
}

#[test]
fn commands_never_request_observations() {
    let settings = json!({ "recallTypes": ["observation"] });
    let mut host = start_hindsight_host(settings, Duration::ZERO, |_| create_success());
    for command in ["memory view", "memory search staging", "memory forget 0123abcd"] {
        host.run_command(command);
    }
    for request in host.get_requests("SendHttpRequest") {
        let text = format!("{} {}", request["url"], request["body"].as_str().unwrap_or_default());
        let filters = ["type=world", "type=experience", r#""types":["world","experience"]"#];
        assert!(filters.iter().any(|filter| text.contains(filter)), "{text}");
    }
    run_tool(&mut host, "recall", json!({ "query": "staging" }));
    assert!(host.get_requests("SendHttpRequest").last().unwrap()["body"].as_str().unwrap().contains("observation"));
}

#[test]
fn clearing_stops_at_a_foreign_document_or_an_invalid_id() {
    for (id, tag) in [("a", "project:other"), ("..", "project:work-4e3229a1"), (".\t.", "project:work-4e3229a1")] {
        let page = json!({ "items": [{ "id": id, "tags": [tag] }], "total": 1 });
        let (mut host, _) = start_switchable_host((200, page));
        assert!(!run_report(&mut host, "memory clear yes").contains("cleared"));
        assert!(host.get_requests("SendHttpRequest").iter().all(|request| request["method"] == "GET"));
    }
}

#[test]
fn a_full_outbox_drops_new_messages_and_keeps_old_ones() {
    let (mut host, _) = start_switchable_host((503, Value::Null));
    complete_turn(&mut host, "first");
    let other_path = find_outbox_path(&host).unwrap().replace(".json", "-other.json");
    host.files.insert(other_path.clone(), " ".repeat(8 << 20));
    host.locks.insert(other_path);
    host.advance_time(Duration::from_secs(10));
    complete_turn(&mut host, "second");
    assert!(host.list_summaries().last().unwrap().contains("is full"));
    assert!(host.files.values().any(|text| text.contains("first")));
    assert!(host.files.values().all(|text| !text.contains("second")));
}

#[test]
fn a_forgotten_fact_is_removed_from_pending_messages() {
    let response = json!({ "success": true, "results": [{ "id": "1", "text": "Staging listens on port 6543" }] });
    let (mut host, _) = start_switchable_host((200, response));
    send_user_message(&mut host, "Staging listens on port 6543. Fix the build.", 1);
    assert_eq!(host.run_command("memory forget 6543"), ["memory: forgot 1 fact"]);
    host.call_hook("session.shutdown", ());
    assert!(get_retain_bodies(&host)[0].contains(r#""[user] Fix the build.""#));
}

#[test]
fn a_new_server_receives_nothing_that_was_meant_for_the_old_one() {
    let (mut host, response) = start_switchable_host((503, Value::Null));
    complete_turn(&mut host, "first");
    host.save_setting("hindsight.apiUrl", "http://second.invalid");
    host.requests.clear();
    response.replace(create_success());
    complete_turn(&mut host, "second");
    host.advance_time(10 * MINUTE);
    let requests = json!(host.get_requests("SendHttpRequest")).to_string();
    assert!(requests.contains("[user] second") && !requests.contains("first") && !requests.contains("fake.invalid"));
}

#[test]
fn a_slow_disk_does_not_prevent_the_final_batch() {
    let (mut host, _) = start_switchable_host(create_success());
    host.script_effect("WriteFile", |_| Response::ok(()).with_delay(Duration::from_millis(300)));
    for timestamp_ms in 0..8 {
        host.start_hook("memory.message", json!({ "isFromUser": true, "text": "hello", "timestampMs": timestamp_ms }));
    }
    host.call_hook("session.shutdown", ());
    assert_eq!(get_retain_bodies(&host).len(), 1);
}

#[test]
fn messages_of_an_abandoned_branch_are_not_sent() {
    let (mut host, _) = start_switchable_host(create_success());
    send_user_message(&mut host, "kept", 1);
    host.append_entry(json!({ "type": "message", "message": { "role": "user", "timestamp": 1 } }));
    send_user_message(&mut host, "abandoned", 2);
    host.call_hook("session.restore", ());
    host.call_hook("session.shutdown", ());
    assert!(get_retain_bodies(&host)[0].contains(r#""[user] kept""#));
}

#[test]
fn an_environment_secret_is_removed_from_every_request() {
    const SECRET: &str = "correct-horse-battery";
    let settings = json!({ "bankMission": format!("Know {SECRET}") });
    let mut host = start_hindsight_host(settings, Duration::ZERO, |_| create_success());
    // This session does not know that the value is a secret, and crashes before it sends the message.
    send_user_message(&mut host, &format!("earlier {SECRET}"), 1);
    host.now += MINUTE;
    host.info.env.insert("DEPLOY_TOKEN".into(), SECRET.into());
    host.start_session();
    submit_prompt(&mut host, &format!("query {SECRET}"));
    complete_turn(&mut host, &format!("turn {SECRET}"));
    retain_with_context(&mut host, &format!("fact {SECRET}"), &format!("context {SECRET}"));
    host.advance_time(MINUTE);
    let requests = json!(host.get_requests("SendHttpRequest")).to_string();
    for word in ["Know", "earlier", "query", "turn", "fact", "context"] {
        assert!(requests.contains(&format!("{word} [redacted]")), "{word}");
    }
    assert!(!requests.contains(SECRET));
}
