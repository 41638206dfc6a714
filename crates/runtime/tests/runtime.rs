//! The runtime's contract, exercised through a minimal feature.

use runtime::testing::{FakeHost, Response};
use runtime::{
    Feature, FeatureResult, SessionContext, Tool, ToolCall, ToolOutput, ToolResult, async_trait, generate_tool_schema,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::rc::Rc;
use std::time::Duration;
use ts_rs::TS;

struct EchoFeature {
    session: SessionContext,
}

#[derive(Serialize, TS)]
struct Echo {
    text: String,
}

/// This comment must not reach the model.
#[derive(Deserialize, JsonSchema)]
struct EchoArguments {
    /// What to echo
    text: String,
    count: Option<u32>,
}

runtime::protocol! {
    feature EchoFeature as "echo";
    hooks { "echo.withTimeout": String => Option<String> = echo_with_timeout; }
    effects { Echo => String; }
}

impl EchoFeature {
    async fn echo_with_timeout(&self, text: String) -> FeatureResult<Option<String>> {
        Ok(self.session.with_timeout(Duration::from_secs(1), self.session.request(Echo { text })).await.transpose()?)
    }

    async fn run_tool(self: Rc<Self>, call: ToolCall<EchoArguments>) -> FeatureResult<ToolOutput> {
        let text = self.session.request(Echo { text: call.arguments.text }).await?;
        Ok(ToolOutput::from_text(text.repeat(call.arguments.count.unwrap_or(1) as usize)))
    }
}

#[async_trait(?Send)]
impl Feature for EchoFeature {
    fn tools(self: Rc<Self>) -> Vec<Tool> {
        vec![Tool::new("echo", "Echoes", &self, Self::run_tool)]
    }

    async fn restore(self: Rc<Self>) -> FeatureResult {
        self.session.set_tool_result_subscription(&*self, true);
        Ok(self.session.set_tool_enabled("echo", true).await?)
    }

    async fn on_tool_result(self: Rc<Self>, result: &mut ToolResult) -> FeatureResult {
        if result.is_error {
            result.append_text("note".into());
        }
        Ok(())
    }
}

fn start_host(echo_delay: Duration) -> FakeHost {
    let mut host = FakeHost::new_started(|session| vec![Rc::new(EchoFeature { session: session.clone() })], json!({}));
    host.script_effect("Echo", move |input| Response::ok(&input["text"]).with_delay(echo_delay));
    host
}

fn create_call(arguments: Value) -> Value {
    json!({ "name": "echo", "id": "1", "arguments": arguments })
}

#[test]
fn timeout_cancels_the_pending_effect() {
    assert_eq!(start_host(Duration::from_millis(999)).call_hook("echo.withTimeout", "a"), "a");
    let mut host = start_host(Duration::from_secs(2));
    assert_eq!(host.call_hook("echo.withTimeout", "a"), Value::Null);
    assert_eq!(host.canceled_effect_count, 1);
}

#[test]
fn canceling_a_tool_call_cancels_its_effects() {
    let mut host = start_host(Duration::from_secs(60));
    let call_id = host.start_hook("tool.run", create_call(json!({ "text": "a" })));
    host.cancel_hook(call_id);
    assert_eq!(host.canceled_effect_count, 1);
    assert_eq!(host.wait_for_hook(call_id), Value::Null);
    assert!(host.notices().is_empty());
}

#[test]
fn invalid_tool_arguments_become_a_failed_result() {
    let mut host = start_host(Duration::ZERO);
    assert_eq!(host.call_hook("tool.run", create_call(json!({ "text": "a", "count": 2 })))["text"], "aa");
    let output = host.call_hook("tool.run", create_call(json!({})));
    assert_eq!(output["text"], "Invalid arguments: missing field `text`");
    assert_eq!(output["isError"], true);
}

#[test]
fn invalid_hook_calls_become_warnings() {
    let mut host = start_host(Duration::ZERO);
    assert_eq!(host.call_hook("echo.withTimeout", 1), Value::Null);
    assert_eq!(host.call_hook("missing", ()), Value::Null);
    let summaries = host.list_summaries();
    assert!(summaries[0].starts_with("invalid payload for `echo.withTimeout`"));
    assert_eq!(summaries[1], "unknown hook `missing`; restart Pi");
}

#[test]
fn tool_result_is_patched_only_when_a_feature_changes_it() {
    let mut host = start_host(Duration::ZERO);
    assert!(host.subscriptions.contains("core.toolResults"));
    assert_eq!(host.call_hook("tool.result", ToolResult::default()), Value::Null);
    let patch = host.call_hook("tool.result", ToolResult { is_error: true, ..ToolResult::default() });
    assert_eq!(patch["content"], json!([{ "type": "text", "text": "note" }]));
}

#[test]
fn tool_schema_has_only_essential_keywords() {
    let expected = r#"{"type":"object","properties":{"text":{"type":"string","description":"What to echo"},"count":{"type":"integer"}},"required":["text"]}"#;
    assert_eq!(generate_tool_schema::<EchoArguments>().to_string(), expected);
}
