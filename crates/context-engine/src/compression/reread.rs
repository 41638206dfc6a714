//! Decides whether the text of a file may be replaced with references.
//!
//! A model reads a range, or reads a file again after it changed, in order to copy exact text for an edit. Such a
//! result is always sent whole.

use crate::call::Call;
use crate::classify::{FileRead, get_command, strip_continuation_note};
use crate::{Engine, OutputKind};

/// Returns whether `call`, which returned `text`, reads entire files that have not changed since they were last read.
pub(super) fn is_unchanged_whole_read(engine: &Engine, call: &Call, text: &str) -> bool {
    let Some(arguments) = &call.arguments.value else { return false };
    let read = FileRead::from_arguments(arguments);
    read.is_whole && read.paths.iter().all(|path| is_file_unchanged(engine, get_base_name(path), text))
}

/// Files are compared by base name because one file has many spellings. A false match only sends more text.
fn is_file_unchanged(engine: &Engine, base_name: &str, text: &str) -> bool {
    let answered_calls = engine.calls.items().iter().rev().filter(|call| call.result.is_some());
    let mut may_have_changed = false;
    for earlier in answered_calls.filter(|call| mentions_file(call, base_name)) {
        match earlier.kind {
            _ if earlier.is_file_change() => return false,
            OutputKind::Search => {}
            OutputKind::File => return is_same_content(earlier, text, may_have_changed),
            _ => may_have_changed = true,
        }
    }
    !may_have_changed
}

fn mentions_file(call: &Call, base_name: &str) -> bool {
    match &call.path {
        Some(path) => get_base_name(path) == base_name,
        None => call.arguments.value.as_deref().and_then(get_command).is_some_and(|line| line.contains(base_name)),
    }
}

/// Compares `text` with the result of the read `earlier`, which also detects changes made outside the session.
fn is_same_content(earlier: &Call, text: &str, may_have_changed: bool) -> bool {
    let (Some(arguments), Some(earlier_text)) = (&earlier.arguments.value, earlier.get_visible_result()) else {
        return false;
    };
    if earlier_text.trim_end() == text.trim_end() {
        return true;
    }
    // A range shows only that its own lines are unchanged.
    let excerpt = strip_continuation_note(earlier_text);
    let is_range = !FileRead::from_arguments(arguments).is_whole && excerpt.contains('\n');
    is_range && !may_have_changed && text.contains(excerpt)
}

fn get_base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
