//! The suggestion filter.

use serde::Serialize;
use settings::Settings;
use wasm_bindgen::prelude::*;

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum FilterResult<'a> {
    Accepted { accepted: bool, text: &'a str, requires_review: bool },
    Rejected { accepted: bool, reason: &'static str, explanation: String },
}

/// Returns `{ accepted: true, text, requiresReview }` or `{ accepted: false, reason, explanation }`.
///
/// `max_chars` defaults to the setting's default. `assistant_reply` is the message that `reply` would answer.
#[wasm_bindgen(js_name = filterSuggestion)]
pub fn filter_suggestion(
    reply: &str,
    max_chars: Option<u32>,
    assistant_reply: Option<String>,
) -> Result<JsValue, JsValue> {
    let max_chars = max_chars.unwrap_or_else(|| Settings::default().suggestions.max_chars);
    let result = match suggest::filter_reply(reply, max_chars as usize) {
        Ok(text) => {
            let requires_review = suggest::requires_review(text, &assistant_reply.unwrap_or_default());
            FilterResult::Accepted { accepted: true, text, requires_review }
        }
        Err(rejection) => {
            FilterResult::Rejected { accepted: false, reason: rejection.code(), explanation: rejection.to_string() }
        }
    };
    crate::convert::to_js(&result)
}
