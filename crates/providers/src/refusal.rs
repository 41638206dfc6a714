//! Recognition of a provider's response to an edited history or an added breakpoint.
//!
//! Pi records only the text of a provider error, so the text is the only available input.

use serde::Deserialize;
use transcript::Message;

/// Substrings of HTTP 400 errors that reverting an edit would not fix.
const UNRELATED_ERRORS: [&str; 21] = [
    "too long",
    "too large",
    "too many",
    "context length",
    "context_length",
    "context window",
    "context size",
    "maximum context",
    "prompt length",
    "input length",
    "reduce the length",
    "token limit",
    "exceed",
    "rate limit",
    "rate_limit",
    "usage limit",
    "usage_limit",
    "throttl",
    "quota",
    "credit",
    "billing",
];
/// Substrings that identify a rejected history when the text has no status, as on Bedrock and Codex.
const INVALID_HISTORY_ERRORS: [&str; 8] = [
    "invalid_request_error",
    "validationexception",
    "validation error",
    "reasoning",
    "thinking",
    "encrypted content",
    "function call",
    "bound to a different conversation",
];
const BREAKPOINT_ERRORS: [&str; 5] = ["cache_control", "cachepoint", "cache point", "cache checkpoint", "breakpoint"];
/// Statuses that never result from the content of a valid-sized request.
const UNRELATED_STATUSES: [&str; 11] = ["401", "402", "403", "404", "413", "429", "500", "502", "503", "504", "529"];
/// The reasons that Anthropic and OpenAI report for reasoning dropped after an edit.
const BINDING_MISMATCH_REASONS: [&str; 2] = ["prefix_binding_mismatch", "prefix_mismatch"];

/// The part of a request that the provider rejected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// The error names a cache breakpoint.
    Breakpoint,
    /// The request is invalid for a reason that an edit or a breakpoint may have caused.
    InvalidRequest,
}

/// Classifies Pi's `errorMessage` of a failed request. Returns `None` for errors that an edit or a breakpoint cannot
/// cause, such as context overflow, rate limits and server errors.
pub fn classify_refusal(error_message: &str) -> Option<Refusal> {
    let text = error_message.to_ascii_lowercase();
    let contains_any = |substrings: &[&str]| substrings.iter().any(|substring| text.contains(substring));
    let status = find_status(&text);
    if status.is_some_and(|status| UNRELATED_STATUSES.contains(&status)) {
        return None;
    }
    if contains_any(&BREAKPOINT_ERRORS) {
        return Some(Refusal::Breakpoint);
    }
    let is_invalid = matches!(status, Some("400" | "422")) || contains_any(&INVALID_HISTORY_ERRORS);
    (is_invalid && !contains_any(&UNRELATED_ERRORS)).then_some(Refusal::InvalidRequest)
}

/// Returns the first three-digit word, excluding indexes such as those in `messages.413.content` and `input[400]`.
fn find_status(text: &str) -> Option<&str> {
    let mut words = text.split(|character: char| !character.is_ascii_alphanumeric() && !".[".contains(character));
    words.find(|word| word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_digit()))
}

#[derive(Deserialize)]
struct Diagnostic {
    details: DiagnosticDetails,
}

#[derive(Deserialize)]
struct DiagnosticDetails {
    transformations: Vec<InputTransformation>,
}

#[derive(Deserialize)]
struct InputTransformation {
    #[serde(default)]
    reason: String,
}

/// Returns whether the provider reported, with `response`, that it dropped reasoning because earlier input changed.
pub fn reports_dropped_reasoning(response: &Message) -> bool {
    let diagnostics = response.diagnostics.as_array().into_iter().flatten();
    diagnostics
        .filter_map(|diagnostic| Diagnostic::deserialize(diagnostic).ok())
        .flat_map(|diagnostic| diagnostic.details.transformations)
        .any(|transformation| BINDING_MISMATCH_REASONS.contains(&transformation.reason.as_str()))
}
