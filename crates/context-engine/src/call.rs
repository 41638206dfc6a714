//! The engine's record of one tool call. Its text is retained only while it is in the model's context.

use crate::call_summary::CallSummary;
use crate::classify::{FileRead, OutputKind, get_path, is_path_key};
use crate::file_names::FileNameTable;
use crate::marker::MarkerId;
use crate::protection::ProtectionRules;
use serde_json::Value;
use std::rc::Rc;
use text::truncate_first_line;
use transcript::estimate_json_tokens;
use xxhash_rust::xxh3::xxh3_64;

/// Maximum length of the command in a label.
const MAX_LABEL_COMMAND_BYTES: usize = 60;
/// The suffix of the note that Pi's `read` tool appends to a partial result.
const PARTIAL_READ_SUFFIX: &str = "to continue.]";

/// The entries that contain the original text of one call.
#[derive(Clone, Debug, PartialEq)]
pub struct CallLocation {
    /// The id that markers and digests show.
    pub marker_id: MarkerId,
    /// The id of the assistant entry.
    pub call_entry: String,
    /// The index of the call among that entry's calls.
    pub position: usize,
    /// The id of the result entry; `None` if the tool has not returned.
    pub result_entry: Option<String>,
    /// Whether eviction or a compaction removed the call from the context.
    pub is_evicted: bool,
}

/// A tool call and its result.
#[derive(Clone)]
pub(crate) struct Call {
    /// The provider's tool call id.
    pub id: String,
    pub marker_id: MarkerId,
    pub tool: String,
    pub kind: OutputKind,
    /// A hash of the tool name and arguments. Repeated calls have equal signatures.
    pub signature: u64,
    pub path: Option<String>,
    /// The files that a shell command such as `cat` prints.
    pub printed_paths: Vec<String>,
    /// A short description, such as `read src/a.rs`.
    pub label: String,
    pub summary: Rc<CallSummary>,
    pub step_index: usize,
    pub arguments: CallContent<Value>,
    /// `None` until the tool returns.
    pub result: Option<CallContent<String>>,
    pub is_error: bool,
    /// Whether compression changed the result.
    pub is_compressed: bool,
    /// Whether an edit replaced the compressed result with its original text.
    pub is_decompressed: bool,
    /// The indexes of the calls that references in the result point to.
    pub source_indexes: Vec<usize>,
    /// Whether the call wrote or read an entire file, which supersedes earlier text of that file.
    pub is_whole_file: bool,
}

/// The arguments or the result of a call.
#[derive(Clone)]
pub(crate) struct CallContent<T> {
    /// The branch index of the entry that contains it.
    pub entry_index: usize,
    /// The content as sent to the model. `None` if an edit replaced it or if it includes an image. It is
    /// shared between clones of the engine.
    pub value: Option<Rc<T>>,
    /// The size of the stored content, without framing.
    pub tokens: usize,
    /// Whether the engine removed it from the context.
    pub is_evicted: bool,
}

impl<T> CallContent<T> {
    /// Returns the content if the next request includes it.
    pub(crate) fn get_visible(&self) -> Option<&T> {
        self.value.as_deref()
    }
}

/// Returns whether two spellings name one file: they are equal, or one is absolute and ends with the other.
pub(crate) fn is_same_path(left: &str, right: &str) -> bool {
    let left = left.trim_start_matches("./");
    let right = right.trim_start_matches("./");
    let is_absolute_form = |absolute: &str, relative: &str| {
        absolute.starts_with('/') && absolute.strip_suffix(relative).is_some_and(|directory| directory.ends_with('/'))
    };
    left == right || is_absolute_form(left, right) || is_absolute_form(right, left)
}

impl Call {
    /// Returns the call's path argument, or the files that its command prints.
    pub(crate) fn list_paths(&self) -> impl Iterator<Item = &str> {
        self.path.iter().chain(&self.printed_paths).map(String::as_str)
    }

    /// Creates a call that has no result yet.
    pub(crate) fn new(
        id: &str,
        marker_id: MarkerId,
        tool: &str,
        arguments: &Value,
        entry_index: usize,
        step_index: usize,
        file_names: &mut FileNameTable,
    ) -> Self {
        let tokens = estimate_json_tokens(arguments);
        let kind = OutputKind::from_call(tool, arguments);
        let path = get_path(arguments).map(str::to_owned);
        let is_shell_read = kind == OutputKind::File && path.is_none();
        Self {
            id: id.into(),
            marker_id,
            tool: tool.into(),
            kind,
            signature: compute_signature(tool, arguments),
            path,
            printed_paths: if is_shell_read { FileRead::from_arguments(arguments).paths } else { Vec::new() },
            label: format_call_label(tool, arguments),
            summary: Rc::new(CallSummary::new(tool, arguments, file_names)),
            step_index,
            arguments: CallContent { entry_index, value: Some(Rc::new(arguments.clone())), tokens, is_evicted: false },
            result: None,
            is_error: false,
            is_compressed: false,
            is_decompressed: false,
            source_indexes: Vec::new(),
            is_whole_file: false,
        }
    }

