//! The messages and facts that one Pi process has yet to store on one Hindsight server.
//!
//! Pending messages are flushed into a [`Batch`] with a fixed operation id, so resending the batch after a timeout or a
//! crash stores nothing twice. A batch is deleted only when the server reports its operation as completed.

use super::api::{ItemMetadata, MemoryItem, UpdateMode};
use crate::retain::RetainItem;
use crate::tombstones::{TextOrigin, TombstoneSet};
use jiff::Timestamp;
use jiff::fmt::serde::timestamp::millisecond;
use serde::{Deserialize, Serialize};
use serde_with::{NoneAsEmptyString, serde_as};

const USER_PREFIX: &str = "[user] ";
const ASSISTANT_PREFIX: &str = "[assistant] ";

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Outbox {
    /// Unique to the process and session that created the outbox.
    pub name: String,
    #[serde(rename = "session")]
    pub session_id: String,
    #[serde(rename = "bank")]
    pub bank_id: String,
    pub tag: String,
    /// Whether batches are appended to one document for the session. Otherwise each batch is a document.
    #[serde(rename = "append")]
    pub appends_to_document: bool,
    /// The number of batches created so far, including those already delivered.
    #[serde(rename = "sealed")]
    pub created_batch_count: u64,
    #[serde(rename = "held")]
    pub pending_messages: Vec<PendingMessage>,
    pub batches: Vec<Batch>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct PendingMessage {
    #[serde(rename = "time", with = "millisecond::required")]
    pub timestamp: Timestamp,
    /// The message, prefixed with its role in brackets.
    pub text: String,
}

#[serde_as]
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(crate) struct Batch {
    #[serde(rename = "operation")]
    pub operation_id: String,
    pub items: Vec<MemoryItem>,
    /// Whether the server has queued the batch. It may still be processing it.
    #[serde(rename = "accepted")]
    pub is_accepted: bool,
    /// Why the server did not store the batch. Only `/memory sync` retries a rejected batch.
    #[serde(rename = "refused")]
    #[serde_as(as = "NoneAsEmptyString")]
    pub rejection: Option<String>,
}

impl Outbox {
    pub(crate) fn is_empty(&self) -> bool {
        self.pending_messages.is_empty() && self.batches.is_empty()
    }

    pub(crate) fn add_message(&mut self, timestamp: Timestamp, is_from_user: bool, text: &str) {
        let prefix = if is_from_user { USER_PREFIX } else { ASSISTANT_PREFIX };
        self.pending_messages.push(PendingMessage { timestamp, text: format!("{prefix}{text}") });
    }

    pub(crate) fn count_pending_turns(&self) -> usize {
        self.pending_messages.iter().filter(|message| message.text.starts_with(USER_PREFIX)).count()
    }

    /// Removes forgotten facts from the pending messages, from which the server would learn them again.
    pub(crate) fn remove_forgotten_facts(&mut self, tombstones: &TombstoneSet) {
        for message in &mut self.pending_messages {
            let (role, text) = message.text.split_once(' ').unwrap_or_default();
            message.text = format!("{role} {}", tombstones.remove_matching_sentences(text, TextOrigin::default()));
        }
    }

    /// Moves the pending messages into a new batch.
    pub(crate) fn flush_messages(&mut self) {
        let messages = std::mem::take(&mut self.pending_messages);
        let Some(first_message) = messages.first() else { return };
        let texts: Vec<_> = messages.iter().map(|message| message.text.as_str()).collect();
        let transcript =
            RetainItem { content: texts.join("\n\n"), context: Some(prompts::memory::TRANSCRIPT_CONTEXT.into()) };
        let mut item = self.create_item(transcript, first_message.timestamp, 0);
        if self.appends_to_document {
            item.document_id.clone_from(&self.session_id);
            item.update_mode = Some(UpdateMode::Append);
        }
        self.push_batch(vec![item]);
    }

    /// Adds a batch with the `items` of a `retain` call, and returns its operation id.
    pub(crate) fn add_facts(&mut self, items: Vec<RetainItem>, now: Timestamp) -> String {
        let items = items.into_iter().enumerate().map(|(index, item)| self.create_item(item, now, index)).collect();
        self.push_batch(items)
    }

    /// Replaces the batch that has the operation id of `updated`, if it is still in the outbox.
    pub(crate) fn update_batch(&mut self, updated: Batch) {
        if let Some(batch) = self.batches.iter_mut().find(|batch| batch.operation_id == updated.operation_id) {
            *batch = updated;
        }
    }

    pub(crate) fn remove_batch(&mut self, operation_id: &str) {
        self.batches.retain(|batch| batch.operation_id != operation_id);
    }

    fn create_item(&self, item: RetainItem, timestamp: Timestamp, item_index: usize) -> MemoryItem {
        MemoryItem {
            content: item.content,
            context: item.context,
            timestamp: format!("{timestamp:.0}"),
            document_id: format!("{}-{}-{item_index}", self.name, self.created_batch_count),
            tags: vec![self.tag.clone()],
            metadata: ItemMetadata { session_id: self.session_id.clone() },
            update_mode: None,
        }
    }

    fn push_batch(&mut self, items: Vec<MemoryItem>) -> String {
        let operation_id = self.derive_operation_id();
        self.batches.push(Batch { operation_id: operation_id.clone(), items, is_accepted: false, rejection: None });
        self.created_batch_count += 1;
        operation_id
    }

    /// Returns the UUID of the next batch. It is deterministic, so flushing again after a crash yields the same id.
    fn derive_operation_id(&self) -> String {
        let [high, low] = [0, 1].map(|half| {
            xxhash_rust::xxh3::xxh3_64(format!("{half} {} {}", self.name, self.created_batch_count).as_bytes())
        });
        // The whole variant digit is fixed at 8, which is what the ids in existing outboxes were derived with.
        let bytes = uuid::Uuid::from_u64_pair(high, low & u64::MAX >> 4).into_bytes();
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{parse_versioned, serialize_versioned};

    /// Written by version 0.1.0. Never regenerate it: users have such files.
    const RELEASED_OUTBOX: &str = include_str!("../../tests/data/released-outbox.txt");

    #[test]
    fn the_released_outbox_round_trips() {
        assert_eq!(serialize_versioned(&parse_versioned::<Outbox>(RELEASED_OUTBOX).unwrap()), RELEASED_OUTBOX);
    }

    #[test]
    fn batches_and_operation_ids_match_the_released_outbox() {
        let parse_time = |milliseconds: i64| Timestamp::from_millisecond(1_800_000_000_000 + milliseconds).unwrap();
        let mut outbox: Outbox = parse_versioned(RELEASED_OUTBOX).unwrap();
        outbox = Outbox { created_batch_count: 0, pending_messages: Vec::new(), batches: Vec::new(), ..outbox };
        outbox.add_message(parse_time(123), true, "one");
        outbox.add_message(parse_time(1000), false, "two");
        outbox.flush_messages();
        let items = vec![
            RetainItem { content: "Use pnpm".into(), context: None },
            RetainItem { content: "Port 6543".into(), context: Some("staging".into()) },
        ];
        outbox.add_facts(items, parse_time(2000));
        outbox.batches[0].is_accepted = true;
        outbox.batches[1].rejection = Some("too large".into());
        outbox.add_message(parse_time(3000), true, "three");
        assert_eq!(serialize_versioned(&outbox), RELEASED_OUTBOX);
    }
}
