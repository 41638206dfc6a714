//! Fake hosts with a scripted model or Hindsight server.

use memory::MemoryFeature;
use runtime::effects::FileInfo;
use runtime::testing::{FakeHost, Response};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

pub(crate) const DAY: Duration = Duration::from_hours(24);
/// Long enough for every background call of one start.
pub(crate) const BACKGROUND_DURATION: Duration = Duration::from_mins(50);
pub(crate) const SUMMARY_FILE: &str = "memory_summary.md";
/// The fake host's initial time.
const SESSION_TIMESTAMP: &str = "2027-01-15T08:00:00.000Z";

pub(crate) fn create_host(settings: Value) -> FakeHost {
    FakeHost::new(|session| vec![Rc::new(MemoryFeature::new(session.clone()))], settings)
}

/// Creates a host with local memory. Its model takes a minute to return `reply(system_prompt, user_message)`.
pub(crate) fn create_local_host(
    mut settings: Value,
    mut reply: impl FnMut(&str, &str) -> String + 'static,
) -> FakeHost {
    settings["backend"] = json!("local");
    let mut host = create_host(json!({ "memory": settings }));
    host.script_effect("FindModel", |input| {
        let (provider, id) = input["name"].as_str().unwrap_or("active/m").split_once('/').unwrap();
        let is_signed_in = provider != "signed-out";
        Response::ok(json!({ "provider": provider, "id": id, "isSignedIn": is_signed_in, "contextWindow": 9000 }))
    });
    host.script_effect("CallModel", move |input| {
        let text = reply(input["systemPrompt"].as_str().unwrap(), input["userMessage"].as_str().unwrap());
        let response = json!({ "text": text, "isTruncated": false, "tokenCount": 1000, "costUsd": 0.01 });
        Response::ok(response).with_delay(Duration::from_mins(1))
    });
    host
}

/// Creates a host with local memory whose model finds `facts` in every session.
pub(crate) fn create_learning_host(facts: &[&str]) -> FakeHost {
    let reply = format_reply(facts);
    create_local_host(json!({}), move |_, _| reply.clone())
}

/// Formats a reply that is valid for both summarization and consolidation.
pub(crate) fn format_reply(facts: &[&str]) -> String {
    json!({ "facts": facts, "drop": [] }).to_string()
}

/// Starts a session after the finished `sessions`, each given as its provider and prompts.
pub(crate) fn start_after_sessions(host: &mut FakeHost, sessions: &[(&str, &[&str])]) {
    let mut listing = Vec::new();
    for (index, (provider, prompts)) in sessions.iter().enumerate() {
        let mut lines = vec![json!({ "type": "session", "id": "old", "cwd": "/work", "timestamp": SESSION_TIMESTAMP })];
        for prompt in *prompts {
            for (role, content) in [("user", *prompt), ("assistant", "ok")] {
                let message = json!({ "role": role, "content": content, "provider": provider, "model": "m" });
                lines.push(json!({ "type": "message", "timestamp": SESSION_TIMESTAMP, "message": message }));
            }
        }
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        let path = format!("/sessions/{index}.jsonl");
        listing.push(FileInfo {
            path: path.clone(),
            real_path: path.clone(),
            is_directory: false,
            is_executable: false,
            size: text.len() as u64,
            modified_ms: host.now.as_millisecond() as f64,
        });
        host.files.insert(path, text);
    }
    // The fake file system has no modification times.
    host.script_effect("ListDirectory", move |input| {
        Response::ok(if input["path"] == "/sessions" { &listing[..] } else { &[] })
    });
    host.branch.clear();
    host.start_session();
}

/// Starts a session after one finished session with `prompts`, and waits for its summary.
pub(crate) fn summarize_prompts(host: &mut FakeHost, prompts: &[&str]) {
    start_after_sessions(host, &[("p", prompts)]);
    host.advance_time(BACKGROUND_DURATION);
}

