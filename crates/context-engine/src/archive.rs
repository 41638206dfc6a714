//! The calls that compactions removed. A few dozen bytes per call suffice to find it in the session file.

use crate::EXPAND;
use crate::call::{Call, CallLocation};
use crate::marker::MarkerId;
use xxhash_rust::xxh3::xxh3_64;

/// Uses the same indexes as `Engine::calls`, because calls are archived in order.
#[derive(Clone, Default)]
pub(crate) struct Archive {
    calls: Vec<ArchivedCall>,
    /// The concatenated ids of each call's assistant entry and result entry.
    entry_ids: String,
}

#[derive(Clone)]
struct ArchivedCall {
    id_hash: u64,
    path_hash: Option<u64>,
    marker_id: MarkerId,
    position: usize,
    /// The offsets in `entry_ids` at which the two ids end.
    call_entry_end: usize,
    result_entry_end: usize,
    has_marker: bool,
    is_expand: bool,
}

impl Archive {
    pub(crate) fn push(&mut self, call: &Call, location: &CallLocation) {
        self.entry_ids += &location.call_entry;
        let call_entry_end = self.entry_ids.len();
        self.entry_ids += location.result_entry.as_deref().unwrap_or_default();
        self.calls.push(ArchivedCall {
            id_hash: hash_call_id(&call.id),
            path_hash: call.path.as_ref().map(|path| xxh3_64(path.as_bytes())),
            marker_id: location.marker_id,
            position: location.position,
            call_entry_end,
            result_entry_end: self.entry_ids.len(),
            has_marker: call.has_marker(),
            is_expand: call.tool == EXPAND,
        });
    }

    /// Returns the index of the latest call with `call_id`.
    pub(crate) fn find_call_index(&self, call_id: &str) -> Option<usize> {
        let id_hash = hash_call_id(call_id);
        self.calls.iter().rposition(|call| call.id_hash == id_hash)
    }

    pub(crate) fn has_marker(&self, index: usize) -> bool {
        self.calls[index].has_marker
    }

    pub(crate) fn is_expand(&self, index: usize) -> bool {
        self.calls[index].is_expand
    }

    /// Returns whether the path argument of the call at `index` is `path`.
    pub(crate) fn has_path(&self, index: usize, path: &str) -> bool {
        self.calls[index].path_hash == Some(xxh3_64(path.as_bytes()))
    }

    pub(crate) fn locate_call(&self, index: usize) -> CallLocation {
        let call = &self.calls[index];
        let start = index.checked_sub(1).map_or(0, |previous_index| self.calls[previous_index].result_entry_end);
        let result_entry = &self.entry_ids[call.call_entry_end..call.result_entry_end];
        CallLocation {
            marker_id: call.marker_id,
            call_entry: self.entry_ids[start..call.call_entry_end].into(),
            position: call.position,
            result_entry: (!result_entry.is_empty()).then(|| result_entry.into()),
            is_evicted: true,
        }
    }
}

/// Returns the part of `call_id` that the model sees. On the Responses API, Pi appends `|` and the item id.
pub(crate) fn strip_item_id(call_id: &str) -> &str {
    call_id.split_once('|').map_or(call_id, |(visible_id, _)| visible_id)
}

fn hash_call_id(call_id: &str) -> u64 {
    xxh3_64(strip_item_id(call_id).as_bytes())
}
