//! Classifies whole lines, using the preceding lines as context.

mod code;
mod diff;
mod fence;
mod multiline;
mod output_start;
mod statement;
mod table;

use std::ops::Range;

use self::diff::DiffState;
use self::fence::{Fence, FenceEvent};
use self::multiline::MultilineState;
use self::statement::LineKind;
use self::table::CsvState;
use crate::line::{Line, parse_lines};
use crate::scan::{contains_any, ends_with_byte, limit_lookahead, starts_with_byte, take_first_word, take_prefix};
use crate::span::{Reason, Span, SpanList};
use crate::{log, sentence};

const CODE_BLOCK_INDENT: usize = 4;
const MAX_TRANSLATION_REQUEST_BYTES: usize = 60;

/// Returns the spans of `text` that consist of whole lines.
pub(crate) fn scan_blocks(text: &str) -> Vec<Span> {
    if let Some(reason) = classify_whole_text(text.trim_start_matches(' ')) {
        return vec![Span { start: 0, end: text.len(), reason }];
    }
    let mut scanner = BlockScanner { text, follows_blank_line: true, ..BlockScanner::default() };
    for line in parse_lines(text) {
        scanner.scan_line(&line);
        scanner.follows_blank_line = line.is_blank();
        scanner.previous_line = line.start..line.end;
    }
    if let Some(fence) = scanner.fence {
        scanner.spans.push(fence.start..text.len(), Reason::Fence);
    }
    scanner.spans.into_vec()
}

/// Returns the reason to protect all of `text`: it is a `!command`, or an English request for a translation.
fn classify_whole_text(text: &str) -> Option<Reason> {
    if text.starts_with('!') {
        let command = text.trim_start_matches(['!', ' ']);
        let is_command = starts_with_byte(command, u8::is_ascii_alphabetic) || command.starts_with(['.', '/', '~']);
        return is_command.then_some(Reason::Command);
    }
    let is_request = starts_with_byte(text, u8::is_ascii_alphabetic)
        && sentence::is_english_translation_request(limit_lookahead(text, MAX_TRANSLATION_REQUEST_BYTES));
    is_request.then_some(Reason::Quote)
}

#[derive(Default)]
struct BlockScanner<'a> {
    text: &'a str,
    spans: SpanList,
    fence: Option<Fence>,
    diff: DiffState,
    csv: CsvState,
    multiline: MultilineState,
    block: BlockState,
    previous_line: Range<usize>,
    follows_blank_line: bool,
    /// The content column of the open list item.
    list_column: Option<usize>,
    /// The start offset of the current run of lines that begin with `-`.
    removed_lines_start: Option<usize>,
}

/// The state of the current unfenced block. A line of prose resets it.
#[derive(Default)]
struct BlockState {
    /// The reason of the last non-blank line, if it was protected.
    reason: Option<Reason>,
    /// The start offset of the ambiguous lines that are protected only if a protected line follows.
    pending_start: Option<usize>,
    /// The pending lines directly follow code, so a blank line does not discard them.
    pending_follows_code: bool,
    /// The code has an unclosed bracket or tag, so a line of prose does not end the block.
    has_open_delimiter: bool,
    /// List items are elements of a YAML sequence.
    in_yaml_sequence: bool,
    /// Lines are output that follows a shell prompt or an introduction.
    in_output: bool,
    /// The last non-blank line introduced output.
    follows_introduction: bool,
}

