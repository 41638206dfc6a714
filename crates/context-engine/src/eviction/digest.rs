//! The text that replaces evicted steps.

use crate::classify::OutputKind;
use crate::engine::Engine;
use prompts::context::{DIGEST_CARRIER_LABEL, DIGEST_HEADER, DIGEST_TEXT_PREFIX};

/// The maximum number of file names listed for one call.
const MAX_LISTED_NAME_COUNT: usize = 8;
/// A longer path is not repeated on consecutive lines.
const MAX_REPEATED_PATH_BYTES: usize = 40;

/// Formats digests in context order, listing each file name at most once.
pub(super) struct DigestWriter<'a> {
    engine: &'a Engine,
    /// Indexed by file name id.
    is_name_visible: Vec<bool>,
    /// The file that the previous line of the current digest reads or changes.
    previous_path: Option<&'a str>,
    /// The call whose result the current digest replaces, if the digest also describes other calls.
    carrier_index: Option<usize>,
}

impl<'a> DigestWriter<'a> {
    /// Creates a writer for the steps from `first_step` on.
    pub(super) fn new(engine: &'a Engine, first_step: usize) -> Self {
        let mut is_name_visible = vec![false; engine.file_names.names().len()];
        for &id in engine.calls.items().iter().flat_map(|call| &call.summary.subject_names) {
            is_name_visible[id] = true;
        }
        let mut writer = Self { engine, is_name_visible, previous_path: None, carrier_index: None };
        for call_index in engine.calls.start()..engine.calls.partition_point(|call| call.step_index < first_step) {
            writer.take_new_names(call_index);
        }
        writer
    }

    /// Returns a digest without any lines. The line of the call at `carrier_index` will be labeled.
    pub(super) fn start_digest(&mut self, carrier_index: Option<usize>) -> String {
        self.carrier_index = carrier_index;
        self.previous_path = None;
        DIGEST_HEADER.into()
    }

    /// Appends the step at `step_index` to `digest`. The assistant's text is included if `quotes_text` is true.
    pub(super) fn append_step(&mut self, digest: &mut String, step_index: usize, quotes_text: bool) {
        let step = &self.engine.steps[step_index];
        if quotes_text && !step.text.is_empty() {
            *digest += &format!("\n{DIGEST_TEXT_PREFIX}{}", step.text);
        }
        for call_index in step.call_indexes.clone() {
            let call = &self.engine.calls[call_index];
            // The current todo list is still in the context, and `expand` only duplicates another call.
            let is_redundant = !call.is_error && matches!(call.kind, OutputKind::Todo | OutputKind::Expanded);
            if !is_redundant || self.carrier_index == Some(call_index) {
                self.append_call(digest, call_index);
            }
        }
    }

    /// Appends the line for the call at `call_index` to `digest`.
    pub(super) fn append_call(&mut self, digest: &mut String, call_index: usize) {
        let call = &self.engine.calls[call_index];
        let subject = match call.path.as_deref() {
            Some(path) if path.len() > MAX_REPEATED_PATH_BYTES && self.previous_path == Some(path) => {
                &call.summary.subject.replace(path, "the same file")
            }
            _ => &call.summary.subject,
        };
        self.previous_path = call.path.as_deref().filter(|_| call.is_file_change() || call.tool == "read");
        *digest += &format!("\n#{} {subject}{}", call.marker_id, call.summary.outcome);
        if self.carrier_index == Some(call_index) {
            *digest += DIGEST_CARRIER_LABEL;
        }
        if !call.is_error && call.tool != "edit" && self.engine.is_file_changed_since(call_index) {
            *digest += " (edited since)";
        }
        let names = self.take_new_names(call_index);
        if !names.is_empty() {
            *digest += &format!(" (mentions {})", names.join(" "));
        }
    }

    /// Returns the file names to list for the call at `call_index`, and marks them as visible.
    fn take_new_names(&mut self, call_index: usize) -> Vec<&'a str> {
        let engine = self.engine;
        let summary = &engine.calls[call_index].summary;
        for &id in &summary.outcome_names {
            self.is_name_visible[id] = true;
        }
        let new_ids =
            summary.result_names.iter().filter(|&&id| !std::mem::replace(&mut self.is_name_visible[id], true));
        new_ids.take(MAX_LISTED_NAME_COUNT).map(|&id| &*engine.file_names.names()[id]).collect()
    }
}
