//! The exports of the `t2s` feature.

use t2s::{ConversionPlan, ProtectionReason, StringIndex};
use wasm_bindgen::prelude::*;

use crate::convert::to_js;

#[wasm_bindgen(typescript_custom_section)]
const EXPLANATION_TYPE: &str = "
export interface T2sExplanation {
  pieces: { original: string; converted: string; protected: string | null }[];
  skipped: string | null;
}";

/// Returns `text` with its prose converted, or `undefined` if nothing changes.
#[wasm_bindgen(js_name = t2sConvert)]
pub fn convert(text: &str) -> Option<String> {
    t2s::convert(text)
}

/// Converts every Traditional character of `text`, without protecting any span.
#[wasm_bindgen(js_name = t2sConvertBare)]
pub fn convert_bare(text: &str) -> String {
    chinese::to_simplified(text)
}

/// Returns the segments of `text` with their protection reasons, and the reason to skip the whole text.
#[wasm_bindgen(js_name = t2sExplain, unchecked_return_type = "T2sExplanation")]
pub fn explain(text: &str) -> Result<JsValue, JsValue> {
    to_js(&ConversionPlan::new(text).explain())
}

/// Like `t2sExplain`, in a project whose files contain `project_text`.
#[wasm_bindgen(js_name = t2sExplainInProject, unchecked_return_type = "T2sExplanation")]
pub fn explain_in_project(text: &str, project_text: &str) -> Result<JsValue, JsValue> {
    let mut index = StringIndex::default();
    index.insert_text(project_text);
    let mut plan = ConversionPlan::new(text);
    plan.protect_strings(&index, ProtectionReason::Project);
    to_js(&plan.explain())
}
