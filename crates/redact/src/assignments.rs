//! Detects a value that is bound to a credential name by an operator, by markup or by a sentence.
//!
//! The binding is strong evidence, so these rules accept values that are not random.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::compile_regex;
use crate::names::{CredentialName, NameKind, classify_name, is_identifier_label};
use crate::randomness::{ValueClass, classify_value, is_digits};
use crate::values::{ParsedValue, is_expression, is_literal, parse_value};

/// The maximum distance in bytes from a name to its value, which keeps the total time linear.
const MAX_BINDING_LENGTH: usize = 96;
const MIN_PIN_LENGTH: usize = 4;

/// The syntax between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Binding {
    /// `name=value`, as in a shell or a query string.
    Equals,
    /// `name: value` or `name = value`, as in configuration, code and prose.
    Operator,
    /// "the name for staging is value", or a label on the previous line.
    Sentence,
    /// `--name value`, `<name>value`, `name("value")` or a table cell.
    Adjacent,
}

/// Anchored patterns for the text between a name and its value, in order of precedence.
static BINDINGS: LazyLock<[(Binding, Regex); 4]> = LazyLock::new(|| {
    [
        (Binding::Equals, r"="),
        (
            Binding::Operator,
            r"[\x22'\\`\]*]* (?:
                [\s,]+ \x22? value \x22? \ * [:=]     # name: X, then value: Y
                | : \ * &? [A-Za-z]+ \ =              # a type annotation
                | [\ \t]* (?: := | \?= | => | = | : (?: \*\* )? )
            ) [\ \t]*",
        ),
        (
            Binding::Sentence,
            r"(?: : [\ |>-]* \r?\n (?: \s* ```[a-z]* )?
                | [^\n,;:=。]*? (?:
                    \ (?: is | was | be | to | ist | est | es ) :? \ (?: (?: now | still ) \ )?
                    | [是為为成用は는은] 了? \ * :?
                    | : )
            ) \s*",
        ),
        (Binding::Adjacent, r"(?: > | \( | [\x22'] , \ * | \ * \| \ * | [\ \t]+ )"),
    ]
    .map(|(binding, pattern)| (binding, compile_regex(&format!("(?x)^(?:{pattern}\n)"))))
});

/// Returns the range of the secret that is bound to `name` in `text`.
pub(crate) fn find_secret(text: &str, name: &CredentialName) -> Option<Range<usize>> {
    if name.kind == NameKind::Related {
        return None;
    }
    let after_name = &text[name.range.end..text.floor_char_boundary(name.range.end + MAX_BINDING_LENGTH)];
    if after_name.starts_with("::") {
        return None;
    }
    for (binding, regex) in BINDINGS.iter() {
        let Some(separator) = regex.find(after_name) else { continue };
        let value = parse_value(text, name.range.end + separator.end());
        let assignment = Assignment { text, name, binding: *binding, value };
        if assignment.is_secret() {
            return Some(assignment.value.range);
        }
        // After an operator, the rest of the line is not a sentence about the name.
        let is_value_on_next_line = after_name[separator.end()..].starts_with(['\r', '\n', '|', '>']);
        if *binding == Binding::Equals || *binding == Binding::Operator && !is_value_on_next_line {
            break;
        }
    }
    None
}

/// Distinguishes `482913` and `1234qwer` from a quantity, a date or a version.
fn is_numeric_password(value: &str) -> bool {
    value.get(..MIN_PIN_LENGTH).is_some_and(is_digits) && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Returns whether `value` is several words and numbers joined by `-` or `_`, such as `button-margin-200`.
fn is_delimited_name(value: &str) -> bool {
    let is_word_or_number = |segment: &str| is_digits(segment) || segment.chars().all(char::is_alphabetic);
    value.split(['-', '_']).count() > 2 && value.split(['-', '_']).all(is_word_or_number)
}

struct Assignment<'a> {
    text: &'a str,
    name: &'a CredentialName,
    binding: Binding,
    value: ParsedValue,
}

