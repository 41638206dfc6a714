//! Passes host events to the runtime. Each session has its own instance of the module, and thus its own `RUNTIME`.

use crate::convert::{from_js, to_js};
use jiff::Timestamp;
use runtime::{HostEvent, Runtime};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

// An exported class would be freed by a JavaScript finalizer, which throws in an instance that has trapped.
thread_local!(static RUNTIME: RefCell<Runtime> = RefCell::new(Runtime::new(optimizer::create_features)));

/// Starts `hook`, and returns the resulting host messages.
#[wasm_bindgen(js_name = callHook)]
pub fn call_hook(id: u32, hook: String, input: JsValue, now_ms: f64) -> Result<JsValue, JsValue> {
    handle_event(HostEvent::HookCall { id, hook, input: from_js(input)? }, now_ms)
}

/// Cancels the hook call `id`, and returns the resulting host messages.
#[wasm_bindgen(js_name = cancelHook)]
pub fn cancel_hook(id: u32, now_ms: f64) -> Result<JsValue, JsValue> {
    handle_event(HostEvent::HookCancel { id }, now_ms)
}

/// Completes the effect `id` with `output`, and returns the resulting host messages.
#[wasm_bindgen(js_name = resolveEffect)]
pub fn resolve_effect(id: u32, output: JsValue, now_ms: f64) -> Result<JsValue, JsValue> {
    handle_event(HostEvent::EffectResult { id, result: Ok(from_js(output)?) }, now_ms)
}

/// Fails the effect `id` with an `EffectError`, and returns the resulting host messages.
#[wasm_bindgen(js_name = rejectEffect)]
pub fn reject_effect(id: u32, error: JsValue, now_ms: f64) -> Result<JsValue, JsValue> {
    handle_event(HostEvent::EffectResult { id, result: Err(from_js(error)?) }, now_ms)
}

fn handle_event(event: HostEvent, now_ms: f64) -> Result<JsValue, JsValue> {
    let now = Timestamp::from_millisecond(now_ms as i64).map_err(JsError::from)?;
    to_js(&RUNTIME.with_borrow_mut(|runtime| runtime.handle_event(event, now)))
}
