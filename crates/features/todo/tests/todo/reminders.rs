use runtime::UiMode;
use runtime::testing::FakeHost;
use serde_json::{Value, json};

use crate::support::{call_tool, create_host, start_with_list};

/// Returns the state of a normal run, with the fields of `overrides` replaced.
fn create_run_state(overrides: Value) -> Value {
    let mut run = json!({ "isAborted": false, "willContinue": false, "activeTools": ["todo"] });
    run.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
    run
}

fn start_with_open_tasks(mode: UiMode) -> FakeHost {
    let mut host = create_host();
    host.info.mode = mode;
    host.start_session();
    call_tool(&mut host, json!({ "op": "init", "items": ["Parse", "Emit"] }));
    host
}

/// Calls `hook` if `subscription` is enabled, as the extension does, and checks that it then unsubscribes.
fn call_if_subscribed(host: &mut FakeHost, subscription: &str, hook: &str, run: &Value) -> Option<Value> {
    let message = host.subscriptions.contains(subscription).then(|| host.call_hook(hook, run));
    assert_eq!(Vec::from_iter(&host.subscriptions), ["todo.events"]);
    message
}

/// Simulates a turn with one tool result, and returns the progress reminder.
fn run_tool_turn(host: &mut FakeHost, tool_name: &str, is_error: bool) -> Option<Value> {
    let run = create_run_state(json!({}));
    host.call_hook("todo.toolEnd", json!({ "toolName": tool_name, "isError": is_error, "run": run }));
    call_if_subscribed(host, "todo.progressReminder", "todo.createProgressReminder", &run)
}

/// Simulates the end of a run, and returns the reminder.
fn end_run(host: &mut FakeHost, reply_text: &str, stop_reason: &str, overrides: Value) -> Option<Value> {
    let run = create_run_state(overrides);
    host.call_hook("todo.runEnd", json!({ "replyText": reply_text, "stopReason": stop_reason, "run": run }));
    call_if_subscribed(host, "todo.reminder", "todo.createReminder", &run)
}

/// Returns the one-based numbers of the `results` that are followed by a progress reminder.
fn find_progress_reminder_indexes(host: &mut FakeHost, results: &[(&str, bool)]) -> Vec<usize> {
    let mut numbers = Vec::new();
    for (index, (tool_name, is_error)) in results.iter().enumerate() {
        if run_tool_turn(host, tool_name, *is_error).is_some() {
            numbers.push(index + 1);
        }
    }
    numbers
}

#[test]
fn reminds_after_twelve_mutations_at_most_twice_per_prompt() {
    let mut host = start_with_open_tasks(UiMode::Tui);
    let results = ["bash", "eval", "edit", "write", "ast_edit"].map(|name| (name, false)).repeat(12);
    assert_eq!(find_progress_reminder_indexes(&mut host, &results), [12, 24]);
    host.call_hook("todo.userMessage", ());
    assert_eq!(find_progress_reminder_indexes(&mut host, &results), [12, 24]);

    host.call_hook("todo.userMessage", ());
    call_tool(&mut host, json!({ "op": "block", "phase": "Tasks" }));
    assert!(find_progress_reminder_indexes(&mut host, &results).is_empty());
}

#[test]
fn reads_and_errors_do_not_change_the_mutation_count() {
    let results = [("read", false), ("grep", false), ("bash", true), ("edit", false)].repeat(12);
    assert_eq!(find_progress_reminder_indexes(&mut start_with_open_tasks(UiMode::Tui), &results), [48]);
}

#[test]
fn any_todo_result_resets_the_mutation_count() {
    for is_error in [false, true] {
        let results = [vec![("bash", false); 11], vec![("todo", is_error)], vec![("bash", false); 12]].concat();
        assert_eq!(find_progress_reminder_indexes(&mut start_with_open_tasks(UiMode::Tui), &results), [24]);
    }
}

#[test]
fn subscribes_for_a_reminder_only_after_a_normal_stop() {
    let mut host = start_with_open_tasks(UiMode::Tui);
    for (reply_text, stop_reason, overrides) in [
        ("Done.", "stop", json!({ "isAborted": true })),
        ("Done.", "stop", json!({ "willContinue": true })),
        ("Done.", "stop", json!({ "activeTools": [] })),
        ("Done.", "error", json!({})),
        ("Done.", "aborted", json!({})),
        ("继续吗", "stop", json!({})),
    ] {
        assert_eq!(end_run(&mut host, reply_text, stop_reason, overrides), None);
    }
    let reminder = end_run(&mut host, "Done.", "stop", json!({})).unwrap();
    let content = reminder["content"].as_str().unwrap();
    assert!(content.contains("approves nothing") && content.contains("- [>] Parse\n- [ ] Emit\n"), "{content}");
    assert_eq!(reminder["details"]["summary"], "todo: 2 tasks still open · reminder 1 of 3 sent to the model");
}

#[test]
fn reminders_require_a_tool_call_in_between_and_are_limited() {
    let mut host = start_with_open_tasks(UiMode::Json);
    for is_expected in [true, true, true, false] {
        assert_eq!(end_run(&mut host, "Done.", "stop", json!({})).is_some(), is_expected);
        assert_eq!(end_run(&mut host, "Done.", "stop", json!({})), None);
        run_tool_turn(&mut host, "read", false);
    }
}

#[test]
fn print_mode_has_no_reminder() {
    assert_eq!(end_run(&mut start_with_open_tasks(UiMode::Print), "Done.", "stop", json!({})), None);
}

#[test]
fn reports_user_edits_once_before_the_next_request() {
    let mut host = start_with_list("- Parse\n- Emit");
    host.run_command("todo done 1");
    host.start_session();
    assert!(host.get_requests("SendTodoMessage").is_empty());

    host.call_hook("todo.beforeRun", ());
    run_tool_turn(&mut host, "read", false);
    let messages = host.get_requests("SendTodoMessage");
    assert_eq!(messages.len(), 1);
    assert!(messages[0]["message"]["content"].as_str().unwrap().ends_with("- [x] Parse\n- [>] Emit"));

    host.append_entry(json!({ "type": "custom_message", "customType": "todo-edit" }));
    host.start_session();
    host.call_hook("todo.beforeRun", ());
    assert_eq!(host.get_requests("SendTodoMessage").len(), 1);
}
