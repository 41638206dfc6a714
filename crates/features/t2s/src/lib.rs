//! Converts the Traditional Chinese prose of a prompt to Simplified, and preserves every literal in it.
//!
//! A [`ConversionPlan`] is built in four steps. The `prose` crate protects code, paths and quotations. `language`
//! checks that the remaining text is Traditional Chinese. `literal` protects the text that the prompt asks the model to
//! write, name, show or search for. Finally, the strings of a [`StringIndex`] are protected.
//!
//! [`T2sFeature`] applies a plan to each typed prompt, with indexes of the project and of the branch's tool results.

mod feature;
mod language;
mod literal;
mod notice;
mod plan;
mod project;
mod reason;
mod string_index;
mod tool_results;

pub use feature::T2sFeature;
pub use plan::{ConversionPlan, Explanation, MAX_PROMPT_BYTES, Segment};
pub use reason::{ProtectionReason, SkipReason};
pub use string_index::StringIndex;

/// Returns `text` with its prose in Simplified Chinese, or `None` if nothing changes. No project is consulted.
pub fn convert(text: &str) -> Option<String> {
    if text.is_ascii() {
        return None;
    }
    ConversionPlan::new(text).into_converted()
}
