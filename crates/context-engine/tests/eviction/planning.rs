//! When a batch is made, and what it costs.

use crate::session::{Session, create_model, create_source};
use context_engine::{BatchReason, Breakpoint};
use serde_json::json;
use std::time::Duration;
use transcript::EntryKind;

fn create_binding_session() -> Session {
    Session::with_model(create_model("claude-opus-5-5", "anthropic-messages"))
}

#[test]
fn long_session_saves_what_the_estimate_reports() {
    let mut baseline = Session::without_automatic_eviction();
    baseline.read_files(120);
    let mut session = Session::new();
    session.read_files(120);
    let saved_percent = 100.0 - 100.0 * session.total_usd / baseline.total_usd;
    assert!(saved_percent > 50.0, "{saved_percent}");
    assert!((session.engine.get_savings().get_percent() - saved_percent).abs() < 2.0);
    assert!((5..20).contains(&session.batches.len()));
}

#[test]
fn cheaper_cache_reads_cause_fewer_batches() {
    let count_batches = |read_price| {
        let mut session = Session::new();
        session.model.cost.base.cache_read = read_price;
        session.read_files(80);
        session.batches.len()
    };
    assert!(count_batches(0.02) < count_batches(0.2));
}

#[test]
fn later_batches_leave_earlier_digests_unchanged() {
    let mut session = Session::new();
    let mut previous_digests = Vec::new();
    for _ in 0..80 {
        session.read_files(1);
        let digests = session.list_digests();
        assert!(digests.starts_with(&previous_digests));
        previous_digests = digests;
    }
    assert!(previous_digests.len() > 2);
}

#[test]
fn file_that_is_no_longer_in_use_is_evicted_without_losing_a_digest_line() {
    let mut session = Session::new();
    session.read_files(25);
    session.call_tool("read", json!({ "path": "a" }), &create_source("used", 400));
    for index in 0..40 {
        session.call_tool("edit", json!({ "path": "a", "oldText": index, "newText": "x" }), "Done.");
        session.read_files(1);
    }
    assert!(session.get_context_text().contains("used_200"));
    session.read_files(40);
    let context = session.get_context_text();
    assert!(!context.contains("used_200"));
    for location in session.engine.list_hidden_calls() {
        assert!(context.contains(&format!("#{} ", location.marker_id)));
    }
}

#[test]
fn breakpoints_mark_the_old_and_the_new_frontier() {
    let mut session = create_binding_session();
    for _ in 0..2 {
        session.read_files(25);
        session.start_next_run();
        session.read_files(1);
    }
    let [(_, first), (_, second)] = &session.batches[..] else { panic!("expected two batches") };
    let create_breakpoint = |call_id: &str, is_on_prompt| Breakpoint { call_id: call_id.into(), is_on_prompt };
    assert_eq!(first.record.breakpoints, [create_breakpoint("c0_0", true), create_breakpoint("c0_0", false)]);
    let frontier = session.get_stored_message(second.record.frontier.as_ref().unwrap());
    assert_eq!(
        second.record.breakpoints,
        [create_breakpoint("c0_0", false), create_breakpoint(&frontier.tool_call_id, false)]
    );
}

#[test]
fn cold_cache_is_used_immediately_and_counted_as_a_saving() {
    let mut session = Session::new();
    session.read_files(10);
    session.advance_clock(Duration::from_hours(2), true);
    session.read_files(1);
    assert_eq!(session.list_batch_reasons(), [BatchReason::CacheCold]);
    assert!(session.engine.get_savings().get_percent() > 10.0);
}

#[test]
fn model_switch_counts_as_a_cold_cache() {
    let mut session = Session::new();
    session.read_files(10);
    session.model.id = "other".into();
    session.read_files(1);
    assert_eq!(session.list_batch_reasons(), [BatchReason::CacheCold]);
}

#[test]
fn virtual_model_does_not_count_as_a_switch() {
    let mut session = Session::without_automatic_eviction();
    session.append_entry(EntryKind::ModelChange { provider: "p".into(), model: "router".into() });
    session.read_files(10);
    session.send_prompt("Continue.");
    session.model.id = "router".into();
    let batch = session.engine.plan_eviction(&session.get_request_context());
    assert_ne!(batch.and_then(|batch| batch.record.reason), Some(BatchReason::CacheCold));
}

#[test]
fn refreshed_or_long_lived_cache_is_not_assumed_cold() {
    let mut session = Session::new();
    session.model.prompt_cache.short = Some(300.0);
    session.read_files(2);
    session.advance_clock(Duration::from_mins(10), false);
    session.read_files(8);
    session.advance_clock(Duration::from_mins(20), false);
    session.read_files(1);
    session.advance_clock(Duration::from_hours(2), false);
    let (provider, model, usage) = Default::default();
    session.append_entry(EntryKind::Usage { kind: "cache_warm".into(), provider, model, usage });
    session.read_files(1);
    assert!(!session.list_batch_reasons().contains(&BatchReason::CacheCold));
}

#[test]
fn provider_without_a_cache_is_detected() {
    let mut session = Session::new();
    session.has_cache = false;
    session.read_files(12);
    assert_eq!(session.list_batch_reasons()[0], BatchReason::NoCache);
}

#[test]
fn no_batch_follows_an_expand_call() {
    let mut session = Session::without_automatic_eviction();
    session.read_files(40);
    assert!(session.engine.plan_eviction(&session.get_request_context()).is_some());
    session.call_tool("expand", json!({ "id": "c0_0" }), "text");
    assert!(session.engine.plan_eviction(&session.get_request_context()).is_none());
}

#[test]
fn binding_model_is_edited_in_a_run_only_for_50_000_tokens() {
    let mut session = create_binding_session();
    session.read_files(40);
    session.start_next_run();
    session.read_files(70);
    let [(between_runs, _), (_, mid_run)] = &session.batches[..] else { panic!("expected two batches") };
    assert_eq!(*between_runs, 41);
    assert!(mid_run.record.tokens_before - mid_run.record.tokens_after >= 50_000);
    assert!(mid_run.record.discards_reasoning);
}

#[test]
fn retrievals_count_expands_and_repeated_reads() {
    let mut session = Session::without_automatic_eviction();
    session.read_files(10);
    session.run_prune();
    session.call_tool("expand", json!({ "id": "c0_0" }), "text");
    for name in ["file1", "file9"] {
        session.call_tool("read", json!({ "path": name }), &create_source(name, 80));
    }
    let counts = session.engine.get_retrieval_counts();
    assert_eq!((counts.expand_count, counts.repeat_count), (1, 1));
}