impl BlockScanner<'_> {
    fn scan_line(&mut self, line: &Line) {
        if self.multiline.contains(line) {
            return self.protect_line(line, Reason::Code);
        }
        if self.advance_fence(line) {
            return;
        }
        if self.diff.accept_line(line, &self.text[line.end..]) {
            return self.protect_line(line, Reason::Diff);
        }
        let removed_lines_start = self.removed_lines_start.take();
        let is_csv_row = self.csv.accept_line(line);
        if line.is_blank() {
            return self.handle_blank_line();
        }
        if let Some(fence) = Fence::open(line, self.text) {
            self.update_list_column(line);
            self.fence = Some(fence);
            return self.end_block();
        }
        if line.unquoted.starts_with('-') {
            self.removed_lines_start = removed_lines_start.or(Some(line.start));
        } else if line.unquoted.starts_with('+')
            && let Some(diff_start) = removed_lines_start
        {
            self.diff.start_without_header();
            self.block.pending_start = Some(self.block.pending_start.map_or(diff_start, |start| start.min(diff_start)));
            return self.protect_line(line, Reason::Diff);
        }
        if is_csv_row {
            self.block.pending_start.get_or_insert(self.previous_line.start);
            return self.protect_line(line, Reason::Table);
        }
        let margin = self.list_column.filter(|&column| line.indent >= column.min(2)).unwrap_or(0);
        if let Some(reason) = self.classify_by_indent(line, margin) {
            return self.protect_line(line, reason);
        }
        self.update_list_column(line);
        self.scan_content(line, margin);
    }

    /// Passes `line` to the open fence, and returns whether the fence consumed it.
    fn advance_fence(&mut self, line: &Line) -> bool {
        let Some(fence) = &mut self.fence else { return false };
        let (end, is_consumed) = match fence.advance(line, self.text, self.follows_blank_line) {
            FenceEvent::Content => return true,
            FenceEvent::Closed { end } => (end, true),
            FenceEvent::ContainerEnded => (self.previous_line.end, false),
        };
        self.spans.push(fence.start..end, Reason::Fence);
        self.fence = None;
        is_consumed
    }

    fn handle_blank_line(&mut self) {
        self.block.in_output = false;
        self.block.in_yaml_sequence = false;
        self.block.has_open_delimiter &= self.block.pending_start.is_none();
        if !self.block.pending_follows_code {
            self.block.pending_start = None;
        }
    }

    fn update_list_column(&mut self, line: &Line) {
        self.list_column = line.item_column.or(self.list_column.filter(|_| line.indent > 0));
    }

    /// Returns the reason to protect `line` for its indent beyond `margin`, the column of the enclosing list item.
    fn classify_by_indent(&self, line: &Line, margin: usize) -> Option<Reason> {
        let continues_block = line.indent > margin + usize::from(self.follows_blank_line)
            || self.block.in_yaml_sequence && line.is_list_item();
        if continues_block && self.block.reason.is_some() {
            return self.block.reason;
        }
        if line.indent < margin + CODE_BLOCK_INDENT {
            return None;
        }
        // Test runners number their failures with an indented `1)`, which does not start a list.
        let has_parenthesis_marker = take_first_word(line.unquoted.trim_ascii_start()).contains(')');
        let may_start_list = !self.follows_blank_line && !has_parenthesis_marker;
        let is_nested_item = line.is_list_item() && (self.list_column.is_some() || may_start_list);
        (!is_nested_item).then_some(Reason::IndentedCode)
    }

    fn scan_content(&mut self, line: &Line, margin: usize) {
        if is_link_definition(line.body) {
            self.spans.push(line.start..line.end, Reason::Url);
            return self.end_block();
        }
        if output_start::has_shell_prompt(line) {
            if self.block.in_output {
                self.block.pending_start = None;
            }
            self.block.in_output = true;
            return self.protect_line(line, Reason::Command);
        }
        let follows_introduction = std::mem::take(&mut self.block.follows_introduction);
        let starts_output = follows_introduction && !line.is_list_item() && !sentence::is_question(line.body);
        self.block.in_output |= starts_output;
        if log::is_log_line(line) {
            // The text of a subtitle follows its `start --> end` line.
            self.block.in_output |= line.body.contains(" --> ");
            return self.protect_line(line, Reason::Log);
        }
        match code::classify_line(line) {
            LineKind::Code => self.protect_line(line, Reason::Code),
            _ if table::is_table_row(line) => self.protect_line(line, Reason::Table),
            LineKind::Prose if output_start::introduces_output(line.body) => {
                self.block = BlockState { follows_introduction: true, ..BlockState::default() };
            }
            // Program output can be conversational too, so an apparent comment is prose only if no output follows.
            _ if self.block.in_output && !starts_output && self.is_comment_on_output(line) => self.defer_line(line),
            _ if self.block.in_output => self.protect_line(line, Reason::Log),
            _ if self.is_referenced_snippet(line) => {
                self.block.in_output = true;
                self.protect_line(line, Reason::Code);
            }
            LineKind::Ambiguous => self.handle_ambiguous_line(line),
            LineKind::Prose => self.handle_prose_line(line, margin),
        }
        if self.block.reason.is_none() && cites_chinese_in_english(line.body) {
            self.spans.push(line.start..line.end, Reason::Name);
        }
    }

    fn handle_ambiguous_line(&mut self, line: &Line) {
        match self.block.reason {
            _ if line.is_list_item() => self.defer_line(line),
            Some(reason) if !self.follows_blank_line => self.protect_line(line, reason),
            // After code, `處理(訂單)` is a function call rather than a word with a parenthetical.
            Some(Reason::Code) if line.body.ends_with(')') => self.protect_line(line, Reason::Code),
            _ => self.defer_line(line),
        }
    }

    fn handle_prose_line(&mut self, line: &Line, margin: usize) {
        let is_inside_delimiter =
            self.block.has_open_delimiter && !(self.follows_blank_line && sentence::is_conversational(line.body));
        let is_indented = line.indent > margin && !line.is_list_item();
        if is_inside_delimiter || is_indented && !sentence::is_conversational(line.body) {
            self.defer_line(line);
        } else {
            self.end_block();
        }
    }

    /// Returns whether the previous line refers to `line` as a snippet. This covers languages that have no rule.
    #[inline(never)]
    fn is_referenced_snippet(&self, line: &Line) -> bool {
        !line.is_list_item()
            && starts_with_byte(line.body, u8::is_ascii_alphabetic)
            // One ASCII term followed by Chinese, as in `API 維持原樣`, is prose.
            && (ends_with_byte(line.body, u8::is_ascii) || contains_any(line.body, "-._"))
            && sentence::refers_to_snippet(&self.text[self.previous_line.clone()])
            && !sentence::is_sentence(line.body)
    }

    fn is_comment_on_output(&self, line: &Line) -> bool {
        const ASPECT_MARKERS: [char; 7] = ['了', '後', '后', '會', '会', '沒', '没'];
        let is_last_line = self.text[line.end..].trim_ascii_start().is_empty();
        sentence::is_conversational(line.body) || is_last_line && line.body.contains(ASPECT_MARKERS)
    }

    /// Adds `line` to the pending lines.
    fn defer_line(&mut self, line: &Line) {
        let block = &mut self.block;
        if block.pending_start.is_none() {
            block.pending_start = Some(line.start);
            block.pending_follows_code =
                block.reason == Some(Reason::Code) && !block.has_open_delimiter && !block.in_output;
        }
        block.reason = None;
    }

    fn end_block(&mut self) {
        self.block = BlockState::default();
    }

    /// Protects `line` and the pending lines before it.
    #[inline(never)]
    fn protect_line(&mut self, line: &Line, reason: Reason) {
        let block = &mut self.block;
        let mut start = block.pending_start.take().unwrap_or(line.start);
        if block.reason == Some(reason) && self.spans.end_offset() > 0 {
            // A one-byte overlap merges this span with the previous one.
            start = start.min(self.spans.end_offset() - 1);
        }
        self.spans.push(start..line.end, reason);

        let is_code = reason == Reason::Code;
        let continues_arguments = block.has_open_delimiter && line.body.ends_with(',');
        let continues_sequence = block.in_yaml_sequence && (line.is_list_item() || line.indent > 0);
        block.reason = Some(reason);
        block.pending_follows_code = false;
        block.follows_introduction = false;
        block.has_open_delimiter = is_code && (continues_arguments || code::ends_with_open_delimiter(line.body));
        block.in_yaml_sequence = is_code && (continues_sequence || line.body.ends_with(':'));
        if is_code || reason == Reason::Command {
            self.multiline.scan_line(line, self.text);
        }
    }
}

fn cites_chinese_in_english(body: &str) -> bool {
    starts_with_byte(body, u8::is_ascii_alphabetic) && !body.is_ascii() && sentence::is_english_sentence(body)
}

/// Matches `[label]: target`, but not a footnote or a labeled sentence.
fn is_link_definition(body: &str) -> bool {
    if !body.starts_with('[') || body.starts_with("[^") {
        return false;
    }
    let Some((_, rest)) = body.split_once("]:") else { return false };
    let target = take_prefix(rest.trim_ascii_start(), |byte| byte != b' ');
    contains_any(target, "/.#") || !sentence::is_sentence(target)
}
