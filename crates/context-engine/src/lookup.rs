//! Resolution of marker ids and call ids to calls.

use crate::EXPAND;
use crate::archive::strip_item_id;
use crate::call::{Call, CallLocation, is_same_path};
use crate::engine::Engine;
use crate::marker::{MarkerId, find_marker_ids, parse_marker_id};
use crate::protection::ProtectionRules;

impl Engine {
    /// Finds a call by its marker id or its tool call id.
    pub fn find_call(&self, id: &str) -> Option<CallLocation> {
        self.resolve_call_id(id).map(|index| self.locate_call(index))
    }

    /// Returns every call whose text is not entirely in the context, newest first. `expand` calls are excluded because
    /// they duplicate other calls.
    pub fn list_hidden_calls(&self) -> impl Iterator<Item = CallLocation> {
        let is_hidden = |&index: &usize| match self.calls.get(index) {
            Some(call) => call.tool != EXPAND && call.has_marker(),
            None => !self.archive.is_expand(index),
        };
        (0..self.calls.end()).rev().filter(is_hidden).map(|index| self.locate_call(index))
    }

    /// Returns the marker id and label of each call that `restore` can bring back, newest first.
    pub fn list_restorable_calls(&self) -> impl Iterator<Item = (MarkerId, &str)> {
        let calls = self.calls.items().iter().rev().filter(|call| call.has_marker());
        calls.map(|call| (call.marker_id, call.label.as_str()))
    }

    /// Returns whether `rules` match the call with the tool call id `call_id`.
    pub fn is_call_protected(&self, call_id: &str, rules: &ProtectionRules) -> bool {
        self.find_call_index(call_id).is_some_and(|index| self.calls[index].is_protected(rules))
    }

    /// Returns whether a later `edit` or `write` call changed the file of the call at `location`.
    pub fn is_file_changed(&self, location: &CallLocation) -> bool {
        self.call_index_by_marker_id.get(&location.marker_id).is_some_and(|&index| self.is_file_changed_since(index))
    }

    pub(crate) fn is_file_changed_since(&self, call_index: usize) -> bool {
        let mut later_changes = self.latest_change_by_path.iter().filter(|(_, index)| **index > call_index);
        match self.calls.get(call_index) {
            Some(call) => later_changes.any(|(changed, _)| call.list_paths().any(|path| is_same_path(changed, path))),
            None => later_changes.any(|(changed, _)| self.archive.has_path(call_index, changed)),
        }
    }

    /// Returns the first marker id in `text` that the engine has sent to the model.
    pub(crate) fn find_issued_marker(&self, text: &str) -> Option<MarkerId> {
        let has_marker =
            |&index| self.calls.get(index).map_or_else(|| self.archive.has_marker(index), Call::has_marker);
        find_marker_ids(text).find(|marker_id| self.call_index_by_marker_id.get(marker_id).is_some_and(has_marker))
    }

    /// Returns the index of the call with the tool call id `id`, unless a compaction removed it.
    pub(crate) fn find_call_index(&self, id: &str) -> Option<usize> {
        self.call_index_by_id.get(id).copied()
    }

    /// Returns the index of the call, possibly archived, that has `id` as its marker id or tool call id.
    pub(crate) fn resolve_call_id(&self, id: &str) -> Option<usize> {
        self.find_call_index(id)
            .or_else(|| self.call_index_by_marker_id.get(&parse_marker_id(id)?).copied())
            .or_else(|| self.calls.indexes().rfind(|&index| strip_item_id(&self.calls[index].id) == id))
            .or_else(|| self.archive.find_call_index(id))
    }

    pub(crate) fn locate_call(&self, index: usize) -> CallLocation {
        let Some(call) = self.calls.get(index) else { return self.archive.locate_call(index) };
        CallLocation {
            marker_id: call.marker_id,
            call_entry: self.entries[call.arguments.entry_index].id.clone(),
            position: index - self.steps[call.step_index].call_indexes.start,
            result_entry: call.result.as_ref().map(|result| self.entries[result.entry_index].id.clone()),
            is_evicted: call.is_evicted(),
        }
    }
}
