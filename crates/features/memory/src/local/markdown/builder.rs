//! Joins lines into facts, and labels each fact with its enclosing headings, lead-in paragraphs and parent items.

use super::syntax::{MAX_HEADING_LEVEL, parse_dated_line};
use crate::fact::Fact;
use std::ops::Range;
use text::{single_line, truncate_middle};

/// The depth of a heading is its level. Paragraphs are nested below all headings, and items below paragraphs.
const PARAGRAPH_DEPTH: usize = MAX_HEADING_LEVEL + 1;
const ITEM_DEPTH: usize = PARAGRAPH_DEPTH + 1;
const MAX_LABEL_BYTES: usize = 100;
const COLONS: [char; 2] = [':', '：'];
const HANDWRITTEN_SOURCE: &str = "written by hand";

/// A list item, paragraph or table row, with the byte range of its lines in the file.
pub(super) struct FactSpan {
    pub fact: Fact,
    pub range: Range<usize>,
}

struct Label {
    depth: usize,
    text: String,
}

/// The lines of the fact that is being read.
#[derive(Default)]
struct Block {
    text: String,
    depth: usize,
    range: Range<usize>,
    /// Whether the block is a dated fact with nested items that the user added.
    has_annotation: bool,
}

#[derive(Default)]
pub(super) struct FactBuilder {
    spans: Vec<FactSpan>,
    /// The labels in scope, outermost first.
    labels: Vec<Label>,
    block: Block,
    has_title: bool,
}

impl FactBuilder {
    pub(super) fn into_spans(mut self) -> Vec<FactSpan> {
        self.finish_block();
        self.spans
    }

    /// Starts a section. The first level-1 heading is the file's title and labels nothing.
    pub(super) fn add_heading(&mut self, level: usize, title: &str) {
        self.finish_block();
        self.close_labels(level);
        if level == 1 && !self.has_title {
            self.has_title = true;
        } else if !title.is_empty() {
            self.push_label(level, title);
        }
    }

    /// Adds a list item or table row that is indented by `indent_width` columns.
    pub(super) fn add_item(&mut self, text: &str, indent_width: usize, range: Range<usize>) {
        let depth = ITEM_DEPTH + indent_width / 2;
        // An undated item nested under a dated fact joins that fact, so that the two are never separated.
        let is_undated_child = depth > self.block.depth.max(ITEM_DEPTH) && parse_dated_line(text).is_none();
        if is_undated_child && (self.block.has_annotation || self.is_block_dated()) {
            self.block.has_annotation = true;
        } else {
            self.finish_block();
        }
        self.extend_block(text, depth, range);
    }

    pub(super) fn add_paragraph_line(&mut self, text: &str, range: Range<usize>) {
        if self.is_block_dated() {
            self.finish_block();
        }
        self.extend_block(text, PARAGRAPH_DEPTH, range);
    }

    pub(super) fn add_code_line(&mut self, text: &str, range: Range<usize>) {
        self.extend_block(text, PARAGRAPH_DEPTH, range);
    }

    /// Converts the preceding table row from a fact into a label for the rows below it.
    pub(super) fn add_table_delimiter(&mut self) {
        self.finish_block();
        if let Some(header) = self.labels.last_mut()
            && header.depth >= ITEM_DEPTH
            && header.text.starts_with('|')
        {
            header.depth = PARAGRAPH_DEPTH;
            header.text = header.text.trim_matches(['|', ' ']).into();
            self.spans.pop();
        }
    }

    /// Closes every label except the headings.
    pub(super) fn add_scope_break(&mut self) {
        self.finish_block();
        self.close_labels(PARAGRAPH_DEPTH);
    }

    pub(super) fn finish_block(&mut self) {
        if self.block.text.is_empty() {
            return;
        }
        let Block { text, depth, range, .. } = std::mem::take(&mut self.block);
        // Plain ASCII is left as is. That preserves the trailing space in the id of an unclosed code block.
        let is_normalized = text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) && !text.contains("  ");
        let text = if is_normalized { text } else { single_line(&text) };
        self.close_labels(depth);
        let fact = match parse_dated_line(&text) {
            Some(line) => line.to_fact(),
            None => self.build_handwritten_fact(&text, depth),
        };
        self.spans.push(FactSpan { fact, range });
    }

    /// Returns `text` as a labeled fact. An item or a lead-in paragraph becomes a label for what is nested under it.
    fn build_handwritten_fact(&mut self, text: &str, depth: usize) -> Fact {
        let prefix: String = self.labels.iter().flat_map(|label| [&label.text, ": "]).collect();
        if !text.is_empty() && (depth >= ITEM_DEPTH || text.ends_with(COLONS)) {
            self.push_label(depth, text);
        }
        Fact { statement_offset: prefix.len(), ..Fact::new(&format!("{prefix}{text}"), None, HANDWRITTEN_SOURCE) }
    }

    fn is_block_dated(&self) -> bool {
        parse_dated_line(&self.block.text).is_some()
    }

    fn extend_block(&mut self, text: &str, depth: usize, range: Range<usize>) {
        if self.block.text.is_empty() {
            self.block.depth = depth;
            self.block.range.start = range.start;
        } else {
            self.block.text.push(' ');
        }
        self.block.text.push_str(text);
        self.block.range.end = range.end;
    }

    /// Removes the labels at `depth` or deeper.
    fn close_labels(&mut self, depth: usize) {
        self.labels.retain(|label| label.depth < depth);
    }

    fn push_label(&mut self, depth: usize, text: &str) {
        let text = truncate_middle(text.trim_end_matches(COLONS), MAX_LABEL_BYTES).into_owned();
        self.labels.push(Label { depth, text });
    }
}
