//! The index of the Chinese strings in the tool results of the current branch.

use std::cell::{Ref, RefCell};

use futures_util::lock::Mutex;
use runtime::effects::{EntryFilter, Projection, ReadBranch};
use runtime::{EffectError, SessionContext};
use serde::Deserialize;

use crate::string_index::StringIndex;

/// Bounds the time for which one page of entries blocks the host's event loop.
const PAGE_SIZE: u32 = 32;

#[derive(Deserialize)]
struct ResultEntry {
    id: String,
    message: ResultMessage,
}

#[derive(Deserialize)]
struct ResultMessage {
    /// The blocks of a tool result.
    #[serde(default)]
    content: Vec<ContentBlock>,
    /// The output of a user's `!command`.
    #[serde(default)]
    output: String,
}

#[derive(Deserialize)]
struct ContentBlock {
    #[serde(default)]
    text: String,
}

#[derive(Default)]
pub(crate) struct ToolResultIndex {
    strings: RefCell<StringIndex>,
    /// The id of the last indexed entry. The lock serializes refreshes.
    last_entry_id: Mutex<Option<String>>,
}

impl ToolResultIndex {
    pub(crate) fn strings(&self) -> Ref<'_, StringIndex> {
        self.strings.borrow()
    }

    /// Indexes the results that are new on the branch. After a move to another branch, it rebuilds the index.
    pub(crate) async fn refresh(&self, session: &SessionContext) -> Result<(), EffectError> {
        let mut last_entry_id = self.last_entry_id.lock().await;
        loop {
            let page = session.request(create_query(last_entry_id.clone())).await?;
            if page.is_from_start {
                self.strings.take();
                *last_entry_id = None;
            }
            let previous_entry_id = last_entry_id.clone();
            for entry in page.entries.iter().filter_map(|entry| ResultEntry::deserialize(entry).ok()) {
                self.insert_message(&entry.message);
                *last_entry_id = Some(entry.id);
            }
            if page.entries.len() < PAGE_SIZE as usize || *last_entry_id == previous_entry_id {
                return Ok(());
            }
            session.yield_to_host().await;
        }
    }

    fn insert_message(&self, message: &ResultMessage) {
        let mut strings = self.strings.borrow_mut();
        for text in message.content.iter().map(|block| &block.text).chain([&message.output]) {
            strings.insert_text(text);
        }
    }
}

fn create_query(after: Option<String>) -> ReadBranch {
    let filters =
        ["toolResult", "bashExecution"].map(|role| EntryFilter { role: Some(role), ..EntryFilter::default() });
    ReadBranch {
        after,
        limit: Some(PAGE_SIZE),
        filters: filters.into(),
        projection: Projection { details_keys: Some(Vec::new()), omitted_paths: vec!["message.content.data"] },
    }
}
