//! Pricing, cache miss detection and refusal classification.

use providers::{
    CacheMiss, CacheMissCause, CacheMissDetector, Model, Prices, Refusal, classify_refusal, reports_dropped_reasoning,
};
use serde_json::{Value, json};
use transcript::{Entry, Message, Usage, UsageBreakdown};

#[track_caller]
fn assert_approximately_equal(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-9, "expected {expected}, found {actual}");
}

fn create_tiered_prices() -> Prices {
    let tier = json!({ "inputTokensAbove": 200_000, "input": 6, "output": 30, "cacheRead": 0.6, "cacheWrite": 7.5 });
    let prices = json!({ "input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75, "tiers": [tier] });
    serde_json::from_value(prices).unwrap()
}

#[test]
fn a_one_hour_write_costs_twice_the_input_price() {
    let tokens = UsageBreakdown { cache_write: 100_000.0, output: 100.0, ..UsageBreakdown::default() };
    assert_approximately_equal(create_tiered_prices().calculate_cost(tokens, 0.0).total(), 0.3765);
    assert_approximately_equal(create_tiered_prices().calculate_cost(tokens, 100_000.0).total(), 0.6015);
    assert_approximately_equal(create_tiered_prices().get_rates(0.0, true).write, 2.0);
}

#[test]
fn a_tier_applies_to_the_whole_request_above_its_threshold() {
    let prices = create_tiered_prices();
    let tokens = UsageBreakdown { cache_read: 200_000.0, ..UsageBreakdown::default() };
    assert_approximately_equal(prices.calculate_cost(tokens, 0.0).total(), 0.06);
    assert_approximately_equal(prices.calculate_cost(UsageBreakdown { input: 1.0, ..tokens }, 0.0).total(), 0.120_006);
    assert_approximately_equal(prices.get_rates(200_001.0, false).read, 0.2);
    assert_eq!(prices.find_next_threshold(200_000.0), Some(200_000.0));
    assert_eq!(prices.find_next_threshold(200_001.0), None);
}

#[test]
fn null_and_mistyped_model_fields_have_their_default_value() {
    let json = json!({ "id": "m", "promptCache": null, "cost": "free", "compat": { "supportsMidConvoEffort": null } });
    assert_eq!(serde_json::from_value::<Model>(json).unwrap(), Model { id: "m".into(), ..Model::default() });
}

#[test]
fn prices_are_inferred_from_recorded_cost() {
    let expected = create_tiered_prices();
    let tokens = UsageBreakdown { input: 0.0, output: 10.0, cache_read: 500.0, cache_write: 1000.0 };
    for cache_write_1h in [0.0, 400.0, 1000.0] {
        let usd = expected.calculate_cost(tokens, cache_write_1h);
        let mut actual = Prices::default();
        actual.update_from_usage(&Usage { tokens, usd, cache_write_1h, reasoning: 0.0 });
        assert_approximately_equal(actual.base.input, expected.base.input);
        assert_approximately_equal(actual.base.total(), expected.base.total());
    }
}

/// Creates a response that writes the part of a 50,000-token prompt that is not among `cache_read`.
fn create_response(minute: u64, model: &str, cache_read: u32) -> Value {
    let cache_write = 50_000 - cache_read;
    let cost = json!({ "cacheRead": f64::from(cache_read) * 1e-6, "cacheWrite": f64::from(cache_write) * 11e-6 });
    let usage = json!({ "cacheRead": cache_read, "cacheWrite": cache_write, "cost": cost });
    let message = json!({ "role": "assistant", "provider": "p", "model": model, "usage": usage });
    json!({ "type": "message", "timestamp": minute * 60_000, "message": message })
}

fn find_misses(entries: &[Value]) -> Vec<CacheMiss> {
    let mut detector = CacheMissDetector::default();
    entries.iter().filter_map(|entry| detector.observe_entry(&Entry::from_json(entry.clone()), None)).collect()
}

#[test]
fn each_miss_is_assigned_its_cause() {
    const MODEL: &str = "claude-opus-5";
    let system_message = json!({ "type": "message", "message": { "role": "system" } });
    let usage = json!({ "cacheRead": 50_000 });
    let refresh = json!({
        "type": "usage", "kind": "cache_warm", "timestamp": 240_000, "provider": "p", "model": MODEL, "usage": usage,
    });
    for (change, minute, model, expected) in [
        (json!({}), 6, MODEL, Some(CacheMissCause::Expired)),
        (json!({}), 6, "gpt-6", Some(CacheMissCause::ModelSwitch)),
        (json!({}), 4, MODEL, Some(CacheMissCause::Unknown)),
        (refresh, 6, MODEL, Some(CacheMissCause::Unknown)),
        (system_message, 1, MODEL, Some(CacheMissCause::SystemPromptChange)),
        (json!({ "type": "context_edit" }), 1, MODEL, Some(CacheMissCause::ContextEdit)),
        (json!({ "type": "thinking_level_change" }), 1, MODEL, Some(CacheMissCause::ThinkingLevelChange)),
        (json!({ "type": "compaction" }), 1, MODEL, None),
    ] {
        let misses = find_misses(&[create_response(0, MODEL, 0), change.clone(), create_response(minute, model, 5000)]);
        assert_eq!(misses.first().map(|miss| miss.cause), expected, "{change}");
        for miss in misses {
            assert_approximately_equal(miss.tokens, 45_000.0);
            assert_approximately_equal(miss.usd, 0.45);
        }
    }
}

#[test]
fn hits_and_providers_without_a_cache_have_no_misses() {
    assert_eq!(find_misses(&[create_response(0, "m", 0), create_response(1, "m", 49_000)]), []);
    let uncached = json!({ "type": "message", "message": { "role": "assistant", "usage": { "input": 50_000 } } });
    assert_eq!(find_misses(&[uncached.clone(), uncached]), []);
}

#[test]
fn refusals_are_distinguished_from_other_errors() {
    let invalid_request = Some(Refusal::InvalidRequest);
    for (error, expected) in [
        (r#"400 {"error":{"type":"invalid_request_error","message":"Invalid signature"}}"#, invalid_request),
        ("OpenAI API error (400): item rs_1 was provided without its following item", invalid_request),
        ("Validation error: messages.413.content.0: The block is bound to a different conversation", invalid_request),
        ("400 A maximum of 4 blocks with cache_control may be provided. Found 5.", Some(Refusal::Breakpoint)),
        ("prompt_cache_breakpoint is not supported on this model", Some(Refusal::Breakpoint)),
        ("400 prompt is too long: 213462 tokens > 200000 maximum", None),
        ("400 Your credit balance is too low", None),
        ("400 invalid_request_error: You have reached your specified API usage limits", None),
        (r#"429 {"type":"invalid_request_error"} retry in 400 ms"#, None),
        ("500 upstream said 400", None),
        ("fetch failed", None),
    ] {
        assert_eq!(classify_refusal(error), expected, "{error}");
    }
}

#[test]
fn dropped_reasoning_is_recognized_for_both_providers() {
    for (reason, expected) in [("prefix_binding_mismatch", true), ("prefix_mismatch", true), ("model_mismatch", false)]
    {
        let diagnostics = json!([{ "type": "retry" }, { "details": { "transformations": [{ "reason": reason }] } }]);
        assert_eq!(reports_dropped_reasoning(&Message::from_json(json!({ "diagnostics": diagnostics }))), expected);
    }
}