    /// Returns the texts that a reference may point to: the result at index 0, then the string arguments.
    ///
    /// Arguments such as `oldText` are excluded because the file no longer contains them.
    pub(crate) fn get_visible_texts(&self) -> Vec<&str> {
        let mut texts = vec![self.get_visible_result().unwrap_or_default()];
        if let Some(arguments) = self.arguments.get_visible() {
            visit_strings("", arguments, &mut |key, text| {
                if !key.starts_with("old") {
                    texts.push(text);
                }
            });
        }
        texts
    }

    /// Returns the result text if the next request includes it.
    pub(crate) fn get_visible_result(&self) -> Option<&str> {
        self.result.as_ref()?.get_visible().map(String::as_str)
    }

    /// Returns whether the tool is Pi's `write`.
    pub(crate) fn is_write(&self) -> bool {
        self.tool == "write"
    }

    /// Returns whether the tool is Pi's `edit` or `write`.
    pub(crate) fn is_file_change(&self) -> bool {
        self.is_write() || self.tool == "edit"
    }

    /// Returns whether the call reads a file from line 1, so that result and file line numbers are equal.
    pub(crate) fn is_read_from_start(&self) -> bool {
        let preserves_numbering =
            |(key, value): (&String, &Value)| is_path_key(key) || key == "limit" || key == "offset" && value == 1;
        let fields = self.arguments.value.as_deref().and_then(Value::as_object);
        self.kind == OutputKind::File && fields.is_some_and(|fields| fields.iter().all(preserves_numbering))
    }

    /// Computes `is_whole_file`. The arguments and the result must be visible.
    pub(crate) fn covers_whole_file(&self) -> bool {
        let fields = self.arguments.value.as_deref().and_then(Value::as_object);
        let has_only_path = fields.is_some_and(|fields| fields.len() == 1);
        let is_complete = self.get_visible_result().is_some_and(|text| !text.ends_with(PARTIAL_READ_SUFFIX));
        self.is_write() || has_only_path && is_complete
    }

    /// Returns whether the engine removed the call's result from the context, or the call itself if it has no result.
    pub(crate) fn is_evicted(&self) -> bool {
        self.result.as_ref().map_or(self.arguments.is_evicted, |result| result.is_evicted)
    }

    /// Returns whether `rules` match the tool, the path argument, or a word of a command that prints a file.
    pub(crate) fn is_protected(&self, rules: &ProtectionRules) -> bool {
        let arguments = self.arguments.value.as_deref().filter(|_| self.kind == OutputKind::File);
        let command = arguments.and_then(|arguments| arguments["command"].as_str()).unwrap_or_default();
        let words = command.split(|character: char| character.is_whitespace() || "\"';|&<>()".contains(character));
        rules.is_match(&self.tool, self.path.as_deref().into_iter().chain(words.skip(1)))
    }

    /// Returns whether the context contains a marker for this call.
    pub(crate) fn has_marker(&self) -> bool {
        self.is_compressed && !self.is_decompressed || self.arguments.is_evicted || self.is_evicted()
    }
}

/// Formats a short description of a call from its path or command argument.
pub fn format_call_label(tool: &str, arguments: &Value) -> String {
    if let Some(path) = get_path(arguments) {
        // The parent directory is included because names such as `mod.rs` and `index.ts` are ambiguous.
        let start = path.rmatch_indices(['/', '\\']).nth(1).map_or(0, |(offset, _)| offset + 1);
        return format!("{tool} {}", &path[start..]);
    }
    match arguments["command"].as_str() {
        Some(command) => format!("`{}`", truncate_first_line(command, MAX_LABEL_COMMAND_BYTES)),
        None => tool.into(),
    }
}

/// Hashes a call independently of key order. For a command, arguments such as `timeout` are ignored.
fn compute_signature(tool: &str, arguments: &Value) -> u64 {
    match arguments.get("command").unwrap_or(arguments) {
        Value::Object(fields) => {
            let hash_field = |(key, value)| xxh3_64(format!("{key}={value}").as_bytes());
            fields.iter().map(hash_field).fold(xxh3_64(tool.as_bytes()), |signature, hash| signature ^ hash)
        }
        command => xxh3_64(format!("{tool} {command}").as_bytes()),
    }
}

/// Calls `visit` with every string in `value` and the nearest enclosing object key. `key` is the key of `value`.
pub fn visit_strings<'a>(key: &'a str, value: &'a Value, visit: &mut dyn FnMut(&'a str, &'a str)) {
    match value {
        Value::String(text) => visit(key, text),
        Value::Array(items) => items.iter().for_each(|item| visit_strings(key, item, visit)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| visit_strings(key, value, visit)),
        _ => {}
    }
}
