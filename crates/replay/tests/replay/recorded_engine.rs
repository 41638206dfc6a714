//! Sessions that ran with the engine enabled.

use crate::recorder::*;
use context_engine::TOOL_TOKENS;
use serde_json::json;
use transcript::estimate_tokens;

const STUB: &str = "[hidden #123456: lines 1-400]";

/// When a batch's edits are saved, relative to the first request that they apply to.
#[derive(Clone, Copy, PartialEq)]
enum EditTiming {
    BeforeRequest,
    /// As in version 0.1.0.
    AfterRequest,
}

/// Records the same actions with the engine disabled (`None`) or enabled.
fn record_session(timing: Option<EditTiming>) -> Recorder {
    let original = generate_file("alpha");
    let mut session = Recorder::new("m");
    session.add_prompt("Read it.");
    let first_result = session.add_read("alpha");
    session.add_call("read", json!({ "path": "alpha" }), if timing.is_some() { STUB } else { &original });
    if timing.is_some() {
        session.lines.last_mut().unwrap()["message"]["details"] =
            json!({ "optimizer": { "version": 1, "original": original } });
        session.branch.context_tokens += TOOL_TOKENS;
    }
    session.add_turns(10).add_prompt("Continue.");

    let edit = json!({ "type": "context_edit", "targetId": first_result, "replacement": { "content": STUB } });
    if timing.is_some() {
        let data = json!({ "details": { "retired": first_result } });
        session.add_entry(json!({ "type": "custom", "customType": "optimizer-info", "data": data }));
        session.branch.context_tokens -= (estimate_tokens(&original) - estimate_tokens(STUB)) as f64;
        session.branch.cached_tokens = HEAD_TOKENS + TOOL_TOKENS;
    }
    if timing == Some(EditTiming::BeforeRequest) {
        session.add_entry(edit.clone());
    }
    session.add_answer();
    if timing == Some(EditTiming::AfterRequest) {
        session.add_entry(edit);
    }
    session.add_turns(10).add_prompt("Continue.");
    if timing.is_some() {
        session.add_call("expand", json!({ "id": "123456", "lines": "1" }), "let alpha_0");
    }
    session.add_turns(10);
    session
}

#[test]
fn reverting_the_engine_recovers_the_cost_without_it() {
    let disabled = record_session(None);
    let disabled_report = disabled.replay_session();
    assert!(disabled_report.actual.is_none());
    for timing in [EditTiming::BeforeRequest, EditTiming::AfterRequest] {
        let enabled = record_session(Some(timing));
        let bill = enabled.replay_session().bill;
        assert_within(bill.usd.recorded, enabled.spent_usd, 0.0);
        assert_within(bill.usd.off, disabled.spent_usd, 0.005);
        assert_within(bill.usd.lean, disabled_report.bill.usd.lean, 0.005);
        assert_eq!((bill.batches.recorded, bill.expands.recorded, bill.expands.off), (1.0, 1.0, 0.0));
    }
}

#[test]
fn actual_savings_cover_only_the_sessions_that_used_the_engine() {
    let enabled = record_session(Some(EditTiming::BeforeRequest));
    let other = Recorder::new("m").expire_cache(60).add_turns(3).to_text();
    let actual = replay_files(&[&enabled.to_text(), &other]).actual.unwrap();
    assert_eq!((actual.session_count, actual.bill.expands.recorded, actual.repeated_calls), (1, 1.0, 0));
    assert_within(actual.bill.usd.recorded, enabled.spent_usd, 0.0);
}

#[test]
fn repeating_an_evicted_read_is_counted() {
    let mut session = Recorder::new("m");
    session.add_prompt("Read it.");
    let result = session.add_read("alpha");
    let data = json!({ "details": { "retired": result } });
    session.add_turns(8).add_entry(json!({ "type": "custom", "customType": "optimizer-info", "data": data }));
    session.add_entry(json!({ "type": "context_edit", "targetId": result, "replacement": { "content": STUB } }));
    session.add_read("alpha");
    session.add_read("beta");
    assert_eq!(session.replay_session().actual.unwrap().repeated_calls, 1);
}
