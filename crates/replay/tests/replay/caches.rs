//! Cache behavior: the cost of a batch, cache misses, and the one-hour cache.

use crate::recorder::*;
use context_engine::TOOL_TOKENS;
use providers::CacheMissCause;
use replay::{ActionKind, SavingsReport};
use serde_json::json;

#[test]
fn the_first_batch_rewrites_everything_after_the_head() {
    let SavingsReport { bill, sessions, .. } = record_stale_reads(CLAUDE).replay_session();
    let timeline = &sessions[0].timeline;
    assert_eq!(timeline.batches.len(), 1);
    let mut expected = 0.0;
    let mut cached_tokens = 0.0;
    for (request, &prompt_tokens) in timeline.deep.iter().enumerate() {
        if timeline.batches.contains(&request) {
            cached_tokens = HEAD_TOKENS + TOOL_TOKENS;
        }
        expected += cached_tokens * READ_PRICE + (prompt_tokens as f64 - cached_tokens) * WRITE_PRICE;
        expected += OUTPUT_TOKENS * OUTPUT_PRICE;
        cached_tokens = prompt_tokens as f64;
    }
    assert_within(bill.usd.deep, expected, 0.001);
    assert!(bill.usd.deep < bill.usd.off);
}

#[test]
fn a_later_batch_reads_the_prefix_before_the_frontier_where_the_route_allows_it() {
    // Returns the cost of the cache misses at `deep`.
    let measure_rewrites = |model, compat| {
        let mut session = Recorder::new(model);
        let long_prompt = generate_file("prompt").repeat(2);
        for round in 0..2 {
            session.add_prompt(if round == 0 { &long_prompt } else { "Read more." });
            session.add_call("bash", json!({ "command": format!("echo {round}") }), &"output ".repeat(600));
            // These turns stay in the context, and put the batch's first edit beyond the provider's lookback.
            session.add_turns(25).add_prompt("Read these.");
            for file in 0..4 {
                session.add_read(&format!("file{round}x{file}"));
            }
            session.add_turns(40);
        }
        let catalog = json!([{ "provider": "p", "id": model, "compat": compat }]);
        let report = replay_with_catalog(&[&session.to_text()], catalog);
        assert!(report.sessions[0].timeline.batches.len() >= 2);
        report.kinds.iter().find(|kind| kind.kind == "Cache misses").map_or(0.0, |misses| misses.usd.deep)
    };
    let without_breakpoints = measure_rewrites("gpt-6", json!({}));
    let with_breakpoints = measure_rewrites("gpt-6", json!({ "supportsExplicitPromptCacheMode": true }));
    assert!(with_breakpoints < without_breakpoints, "{with_breakpoints} is not below {without_breakpoints}");
}

#[test]
fn a_batch_discards_later_reasoning_only_on_a_model_that_binds_it() {
    let measure_reduction = |model| {
        let mut session = Recorder::new(model);
        session.add_prompt("Read these.");
        session.add_read("alpha");
        // A long prompt postpones the batch until the cache is cold.
        session.add_prompt(&generate_file("prompt").repeat(30));
        session.add_turns(10).reasoning_tokens = 1000.0;
        let report = session.add_turns(3).expire_cache(120).add_turns(1).replay_session();
        let timeline = &report.sessions[0].timeline;
        timeline.off.last().unwrap() - timeline.deep.last().unwrap()
    };
    assert_within((measure_reduction("claude-opus-5-5") - measure_reduction(CLAUDE)) as f64, 3000.0, 0.01);
}

