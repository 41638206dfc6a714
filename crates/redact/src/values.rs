//! Finds the extent of a value, and distinguishes a literal from a reference to a secret.

use std::ops::Range;

use crate::MARK;

/// Bounds the work for each credential name. `random_values` has no such limit.
const MAX_VALUE_LENGTH: usize = 512;
/// Longest first. A JSON document inside a JSON string has escaped quotes.
const QUOTES: &[&str] = &["\"\"\"", "\\\"", "\"", "'", "`"];

/// Types, constants and states that follow a credential name in code and configuration.
const KEYWORDS: &[&str] = &[
    "string",
    "str",
    "bytes",
    "bool",
    "boolean",
    "number",
    "int",
    "any",
    "text",
    "true",
    "false",
    "null",
    "nil",
    "none",
    "undefined",
    "required",
    "optional",
    "await",
    "new",
    "yes",
    "no",
    "on",
    "off",
    "include",
    "omit",
    "inherit",
    "same-origin",
    "enabled",
    "disabled",
    "hidden",
    "unchanged",
    "missing",
    "invalid",
    "expired",
];

/// The range of a value, without its quotes.
pub(crate) struct ParsedValue {
    pub(crate) range: Range<usize>,
    pub(crate) is_quoted: bool,
}

/// Parses the quoted or unquoted value that starts at offset `start` of `text`.
pub(crate) fn parse_value(text: &str, start: usize) -> ParsedValue {
    let input = &text[start..text.floor_char_boundary(start + MAX_VALUE_LENGTH)];
    let Some(quote) = QUOTES.iter().find(|quote| input.starts_with(**quote)) else {
        return ParsedValue { range: start..start + measure_unquoted_value(input), is_quoted: false };
    };
    let content = &input[quote.len()..];
    let content_start = start + quote.len();
    let length = find_closing_quote(content, quote).unwrap_or_else(|| measure_unquoted_value(content));
    ParsedValue { range: content_start..content_start + length, is_quoted: true }
}

fn find_closing_quote(content: &str, quote: &str) -> Option<usize> {
    let line = content.lines().next()?;
    line.match_indices(quote).map(|(index, _)| index).find(|index| !line[..*index].ends_with('\\'))
}

/// Returns the byte length of the value at the start of `input`, excluding trailing punctuation.
fn measure_unquoted_value(input: &str) -> usize {
    let is_terminator = |&(index, character): &(usize, char)| {
        let remainder = &input[index + character.len_utf8()..];
        match character {
            // These separate the parameters of a query or a connection string only before another `name=`.
            '&' | ';' | ',' => {
                let after_name = remainder.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
                after_name.starts_with('=') || !remainder.starts_with(|c: char| c.is_ascii_graphic())
            }
            '"' | '\'' | '`' => !remainder.starts_with(|c: char| c.is_ascii_alphanumeric()),
            '\\' => remainder.starts_with('"'),
            '<' => remainder.starts_with('/'),
            // Accented Latin letters continue a value. CJK text can follow a value without a space.
            '\u{c0}'..='\u{24f}' => false,
            _ => !character.is_ascii_graphic(),
        }
    };
    let end = input.char_indices().find(is_terminator).map_or(input.len(), |(index, _)| index);
    input[..end].trim_end_matches(['.', ',', ';', ')', '}', ']']).len()
}

/// Returns whether `value` is not a placeholder, a keyword, or the variable or file that holds a secret.
pub(crate) fn is_literal(value: &str) -> bool {
    let is_keyword = KEYWORDS.iter().any(|keyword| value.eq_ignore_ascii_case(keyword));
    !(is_keyword || is_placeholder(value) || is_variable_name(value) || is_path(value))
}

/// Returns whether `value` is a substitution such as `$TOKEN`, `<your key>`, `{{secret}}` or `****`.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let is_name = |name: &str| {
        let is_single_case = !name.contains(char::is_lowercase) || !name.contains(char::is_uppercase);
        let has_digit = name.contains(|c: char| c.is_ascii_digit());
        name.chars().all(|c| c.is_alphanumeric() || "_-.: []".contains(c)) && (is_single_case || !has_digit)
    };
    let is_substitution = match value.as_bytes() {
        [b'$' | b'{' | b'#', b'{' | b'(', ..] | [b'%', _] => true,
        [b'$' | b'<' | b'{' | b'%', ..] => is_name(value[1..].split(['>', '}', '%']).next().unwrap_or_default()),
        _ => false,
    };
    let is_mask = value.chars().all(|c| matches!(c, '*' | '.' | 'x' | 'X' | '-' | '|' | '>' | '•'));
    is_substitution || is_mask || value.contains(MARK.trim_end_matches(']'))
}

/// Returns whether `value` names a credential variable, as `GITHUB_TOKEN_V2` does and `TOP_SECRET_99` does not.
fn is_variable_name(value: &str) -> bool {
    !value.contains(char::is_lowercase)
        && ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"].iter().any(|word| value.contains(word))
        && !matches!(value.as_bytes(), [.., b'0'..=b'9', b'0'..=b'9'])
}

fn is_path(value: &str) -> bool {
    let has_prefix = ["~/", "./", "../", "/Users/", "/home/", "C:\\"].iter().any(|prefix| value.starts_with(prefix));
    // Base64 can also start with a slash, but it contains uppercase letters.
    let is_absolute = value.starts_with('/') && !value.contains(char::is_uppercase);
    has_prefix || is_absolute || value.contains("://") || value.ends_with(".pem") || value.ends_with(".json")
}

/// Returns whether the unquoted `value` is a call, an index, a generic type or a field access.
pub(crate) fn is_expression(value: &str) -> bool {
    let is_identifier_character = |c: char| c.is_ascii_alphanumeric() || "_.:?".contains(c);
    let after_path = value.trim_start_matches(['&', '*', '!']).trim_start_matches(is_identifier_character);
    match after_path.as_bytes() {
        // A year in parentheses is common in passwords.
        [b'(' | b'[', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..] => false,
        [b'<', ..] => after_path.len() < value.len(),
        [next, ..] => b"([".contains(next),
        [] => value.starts_with('&') || value.contains(['.', ':']) && !value.ends_with(|c: char| c.is_ascii_digit()),
    }
}
