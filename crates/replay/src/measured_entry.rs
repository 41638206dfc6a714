//! An entry with its token counts by category. Scenarios that send the same content share one measurement.

use crate::category::{CostCategory, PerCategory};
use crate::reference_index::{ReferenceId, ReferenceIndex};
use context_engine::{EXPAND, IMAGE_TOKENS, MESSAGE_TOKENS, format_call_label, visit_strings};
use providers::{Model, Profile, RequestOptions};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use transcript::{Block, Entry, EntryKind, Message, Role, estimate_json_tokens, estimate_tokens};

/// An entry and its measurements.
pub(crate) struct MeasuredEntry {
    pub entry: Entry,
    /// The estimated tokens that the entry adds to a prompt. All values are integers, so that sums are exact.
    pub tokens: PerCategory,
    /// The number of provider tokens per estimated token at the time of measurement.
    pub token_scale: f64,
    /// The references that occur in the entry, sorted and without duplicates.
    pub references: Vec<ReferenceId>,
    /// The label of the entry's first tool call, or of the call that it is the result of.
    pub subject: String,
}

impl MeasuredEntry {
    pub(crate) fn has_role(&self, role: Role) -> bool {
        self.entry.message().is_some_and(|message| message.role == role)
    }

    /// Returns the entry's size in provider tokens.
    pub(crate) fn get_display_size(&self) -> usize {
        (self.tokens.sum() * self.token_scale).round() as usize
    }

    /// Formats the content as plain text.
    pub(crate) fn format_text(&self) -> String {
        if let EntryKind::Compaction { summary, .. } = &self.entry.kind {
            return summary.clone();
        }
        let mut lines = Vec::new();
        for block in self.entry.message().iter().flat_map(|message| &message.content) {
            match block {
                Block::Text(text) | Block::Thinking(text) => lines.push(text.clone()),
                Block::ToolCall { name, arguments, .. } => {
                    lines.push(format!("→ {name}"));
                    visit_strings("", arguments, &mut |key, text| lines.push(format!("{key}: {text}")));
                }
                Block::Image => lines.push("(image)".into()),
                Block::Opaque => lines.push("(unknown content)".into()),
            }
        }
        lines.join("\n")
    }
}

struct CallDescription {
    result_category: CostCategory,
    label: String,
}

/// Measures the entries of one session.
pub(crate) struct EntryMeasurer {
    pub reference_index: ReferenceIndex,
    /// The profile of the current model, which determines the framing of tool calls.
    pub profile: Profile,
    /// The current number of provider tokens per estimated token.
    pub token_scale: f64,
    call_by_id: FxHashMap<String, CallDescription>,
}

impl EntryMeasurer {
    pub(crate) fn new(reference_index: ReferenceIndex) -> Self {
        let profile = Model::default().get_profile(RequestOptions::default());
        Self { reference_index, profile, token_scale: 1.0, call_by_id: FxHashMap::default() }
    }

    /// Records the tool calls of `response`, which determine the category and subject of their results.
    pub(crate) fn record_calls(&mut self, response: &Message) {
        for (id, tool, arguments) in response.calls() {
            let label = format_call_label(tool, arguments).trim_matches('`').to_owned();
            self.call_by_id.insert(id.into(), CallDescription { result_category: get_result_category(tool), label });
        }
    }

    pub(crate) fn measure_entry(&self, entry: Entry) -> Rc<MeasuredEntry> {
        let mut measured = self.measure_visible_content(entry);
        if let Some(response) =
            measured.entry.message().filter(|message| has_reasoning(message) && !message.is_failed())
        {
            // Providers return a summary of the reasoning, or an empty block, and bill all of it.
            let readable_tokens = measured.tokens[CostCategory::Reasoning];
            let billed_tokens = if response.usage.reasoning > 0.0 {
                response.usage.reasoning / self.token_scale
            } else {
                response.usage.tokens.output / self.token_scale - (measured.tokens.sum() - readable_tokens)
            };
            measured.tokens[CostCategory::Reasoning] = readable_tokens.max(billed_tokens.round());
        }
        Rc::new(measured)
    }

    /// Measures the message of `stored` with `content` in place of its own.
    pub(crate) fn measure_replacement(&self, stored: &MeasuredEntry, content: Vec<Block>) -> Rc<MeasuredEntry> {
        let mut entry = stored.entry.clone();
        if let EntryKind::Message(message) = &mut entry.kind {
            message.content = content;
        }
        let mut measured = self.measure_visible_content(entry);
        if measured.entry.message().is_some_and(has_reasoning) {
            measured.tokens[CostCategory::Reasoning] = stored.tokens[CostCategory::Reasoning];
        }
        Rc::new(measured)
    }

