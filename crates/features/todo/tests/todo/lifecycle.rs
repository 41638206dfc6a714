use runtime::Host;
use runtime::testing::{FakeHost, Response};
use serde_json::{Value, json};

use crate::support::{PLAN, create_features, create_host, get_checklist, start_with_list};

fn create_snapshot(version: u64, revision: u64, task: &str) -> Value {
    json!({ "version": version, "revision": revision, "phases": [{ "name": "Tasks", "tasks": [{ "content": task }] }] })
}

#[test]
fn disabled_feature_registers_and_reads_nothing() {
    let mut host = FakeHost::new_started(create_features, json!({}));
    assert!(host.subscriptions.is_empty());
    assert!(host.get_requests("SetTool").is_empty());
    assert_eq!(host.run_command("todo"), ["the todo list is off: turn it on with /optimizer todo on"]);
}

#[test]
fn is_disabled_if_another_todo_tool_exists() {
    let mut host = create_host();
    host.script_effect("FindToolOwner", |_| Response::ok("npm:other"));
    host.start_session();
    assert!(host.get_requests("SetTool").is_empty() && host.subscriptions.is_empty());
    assert_eq!(host.list_summaries(), ["todo: disabled, because a tool named todo already exists, from npm:other"]);
}

#[test]
fn is_disabled_on_oh_my_pi() {
    let mut host = create_host();
    host.info.host = Host::OhMyPi;
    host.start_session();
    assert!(host.get_requests("SetTool").is_empty() && host.subscriptions.is_empty());
}

#[test]
fn restores_the_supported_snapshot_with_the_highest_revision() {
    let mut host = create_host();
    for details in [
        create_snapshot(1, 4, "latest"),
        create_snapshot(1, 3, "older revision"),
        create_snapshot(2, 9, "newer format"),
        json!({ "phases": "another extension" }),
    ] {
        host.append_entry(json!({ "type": "message", "message": { "toolName": "todo", "details": details } }));
    }
    host.start_session();
    assert_eq!(get_checklist(&mut host), "- [>] latest\n");
}

#[test]
fn summary_suffix_holds_the_list_at_the_compaction() {
    let mut host = start_with_list(PLAN);
    host.append_entry(json!({ "type": "compaction" }));
    host.run_command("todo clear");
    let suffix = host.call_hook("todo.getSummarySuffix", 1);
    assert!(suffix.as_str().unwrap().ends_with(PLAN.trim_end()), "{suffix}");

    host.append_entry(json!({ "type": "compaction" }));
    assert_eq!(host.call_hook("todo.getSummarySuffix", 2), "");
}
