//! Checks the provider table against every model in the installed Pi's catalog.

use providers::{BreakpointFormat, CacheKind, CacheRetention, Model, Profile, ReasoningRetention, RequestOptions};
use regex::Regex;
use std::collections::BTreeMap;
use std::time::Duration;

const CATALOG_DIRECTORY: &str = "../../node_modules/@earendil-works/pi-ai/dist/providers/data";
const LONG_RETENTION: RequestOptions = RequestOptions { retention: CacheRetention::Long, is_oauth: false };

/// Each provider's file maps an API to its models, keyed by type and id.
type ProviderFile = BTreeMap<String, BTreeMap<String, Model>>;

fn read_chat_models() -> Vec<Model> {
    let mut models = Vec::new();
    for file in std::fs::read_dir(CATALOG_DIRECTORY).expect("Pi is installed by `npm ci`") {
        let path = file.unwrap().path();
        if path.file_name().unwrap().to_string_lossy().starts_with('.') {
            continue;
        }
        let provider: ProviderFile = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let entries = provider.into_values().flatten();
        models.extend(entries.filter(|(key, _)| key.starts_with("chat:")).map(|(_, model)| model));
    }
    assert!(models.len() > 1000, "found only {} models", models.len());
    models
}

fn get_default_profile(model: &Model) -> Profile {
    model.get_profile(RequestOptions::default())
}

/// Asserts that `predicate` holds for exactly the models whose id matches `pattern`. Aliases such as
/// `claude-opus-latest` have no version and are skipped.
#[track_caller]
fn assert_holds_for_ids(pattern: &str, predicate: impl Fn(Profile) -> bool) {
    let pattern = Regex::new(&format!("(?i){pattern}")).unwrap();
    let mut models = read_chat_models();
    models.retain(|model| !model.id.ends_with("-latest"));
    models.retain(|model| predicate(get_default_profile(model)) != pattern.is_match(&model.id));
    let mismatches: Vec<_> = models.iter().map(|model| format!("{}/{}", model.provider, model.id)).collect();
    assert_eq!(mismatches, [""; 0]);
}

#[test]
fn reasoning_is_bound_on_the_documented_versions() {
    let pattern = r"(fable|mythos)-5[-.][12]|(opus|sonnet)-5[-.][56]|haiku-5[-.]5|gpt-6\.[2-9]";
    assert_holds_for_ids(pattern, |profile| profile.binds_reasoning);
}

#[test]
fn the_cache_kind_follows_the_family_on_every_gateway() {
    assert_holds_for_ids("claude", |profile| profile.cache_kind == CacheKind::Breakpoint);
    assert_holds_for_ids(r"gpt-(5\.[6-9]|6)", |profile| profile.cache_kind == CacheKind::RequestEnd);
}

#[test]
fn older_models_retain_reasoning_for_one_turn() {
    let claude = r"haiku-4|sonnet-4[-.]5|opus-4[-.]1";
    let gpt = r"gpt-(4|5(\.[1-5]|-|$))";
    let gemini = r"gemini-(2|3(\.[0-4]|-))";
    let pattern = [claude, gpt, gemini].join("|");
    assert_holds_for_ids(&pattern, |profile| profile.reasoning_retention == ReasoningRetention::CurrentTurn);
}

#[test]
fn claude_expires_after_five_minutes_on_every_gateway() {
    for model in read_chat_models().iter().filter(|model| model.id.contains("claude")) {
        assert_eq!(get_default_profile(model).max_cache_lifetime, Duration::from_mins(5), "{}", model.id);
        let profile = model.get_profile(LONG_RETENTION);
        let expected_minutes = if profile.writes_one_hour_cache { 60 } else { 5 };
        assert_eq!(profile.cache_lifetime, Duration::from_mins(expected_minutes), "{}", model.id);
    }
}

#[test]
fn breakpoints_are_sent_only_on_routes_that_accept_them() {
    for model in read_chat_models() {
        let is_claude = model.id.contains("claude");
        let expected = match model.api.as_str() {
            "anthropic-messages" if is_claude => Some(BreakpointFormat::AnthropicMessages),
            "bedrock-converse-stream" if is_claude => Some(BreakpointFormat::BedrockConverse),
            _ if model.compat.cache_control_format.is_some() => Some(BreakpointFormat::ChatCompletions),
            _ if model.compat.supports_explicit_prompt_cache_mode => Some(BreakpointFormat::OpenAiResponses),
            _ => None,
        };
        assert_eq!(get_default_profile(&model).breakpoint_format, expected, "{}/{}", model.provider, model.id);
        let oauth_format = model.get_profile(RequestOptions { is_oauth: true, ..LONG_RETENTION }).breakpoint_format;
        assert_eq!(oauth_format, expected.filter(|_| is_claude), "{}/{}", model.provider, model.id);
    }
}

#[test]
fn every_model_has_usable_rates_in_every_tier() {
    for model in read_chat_models() {
        let thresholds = model.cost.tiers.iter().map(|tier| tier.input_tokens_above + 1.0);
        for prompt_tokens in thresholds.chain([0.0]) {
            let rates = model.cost.get_rates(prompt_tokens, false);
            assert!(rates.read > 0.0 && rates.read <= rates.write && rates.output.is_finite(), "{}", model.id);
        }
    }
}

#[test]
fn unlisted_ids_resolve_by_version_or_display_name() {
    for (id, name, expected) in [
        ("claude-opus-7", "", true),
        ("~anthropic/claude-sonnet-latest", "", true),
        ("gpt-10-sol", "", true),
        ("arn:aws:bedrock:us-east-1:1:application-inference-profile/x1", "Claude Opus 5.5", true),
        ("claude-3-7-sonnet-20250219", "", false),
        ("claude-sonnet-5-20260601", "", false),
        ("claude-opus-5@20260601", "", false),
        ("gpt-4o", "", false),
        ("openai/gpt-oss-120b", "", false),
        ("opus-mt-en-de", "", false),
        ("gpt-neox-20b", "", false),
    ] {
        let model = Model { id: id.into(), name: name.into(), ..Model::default() };
        assert_eq!(get_default_profile(&model).binds_reasoning, expected, "{id}");
    }
}
