//! Saves a batch: its notice, then its `context_edit` entries.

use crate::ContextFeature;
use crate::request_state::RequestState;
use context_engine::{Batch, BatchReason, DETAILS_KEY, Edit, Replacement, get_original_text};
use runtime::effects::{Projection, ReadEntries};
use runtime::{FeatureResult, Notice};
use serde::Serialize;
use text::{format_token_count, format_usd, pluralize};
use transcript::Entry;
use ts_rs::TS;

/// The content of a message, relative to its stored content. Images and signatures therefore stay in the host.
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum MessageContent {
    Original,
    Blocks { indexes: Vec<usize> },
    Text { text: String },
    Removed,
}

/// The new content of one entry.
#[derive(Serialize, TS)]
pub(crate) struct EntryEdit {
    target: String,
    content: MessageContent,
}

/// Appends one `context_edit` entry for each of `edits`, in order.
#[derive(Serialize, TS)]
pub(crate) struct AppendContextEdits {
    edits: Vec<EntryEdit>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum EditError {
    #[error("context: this version of Pi has no `appendContextEdit`, so earlier steps cannot be evicted or restored")]
    Unsupported,
    #[error("context: the entry {0} is not in the session file")]
    MissingEntry(String),
}

/// The details that accompany the engine's record in a notice.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BatchDetails<'a> {
    items: &'a [String],
    next_prompt_usd: f64,
}

impl ContextFeature {
    /// Saves `batch` with a notice that describes it.
    pub(crate) async fn save_batch(&self, batch: Batch, state: &RequestState) -> FeatureResult {
        let notice = Notice::info(format_summary(&batch));
        self.save_batch_with_notice(batch, notice, state).await
    }

    /// Saves `batch`, adding its record to `notice`.
    pub(crate) async fn save_batch_with_notice(
        &self,
        batch: Batch,
        notice: Notice,
        state: &RequestState,
    ) -> FeatureResult {
        if !state.can_append_edits() {
            return Err(EditError::Unsupported.into());
        }
        let edits = self.resolve_edits(batch.edits).await?;
        let details = BatchDetails { items: &batch.items, next_prompt_usd: batch.next_prompt_usd };
        self.session.notify(notice.with_details(batch.record).with_details(details).with_expanded_keys(&["items"]));
        self.session.request(AppendContextEdits { edits }).await?;
        Ok(self.sync_engine().await?)
    }

    /// Converts `edits` for the host, reading the original text of each result to decompress.
    pub(crate) async fn resolve_edits(&self, edits: Vec<Edit>) -> FeatureResult<Vec<EntryEdit>> {
        let mut resolved = Vec::new();
        for Edit { target, replacement } in edits {
            let content = match replacement {
                Replacement::Original => MessageContent::Original,
                Replacement::Uncompressed => MessageContent::Text { text: self.read_original_text(&target).await? },
                Replacement::Blocks(indexes) => MessageContent::Blocks { indexes },
                Replacement::Text(text) => MessageContent::Text { text },
                Replacement::Removed => MessageContent::Removed,
            };
            resolved.push(EntryEdit { target, content });
        }
        Ok(resolved)
    }

    async fn read_original_text(&self, entry_id: &str) -> FeatureResult<String> {
        let projection = Projection { details_keys: Some(vec![DETAILS_KEY]), ..Projection::default() };
        let mut entries = self.session.request(ReadEntries { ids: vec![entry_id.into()], projection }).await?;
        let entry = Entry::from_json(entries.pop().unwrap_or_default());
        let message = entry.message().ok_or_else(|| EditError::MissingEntry(entry_id.into()))?;
        Ok(get_original_text(message).into_owned())
    }
}

fn format_summary(batch: &Batch) -> String {
    let record = &batch.record;
    let calls = pluralize(batch.items.len(), "call");
    let format_eviction = |reason: &str| format!("evicted {calls} ({reason})");
    let action = match record.reason {
        Some(BatchReason::CacheCold) => format_eviction("the cache was cold"),
        Some(BatchReason::NoCache) => format_eviction("this model has no cache"),
        Some(BatchReason::CostEffective) => format_eviction("cheaper than keeping them"),
        Some(BatchReason::Window) => format_eviction("avoids a compaction"),
        Some(BatchReason::PriceTier) => format_eviction("avoids a higher price tier"),
        Some(BatchReason::Budget) => format_eviction("over the budget"),
        Some(BatchReason::Interrupted) => format_eviction("completes an interrupted batch"),
        Some(BatchReason::Prune) => format!("evicted {calls}"),
        Some(BatchReason::DanglingReference) => format!("restored {calls} that referred to compacted text"),
        Some(BatchReason::RestoreCall | BatchReason::RestoreAll | BatchReason::Rollback) | None => {
            format!("restored {calls}")
        }
    };
    let tokens_before = format_token_count(record.tokens_before as u64);
    let tokens_after = format_token_count(record.tokens_after as u64);
    let mut summary = format!("context: {tokens_before} → {tokens_after} tokens, {action}");
    let is_command =
        matches!(record.reason, Some(BatchReason::Prune | BatchReason::RestoreCall | BatchReason::RestoreAll));
    if is_command && batch.next_prompt_usd > 0.0 {
        summary += &format!("; the next prompt costs about {}", format_usd(batch.next_prompt_usd));
    }
    if record.discards_reasoning {
        summary += "; earlier reasoning was discarded";
    }
    summary
}
