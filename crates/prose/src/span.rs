//! Byte ranges of protected text.

use std::ops::Range;

use serde::Serialize;

/// The reason that a span is not prose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "SyntaxReason")]
pub enum Reason {
    /// The contents of files passed as `@file` arguments.
    File,
    /// A fenced code block.
    Fence,
    /// An indented code block.
    IndentedCode,
    /// A code span in backticks.
    InlineCode,
    /// Unfenced source code, configuration or markup.
    Code,
    /// A log, a stack trace or other program output.
    Log,
    /// A unified diff.
    Diff,
    /// Tabular data or a directory tree.
    Table,
    /// A shell command, a command argument, or a leading `/command`.
    Command,
    /// A file path or a branch name.
    Path,
    /// A URL or a link target.
    Url,
    /// An `@mention` or an email address.
    Mention,
    /// An identifier, or a space-delimited word that is used as a name.
    Name,
    /// Text in quotation marks.
    Quote,
    /// A character with a variation selector or combining mark, or an ideographic description sequence.
    Cluster,
}

/// A byte range of a text and the reason that it is protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<R = Reason> {
    /// The inclusive start offset.
    pub start: usize,
    /// The exclusive end offset.
    pub end: usize,
    /// The reason that the range is protected.
    pub reason: R,
}

/// A list of sorted, disjoint spans.
pub struct SpanList<R = Reason>(Vec<Span<R>>);

impl<R> Default for SpanList<R> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<R: Copy> SpanList<R> {
    /// Appends `range`, merged with every span that ends after its start. The earliest span supplies the reason.
    ///
    /// `range` must not end before the start of the last span.
    #[inline(never)]
    pub fn push(&mut self, range: Range<usize>, reason: R) {
        if range.is_empty() {
            return;
        }
        let mut span = Span { start: range.start, end: range.end, reason };
        while let Some(last) = self.0.pop_if(|last| last.end > span.start) {
            span.end = span.end.max(last.end);
            if last.start < span.start {
                span.start = last.start;
                span.reason = last.reason;
            }
        }
        self.0.push(span);
    }

    /// Returns the end offset of the last span, or 0 if the list is empty.
    pub fn end_offset(&self) -> usize {
        self.0.last().map_or(0, |span| span.end)
    }

    /// Returns the spans in order.
    pub fn into_vec(self) -> Vec<Span<R>> {
        self.0
    }
}

/// Splits `text` into non-empty segments, each with the reason of its span, or `None` between spans.
pub fn split_by_spans<'a, R: Copy>(text: &'a str, spans: &[Span<R>]) -> impl Iterator<Item = (&'a str, Option<R>)> {
    let mut spans = spans.iter().peekable();
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset;
        if let Some(span) = spans.next_if(|span| span.start == start) {
            offset = span.end;
            return Some((&text[start..offset], Some(span.reason)));
        }
        offset = spans.peek().map_or(text.len(), |span| span.start);
        (start < offset).then(|| (&text[start..offset], None))
    })
}
