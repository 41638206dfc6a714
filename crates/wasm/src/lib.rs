//! The JavaScript interface of the module. It only converts values.
//!
//! The extension drives `session`. The browser harness and the benchmarks call `playground`.
#![allow(unreachable_pub, reason = "wasm-bindgen requires `pub` on the items that it exports to JavaScript")]

mod convert;
mod playground;
mod session;

use wasm_bindgen::prelude::*;

/// Makes a panic throw an `Error` with its message and location, instead of a bare `unreachable` trap.
#[wasm_bindgen(start)]
fn install_panic_hook() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_val(js_sys::Error::new(&panic.to_string()).into())));
}
