//! A tool's result, as passed to features before Pi saves it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

/// A tool's result before Pi saves it. Features edit `content` and `added_details`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    /// The provider's id of the call. Some providers reuse ids.
    pub call_id: String,
    /// The tool's name.
    pub tool_name: String,
    /// The arguments that the tool ran with.
    #[ts(type = "unknown")]
    pub input: Value,
    /// The blocks that the model receives.
    pub content: Vec<ResultBlock>,
    /// Whether the call failed.
    pub is_error: bool,
    /// Whether a codemode script made the call and parses the result.
    pub is_nested: bool,
    /// Whether the result's `details` are an object or absent, which `added_details` requires.
    pub can_add_details: bool,
    /// The names of the tools that the model can call.
    pub active_tools: Vec<String>,
    /// Keys to merge into the result's `details`.
    #[serde(skip)]
    pub added_details: Map<String, Value>,
}

/// One content block of a [`ToolResult`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ResultBlock {
    /// A text block.
    Text {
        /// The text.
        text: String,
    },
    /// An image, whose data stays in the extension.
    Image {
        /// The index of the block in the original content.
        index: usize,
    },
}

impl ToolResult {
    /// Joins the text blocks with newlines.
    pub fn join_text(&self) -> String {
        let mut texts = Vec::new();
        for block in &self.content {
            if let ResultBlock::Text { text } = block {
                texts.push(text.as_str());
            }
        }
        texts.join("\n")
    }

    /// Returns whether the result contains an image.
    pub fn has_images(&self) -> bool {
        self.content.iter().any(|block| matches!(block, ResultBlock::Image { .. }))
    }

    /// Replaces all text blocks with `text`, which precedes any images.
    pub fn replace_text(&mut self, text: String) {
        self.content.retain(|block| matches!(block, ResultBlock::Image { .. }));
        self.content.insert(0, ResultBlock::Text { text });
    }

    /// Appends a text block.
    pub fn append_text(&mut self, text: String) {
        self.content.push(ResultBlock::Text { text });
    }
}
