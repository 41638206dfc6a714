//! The texts of the prompt modes.

use wasm_bindgen::prelude::*;

/// Returns every level of every mode, as `{ mode, level, text }`.
#[wasm_bindgen(js_name = modePrompts)]
pub fn list_mode_prompts() -> Result<JsValue, JsValue> {
    crate::convert::to_js(&prompt_modes::list_mode_prompts())
}
