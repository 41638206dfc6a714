//! Condenses a session for summarization.
//!
//! Every exchange is included. Tool output and reasoning, which make up most of a session, are omitted. A digest that
//! exceeds the input limit of one call is split into chunks.

use crate::retain::RetainArguments;
use crate::sanitize::sanitize_message;
use crate::tombstones::{TextOrigin, TombstoneSet};
use crate::tools::TOOL_NAMES;
use jiff::Timestamp;
use redact::Redactor;
use serde::Deserialize;
use serde_json::Value;
use text::{single_line, truncate_middle};
use transcript::{Message, Role, Session, estimate_tokens};

pub(crate) struct ChunkOptions<'a> {
    /// The number of leading entries that have already been summarized.
    pub summarized_entry_count: usize,
    /// When the user last cleared the project's memory. Earlier entries are omitted.
    pub cleared_at: Timestamp,
    pub max_chunk_tokens: usize,
    pub tombstones: &'a TombstoneSet,
    pub redactor: &'a Redactor,
}

/// The input of one summarization call.
#[derive(Default)]
pub(crate) struct TranscriptChunk {
    pub text: String,
    /// The index after the last entry in this chunk.
    pub end_index: usize,
    /// The time of the last entry in this chunk.
    pub ended_at: Timestamp,
    /// When the user last corrected a forgotten fact in this chunk.
    pub corrected_at: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    Prompt,
    Reply,
    ToolCall,
    ToolError,
}

impl LineKind {
    fn get_max_bytes(self) -> usize {
        match self {
            Self::Prompt => 12_000,
            Self::Reply => 4000,
            Self::ToolCall => 200,
            Self::ToolError => 300,
        }
    }
}

/// One labeled part of a message, before sanitizing and truncation.
struct Excerpt {
    kind: LineKind,
    label: String,
    text: String,
}

struct DigestLine {
    kind: LineKind,
    text: String,
    entry_index: usize,
    corrects_forgotten_fact: bool,
}

/// Returns the digest of `session` in chunks. It is empty if no reply remains to be summarized.
pub(crate) fn build_chunks(session: &Session, options: &ChunkOptions) -> Vec<TranscriptChunk> {
    let mut lines = collect_lines(session, options);
    if lines.iter().map(|line| estimate_tokens(&line.text)).sum::<usize>() > options.max_chunk_tokens {
        lines.retain(|line| line.kind != LineKind::ToolCall);
    }
    let mut chunks = Vec::new();
    let mut chunk = TranscriptChunk::default();
    let mut chunk_tokens = 0;
    for line in lines {
        let line_tokens = estimate_tokens(&line.text) + 1;
        // Progress is recorded by entry, so the lines of one entry stay in one chunk.
        let is_entry_boundary = !chunk.text.is_empty() && chunk.end_index <= line.entry_index;
        if is_entry_boundary && chunk_tokens + line_tokens > options.max_chunk_tokens {
            chunks.push(std::mem::take(&mut chunk));
            chunk_tokens = 0;
        }
        chunk_tokens += line_tokens;
        chunk.text.extend([&line.text, "\n"]);
        chunk.end_index = line.entry_index + 1;
        chunk.ended_at = session.entries[line.entry_index].timestamp;
        if line.corrects_forgotten_fact {
            chunk.corrected_at = Some(chunk.ended_at);
        }
    }
    if !chunk.text.is_empty() {
        chunks.push(chunk);
    }
    chunks
}

fn collect_lines(session: &Session, options: &ChunkOptions) -> Vec<DigestLine> {
    let messages = select_messages(session, options);
    let mut lines = Vec::new();
    let mut has_reply = false;
    for exchange in messages.chunk_by(|_, (_, next)| next.role != Role::User) {
        // The exchange in which a forgotten fact was retained may state it in other words or another language.
        if exchange.iter().any(|(_, message)| retains_forgotten_fact(message, options)) {
            continue;
        }
        for &(entry_index, message) in exchange {
            for excerpt in extract_excerpts(message) {
                has_reply |= excerpt.kind == LineKind::Reply;
                lines.extend(format_line(excerpt, session, entry_index, options));
            }
        }
    }
    if has_reply { lines } else { Vec::new() }
}

