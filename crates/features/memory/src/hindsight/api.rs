//! The request and response bodies of Hindsight's HTTP API.

use crate::fact::{Fact, format_session_source};
use jiff::fmt::temporal::Pieces;
use serde::{Deserialize, Serialize};
use serde_with::{DefaultOnError, serde_as};
use settings::{RecallBudget, RecallType};
use text::single_line;

/// The memory types that the server extracts from documents. Only these can be invalidated: the third type,
/// `observation`, is derived from them and is regenerated when one of its sources is invalidated.
pub(crate) const SOURCE_MEMORY_TYPES: [RecallType; 2] = [RecallType::World, RecallType::Experience];

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(crate) struct MemoryItem {
    pub content: String,
    pub context: Option<String>,
    pub timestamp: String,
    pub document_id: String,
    pub tags: Vec<String>,
    pub metadata: ItemMetadata,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update_mode: Option<UpdateMode>,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(crate) struct ItemMetadata {
    pub session_id: String,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum UpdateMode {
    Append,
}

#[derive(Serialize)]
pub(super) struct RetainRequest<'a> {
    pub items: &'a [MemoryItem],
    #[serde(rename = "async")]
    pub is_async: bool,
    pub operation_id: &'a str,
}

#[derive(Deserialize)]
pub(super) struct RetainResponse {
    pub success: bool,
    pub operation_id: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Operation {
    pub status: OperationStatus,
    pub error_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum OperationStatus {
    Completed,
    Failed,
    Cancelled,
    NotFound,
    /// `pending` or `processing`.
    #[serde(other)]
    InProgress,
}

/// The fields that a recall and a reflection share. It is the whole body of a reflection.
#[derive(Serialize)]
pub(super) struct QueryRequest<'a> {
    pub query: String,
    pub budget: RecallBudget,
    #[serde(flatten)]
    pub tag_filter: Option<TagFilter<'a>>,
}

#[derive(Serialize)]
pub(super) struct TagFilter<'a> {
    pub tags: &'a [String],
    pub tags_match: &'static str,
}

#[derive(Serialize)]
pub(super) struct RecallRequest<'a> {
    pub types: &'a [RecallType],
    pub max_tokens: u32,
    #[serde(flatten)]
    pub query: QueryRequest<'a>,
}

#[derive(Default, Deserialize)]
pub(super) struct RecallResponse {
    pub results: MemoryList,
}

#[derive(Deserialize)]
pub(super) struct ReflectResponse {
    pub text: String,
}

#[derive(Default, Deserialize)]
pub(super) struct MemoryPage {
    pub items: MemoryList,
    pub total: usize,
}

/// A list of memories in which a malformed element does not invalidate the others.
#[serde_as]
#[derive(Default, Deserialize)]
pub(super) struct MemoryList(#[serde_as(as = "Vec<DefaultOnError>")] Vec<Option<Memory>>);

#[serde_as]
#[derive(Deserialize)]
struct Memory {
    #[serde(default)]
    id: String,
    text: String,
    mentioned_at: Option<String>,
    date: Option<String>,
    /// Memories that other clients stored have other metadata.
    #[serde(default)]
    #[serde_as(as = "DefaultOnError")]
    metadata: Option<ItemMetadata>,
}

impl MemoryList {
    /// Converts the memories to facts, applying `redact_text` to each text.
    pub(super) fn into_facts(self, redact_text: impl Fn(&str) -> String) -> Vec<Fact> {
        let mut facts = Vec::new();
        for memory in self.0.into_iter().flatten() {
            let mut timestamps = memory.mentioned_at.iter().chain(&memory.date);
            let date = timestamps.find_map(|timestamp| Pieces::parse(timestamp).ok()).map(|pieces| pieces.date());
            let fact = Fact {
                id: memory.id,
                text: single_line(&redact_text(&memory.text)),
                date: date.map(|date| date.to_string()),
                source: memory.metadata.map_or_default(|metadata| format_session_source(&metadata.session_id)),
                statement_offset: 0,
            };
            if !fact.text.is_empty() {
                facts.push(fact);
            }
        }
        facts
    }
}

#[derive(Serialize)]
pub(super) struct UpdateMemoryRequest {
    pub state: &'static str,
}

#[derive(Serialize)]
pub(super) struct UpdateBankRequest {
    pub reflect_mission: String,
}

#[derive(Default, Deserialize)]
pub(super) struct DocumentPage {
    pub items: Vec<DocumentSummary>,
}

#[derive(Deserialize)]
pub(super) struct DocumentSummary {
    pub id: String,
    pub tags: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub(super) struct Document {
    pub original_text: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct VersionResponse {
    pub api_version: String,
}

/// A response whose fields are not used. It must still be a JSON object.
#[derive(Deserialize)]
pub(super) struct Acknowledgment {}

#[derive(Deserialize)]
pub(super) struct ErrorResponse {
    detail: ErrorDetail,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ErrorDetail {
    Message(String),
    Validation(Vec<ValidationError>),
}

/// The `input` field is omitted, because it repeats the request.
#[derive(Deserialize)]
struct ValidationError {
    msg: String,
}

impl ErrorResponse {
    pub(super) fn into_message(self) -> String {
        match self.detail {
            ErrorDetail::Message(message) => message,
            ErrorDetail::Validation(errors) => errors.into_iter().map(|error| error.msg).collect::<Vec<_>>().join("; "),
        }
    }
}
