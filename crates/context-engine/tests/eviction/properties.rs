//! Invariants of seeded random sessions, for each rule about reasoning.

use crate::session::{ScriptedCall, Session, create_model, create_source};
use context_engine::expand::OriginalCall;
use context_engine::{Engine, get_original_text};
use fastrand::Rng;
use serde_json::json;
use std::time::Duration;
use transcript::{Block, Message, Role};

const SEED_COUNT: u64 = 3;
const STEP_COUNT: usize = 50;
const MODELS: [(&str, &str); 5] = [
    ("claude-opus-5-5", "anthropic-messages"),
    ("claude-sonnet-5", "anthropic-messages"),
    ("gpt-6.2-sol", "openai-responses"),
    ("gpt-6.1-sol", "openai-responses"),
    ("deepseek-v4-pro", "openai-completions"),
];

fn create_random_call(rng: &mut Rng) -> ScriptedCall {
    let path = format!("f{}.rs", rng.u32(0..12));
    let name = format!("v{}", rng.u32(..));
    match rng.u32(0..7) {
        0 | 1 => ScriptedCall("read", json!({ "path": path }), create_source(&path, 60)),
        2 => ScriptedCall("write", json!({ "path": path, "content": create_source(&name, 30) }), "Done.".into()),
        3 => ScriptedCall("edit", json!({ "path": path, "oldText": "a", "newText": name }), "Done.".into()),
        4 => ScriptedCall("bash", json!({ "command": name }), create_source(&name, rng.usize(0..300))),
        5 => ScriptedCall("bash", json!({ "command": name }), "错误\nCommand exited with code 1".into()),
        _ => ScriptedCall("todo", json!({ "op": name }), create_source(&name, 5)),
    }
}

fn apply_random_event(session: &mut Session, rng: &mut Rng) {
    let request = session.get_request_context();
    match rng.u32(0..30) {
        0..3 => session.start_next_run(),
        3 => session.advance_clock(Duration::from_hours(2), true),
        4 => session.engine.plan_prune(&request).into_iter().for_each(|batch| session.save_batch(batch)),
        5 => {
            let id = format!("c{}_0", rng.usize(0..=session.request_count));
            session.engine.plan_restore(Some(&id), &request).into_iter().for_each(|batch| session.save_batch(batch));
        }
        _ => {}
    }
}

fn list_stored_messages(session: &Session) -> Vec<&Message> {
    session.entries.iter().filter_map(|entry| entry.message()).collect()
}

fn remove_reasoning(message: &Message) -> Vec<Block> {
    message.content.iter().filter(|block| !matches!(block, Block::Thinking(_))).cloned().collect()
}

fn assert_request_is_valid(session: &Session) {
    let messages = session.project_messages();
    let stored = list_stored_messages(session);
    let mut pending_calls = Vec::new();
    for message in &messages {
        if message.role == Role::ToolResult {
            assert_eq!(pending_calls.remove(0), (&*message.tool_call_id, &*message.name));
            continue;
        }
        assert_eq!(pending_calls, [], "every call has a result");
        pending_calls = message.calls().map(|(id, tool, _)| (id, tool)).collect();
        let Some(first_call) = message.calls().next() else { continue };
        let original = stored.iter().find(|original| original.calls().next() == Some(first_call));
        let original = original.expect("the first call is unmodified");
        match session.model.api.as_str() {
            "openai-responses" => assert!(original.content.starts_with(&message.content)),
            "openai-completions" => assert_eq!(message.content[0], original.content[0]),
            _ => {}
        }
    }
    assert_eq!(pending_calls, []);
    if session.model.api == "anthropic-messages" {
        let list_reasoning =
            |message: &Message| message.content.first().filter(|block| matches!(block, Block::Thinking(_))).cloned();
        let all_reasoning: Vec<_> = stored.iter().copied().filter_map(list_reasoning).collect();
        assert!(all_reasoning.ends_with(&messages.iter().filter_map(list_reasoning).collect::<Vec<_>>()), "no gap");
    }
}

fn assert_text_and_recent_steps_are_kept(session: &Session) {
    let context = session.get_context_text();
    let stored = list_stored_messages(session);
    for message in stored.iter().filter(|message| message.role != Role::ToolResult) {
        assert!(context.contains(&*message.text()));
    }
    for location in session.engine.list_hidden_calls().filter(|location| location.is_evicted) {
        let is_todo = session.get_stored_message(location.result_entry.as_ref().unwrap()).name == "todo";
        assert!(is_todo || context.contains(&format!("#{} ", location.marker_id)), "every evicted call has a line");
    }
    let response_indexes = (0..stored.len()).filter(|&index| stored[index].role == Role::Assistant);
    let recent = &stored[response_indexes.rev().take(6).last().unwrap_or_default()..];
    for (original, sent) in recent.iter().rev().zip(session.project_messages().iter().rev()) {
        assert!(remove_reasoning(original) == remove_reasoning(sent) || sent.text() == get_original_text(original));
    }
}

fn assert_every_call_expands(session: &Session) {
    for result in list_stored_messages(session).into_iter().filter(|message| message.role == Role::ToolResult) {
        let marker_id = session.engine.find_call(&result.tool_call_id).unwrap().marker_id;
        let location = session.engine.find_call(&marker_id.to_string()).unwrap();
        let response = session.get_stored_message(&location.call_entry);
        let stored_result = session.get_stored_message(location.result_entry.as_ref().unwrap());
        let text = OriginalCall::new(&location, response, Some(stored_result)).format_whole();
        assert!(text.contains(&*get_original_text(result)));
        let (_, _, arguments) = response.calls().find(|(id, ..)| *id == result.tool_call_id).unwrap();
        assert!(arguments.as_object().unwrap().values().all(|value| text.contains(value.as_str().unwrap())));
    }
}

fn assert_full_restore_returns_the_originals(session: &mut Session) {
    session.run_restore(None);
    let stored = list_stored_messages(session);
    let messages = session.project_messages();
    assert_eq!(messages.len(), stored.len());
    for (sent, original) in messages.iter().zip(stored) {
        match sent.role {
            Role::ToolResult => assert_eq!(sent.text(), get_original_text(original)),
            _ => assert_eq!(remove_reasoning(sent), remove_reasoning(original)),
        }
    }
}

#[test]
fn random_sessions_stay_valid_and_lose_nothing() {
    for (model_index, (model_id, api)) in (0..).zip(MODELS) {
        for seed in model_index * SEED_COUNT..(model_index + 1) * SEED_COUNT {
            println!("{model_id}, seed {seed}");
            let mut rng = Rng::with_seed(seed);
            let mut session = Session::with_model(create_model(model_id, api));
            session.budget_tokens = if rng.bool() { 12_000 } else { 0 };
            for index in 0..STEP_COUNT {
                apply_random_event(&mut session, &mut rng);
                let text = if rng.bool() { format!("Note {index}.") } else { String::new() };
                let calls = (0..rng.usize(1..4)).map(|_| create_random_call(&mut rng)).collect();
                session.run_step(&text, calls);
                assert_request_is_valid(&session);
                assert_text_and_recent_steps_are_kept(&session);
            }
            assert!(!session.list_digests().is_empty());
            assert_every_call_expands(&session);

            let mut resumed = Engine::default();
            session.entries.iter().for_each(|entry| resumed.observe_entry(entry));
            assert_eq!(resumed.get_savings(), session.engine.get_savings());
            assert_full_restore_returns_the_originals(&mut session);
            assert_request_is_valid(&session);
        }
    }
}
