//! Tools that features give to the model.

use crate::protocol::{BoxError, FeatureResult, Task};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::rc::Rc;
use ts_rs::TS;

/// The JSON Schema keywords that are sent, in output order. Every other keyword would only cost tokens.
const SCHEMA_KEYWORDS: [&str; 7] = ["type", "enum", "properties", "items", "anyOf", "required", "description"];

/// A tool with its handler.
pub struct Tool {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) generate_schema: fn() -> Value,
    pub(crate) handler: Box<dyn Fn(ToolCall) -> Task<FeatureResult<ToolOutput>>>,
}

impl Tool {
    /// Creates a tool whose schema derives from `A`. An error of `handler` reaches the model as a failed result.
    pub fn new<F, A, E, T>(
        name: &'static str,
        description: &'static str,
        feature: &Rc<F>,
        handler: fn(Rc<F>, ToolCall<A>) -> T,
    ) -> Self
    where
        F: 'static,
        A: DeserializeOwned + JsonSchema + 'static,
        E: Into<BoxError>,
        T: Future<Output = Result<ToolOutput, E>> + 'static,
    {
        let feature = feature.clone();
        let handler = move |call: ToolCall| -> Task<FeatureResult<ToolOutput>> {
            let feature = feature.clone();
            Box::pin(async move {
                let arguments = serde_json::from_value(call.arguments).map_err(ToolError::InvalidArguments)?;
                handler(feature, ToolCall { name: call.name, id: call.id, arguments }).await.map_err(Into::into)
            })
        };
        Self { name, description, generate_schema: generate_tool_schema::<A>, handler: Box::new(handler) }
    }
}

/// One call of a tool by the model.
#[derive(Clone, Debug, Deserialize, TS)]
#[ts(concrete(A = Value))]
pub struct ToolCall<A = Value> {
    /// The tool's name.
    pub name: String,
    /// The provider's id of the call.
    pub id: String,
    /// The arguments.
    #[ts(type = "unknown")]
    pub arguments: A,
}

/// The result of a tool call.
#[derive(Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolOutput {
    /// The text that the model receives.
    pub text: String,
    /// The images that follow `text`.
    pub images: Vec<ToolImage>,
    /// Data that is saved with the result and never sent.
    pub details: Value,
    /// Whether the call failed.
    pub is_error: bool,
}

impl ToolOutput {
    /// Creates a successful result that has only `text`.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// An image in a [`ToolOutput`].
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolImage {
    /// The Base64 data.
    pub data: String,
    /// The MIME type.
    pub mime_type: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolError {
    #[error("Invalid arguments: {0}")]
    InvalidArguments(serde_json::Error),
    #[error("{0} is turned off")]
    Disabled(String),
}

/// Generates the minimal JSON Schema of `A`. Doc comments on fields become descriptions, which every request pays for.
pub fn generate_tool_schema<A: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(minify_schema));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    schema.as_object_mut().expect("tool arguments are a struct").shift_remove("description");
    schema.to_value()
}

/// Keeps only [`SCHEMA_KEYWORDS`], and removes `null` from optional fields, which the model omits instead.
fn minify_schema(schema: &mut Schema) {
    let Some(object) = schema.as_object_mut() else { return };
    let mut original = std::mem::take(object);
    if let Some(Value::Array(types)) = original.get("type")
        && let [value_type, null_type] = types.as_slice()
        && null_type == "null"
    {
        original["type"] = value_type.clone();
    }
    if let Some(Value::Array(variants)) = original.get_mut("enum") {
        variants.retain(|variant| !variant.is_null());
    }
    for keyword in SCHEMA_KEYWORDS {
        object.extend(original.remove_entry(keyword));
    }
}
