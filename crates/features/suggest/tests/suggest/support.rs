use std::rc::Rc;
use std::time::Duration;

use runtime::testing::{FakeHost, Response};
use runtime::{Feature, SessionContext};
use serde_json::{Value, json};
use suggest::SuggestFeature;

pub(crate) const MODEL_LATENCY: Duration = Duration::from_millis(300);

fn create_features(session: &SessionContext) -> Vec<Rc<dyn Feature>> {
    vec![Rc::new(SuggestFeature::new(session.clone()))]
}

/// Returns a host that has not started. The provider `signed-out` has no credentials, and no model has the id `unknown`.
pub(crate) fn create_host(suggestion_settings: Value, active_model: &'static str) -> FakeHost {
    let mut host = FakeHost::new(create_features, json!({ "suggestions": suggestion_settings }));
    host.script_effect("FindModel", move |input| {
        match input["name"].as_str().unwrap_or(active_model).split_once('/') {
            None | Some((_, "unknown")) => Response::ok(()),
            Some((provider, id)) => Response::ok(
                json!({ "provider": provider, "id": id, "isSignedIn": provider != "signed-out", "contextWindow": 1 }),
            ),
        }
    });
    host.script_effect("WatchEditor", |_| Response::ok(true));
    script_model(&mut host, MODEL_LATENCY, json!({}));
    host
}

pub(crate) fn start_enabled_host() -> FakeHost {
    let mut host = create_host(json!({ "enabled": true }), "main/large");
    host.start_session();
    host
}

/// Makes the model respond after `latency`, with the fields of `overrides` replacing those of a successful response.
pub(crate) fn script_model(host: &mut FakeHost, latency: Duration, overrides: Value) {
    let mut response =
        json!({ "text": "Run the tests.", "error": null, "isTruncated": false, "tokenCount": 900, "costUsd": 0.002 });
    response.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
    host.script_effect("CallModel", move |_| Response::ok(&response).with_delay(latency));
}

pub(crate) fn create_user_message(text: &str) -> Value {
    json!({ "role": "user", "text": text })
}

pub(crate) fn create_assistant_message(text: &str, tool_names: &[&str], stop_reason: &str) -> Value {
    json!({ "role": "assistant", "text": text, "toolNames": tool_names, "stopReason": stop_reason })
}

/// Reports a run that ends with `reply`, and checks that the hook returns without waiting.
pub(crate) fn settle_run(host: &mut FakeHost, reply: &str) {
    let messages = [create_user_message("fix it"), create_assistant_message(reply, &[], "stop")];
    let start_time = host.now;
    host.call_hook("suggest.runSettled", json!({ "messages": messages, "isAborted": false }));
    assert_eq!(host.now, start_time);
}

/// Reports a run, and advances the clock past every timeout.
pub(crate) fn complete_run(host: &mut FakeHost) {
    settle_run(host, "Fixed.");
    host.advance_time(Duration::from_secs(60));
}