/// Returns the unsummarized messages of the session's last branch, each with its entry index.
fn select_messages<'a>(session: &'a Session, options: &ChunkOptions) -> Vec<(usize, &'a Message)> {
    let Some(leaf_index) = session.entries.len().checked_sub(1) else { return Vec::new() };
    // A fork starts with copies of its parent's entries, and the parent is summarized separately.
    let forked_at = if session.parent_session.is_some() { session.started_at } else { Timestamp::UNIX_EPOCH };
    let mut messages = Vec::new();
    for index in session.path_to(leaf_index) {
        let entry = &session.entries[index];
        if index >= options.summarized_entry_count
            && entry.timestamp >= options.cleared_at.max(forked_at)
            && let Some(message) = entry.message()
        {
            messages.push((index, message));
        }
    }
    messages
}

/// Returns the parts of `message` to summarize. Calls of memory's own tools are omitted, since they repeat stored facts.
fn extract_excerpts(message: &Message) -> Vec<Excerpt> {
    let create_excerpt = |kind, label: &str, text: &str| Excerpt { kind, label: label.into(), text: text.into() };
    let text = message.text();
    match message.role {
        Role::User => vec![create_excerpt(LineKind::Prompt, "user", &text)],
        Role::Assistant if message.stop_reason != "error" => {
            let mut excerpts = vec![create_excerpt(LineKind::Reply, "assistant", &text)];
            for (_, tool_name, arguments) in message.calls() {
                let target = arguments["command"].as_str().or(arguments["path"].as_str());
                if let Some(target) = target.filter(|_| !TOOL_NAMES.contains(&tool_name)) {
                    excerpts.push(create_excerpt(LineKind::ToolCall, tool_name, target));
                }
            }
            excerpts
        }
        Role::ToolResult if message.is_error && !TOOL_NAMES.contains(&message.name.as_str()) => {
            vec![create_excerpt(LineKind::ToolError, &format!("{} failed", message.name), &text)]
        }
        Role::UserBash => vec![create_excerpt(LineKind::ToolCall, "user ran", text.lines().next().unwrap_or_default())],
        _ => Vec::new(),
    }
}

/// Formats `excerpt` without secrets and forgotten facts. Returns `None` if no text remains.
fn format_line(excerpt: Excerpt, session: &Session, entry_index: usize, options: &ChunkOptions) -> Option<DigestLine> {
    let Excerpt { kind, label, text } = excerpt;
    let sanitized = sanitize_message(&text, options.redactor);
    // A token has at least one byte, so this limit keeps a single line within one chunk.
    let truncated = truncate_middle(&sanitized, kind.get_max_bytes().min(options.max_chunk_tokens));
    let origin = TextOrigin { session_started_at: session.started_at, user_stated_at: None };
    let mut text = options.tombstones.remove_matching_sentences(&truncated, origin);
    let mut corrects_forgotten_fact = false;
    match kind {
        LineKind::Prompt => {
            let user_origin = TextOrigin { user_stated_at: Some(session.entries[entry_index].timestamp), ..origin };
            let text_with_corrections = options.tombstones.remove_matching_sentences(&truncated, user_origin);
            corrects_forgotten_fact = text_with_corrections != text;
            text = text_with_corrections;
        }
        LineKind::Reply => {}
        LineKind::ToolCall | LineKind::ToolError => text = single_line(&text),
    }
    if text.trim().is_empty() {
        return None;
    }
    Some(DigestLine { kind, text: format!("[{label}] {text}"), entry_index, corrects_forgotten_fact })
}

/// Returns whether `message` calls `retain` with a fact that has since been forgotten.
fn retains_forgotten_fact(message: &Message, options: &ChunkOptions) -> bool {
    let has_forgotten_item = |arguments: &Value| {
        let Ok(arguments) = RetainArguments::deserialize(arguments) else { return false };
        let items = arguments.sanitize_items(options.redactor).unwrap_or_default();
        items.iter().any(|item| options.tombstones.matches_text(&item.format_fact_text(), TextOrigin::LATEST))
    };
    message.calls().any(|(_, tool_name, arguments)| tool_name == "retain" && has_forgotten_item(arguments))
}
