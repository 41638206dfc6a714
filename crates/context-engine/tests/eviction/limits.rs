//! The context window, price tiers, `context.budget` and compaction.

use crate::session::{RESERVE_TOKENS, Session, create_model, create_source};
use context_engine::{BatchReason, Replacement};
use providers::PriceTier;
use serde_json::json;
use transcript::UsageBreakdown;

/// Creates a session in which only a limit causes a batch, because it is one run of under 50,000 tokens.
fn create_session() -> Session {
    Session::with_model(create_model("claude-haiku-5-5", "anthropic-messages"))
}

#[test]
fn prompt_stays_below_the_compaction_threshold() {
    let mut session = create_session();
    session.model.context_window = (RESERVE_TOKENS + 25_000) as f64;
    for _ in 0..60 {
        session.read_files(1);
        assert!(session.engine.predict_prompt_tokens() < 25_000);
    }
    assert_eq!(session.list_batch_reasons(), [BatchReason::Window; 3]);
}

#[test]
fn compaction_is_kept_if_eviction_cannot_replace_it() {
    let mut session = Session::without_automatic_eviction();
    session.read_files(20);
    session.model.context_window = (RESERVE_TOKENS + 15_000) as f64;
    assert!(session.engine.plan_eviction_for_window(&session.get_request_context()).is_some());
    session.model.context_window = (RESERVE_TOKENS + 8000) as f64;
    assert!(session.engine.plan_eviction_for_window(&session.get_request_context()).is_none());
}

#[test]
fn prompt_stays_below_an_expensive_price_tier() {
    let mut session = create_session();
    let prices = UsageBreakdown { input: 5.0, output: 25.0, cache_read: 0.5, cache_write: 6.25 };
    session.model.cost.tiers.push(PriceTier { input_tokens_above: 25_000.0, prices });
    session.read_files(30);
    assert_eq!(session.list_batch_reasons(), [BatchReason::PriceTier]);
}

#[test]
fn unreachable_budget_does_not_cause_a_batch_on_every_request() {
    let mut session = create_session();
    session.budget_tokens = 1000;
    session.read_files(31);
    assert_eq!(session.list_batch_reasons(), [BatchReason::Budget; 6]);
}

#[test]
fn summarizer_receives_the_newest_originals_that_fit() {
    let mut session = Session::without_automatic_eviction();
    session.read_files(16);
    session.run_prune();
    let first_kept = session.engine.find_call("c12_0").unwrap().call_entry;
    let list_original_calls = |max_tokens| {
        let edits = session.engine.plan_summary_input(&first_kept, max_tokens);
        let originals = edits.iter().filter(|edit| edit.replacement == Replacement::Original);
        let call_ids = originals.map(|edit| session.get_stored_message(&edit.target).tool_call_id.clone());
        call_ids.filter(|id| !id.is_empty()).collect::<Vec<_>>()
    };
    assert_eq!(list_original_calls(100_000).len(), 10);
    assert_eq!(list_original_calls(4000), ["c9_0", "c8_0"]);
    let edits = session.engine.plan_summary_input(&first_kept, 4000);
    assert!(
        edits.iter().any(|edit| matches!(&edit.replacement, Replacement::Text(text) if text.contains("read file0")))
    );
}

#[test]
fn reference_never_outlives_its_source() {
    let source = create_source("a", 200);
    let mut session = Session::without_automatic_eviction();
    session.call_tool("read", json!({ "path": "a.rs" }), &source);
    session.read_files(8);
    session.call_tool("bash", json!({ "command": "cat a.rs" }), &source);
    session.read_files(4);
    assert_eq!(session.get_context_text().matches(&source).count(), 1, "the second result is a reference");
    session.run_prune();
    assert!(session.get_context_text().contains(&source));

    session.compact_before("c9_0");
    assert!(!session.get_context_text().contains(&source));
    session.save_batch(session.engine.plan_reference_repair(&session.get_request_context()).unwrap());
    assert!(session.get_context_text().contains(&source));
    assert!(session.engine.plan_reference_repair(&session.get_request_context()).is_none());
}

#[test]
fn compacted_calls_can_still_be_found() {
    let mut session = Session::new();
    session.read_files(30);
    let location = session.engine.find_call("c3_0").unwrap();
    session.compact_before("c28_0");
    session.call_tool("edit", json!({ "path": "file3", "oldText": "a", "newText": "b" }), "Done.");
    assert_eq!(session.engine.find_call(&format!("#{}", location.marker_id)).as_ref(), Some(&location));
    assert_eq!(session.engine.list_hidden_calls().count(), 28);
    assert!(session.engine.is_file_changed(&location));
}
