//! Checks tool calls before they run, and compresses their results before they are saved and sent.

use crate::ContextFeature;
use context_engine::{CompressedResult, DETAILS_KEY, EXPAND, MarkerId, NewResult};
use runtime::{FeatureResult, Notice, encode_payload};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use settings::ContextLevel;
use text::format_token_count;
use ts_rs::TS;

/// A tool call that is about to run.
#[derive(Deserialize, TS)]
pub(crate) struct ToolCallEvent {
    tool: String,
    #[ts(type = "object")]
    input: Value,
}

/// A tool result after the `tool_result` handlers of all extensions.
///
/// Compression waits until then because a later handler could append text or replace the `details` with the original.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolResultEvent {
    call_id: String,
    /// The text blocks, joined with newlines.
    text: String,
    is_error: bool,
    has_images: bool,
    /// Whether `details` is an object or absent, so that it can store the original.
    can_add_details: bool,
    active_tools: Vec<String>,
}

/// The compressed form of a [`ToolResultEvent`].
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ResultReplacement {
    text: String,
    #[ts(type = "object")]
    added_details: Map<String, Value>,
}

/// The details of the notice about a compressed result. The original is stored only in the result.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CompressionDetails {
    id: MarkerId,
    tokens_before: usize,
    tokens_after: usize,
}

impl ContextFeature {
    /// Returns the reason to block `call`, if it contains a marker in place of real text.
    pub(crate) async fn check_tool_call(&self, call: ToolCallEvent) -> FeatureResult<Option<String>> {
        self.sync_engine().await?;
        let engine = self.engine.borrow();
        let Some(marker_id) = engine.find_written_marker(&call.tool, &call.input) else { return Ok(None) };
        self.session
            .warn(format!("context: blocked a {} call that would have written the marker #{marker_id}", call.tool));
        let is_retrievable = engine.find_call(&marker_id.to_string()).is_some();
        Ok(Some(prompts::context::format_marker_rejection(marker_id, is_retrievable)))
    }

    /// Returns the replacement for `result`, if it can be compressed and the model can retrieve the original.
    pub(crate) async fn compress_result(&self, result: ToolResultEvent) -> FeatureResult<Option<ResultReplacement>> {
        let is_enabled = self.session.settings().context.level != ContextLevel::Off;
        let can_expand = result.active_tools.iter().any(|tool| tool == EXPAND);
        if !is_enabled || !can_expand || result.has_images || !result.can_add_details {
            return Ok(None);
        }
        self.sync_engine().await?;
        if self.engine.borrow().is_call_protected(&result.call_id, &self.protection.borrow()) {
            return Ok(None);
        }
        let new_result = NewResult { call_id: &result.call_id, text: &result.text, is_error: result.is_error };
        let Some(compressed) = self.engine.borrow().compress_result(new_result) else { return Ok(None) };
        self.session.notify(create_notice(&compressed));
        let added_details = Map::from_iter([(DETAILS_KEY.into(), encode_payload(&compressed.record))]);
        Ok(Some(ResultReplacement { text: compressed.text, added_details }))
    }
}

fn create_notice(compressed: &CompressedResult) -> Notice {
    let CompressedResult { marker_id, label, tokens_before, tokens_after, .. } = compressed;
    let steps = compressed.steps.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let before = format_token_count(*tokens_before as u64);
    let after = format_token_count(*tokens_after as u64);
    let details = CompressionDetails { id: *marker_id, tokens_before: *tokens_before, tokens_after: *tokens_after };
    Notice::info(format!("context: {before} → {after} tokens in {label} ({steps})"))
        .with_details(details)
        .with_expanded_lines(vec![
            format!("The model received {}% fewer tokens.", 100 * (tokens_before - tokens_after) / tokens_before),
            format!("/optimizer stats {marker_id} shows the original."),
        ])
}
