//! The cost of each scenario.

use crate::recorder::*;
use context_engine::TOOL_TOKENS;
use replay::{CostBasis, MessageChange, ReplayAnalyzer, SavingsReport, Scenario};
use serde_json::{Value, json};
use transcript::estimate_tokens;

#[test]
fn a_session_without_tool_calls_pays_only_for_the_expand_definition() {
    let mut session = Recorder::new("m");
    let SavingsReport { bill, kinds, actions, .. } = session.add_turns(5).replay_session();
    let head_price = WRITE_PRICE + 4.0 * READ_PRICE;
    assert_within(bill.usd.recorded, session.spent_usd, 0.0);
    assert_within(bill.usd.off, session.spent_usd, 0.0);
    assert_within(bill.usd.deep, session.spent_usd + TOOL_TOKENS * head_price, 0.0);
    assert_eq!(kinds[0].kind, "System prompt, tools");
    assert_within(kinds[0].cost.off, HEAD_TOKENS * head_price, 0.001);
    assert!(actions.is_empty());
}

#[test]
fn compression_saves_one_write_and_all_later_reads_in_provider_tokens() {
    for token_scale in [0.8, 1.0, 1.4] {
        let mut session = Recorder { token_scale, ..Recorder::new("m") };
        session.add_prompt("Read these.");
        for path in ["beta", "gamma", "alpha", "delta", "alpha"] {
            session.add_read(path);
        }
        let bill = session.add_turns(6).replay_session().bill;
        let hidden_tokens = estimate_tokens(&generate_file("alpha")) as f64 * token_scale;
        let expected =
            hidden_tokens * (WRITE_PRICE + 5.0 * READ_PRICE) - TOOL_TOKENS * (WRITE_PRICE + 10.0 * READ_PRICE);
        assert_within(bill.usd.off - bill.usd.lean, expected, 0.06);
    }
}

#[test]
fn quoting_an_evicted_line_is_charged_an_expand() {
    let replay_edit = |old_text| {
        let mut session = record_stale_reads("m");
        session.add_prompt("Edit it.");
        session.add_edit("alpha", old_text);
        session.add_turns(1).replay_session().bill
    };
    let never_seen = replay_edit("beta_7 = compute(8, ");
    let evicted = replay_edit("alpha_7 = compute(7, ");
    assert_eq!([never_seen.expands.deep, evicted.expands.lean, evicted.expands.deep], [0.0, 0.0, 1.0]);
    assert!(evicted.usd.deep - never_seen.usd.deep > estimate_tokens(&generate_file("alpha")) as f64 * WRITE_PRICE);
}

#[test]
fn a_compaction_is_billed_and_removes_its_entries_in_every_format_version() {
    let mut session = record_stale_reads("m");
    let line_number = session.lines.len();
    let first_kept = session.add_prompt("Continue.");
    let usage = session.bill_usage(0.0, 9000.0, 500.0);
    session.add_entry(
        json!({ "type": "compaction", "summary": "So far.", "firstKeptEntryId": first_kept, "usage": usage }),
    );
    session.branch.context_tokens = HEAD_TOKENS + 14.0;
    session.branch.cached_tokens = HEAD_TOKENS;
    let report = session.add_turns(2).replay_session();
    assert_within(report.bill.usd.off, session.spent_usd, 0.0);
    let timeline = &report.sessions[0].timeline;
    assert_eq!(timeline.deep[63], timeline.off[63] + TOOL_TOKENS as usize);
    assert!(report.kinds.iter().any(|kind| kind.kind == "Summaries" && kind.cost.deep > 9000.0 * WRITE_PRICE));

    for entry in session.lines.iter_mut().filter_map(Value::as_object_mut) {
        entry.retain(|key, _| !["id", "parentId", "version", "firstKeptEntryId"].contains(&key.as_str()));
    }
    session.lines[line_number + 1]["firstKeptEntryIndex"] = json!(line_number);
    assert_within(session.replay_session().bill.usd.deep, report.bill.usd.deep, 0.0);
}

fn replay_single_request(usage: Value, prices: Value) -> SavingsReport {
    let mut session = Recorder::new(CLAUDE);
    session.add_turns(1).lines[2]["message"]["usage"] = usage;
    replay_with_catalog(&[&session.to_text()], json!([{ "provider": "p", "id": CLAUDE, "cost": prices }]))
}

#[test]
fn list_prices_include_one_hour_writes_and_tiers() {
    let tier = json!({ "inputTokensAbove": 200_000, "input": 6, "output": 30, "cacheRead": 0.6, "cacheWrite": 7.5 });
    let prices = json!({ "input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75, "tiers": [tier] });
    for (usage, expected) in [
        (json!({ "cacheWrite": 100_000, "output": 100 }), 0.3765),
        (json!({ "cacheWrite": 100_000, "cacheWrite1h": 100_000, "output": 100 }), 0.6015),
        (json!({ "cacheWrite": "100000", "cacheWrite1h": "100000", "output": "100" }), 0.6015),
        (json!({ "cacheWrite": 300_000, "output": 100 }), 2.253),
    ] {
        let report = replay_single_request(usage, prices.clone());
        assert_within(report.bill.usd.recorded, expected, 0.0);
        assert_within(report.bill.usd.off, expected, 0.0);
        assert_eq!((report.bill.list_priced_requests, report.basis), (1, CostBasis::Usd));
    }
}

#[test]
fn a_request_without_prices_has_a_cost_but_no_amount() {
    let report = replay_single_request(json!({ "input": 1_000_000 }), json!({}));
    assert_eq!((report.bill.usd.recorded, report.basis), (0.0, CostBasis::Cost));
    assert_within(report.bill.cost.recorded, 3.0, 0.0);
}

#[test]
fn hidden_reasoning_is_charged_for_as_long_as_the_model_retains_it() {
    let get_reasoning_cost = |model| {
        let mut session = Recorder { reasoning_tokens: 1000.0, ..Recorder::new(model) };
        let report = session.add_turns(3).replay_session();
        report.kinds.iter().find(|kind| kind.kind == "Reasoning").unwrap().usd.recorded
    };
    let output_cost = 3000.0 * OUTPUT_PRICE;
    assert_within(get_reasoning_cost(CLAUDE), output_cost + 2000.0 * WRITE_PRICE + 1000.0 * READ_PRICE, 0.01);
    assert_within(get_reasoning_cost("claude-haiku-4-5"), output_cost, 0.01);
}

#[test]
fn the_inspector_shows_digests_and_the_sizes_of_the_largest_items() {
    let session = Recorder { token_scale: 1.3, ..record_stale_reads("m") };
    let mut analyzer = ReplayAnalyzer::default();
    load_file(&mut analyzer, &session.to_text());
    while analyzer.replay_slice_until(61) {}
    let lean = analyzer.compare_messages(Scenario::Lean);
    let deep = analyzer.compare_messages(Scenario::Deep);
    assert!(lean.iter().all(|message| message.change == MessageChange::Unchanged));
    assert_eq!((deep.len(), deep[2].kind, &deep[2].original), (124, "File reads", &generate_file("alpha")));
    assert!(deep.iter().any(|message| message.change == MessageChange::Evicted && message.sent_tokens == 0));
    let digest = deep.iter().find(|message| message.change == MessageChange::Digest).unwrap();
    assert!(digest.sent.as_ref().unwrap().contains("read alpha"));

    let largest = &session.replay_session().sessions[0].largest[0];
    let message = deep.iter().find(|message| message.entry_index == Some(largest.entry_index)).unwrap();
    assert_eq!(message.original_tokens, largest.tokens);
    assert_eq!(largest.request + largest.times_sent, 62);
}
