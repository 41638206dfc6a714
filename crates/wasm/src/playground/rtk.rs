//! The exports of the `rtk` feature.

use wasm_bindgen::prelude::*;

/// Runs the static checks on `line` in the scope `"safe"` or `"wide"`, without running rtk.
///
/// Returns `{ rewritten: string | null, commands: { command, action, rule, explanation }[] }`.
#[wasm_bindgen(js_name = rtkPreview)]
pub fn preview_rtk_rewrite(line: &str, scope: JsValue) -> Result<JsValue, JsValue> {
    crate::convert::to_js(&rtk::preview_line(line, crate::convert::from_js(scope)?))
}
