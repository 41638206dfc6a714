//! Parses a fact file line by line.

use super::builder::{FactBuilder, FactSpan};
use super::syntax::{
    LineKind, SCOPE_BREAK, classify_line, is_code_fence, is_front_matter, parse_dated_line, parse_version_marker,
};
use crate::fact::Fact;
use crate::format::{FORMAT_VERSION, FormatError};
use std::ops::Range;

const TAB_WIDTH: usize = 4;
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Default, PartialEq)]
enum ParserState {
    #[default]
    Text,
    CodeBlock,
    /// Inside a comment or front matter, which ends on a line that contains `terminator`.
    Ignored {
        terminator: &'static str,
    },
}

/// Returns the facts of `file` in order. Fails only if the file declares a later format version.
pub(crate) fn parse_facts(file: &str) -> Result<Vec<Fact>, FormatError> {
    Ok(parse_spans(file)?.into_iter().map(|span| span.fact).collect())
}

pub(super) fn parse_spans(file: &str) -> Result<Vec<FactSpan>, FormatError> {
    let mut builder = FactBuilder::default();
    let mut state = ParserState::Text;
    let mut range = 0..0;
    let line_terminator = if file.contains('\n') { '\n' } else { '\r' };
    for raw_line in file.split_inclusive(line_terminator) {
        range = range.end..range.end + raw_line.len();
        let line = raw_line.trim_matches(|character: char| character.is_whitespace() || character == BYTE_ORDER_MARK);
        if let Some(version) = parse_version_marker(line).filter(|&version| version > FORMAT_VERSION) {
            return Err(FormatError::UnsupportedVersion(version));
        }
        // An unclosed comment or code block must not absorb the facts that are appended after it.
        if raw_line.starts_with("- ") && parse_dated_line(line).is_some() {
            state = ParserState::Text;
        }
        state = match state {
            ParserState::Ignored { terminator } if line.contains(terminator) => ParserState::Text,
            ParserState::Ignored { .. } => state,
            ParserState::CodeBlock => {
                builder.add_code_line(line, range.clone());
                if is_code_fence(line) { ParserState::Text } else { state }
            }
            ParserState::Text if is_code_fence(line) => {
                builder.add_code_line(line, range.clone());
                ParserState::CodeBlock
            }
            ParserState::Text if range.start == 0 && line == "---" && is_front_matter(&file[range.end..]) => {
                ParserState::Ignored { terminator: "---" }
            }
            ParserState::Text => parse_text_line(&mut builder, line, measure_indent(raw_line), range.clone()),
        };
    }
    Ok(builder.into_spans())
}

/// Adds a trimmed `line` to `builder` and returns the state for the next line.
fn parse_text_line(builder: &mut FactBuilder, line: &str, indent_width: usize, range: Range<usize>) -> ParserState {
    match classify_line(line) {
        LineKind::CommentStart => {
            builder.finish_block();
            if !line.contains("-->") {
                return ParserState::Ignored { terminator: "-->" };
            }
        }
        LineKind::Separator if line == SCOPE_BREAK => builder.add_scope_break(),
        LineKind::Separator => builder.finish_block(),
        LineKind::TableDelimiter => builder.add_table_delimiter(),
        LineKind::Heading { level, title } => builder.add_heading(level, title),
        LineKind::Item(text) => builder.add_item(text, indent_width, range),
        LineKind::Paragraph => builder.add_paragraph_line(line, range),
    }
    ParserState::Text
}

fn measure_indent(line: &str) -> usize {
    line.bytes().take_while(u8::is_ascii_whitespace).map(|byte| if byte == b' ' { 1 } else { TAB_WIDTH }).sum()
}
