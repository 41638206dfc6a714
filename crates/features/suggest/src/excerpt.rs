//! Builds the suggestion model's input from a finished run.

use redact::Redactor;

use crate::payloads::{Run, RunMessage};

/// The number of characters to keep from each end of a text.
#[derive(Clone, Copy)]
struct Limits {
    head_chars: usize,
    tail_chars: usize,
}

const REQUEST_LIMITS: Limits = Limits { head_chars: 800, tail_chars: 700 };
const TOOL_LIMITS: Limits = Limits { head_chars: 0, tail_chars: 700 };
const REPLY_LIMITS: Limits = Limits { head_chars: 0, tail_chars: 1500 };
const MAX_TOOL_COUNT: usize = 20;
/// The number of characters beyond each limit that are scanned for secrets. It exceeds the longest private key.
const REDACTION_MARGIN_CHARS: usize = 20_000;

impl Run {
    /// Returns the final reply, or `None` if the run ended with an abort, an error, a tool call or no text.
    pub(crate) fn get_final_reply(&self) -> Option<&str> {
        let RunMessage::Assistant { text, stop_reason, .. } = self.messages.last()? else { return None };
        let is_complete = !self.is_aborted && matches!(stop_reason.as_str(), "stop" | "length");
        (is_complete && !text.trim().is_empty()).then_some(text)
    }
}

/// Formats the user's prompts and the tool names of `run`, followed by its final `reply`.
pub(crate) fn build_excerpt(run: &Run, reply: &str, redactor: &Redactor) -> String {
    let mut prompts = Vec::new();
    let mut recent_tools: Vec<&str> = Vec::new();
    for message in &run.messages {
        match message {
            RunMessage::User { text } => prompts.push(collapse_skill(text).unwrap_or_else(|| text.clone())),
            RunMessage::Assistant { tool_names, .. } => {
                for name in tool_names {
                    recent_tools.retain(|existing_name| existing_name != name);
                    recent_tools.push(name);
                }
            }
        }
    }
    let tools = recent_tools[recent_tools.len().saturating_sub(MAX_TOOL_COUNT)..].join(", ");
    [
        format_section("user_request", &prompts.join("\n"), REQUEST_LIMITS, redactor),
        format_section("tools_used", &tools, TOOL_LIMITS, redactor),
        format_section("assistant_reply", reply, REPLY_LIMITS, redactor),
    ]
    .concat()
}

/// Redacts `text` before truncating it to `limits`, because a truncated secret is not detectable.
fn format_section(tag: &str, text: &str, limits: Limits, redactor: &Redactor) -> String {
    let scan_limits = Limits {
        head_chars: limits.head_chars + REDACTION_MARGIN_CHARS,
        tail_chars: limits.tail_chars + REDACTION_MARGIN_CHARS,
    };
    let scanned_text = truncate_to_limits(text.trim(), scan_limits);
    let content = truncate_to_limits(&redactor.redact(&scanned_text), limits);
    if content.is_empty() { String::new() } else { format!("<{tag}>\n{content}\n</{tag}>\n") }
}

/// Reverses Pi's expansion of `/skill:name arguments`. Returns `None` if `prompt` is not such an expansion.
fn collapse_skill(prompt: &str) -> Option<String> {
    let (name, remainder) = prompt.strip_prefix("<skill name=\"")?.split_once('"')?;
    let (_, arguments) = remainder.split_once("\n</skill>")?;
    Some(format!("(skill {name}) {}", arguments.trim()))
}

fn truncate_to_limits(text: &str, limits: Limits) -> String {
    let head_end = text.char_indices().nth(limits.head_chars).map_or(text.len(), |(offset, _)| offset);
    match text.char_indices().nth_back(limits.tail_chars - 1) {
        Some((tail_start, _)) if tail_start > head_end => format!("{}[…]{}", &text[..head_end], &text[tail_start..]),
        _ => text.into(),
    }
}
