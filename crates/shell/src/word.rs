//! Shell words: quote removal, classification of expansions, and quoting.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::ParseError;
use crate::expansion::scan_expansion;

/// One shell word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// The word after removal of quotes and escapes. Expansions remain in source form.
    pub text: String,
    /// The least predictable expansion in the word.
    pub expansion: Expansion,
    /// The byte range in the line, including quotes. `None` inside a substitution or across a line continuation.
    pub span: Option<Range<usize>>,
}

/// The kind of expansion that the shell applies to a word, from most to least predictable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expansion {
    /// The program receives exactly [`Word::text`].
    None,
    /// A leading `~`, which expands to a home directory.
    Tilde,
    /// A glob or brace pattern, which may expand to several words.
    Pattern,
    /// A variable, a substitution or `$'…'`, which may expand to any text.
    Dynamic,
}

impl Word {
    /// Returns the text if the word has no expansion.
    pub fn literal(&self) -> Option<&str> {
        (self.expansion == Expansion::None).then_some(&self.text)
    }

    /// Returns whether the word may expand to any text.
    pub fn is_dynamic(&self) -> bool {
        self.expansion == Expansion::Dynamic
    }
}

/// Quotes `text`, if necessary, so that the shell reads it as one literal word.
pub fn quote(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:@+,".contains(&byte)) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quoting {
    Unquoted,
    Double,
    /// The body of a heredoc with an unquoted delimiter, in which quotes are literal characters.
    Heredoc,
}

/// Parses `source` as a word, and appends the source of each command substitution to `substitutions`.
///
/// This replaces brush-parser's word grammar, which can take seconds on the brackets in a quoted commit message.
pub(crate) fn parse_word(
    source: &str,
    mut quoting: Quoting,
    substitutions: &mut Vec<String>,
) -> Result<Word, ParseError> {
    let mut text = String::with_capacity(source.len());
    let mut expansion = Expansion::None;
    let mut remaining = source;
    while let Some(character) = remaining.chars().next() {
        let suffix = &remaining[character.len_utf8()..];
        let is_unquoted = quoting == Quoting::Unquoted;
        remaining = match character {
            '\'' if is_unquoted => {
                let (quoted, suffix) = suffix.split_once('\'').ok_or(ParseError::Syntax)?;
                text.push_str(quoted);
                suffix
            }
            '"' if quoting != Quoting::Heredoc => {
                quoting = if is_unquoted { Quoting::Double } else { Quoting::Unquoted };
                suffix
            }
            '\\' => consume_escape(suffix, quoting, &mut text),
            '$' | '`' => {
                let length = scan_expansion(remaining, is_unquoted, substitutions)?;
                if length > 1 {
                    expansion = Expansion::Dynamic;
                }
                text.push_str(&remaining[..length]);
                &remaining[length..]
            }
            _ => {
                let character_expansion = match character {
                    '~' if is_unquoted && text.is_empty() => Expansion::Tilde,
                    '*' | '?' | '[' | '(' if is_unquoted && source != "[" => Expansion::Pattern,
                    '{' if is_unquoted && !suffix.starts_with('}') => Expansion::Pattern,
                    _ => Expansion::None,
                };
                expansion = expansion.max(character_expansion);
                text.push(character);
                suffix
            }
        };
    }
    Ok(Word { text, expansion, span: None })
}

/// Appends the value of an escape sequence to `text`, and returns the unconsumed part of `suffix`, which starts after
/// the backslash.
fn consume_escape<'a>(suffix: &'a str, quoting: Quoting, text: &mut String) -> &'a str {
    let mut characters = suffix.chars();
    match (characters.next(), quoting) {
        (Some('\n'), _) => {}
        (Some(escaped), Quoting::Unquoted) | (Some(escaped @ ('$' | '`' | '\\')), _) => text.push(escaped),
        (Some('"'), Quoting::Double) => text.push('"'),
        _ => {
            text.push('\\');
            return suffix;
        }
    }
    characters.as_str()
}
