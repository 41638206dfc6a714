//! Splits a chat message into prose and the spans that must reach the model unmodified.
//!
//! [`find_protected_spans`] returns each [`Span`] with its [`Reason`], and [`split_by_spans`] splits the text at them.
//! The block scanner first classifies whole lines (fences, diffs, unfenced code, logs and tables). The inline scanner
//! then searches the remaining lines (code spans, quotations, paths and identifiers).
//!
//! The input is not CommonMark: code often has no fence, and Chinese has no spaces to delimit a path. The rules
//! target Chinese prose, so an all-ASCII path may have no span, and ambiguous text is protected. Scanning never fails,
//! takes linear time, and returns the same spans for Traditional and Simplified input.
//!
//! JavaScript engines compile a WebAssembly function on its first call. Rules that most prompts never reach are
//! marked `#[inline(never)]` to keep them out of the cold start.

mod block;
mod inline;
mod keywords;
mod line;
mod log;
mod phrases;
mod scan;
pub mod sentence;
mod span;

pub use phrases::{PhraseMap, PhraseSet};
pub use span::{Reason, Span, SpanList, split_by_spans};

/// Returns the spans of `text` that are not prose. They are sorted, disjoint and on character boundaries.
pub fn find_protected_spans(text: &str) -> Vec<Span> {
    let without_bom = text.trim_start_matches('\u{feff}');
    let attachments_length = measure_attachments(without_bom);
    let message = &without_bom[attachments_length..];
    let message_offset = text.len() - message.len();

    let mut spans = inline::scan_inline(message, &block::scan_blocks(message));
    for span in &mut spans {
        span.start += message_offset;
        span.end += message_offset;
    }
    if attachments_length > 0 {
        spans.insert(0, Span { start: 0, end: message_offset, reason: Reason::File });
    }
    spans
}

/// Returns the byte length of the unescaped `<file>` elements that `pi @notes.md` prepends to the first message.
fn measure_attachments(text: &str) -> usize {
    const END_TAG: &str = "</file>\n";
    if !text.starts_with("<file name=\"") {
        return 0;
    }
    text.rfind(END_TAG).map_or(0, |offset| offset + END_TAG.len())
}
