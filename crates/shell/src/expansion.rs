//! Finds the end of a parameter expansion or command substitution inside a word.

use crate::error::ParseError;

/// Returns the number of bytes to consume at the start of `source`, which begins with `$` or a backtick.
///
/// The result is 1 for a literal `$`. The source of a command substitution is appended to `substitutions`.
pub(crate) fn scan_expansion(
    source: &str,
    is_unquoted: bool,
    substitutions: &mut Vec<String>,
) -> Result<usize, ParseError> {
    let length = match source.as_bytes() {
        [b'`', body @ ..] => {
            let end = 1 + find_unescaped(body, b'`').ok_or(ParseError::Syntax)?;
            substitutions.push(source[1..end].replace("\\`", "`"));
            end + 1
        }
        // For `$((…))` and `${…}` only the opener is consumed, so that the caller finds nested substitutions.
        [b'$', b'(', b'(', ..] => 3,
        [b'$', b'(', body @ ..] => {
            let end = 2 + find_closing_parenthesis(body).ok_or(ParseError::Syntax)?;
            substitutions.push(source[2..end].to_owned());
            end + 1
        }
        [b'$', quote @ (b'\'' | b'"'), body @ ..] if is_unquoted => {
            3 + find_unescaped(body, *quote).ok_or(ParseError::Syntax)?
        }
        [b'$', next, ..] if next.is_ascii_alphanumeric() || b"_{[@*#?$!-".contains(next) => 2,
        _ => 1,
    };
    Ok(length)
}

/// Returns the offset of the first `delimiter` in `bytes` that is not escaped by a backslash.
fn find_unescaped(bytes: &[u8], delimiter: u8) -> Option<usize> {
    let mut offset = 0;
    while *bytes.get(offset)? != delimiter {
        offset += if bytes[offset] == b'\\' { 2 } else { 1 };
    }
    Some(offset)
}

/// Returns the offset of the `)` that ends a command substitution, skipping quotes and heredocs.
fn find_closing_parenthesis(bytes: &[u8]) -> Option<usize> {
    let mut closing_bytes = vec![b')'];
    let mut heredoc_delimiter = None;
    let mut offset = 0;
    loop {
        let byte = *bytes.get(offset)?;
        let closing_byte = *closing_bytes.last()?;
        offset += 1;
        let remaining = &bytes[offset..];
        match byte {
            b'\\' => offset += 1,
            _ if byte == closing_byte => {
                closing_bytes.pop();
                if closing_bytes.is_empty() {
                    return Some(offset - 1);
                }
            }
            b'$' if remaining.starts_with(b"(") => {
                closing_bytes.push(b')');
                offset += 1;
            }
            _ if closing_byte == b'"' => {}
            b'(' => closing_bytes.push(b')'),
            b'"' => closing_bytes.push(b'"'),
            b'\'' => offset += 1 + remaining.iter().position(|byte| *byte == b'\'')?,
            b'<' if remaining.starts_with(b"<<") => offset += 2,
            b'<' if remaining.starts_with(b"<") => {
                heredoc_delimiter = find_heredoc_delimiter(&remaining[1..]);
                offset += 1;
            }
            b'\n' => {
                if let Some(delimiter) = heredoc_delimiter.take() {
                    offset += find_heredoc_end(remaining, delimiter)?;
                }
            }
            _ => {}
        }
    }
}

/// Returns the unquoted delimiter in `header`, the text after `<<`.
fn find_heredoc_delimiter(header: &[u8]) -> Option<&[u8]> {
    header.split(|byte| b"-'\"\\ \t\n;&|<>)".contains(byte)).find(|part| !part.is_empty())
}

/// Returns the offset after the line of `body` that equals `delimiter`.
fn find_heredoc_end(body: &[u8], delimiter: &[u8]) -> Option<usize> {
    let mut offset = 0;
    for line in body.split_inclusive(|byte| *byte == b'\n') {
        offset += line.len();
        if line.trim_ascii() == delimiter {
            return Some(offset);
        }
    }
    None
}