    fn measure_visible_content(&self, entry: Entry) -> MeasuredEntry {
        let mut tokens = PerCategory::default();
        let mut references = Vec::new();
        let mut subject = String::new();
        match &entry.kind {
            EntryKind::Compaction { summary, .. } => {
                tokens[CostCategory::Summaries] = (estimate_tokens(summary) + MESSAGE_TOKENS) as f64;
                references.extend(self.reference_index.find_occurrences(summary));
            }
            EntryKind::Message(message) if !message.is_failed() => {
                let call_id = list_call_ids(message).next();
                let call = call_id.and_then(|id| self.call_by_id.get(id));
                subject = call.map_or_default(|call| call.label.clone());
                tokens = self.count_tokens(message, call);
                references = self.find_references(message);
            }
            _ => {}
        }
        references.sort_unstable();
        references.dedup();
        MeasuredEntry { entry, tokens, token_scale: self.token_scale, references, subject }
    }

    fn count_tokens(&self, message: &Message, call: Option<&CallDescription>) -> PerCategory {
        let mut tokens = PerCategory::default();
        let text_category = match message.role {
            Role::System => CostCategory::System,
            Role::User => CostCategory::Prompts,
            Role::Assistant => CostCategory::Responses,
            Role::ToolResult => call.map_or(CostCategory::OtherResults, |call| call.result_category),
            Role::UserBash => CostCategory::CommandOutput,
            Role::Custom => CostCategory::Extensions,
            Role::Summary => CostCategory::Summaries,
        };
        let is_result = message.role == Role::ToolResult;
        let text_framing = if is_result { 0 } else { MESSAGE_TOKENS };
        if is_result {
            tokens[text_category] += self.profile.result_tokens as f64;
        }
        for block in &message.content {
            let (category, token_count) = match block {
                Block::Text(text) => (text_category, estimate_tokens(text) + text_framing),
                Block::Thinking(text) => (CostCategory::Reasoning, estimate_tokens(text)),
                Block::ToolCall { name, arguments, .. } => {
                    (get_call_category(name), estimate_json_tokens(arguments) + self.profile.call_tokens)
                }
                Block::Image => (CostCategory::Unattributed, IMAGE_TOKENS),
                Block::Opaque => continue,
            };
            tokens[category] += token_count as f64;
        }
        tokens
    }

    /// Reasoning is not searched, because the provider may have dropped it.
    fn find_references(&self, message: &Message) -> Vec<ReferenceId> {
        let mut references = Vec::new();
        let mut search = |_: &str, text: &str| references.extend(self.reference_index.find_occurrences(text));
        for block in &message.content {
            match block {
                Block::Text(text) => search("", text),
                Block::ToolCall { arguments, .. } => visit_strings("", arguments, &mut search),
                _ => {}
            }
        }
        references
    }
}

/// Returns the id of the call that `message` is the result of, or the ids of the calls that it makes.
pub(crate) fn list_call_ids(message: &Message) -> impl Iterator<Item = &str> {
    let answered_id = (message.role == Role::ToolResult).then_some(message.tool_call_id.as_str());
    answered_id.into_iter().chain(message.calls().map(|(id, ..)| id))
}

fn has_reasoning(message: &Message) -> bool {
    message.content.iter().any(|block| matches!(block, Block::Thinking(_)))
}

fn get_call_category(tool: &str) -> CostCategory {
    match tool {
        "edit" | "write" | "apply_patch" => CostCategory::Edits,
        EXPAND => CostCategory::Expand,
        _ => CostCategory::OtherCalls,
    }
}

fn get_result_category(tool: &str) -> CostCategory {
    match (tool, get_call_category(tool)) {
        ("read", _) => CostCategory::FileReads,
        ("bash" | "powershell" | "grep" | "find" | "ls", _) => CostCategory::CommandOutput,
        (_, CostCategory::OtherCalls) => CostCategory::OtherResults,
        (_, category) => category,
    }
}

/// Returns an entry with the id and timestamp of `entry` that contains `message`.
pub(crate) fn replace_message(entry: &Entry, message: Message) -> Entry {
    Entry {
        id: entry.id.clone(),
        parent_id: None,
        timestamp: entry.timestamp,
        kind: EntryKind::Message(Box::new(message)),
    }
}