#[test]
fn a_cold_cache_triggers_a_batch_unless_pi_refreshed_it() {
    let list_batches = |change: fn(&mut Recorder)| {
        let mut session = Recorder::new(CLAUDE);
        session.add_turns(1).add_prompt("Read it.");
        session.add_read("alpha");
        // Prompts are never evicted, so this one makes a rewrite of a warm cache too expensive.
        session.add_prompt(&generate_file("prompt").repeat(30));
        change(session.add_turns(30));
        let report = session.add_turns(1).replay_session();
        assert_within(report.bill.usd.off, session.spent_usd, 0.0);
        report.sessions[0].timeline.batches.clone()
    };
    assert_eq!(list_batches(|_| {}), [0; 0]);
    assert_eq!(list_batches(|session| _ = session.expire_cache(120)), [32]);
    assert_eq!(list_batches(|session| session.expire_cache(0).model = "other"), [32]);
    assert_eq!(list_batches(|session| session.add_refreshes(30)), [0; 0]);
}

#[test]
fn cache_misses_are_a_category_of_the_bill_by_cause() {
    let mut session = Recorder::new(CLAUDE);
    let expired_tokens = session.add_turns(2).branch.cached_tokens;
    let switched_tokens = session.expire_cache(10).add_turns(2).branch.cached_tokens;
    session.expire_cache(0).model = "claude-sonnet-5";
    let report = session.add_turns(2).replay_session();

    let causes: Vec<_> = report.cache_misses.iter().map(|misses| (misses.cause, misses.count)).collect();
    assert_eq!(causes, [(CacheMissCause::ModelSwitch, 1), (CacheMissCause::Expired, 1)]);
    let excess_price = WRITE_PRICE - READ_PRICE;
    assert_within(report.cache_misses[1].usd, expired_tokens * excess_price, 0.0);
    let category = report.kinds.iter().find(|kind| kind.kind == "Cache misses").unwrap();
    assert_within(category.usd.recorded, (expired_tokens + switched_tokens) * excess_price, 0.0);
    assert_within(report.kinds.iter().map(|kind| kind.usd.recorded).sum(), session.spent_usd, 0.001);
    assert!(report.actions.iter().any(|action| action.kind == ActionKind::AvoidModelSwitches && action.is_upper_bound));
}

#[test]
fn the_one_hour_cache_is_recommended_only_if_it_saves() {
    const ONE_HOUR_PRICE: f64 = 2.0;
    let is_recommended =
        |report: &SavingsReport| report.actions.iter().any(|action| action.kind == ActionKind::EnableOneHourCache);
    let replay_pauses = |model, minutes| {
        let mut session = Recorder::new(model);
        for _ in 0..4 {
            session.expire_cache(minutes).add_turns(1);
        }
        (session.replay_session(), session)
    };

    let (report, session) = replay_pauses(CLAUDE, 20);
    let prompt_tokens = &report.sessions[0].timeline.off;
    let read_tokens = prompt_tokens[..3].iter().sum::<usize>() as f64;
    let expected_cost =
        prompt_tokens[3] as f64 * ONE_HOUR_PRICE + read_tokens * READ_PRICE + 4.0 * OUTPUT_TOKENS * OUTPUT_PRICE;
    let catalog = json!([{ "provider": "p", "id": CLAUDE, "cost": { "input": 1e6, "cacheRead": READ_PRICE * 1e6 } }]);
    let report = replay_with_catalog(&[&session.to_text()], catalog);
    let summary = report.one_hour_cache.as_ref().unwrap();
    assert_within(summary.saved_usd, session.spent_usd - expected_cost, 0.0);
    assert!(summary.avoided_misses == 3 && is_recommended(&report));

    let (report, _) = replay_pauses(CLAUDE, 90);
    assert!(report.one_hour_cache.as_ref().unwrap().saved_usd < 0.0 && !is_recommended(&report));
    assert!(replay_pauses("gpt-6", 40).0.one_hour_cache.is_none());
}

#[test]
fn the_one_hour_cache_saves_the_refreshes() {
    let get_saving = |refresh_count| {
        let mut session = Recorder::new(CLAUDE);
        session.add_turns(1).add_refreshes(refresh_count);
        session.add_turns(1).replay_session().one_hour_cache.unwrap().saved_usd
    };
    assert_within(get_saving(5) - get_saving(0), 5.0 * (HEAD_TOKENS * READ_PRICE + OUTPUT_PRICE), 0.01);
}
