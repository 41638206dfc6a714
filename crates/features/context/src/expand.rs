//! The `expand` tool.

use crate::ContextFeature;
use context_engine::expand::{FileChange, OriginalCall, Search};
use context_engine::{CallLocation, DETAILS_KEY};
use jiff::Timestamp;
use runtime::effects::{Projection, ReadEntries, StatPaths};
use runtime::{FeatureResult, ToolCall, ToolImage, ToolOutput, paths};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::rc::Rc;
use transcript::{Block, Entry};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ExpandArguments {
    #[serde(deserialize_with = "deserialize_text")]
    id: Option<String>,
    /// e.g. 10-40
    #[serde(deserialize_with = "deserialize_text")]
    lines: Option<String>,
    #[serde(deserialize_with = "deserialize_text")]
    grep: Option<String>,
    offset: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
enum LookupError {
    #[error("No call in this session has the id {0}.")]
    UnknownId(String),
    #[error("Give the id in a marker, or grep to search all hidden text.")]
    MissingArguments,
    #[error("That call is no longer in the session file.")]
    MissingEntry,
}

/// Accepts a number as text, and treats a blank string as absent. Models send both.
fn deserialize_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) if !text.trim().is_empty() => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

/// A call that was read from the session.
pub(crate) struct StoredCall {
    pub(crate) original: OriginalCall,
    has_images: bool,
    finished_at: Timestamp,
}

/// The part of a stored tool result that holds its images.
#[derive(Deserialize)]
struct ResultEntry {
    message: ResultMessage,
}

#[derive(Deserialize)]
struct ResultMessage {
    content: Vec<Value>,
}

impl ContextFeature {
    pub(crate) async fn run_expand(self: Rc<Self>, call: ToolCall<ExpandArguments>) -> FeatureResult<ToolOutput> {
        self.sync_engine().await?;
        let ExpandArguments { id, lines, grep, offset } = call.arguments;
        let offset = offset.unwrap_or(0);
        let Some(id) = id else {
            let search = self.search_hidden_calls(&grep.ok_or(LookupError::MissingArguments)?).await?;
            return Ok(ToolOutput::from_text(search.format_matches(offset)?));
        };
        let location = self.locate_call(&id)?;
        let mut stored = self.read_call(&location).await?;
        self.add_file_warnings(&location, &mut stored).await?;
        let mut images = Vec::new();
        let text = match (lines, grep) {
            (None, None) => {
                if stored.has_images && offset == 0 {
                    images = self.read_images(&location).await?;
                }
                stored.original.format_whole_page(offset)?
            }
            (Some(range), None) => stored.original.format_lines(&range, offset)?,
            (range, Some(pattern)) => {
                let mut search = Search::new(&pattern);
                match range {
                    Some(range) => search.add_lines(&stored.original, &range)?,
                    None => search.add_call(&stored.original),
                }
                search.format_matches(offset)?
            }
        };
        Ok(ToolOutput { images, ..ToolOutput::from_text(text) })
    }

    /// Finds the call with the marker id or provider id `id`.
    fn locate_call(&self, id: &str) -> FeatureResult<CallLocation> {
        Ok(self.engine.borrow().find_call(id.trim()).ok_or_else(|| LookupError::UnknownId(id.into()))?)
    }

    /// Reads the call at `location` without its image data.
    pub(crate) async fn read_call(&self, location: &CallLocation) -> FeatureResult<StoredCall> {
        let ids = [location.call_entry.clone()].into_iter().chain(location.result_entry.clone()).collect();
        let omitted_paths = vec!["message.content.data", "message.content.thinkingSignature"];
        let projection = Projection { details_keys: Some(vec![DETAILS_KEY]), omitted_paths };
        let entries = self.session.request(ReadEntries { ids, projection }).await?;
        let entries: Vec<_> = entries.into_iter().map(Entry::from_json).collect();
        let reply = entries.first().and_then(Entry::message).ok_or(LookupError::MissingEntry)?;
        let result = entries.get(1).and_then(Entry::message);
        let mut original = OriginalCall::new(location, reply, result);
        if location.is_evicted {
            original.add_reasoning(reply);
        }
        Ok(StoredCall {
            original,
            has_images: result.is_some_and(|result| result.content.contains(&Block::Image)),
            finished_at: entries.last().map_or_default(|entry| entry.timestamp),
        })
    }

    async fn search_hidden_calls(&self, pattern: &str) -> FeatureResult<Search> {
        let locations: Vec<_> = self.engine.borrow().list_hidden_calls().collect();
        let mut search = Search::new(pattern);
        for location in &locations {
            let mut stored = self.read_call(location).await?;
            if search.matches_call(&stored.original) {
                self.add_file_warnings(location, &mut stored).await?;
                search.add_call(&stored.original);
            }
        }
        Ok(search)
    }

    /// Warns about each file of the call that changed after it, through a tool or otherwise.
    async fn add_file_warnings(&self, location: &CallLocation, stored: &mut StoredCall) -> FeatureResult {
        let is_edited = self.engine.borrow().is_file_changed(location);
        let file_paths = stored.original.get_file_paths().to_vec();
        let resolved_paths = file_paths.iter().map(|path| paths::resolve_input(&self.session.info(), path)).collect();
        // An unreadable directory must not make the stored text unavailable.
        let files = self.session.request(StatPaths { paths: resolved_paths }).await.unwrap_or_default();
        for (path, file) in file_paths.iter().zip(files) {
            if is_edited || file.as_ref().is_some_and(|file| file.modified_at() > stored.finished_at) {
                stored.original.add_file_warning(path, FileChange::Modified);
            } else if file.is_none() {
                stored.original.add_file_warning(path, FileChange::Missing);
            }
        }
        Ok(())
    }

    async fn read_images(&self, location: &CallLocation) -> FeatureResult<Vec<ToolImage>> {
        let projection = Projection { details_keys: Some(Vec::new()), ..Projection::default() };
        let ids = location.result_entry.iter().cloned().collect();
        let entry = self.session.request(ReadEntries { ids, projection }).await?.pop().unwrap_or_default();
        let blocks = serde_json::from_value::<ResultEntry>(entry)?.message.content;
        Ok(blocks.into_iter().filter_map(|block| serde_json::from_value(block).ok()).collect())
    }
}
