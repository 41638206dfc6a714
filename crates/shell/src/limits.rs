//! The only caller of brush-parser. Rejects input that would make it slow, overflow its stack or panic.

use std::borrow::Cow;

use brush_parser::{ParserOptions, Token, TokenizerOptions, ast};

use crate::depth::DepthTracker;
use crate::error::ParseError;

/// The maximum length of a line.
pub const MAX_BYTES: usize = 128 * 1024;
/// The maximum nesting depth of compound commands, and separately of substitutions.
pub const MAX_DEPTH: usize = 6;
/// The token budget that a line shares with its substitutions.
pub(crate) const MAX_TOKENS: usize = 4096;
/// The tokenizer recurses at each of `EXPANSION_OPENERS`, so their count bounds its stack depth for any quoting.
const MAX_EXPANSIONS: usize = 100;
const EXPANSION_OPENERS: [&str; 3] = ["$(", "${", "$["];
/// The tokenizer's time is quadratic in the length of the text between `<<` and the end of its line.
const MAX_HEREDOC_HEADER_BYTES: usize = 4096;
/// Bounds header length times line count, because the tokenizer rescans the delimiter for each body line.
const MAX_HEREDOC_SCAN_BYTES: usize = 4_000_000;
/// The tokens after a heredoc operator: the delimiter, the body and the closing delimiter.
const HEREDOC_TOKEN_COUNT: usize = 3;
/// An array subscript is parsed by the word grammar, whose time is exponential in the number of brackets.
const MAX_SUBSCRIPT_BRACKETS: usize = 4;

/// Parses `line` if it is within all limits, and subtracts its tokens from `token_budget`.
pub(crate) fn parse_within_limits(line: &str, token_budget: &mut usize) -> Result<ast::Program, ParseError> {
    check_text(line)?;
    let mut tokens = brush_parser::uncached_tokenize_str(&pad_heredocs(line), &TokenizerOptions::default())
        .map_err(|_| ParseError::Syntax)?;
    while tokens.pop_if(|token| matches!(token, Token::Operator(operator, _) if operator == "\n")).is_some() {}
    check_tokens(&tokens, line.chars().count(), token_budget)?;
    brush_parser::parse_tokens(&tokens, &ParserOptions::default()).map_err(|_| ParseError::Syntax)
}

/// Appends newlines to a `line` that may contain a heredoc, so that the tokenizer never reaches EOF inside one.
///
/// The tokenizer does not terminate at EOF on the header of a heredoc with an empty delimiter, and panics at EOF in a
/// heredoc inside an unclosed expansion.
fn pad_heredocs(line: &str) -> Cow<'_, str> {
    if !line.contains("<<") && !line.contains("<\\\n") {
        return Cow::Borrowed(line);
    }
    let mut newline_count = 2;
    if line.contains('$') {
        newline_count += line.bytes().filter(|byte| b"<)]}\n".contains(byte)).count();
    }
    Cow::Owned([line, &"\n".repeat(newline_count)].concat())
}

fn check_text(line: &str) -> Result<(), ParseError> {
    if line.len() > MAX_BYTES {
        return Err(ParseError::TooLong);
    }
    // Bash treats a trailing backslash as a literal, but `pad_heredocs` would make it a line continuation.
    if line.ends_with('\\') {
        return Err(ParseError::Syntax);
    }
    check_heredoc_headers(line)?;
    let expansion_count: usize = EXPANSION_OPENERS.iter().map(|opener| line.matches(opener).count()).sum();
    if expansion_count > MAX_EXPANSIONS { Err(ParseError::TooDeep) } else { Ok(()) }
}

fn check_heredoc_headers(line: &str) -> Result<(), ParseError> {
    let mut remaining = line;
    let mut max_header_length = 0;
    while let Some((_, header)) = remaining.split_once("<<") {
        let header_length = find_logical_line_end(header.as_bytes());
        max_header_length = max_header_length.max(header_length);
        remaining = &header[header_length..];
    }
    if max_header_length == 0 {
        return Ok(());
    }
    let line_count = line.matches('\n').count();
    if max_header_length > MAX_HEREDOC_HEADER_BYTES || max_header_length * line_count > MAX_HEREDOC_SCAN_BYTES {
        return Err(ParseError::TooLong);
    }
    Ok(())
}

/// Returns the offset of the first unquoted and unescaped newline in `bytes`, or their length if there is none.
fn find_logical_line_end(bytes: &[u8]) -> usize {
    let mut open_quote = None;
    let mut is_escaped = false;
    for (offset, &byte) in bytes.iter().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = open_quote != Some(b'\''),
            _ if open_quote == Some(byte) => open_quote = None,
            b'\'' | b'"' | b'`' if open_quote.is_none() => open_quote = Some(byte),
            b'\n' if open_quote.is_none() => return offset,
            _ => {}
        }
    }
    bytes.len()
}

fn check_tokens(tokens: &[Token], character_count: usize, token_budget: &mut usize) -> Result<(), ParseError> {
    let mut tracker = DepthTracker::default();
    let mut remaining_heredoc_tokens = 0;
    let mut in_heredoc_header = false;
    for (index, token) in tokens.iter().enumerate() {
        // The grammar may parse a `case` twice, so each enclosing `case` doubles the cost of a token.
        let cost = 1 << tracker.count_open_cases();
        *token_budget = token_budget.checked_sub(cost).ok_or(ParseError::TooLong)?;
        if remaining_heredoc_tokens > 0 {
            remaining_heredoc_tokens -= 1;
            continue;
        }
        match token {
            Token::Operator(operator, _)
                if matches!(operator.as_str(), "<<" | "<<-") && !tracker.is_in_arithmetic() =>
            {
                remaining_heredoc_tokens = HEREDOC_TOKEN_COUNT;
                in_heredoc_header = true;
            }
            Token::Operator(operator, _) => {
                in_heredoc_header &= operator != "\n";
                tracker.visit_operator(operator);
            }
            Token::Word(word, location) => {
                // In a heredoc header, the tokenizer emits the contents of an expansion as top-level tokens.
                let is_mistokenized = in_heredoc_header && EXPANSION_OPENERS.iter().any(|opener| word.contains(opener));
                let ends_in_padding = location.end.index > character_count;
                if is_mistokenized || ends_in_padding || is_descriptor_overflow(word, tokens.get(index + 1)) {
                    return Err(ParseError::Syntax);
                }
                if has_deep_subscript(word) {
                    return Err(ParseError::TooDeep);
                }
                tracker.visit_word(word);
            }
        }
        if tracker.depth() > MAX_DEPTH {
            return Err(ParseError::TooDeep);
        }
    }
    Ok(())
}

/// Returns whether `word` is a redirect's file descriptor that overflows `i32`, which makes the grammar panic.
fn is_descriptor_overflow(word: &str, next_token: Option<&Token>) -> bool {
    matches!(next_token, Some(Token::Operator(operator, _)) if operator.starts_with(['<', '>']))
        && word.bytes().all(|byte| byte.is_ascii_digit())
        && word.parse::<i32>().is_err()
}

/// Returns whether `word` has the form `name[…` with more than `MAX_SUBSCRIPT_BRACKETS` opening brackets.
fn has_deep_subscript(word: &str) -> bool {
    let subscript = word.trim_start_matches(|character: char| character.is_ascii_alphanumeric() || character == '_');
    subscript.len() < word.len()
        && subscript.starts_with('[')
        && subscript.matches(['(', '[', '{']).count() > MAX_SUBSCRIPT_BRACKETS
}