/// Returns the text of the project's memory file `name`, creating the file if necessary.
pub(crate) fn get_memory_file<'a>(host: &'a mut FakeHost, name: &str) -> &'a mut String {
    host.files.entry(format!("/agent/memories/work-4e3229a1/{name}")).or_default()
}

pub(crate) fn run_tool(host: &mut FakeHost, name: &str, arguments: Value) -> String {
    let output = host.call_hook("tool.run", json!({ "name": name, "id": "1", "arguments": arguments }));
    output["text"].as_str().unwrap().to_owned()
}

pub(crate) fn retain_fact(host: &mut FakeHost, content: &str) -> String {
    run_tool(host, "retain", json!({ "items": [{ "content": content }] }))
}

pub(crate) fn retain_with_context(host: &mut FakeHost, content: &str, context: &str) -> String {
    run_tool(host, "retain", json!({ "items": [{ "content": content, "context": context }] }))
}

/// Submits `text`, saves the recall message as Pi does, and returns its content.
pub(crate) fn submit_prompt(host: &mut FakeHost, text: &str) -> Option<String> {
    let mut message = host.call_hook("memory.prompt", json!({ "text": text }));
    let content = message["content"].as_str()?.to_owned();
    message["type"] = json!("custom_message");
    host.append_entry(message);
    Some(content)
}

/// Runs `command` and returns the summary and report lines of its reply.
pub(crate) fn run_report(host: &mut FakeHost, command: &str) -> String {
    host.run_command(command);
    let notice = *host.notices().last().unwrap();
    let lines = notice["details"]["report"].as_array().into_iter().flatten();
    [&notice["summary"]].into_iter().chain(lines).map(|line| line.as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

/// The status and body of a response.
pub(crate) type ServerResponse = (u16, Value);

/// Starts a host with Hindsight memory and extra `settings`. Its server returns `respond(url)` after `latency`.
pub(crate) fn start_hindsight_host(
    settings: Value,
    latency: Duration,
    respond: impl Fn(&str) -> ServerResponse + 'static,
) -> FakeHost {
    let mut hindsight = json!({ "apiUrl": "http://fake.invalid", "retainEveryNTurns": 1 });
    hindsight.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    let mut host = create_host(json!({ "memory": { "backend": "hindsight" }, "hindsight": hindsight }));
    host.script_effect("SendHttpRequest", move |input| {
        let (status, body) = respond(input["url"].as_str().unwrap());
        Response::ok(json!({ "status": status, "body": body.to_string() })).with_delay(latency)
    });
    host.start_session();
    host
}

/// Starts a host whose server returns the current value of the returned cell, initially `response`, to every request.
pub(crate) fn start_switchable_host(response: ServerResponse) -> (FakeHost, Rc<RefCell<ServerResponse>>) {
    let response = Rc::new(RefCell::new(response));
    let current = response.clone();
    (start_hindsight_host(json!({}), Duration::from_millis(5), move |_| current.borrow().clone()), response)
}

/// Returns a response that is a valid success for every endpoint.
pub(crate) fn create_success() -> ServerResponse {
    (200, json!({ "success": true, "status": "completed", "results": [], "items": [], "total": 0 }))
}

pub(crate) fn send_user_message(host: &mut FakeHost, text: &str, timestamp_ms: i64) {
    host.call_hook("memory.message", json!({ "isFromUser": true, "text": text, "timestampMs": timestamp_ms }));
}

pub(crate) fn complete_turn(host: &mut FakeHost, text: &str) {
    send_user_message(host, text, 1);
    host.call_hook("memory.runSettled", ());
}

/// Returns the body of each retain request so far.
pub(crate) fn get_retain_bodies(host: &FakeHost) -> Vec<&str> {
    let requests = host.get_requests("SendHttpRequest").into_iter();
    let retains = requests.filter(|request| request["url"].as_str().unwrap().ends_with("/memories"));
    retains.map(|request| request["body"].as_str().unwrap()).collect()
}

pub(crate) fn find_outbox_path(host: &FakeHost) -> Option<&String> {
    host.files.keys().find(|path| path.contains("/outbox/"))
}
