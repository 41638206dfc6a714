use std::time::Duration;

use runtime::testing::Response;
use runtime::{Host, UiMode};
use serde_json::{Value, json};

use crate::support::{MODEL_LATENCY, complete_run, create_host, script_model, settle_run, start_enabled_host};

#[test]
fn keys_accept_dismiss_or_ignore_a_visible_suggestion() {
    for (key, accepts_tab, display_ms, expected_submit, is_released) in [
        ("right", false, 0, Some(false), true),
        ("enter", false, 499, None, false),
        ("enter", false, 500, Some(true), true),
        ("tab", false, 900, None, true),
        ("tab", true, 0, Some(false), true),
        ("escape", true, 900, None, true),
        ("erase", true, 900, None, true),
        ("text", true, 900, None, true),
        ("other", true, 900, None, false),
    ] {
        let mut host = create_host(json!({ "enabled": true, "acceptTab": accepts_tab }), "main/large");
        host.start_session();
        settle_run(&mut host, "Fixed.");
        host.advance_time(MODEL_LATENCY + Duration::from_millis(display_ms));
        let expected = expected_submit.map(|submit| json!({ "text": "Run the tests", "shouldSubmit": submit }));
        assert_eq!(host.call_hook("suggest.key", key), json!(expected), "{key}");
        assert_eq!(host.get_requests("ReleaseEditor").len(), usize::from(is_released), "{key}");
    }
}

#[test]
fn enter_does_not_submit_an_approval_of_an_irreversible_action() {
    let mut host = start_enabled_host();
    script_model(&mut host, MODEL_LATENCY, json!({ "text": "yes" }));
    settle_run(&mut host, "Shall I delete the backup?");
    host.advance_time(Duration::from_secs(5));
    assert_eq!(host.call_hook("suggest.key", "enter"), json!({ "text": "yes", "shouldSubmit": false }));
}

#[test]
fn dismissal_cancels_a_pending_call() {
    for (hook, input) in
        [("suggest.key", json!("text")), ("suggest.dismiss", Value::Null), ("session.restore", Value::Null)]
    {
        let mut host = start_enabled_host();
        settle_run(&mut host, "Fixed.");
        host.advance_time(MODEL_LATENCY / 2);
        assert_eq!(host.call_hook("suggest.key", "right"), Value::Null);
        host.call_hook(hook, input);
        host.advance_time(Duration::from_secs(60));
        assert_eq!(host.get_requests("CallModel").len(), 1, "{hook}");
        assert!(host.get_requests("ShowSuggestion").is_empty() && host.notices().is_empty(), "{hook}");
    }
}

#[test]
fn newer_run_replaces_a_pending_call() {
    let mut host = start_enabled_host();
    settle_run(&mut host, "Fixed.");
    host.advance_time(MODEL_LATENCY / 2);
    script_model(&mut host, MODEL_LATENCY, json!({ "text": "commit it" }));
    complete_run(&mut host);
    let suggestions = host.get_requests("ShowSuggestion");
    assert_eq!(suggestions.len(), 1);
    assert_eq!(suggestions[0]["text"], "commit it");
}

#[test]
fn makes_no_call_while_the_editor_is_in_use() {
    let mut host = start_enabled_host();
    host.script_effect("WatchEditor", |_| Response::ok(false));
    complete_run(&mut host);
    assert!(host.get_requests("CallModel").is_empty());
}

#[test]
fn warns_once_about_consecutive_failures() {
    for (latency, overrides, cause) in [
        (MODEL_LATENCY, json!({ "error": "401 for token=a1b2c3d4" }), "401 for token=[redacted]"),
        (
            MODEL_LATENCY,
            json!({ "isTruncated": true }),
            "the reply exceeded the token limit; increase suggestions.maxTokens",
        ),
        (Duration::from_secs(31), json!({}), "no response within 30 seconds"),
    ] {
        let mut host = start_enabled_host();
        script_model(&mut host, latency, overrides);
        complete_run(&mut host);
        complete_run(&mut host);
        assert_eq!(host.list_summaries(), [format!("suggestions: main/large failed: {cause}")]);
        assert!(host.get_requests("ShowSuggestion").is_empty());
    }
}

#[test]
fn subscribes_only_in_the_terminal_of_pi() {
    for (mode, host_program, is_subscribed) in [
        (UiMode::Tui, Host::Pi, true),
        (UiMode::Rpc, Host::Pi, false),
        (UiMode::Json, Host::Pi, false),
        (UiMode::Print, Host::Pi, false),
        (UiMode::Tui, Host::OhMyPi, false),
    ] {
        let mut host = create_host(json!({ "enabled": true }), "main/large");
        host.info.mode = mode;
        host.info.host = host_program;
        host.start_session();
        assert_eq!(host.subscriptions.contains("suggest.events"), is_subscribed, "{mode:?} {host_program:?}");
    }
}

#[test]
fn metric_sums_stored_and_new_calls() {
    let mut host = start_enabled_host();
    assert!(host.session().collect_metrics().is_empty());
    for kind in ["suggestion", "memory"] {
        host.append_entry(
            json!({ "type": "usage", "kind": kind, "usage": { "totalTokens": 600, "cost": { "total": 0.001 } } }),
        );
    }
    host.start_session();
    complete_run(&mut host);
    let (_, metric) = &host.session().collect_metrics()[0];
    assert_eq!(metric.value, "$0.0030 for 2 calls, 1.5k tokens");
    assert_eq!(metric.saved_tokens, Some(-1500));
    assert_eq!(metric.saved_usd, Some(-0.003));
}
