//! Pi's JSON shapes and their conversion to the public types.
//!
//! Each shape is one struct with the fields of all its variants, because a tagged enum would buffer the whole line.

use crate::entry::{Block, Entry, EntryKind, Message, Role};
use crate::lenient::Lenient;
use crate::usage::{Usage, UsageBreakdown};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A line of a session file: the header or an entry.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RawEntry {
    #[serde(rename = "type")]
    pub(crate) entry_type: Lenient,
    pub(crate) id: Lenient,
    pub(crate) timestamp: Lenient,
    pub(crate) cwd: Lenient,
    pub(crate) parent_session: Lenient,
    /// Format version 1 identifies entries by line number.
    pub(crate) first_kept_entry_index: Lenient,
    parent_id: Lenient,
    message: Lenient<Box<RawMessage>>,
    summary: Lenient,
    first_kept_entry_id: Lenient,
    target_id: Lenient,
    replacement: Lenient<RawReplacement>,
    kind: Lenient,
    provider: Lenient,
    model: Lenient,
    model_id: Lenient,
    usage: Lenient<Box<RawUsage>>,
    custom_type: Lenient,
    content: Lenient<RawBlock>,
    data: Value,
    details: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawReplacement {
    content: Lenient<RawBlock>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawMessage {
    role: Lenient,
    content: Lenient<RawBlock>,
    timestamp: Lenient,
    tool_call_id: Lenient,
    tool_name: Lenient,
    custom_type: Lenient,
    is_error: Lenient,
    details: Value,
    provider: Lenient,
    model: Lenient,
    response_model: Lenient,
    api: Lenient,
    usage: Lenient<Box<RawUsage>>,
    stop_reason: Lenient,
    error_message: Lenient,
    diagnostics: Value,
    summary: Lenient,
    command: Lenient,
    output: Lenient,
    exclude_from_context: Lenient,
    sections: Value,
    tools_added: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawBlock {
    #[serde(rename = "type")]
    block_type: Lenient,
    text: Lenient,
    thinking: Lenient,
    id: Lenient,
    name: Lenient,
    arguments: Value,
}

/// Token counts, costs or prices, which have the same field names in Pi.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawUsage {
    input: Lenient,
    output: Lenient,
    cache_read: Lenient,
    cache_write: Lenient,
    cache_write_1h: Lenient,
    reasoning: Lenient,
    cost: Lenient<Box<RawUsage>>,
    total: Lenient,
}

impl From<RawEntry> for Entry {
    fn from(raw: RawEntry) -> Self {
        let kind = match raw.entry_type.into_string().as_str() {
            "message" => convert_message(*raw.message.into_object().unwrap_or_default()),
            "custom_message" => convert_message(RawMessage {
                content: raw.content,
                custom_type: raw.custom_type,
                details: raw.details,
                ..RawMessage::default()
            }),
            "branch_summary" => convert_message(RawMessage {
                role: Lenient::String("branchSummary".into()),
                summary: raw.summary,
                details: raw.details,
                usage: raw.usage,
                ..RawMessage::default()
            }),
            "compaction" => EntryKind::Compaction {
                summary: raw.summary.into_string(),
                first_kept: raw.first_kept_entry_id.into_string(),
                usage: convert_usage(raw.usage),
            },
            "context_edit" => EntryKind::ContextEdit {
                target: raw.target_id.into_string(),
                content: raw.replacement.into_object().map(|replacement| convert_content(replacement.content)),
            },
            "usage" => EntryKind::Usage {
                kind: raw.kind.into_string(),
                provider: raw.provider.into_string(),
                model: raw.model.into_string(),
                usage: convert_usage(raw.usage),
            },
            "model_change" => {
                EntryKind::ModelChange { provider: raw.provider.into_string(), model: raw.model_id.into_string() }
            }
            "thinking_level_change" => EntryKind::ThinkingLevelChange,
            "custom" => EntryKind::Custom { custom_type: raw.custom_type.into_string(), data: raw.data },
            "label" | "session_info" => EntryKind::Metadata,
            _ => EntryKind::Unknown,
        };
        Self {
            id: raw.id.into_string(),
            parent_id: Some(raw.parent_id.into_string()).filter(|id| !id.is_empty()),
            timestamp: raw.timestamp.to_timestamp().unwrap_or_default(),
            kind,
        }
    }
}

impl From<RawMessage> for Message {
    fn from(raw: RawMessage) -> Self {
        let role = match raw.role.into_string().as_str() {
            "system" => Role::System,
            "user" => Role::User,
            "assistant" => Role::Assistant,
            "toolResult" => Role::ToolResult,
            "bashExecution" => Role::UserBash,
            "branchSummary" | "compactionSummary" => Role::Summary,
            _ => Role::Custom,
        };
        let mut content = convert_content(raw.content);
        match role {
            Role::Summary => content.push(Block::Text(raw.summary.into_string())),
            Role::UserBash if !raw.exclude_from_context.is_true() => {
                content.push(Block::Text(format!("$ {}\n{}", raw.command.into_string(), raw.output.into_string())));
            }
            Role::System => {
                let sections = raw.sections.as_object().into_iter().flat_map(|sections| sections.values());
                content.extend(sections.filter_map(Value::as_str).map(|section| Block::Text(section.into())));
                content.extend(raw.tools_added.map(|tools| Block::Text(tools.to_string())));
            }
            _ => {}
        }
        let name = if role == Role::ToolResult { raw.tool_name } else { raw.custom_type };
        Self {
            role,
            content,
            tool_call_id: raw.tool_call_id.into_string(),
            name: name.into_string(),
            is_error: raw.is_error.is_true(),
            details: raw.details,
            provider: raw.provider.into_string(),
            model: raw.model.into_string(),
            response_model: raw.response_model.into_string(),
            api: raw.api.into_string(),
            started_at: raw.timestamp.to_timestamp(),
            usage: convert_usage(raw.usage),
            stop_reason: raw.stop_reason.into_string(),
            error_message: raw.error_message.into_string(),
            diagnostics: raw.diagnostics,
        }
    }
}

impl From<RawBlock> for Block {
    fn from(raw: RawBlock) -> Self {
        match raw.block_type.into_string().as_str() {
            "text" => Self::Text(raw.text.into_string()),
            "thinking" => Self::Thinking(raw.thinking.into_string()),
            "toolCall" => {
                Self::ToolCall { id: raw.id.into_string(), name: raw.name.into_string(), arguments: raw.arguments }
            }
            "image" => Self::Image,
            _ => Self::Opaque,
        }
    }
}

impl RawUsage {
    fn to_breakdown(&self) -> UsageBreakdown {
        UsageBreakdown {
            input: self.input.to_number().unwrap_or_default(),
            output: self.output.to_number().unwrap_or_default(),
            cache_read: self.cache_read.to_number().unwrap_or_default(),
            cache_write: self.cache_write.to_number().unwrap_or_default(),
        }
    }
}

fn convert_message(raw: RawMessage) -> EntryKind {
    EntryKind::Message(Box::new(raw.into()))
}

fn convert_content(content: Lenient<RawBlock>) -> Vec<Block> {
    match content {
        Lenient::String(text) => vec![Block::Text(text)],
        Lenient::Array(blocks) => {
            blocks.into_iter().map(|block| block.into_object().map_or(Block::Opaque, Block::from)).collect()
        }
        _ => Vec::new(),
    }
}

fn convert_usage(usage: Lenient<Box<RawUsage>>) -> Usage {
    let Some(raw) = usage.into_object() else { return Usage::default() };
    let tokens = raw.to_breakdown();
    Usage {
        tokens,
        cache_write_1h: raw.cache_write_1h.to_number().unwrap_or_default().min(tokens.cache_write),
        reasoning: raw.reasoning.to_number().unwrap_or_default().min(tokens.output),
        usd: raw.cost.into_object().map_or_default(|cost| convert_cost(&cost, tokens)),
    }
}

/// Returns a breakdown that sums to `cost.total`. Gateways such as OpenRouter report the billed total, which differs
/// from the sum of Pi's catalog-derived categories.
fn convert_cost(cost: &RawUsage, tokens: UsageBreakdown) -> UsageBreakdown {
    const ROUNDING_TOLERANCE_USD: f64 = 1e-12;
    let breakdown = cost.to_breakdown();
    let total = cost.total.to_number().unwrap_or_default();
    if total == 0.0 || (total - breakdown.total()).abs() < ROUNDING_TOLERANCE_USD {
        return breakdown;
    }
    let weights = if breakdown.total() > 0.0 { breakdown } else { tokens.multiply_by(UsageBreakdown::TYPICAL_PRICES) };
    if weights.total() > 0.0 {
        weights.scale_by(total / weights.total())
    } else {
        UsageBreakdown { input: total, ..weights }
    }
}

/// Deserializes an object as `T`, and any other JSON value as `T::default()`.
fn deserialize_object<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Lenient::<T>::deserialize(deserializer)?.into_object().unwrap_or_default())
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_object::<RawEntry, D>(deserializer).map(Self::from)
    }
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_object::<RawMessage, D>(deserializer).map(Self::from)
    }
}

impl<'de> Deserialize<'de> for Block {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_object::<RawBlock, D>(deserializer).map(Self::from)
    }
}

impl<'de> Deserialize<'de> for UsageBreakdown {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_object::<RawUsage, D>(deserializer).map(|raw| raw.to_breakdown())
    }
}

impl Entry {
    /// Converts one of Pi's entry objects. Any other value becomes an [`EntryKind::Unknown`].
    pub fn from_json(json: Value) -> Self {
        Self::deserialize(json).unwrap_or_else(|_| RawEntry::default().into())
    }
}

impl Message {
    /// Converts one of Pi's message objects. Any other value becomes an empty message.
    pub fn from_json(json: Value) -> Self {
        Self::deserialize(json).unwrap_or_default()
    }
}