impl Assignment<'_> {
    fn is_secret(&self) -> bool {
        let value = self.get_value_text();
        if !is_literal(value) || !self.value.is_quoted && (value.starts_with(['=', '-']) || is_expression(value)) {
            return false;
        }
        let kind = self.name.kind;
        let is_operator = matches!(self.binding, Binding::Equals | Binding::Operator);
        let is_explicit = self.binding != Binding::Adjacent || self.text[..self.name.range.start].ends_with("--");
        let is_other_assignment = value.trim_end_matches('=').contains('=') || value.ends_with(':');
        if !is_operator && !self.value.is_quoted && is_other_assignment {
            return false;
        }
        match classify_value(value) {
            ValueClass::Random => !value.contains(' ') && (is_operator || kind >= NameKind::Token),
            ValueClass::Hexadecimal => is_operator || kind >= NameKind::Token && !self.is_labeled_value(),
            ValueClass::Uuid => kind >= NameKind::Token && (is_operator || !self.is_labeled_value()),
            ValueClass::Weak if !value.contains(' ') => {
                kind == NameKind::Password
                    || kind == NameKind::Token && is_explicit && (!is_delimited_name(value) || self.accepts_words())
            }
            ValueClass::Number => kind == NameKind::Password && is_numeric_password(value),
            ValueClass::Weak | ValueClass::Words => self.accepts_words(),
        }
    }

    /// Returns whether the syntax is specific enough for a value that consists of plain words.
    fn accepts_words(&self) -> bool {
        let name = &self.text[self.name.range.clone()];
        let value = self.get_value_text();
        let is_constant_name = name.contains('_') && !name.contains(char::is_lowercase);
        let is_compound_name = name.contains(['_', '-']) || name.chars().skip(1).any(char::is_uppercase);
        let is_operator = matches!(self.binding, Binding::Equals | Binding::Operator);
        // `password=db_pass` refers to a variable, and `"password": "Enter your password"` is a label.
        let is_reference = classify_name(value, "").is_some_and(|kind| kind >= NameKind::Token || value.contains(' '))
            && !value.to_ascii_lowercase().contains("secret");

        match self.name.kind {
            NameKind::Password if self.value.is_quoted => {
                !is_reference && (self.binding != Binding::Adjacent || !name.contains(char::is_lowercase))
            }
            NameKind::Password if self.binding == Binding::Equals => {
                let is_argument = self.text[self.value.range.end..].starts_with([')', ',']);
                is_constant_name || !is_reference && !is_argument
            }
            NameKind::Password => is_operator && !is_reference && self.is_configuration_value(),
            NameKind::Token if self.value.is_quoted => is_operator && is_compound_name && !is_reference,
            NameKind::Token => is_constant_name && (self.binding == Binding::Equals || self.is_configuration_value()),
            NameKind::Ambiguous | NameKind::Related => false,
        }
    }

    /// Returns whether the value ends its line, as in a configuration file and unlike a sentence or an argument.
    fn is_configuration_value(&self) -> bool {
        let after_value = &self.text[self.value.range.end..];
        let is_line_end =
            after_value.is_empty() || after_value.starts_with(['\r', '\n']) || after_value.starts_with(" #");
        let separator = &self.text[self.name.range.end..self.value.range.start];
        let is_variable_copy = separator.contains(" = ") && self.get_value_text().contains('_');
        is_line_end && !is_variable_copy && self.binding == Binding::Operator
    }

    /// Returns whether the words before the value describe it as a hash or an identifier.
    fn is_labeled_value(&self) -> bool {
        let separator = &self.text[self.name.range.end..self.value.range.start];
        separator.split(|c: char| !c.is_alphanumeric()).any(is_identifier_label)
    }

    fn get_value_text(&self) -> &str {
        &self.text[self.value.range.clone()]
    }
}
