//! The single `tool_result` hook, which runs the features in a fixed order.

use super::context::SessionContext;
use crate::tool_result::{ResultBlock, ToolResult};
use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

/// The changes that the features made to a result.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolResultPatch {
    content: Vec<ResultBlock>,
    #[ts(type = "object | null")]
    added_details: Option<Map<String, Value>>,
}

impl SessionContext {
    /// Returns the patch for `result`, or `None` if no feature changed it.
    pub(crate) async fn process_tool_result(&self, mut result: ToolResult) -> Option<ToolResultPatch> {
        let original_content = result.content.clone();
        for feature in self.features() {
            let is_subscribed = self.0.tool_result_subscribers.borrow().contains(feature.name());
            if is_subscribed && let Err(error) = feature.on_tool_result(&mut result).await {
                self.warn(error.to_string());
            }
        }
        let added_details = Some(result.added_details).filter(|details| !details.is_empty());
        let is_changed = result.content != original_content || added_details.is_some();
        is_changed.then_some(ToolResultPatch { content: result.content, added_details })
    }
}
