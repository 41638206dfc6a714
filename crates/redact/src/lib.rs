//! Removes secrets from text before it is stored or sent.
//!
//! A [`Redactor`] replaces each secret with [`MARK`] and preserves the surrounding text. It normalizes the text, then
//! combines five independent detectors:
//!
//! - `environment`: the exact values of secret-named environment variables.
//! - `token_patterns`: documented formats, such as vendor keys, PEM blocks and URL passwords.
//! - `random_values`: values that are too random to be words, given the rest of their logical line.
//! - `assignments`: weak values that are assigned to a credential name, such as `DB_PASSWORD=swordfish`.
//! - `command_options`: weak values that are passed to a program's password option.
//!
//! Commit hashes, UUIDs, identifiers, paths and code that only refers to a secret are preserved.

mod assignments;
mod command_options;
mod environment;
mod logical_lines;
mod names;
mod normalize;
mod random_values;
mod randomness;
mod token_patterns;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use crate::normalize::NormalizedText;

/// The replacement for a secret.
pub const MARK: &str = "[redacted]";

/// Removing one secret can expose another, such as a key used as the user name of a login, so redaction is repeated
/// until the text is stable. The limit keeps the total time linear.
const MAX_PASSES: usize = 8;

/// Compiles `pattern`, which must be a valid constant.
fn compile_regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is a valid constant")
}

/// Removes secrets from text. `Redactor::default()` knows no environment variables.
///
/// It does not implement `Debug`, because it holds secrets.
#[derive(Clone, Default)]
pub struct Redactor {
    known_secrets: Vec<String>,
}

impl Redactor {
    /// Returns a redactor that also removes the exact values of the secret-named `variables`, given as name and value.
    pub fn from_env<'a>(variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let known_secrets = variables
            .into_iter()
            .filter(|(name, value)| environment::is_secret_variable(name, value))
            .map(|(_, value)| value.trim().to_owned())
            .collect();
        Self { known_secrets }
    }

    /// Returns `text` with every secret replaced by [`MARK`]. It is idempotent and linear in the length of `text`.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.redact_between("", text, "")
    }

    /// Redacts every string in `value`, in place. A string is evaluated together with the name of its field.
    pub fn redact_json(&self, value: &mut Value) {
        self.redact_field("", value);
    }

    fn redact_field(&self, field_name: &str, value: &mut Value) {
        match value {
            Value::String(text) => {
                let prefix = format!("{field_name}: \"");
                if let Cow::Owned(redacted) = self.redact_between(&prefix, text, "\"") {
                    *text = redacted;
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.redact_field(field_name, item);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.redact_field(name, field);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// Redacts `text` as if it were enclosed by `prefix` and `suffix`, which are not part of the result.
    fn redact_between<'a>(&self, prefix: &str, text: &'a str, suffix: &str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for _ in 0..MAX_PASSES {
            let to_text_offset = |offset: usize| offset.saturating_sub(prefix.len()).min(text.len());
            let secrets: Vec<_> = self
                .find_secrets(&[prefix, &text, suffix].concat())
                .into_iter()
                .map(|range| to_text_offset(range.start)..to_text_offset(range.end))
                .filter(|range| !range.is_empty())
                .collect();
            if secrets.is_empty() {
                break;
            }
            let redacted = replace_ranges(&text, secrets);
            if redacted == text {
                break;
            }
            text = Cow::Owned(redacted);
        }
        text
    }

    /// Returns the byte ranges of the secrets in `source`. They are unordered and may overlap.
    fn find_secrets(&self, source: &str) -> Vec<Range<usize>> {
        let normalized = NormalizedText::new(source);
        let text = normalized.as_str();
        let names = names::find_credential_names(text);

        let mut secrets = token_patterns::find_secrets(text);
        secrets.extend(names.iter().filter_map(|name| assignments::find_secret(text, name)));
        for line in logical_lines::split_lines(text, &names) {
            secrets.extend(command_options::find_secrets(text, &line));
            secrets.extend(random_values::find_secrets(text, &line));
        }
        secrets.retain(|range| !range.is_empty());

        let mut secrets: Vec<_> = secrets.into_iter().map(|range| normalized.to_source_range(range)).collect();
        for known_secret in &self.known_secrets {
            secrets.extend(find_occurrences(source, known_secret));
        }
        secrets
    }
}

fn find_occurrences<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    text.match_indices(needle).map(|(start, _)| start..start + needle.len())
}

/// Replaces each group of overlapping `ranges` with one [`MARK`].
fn replace_ranges(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    // A range that overlaps an existing mark merges with it, so a mark is never split or nested.
    ranges.extend(find_occurrences(text, MARK));
    ranges.sort_unstable_by_key(|range| range.start);
    let mut output = String::with_capacity(text.len());
    let mut copied_end = 0;
    for range in ranges {
        if range.start >= copied_end {
            output.push_str(&text[copied_end..range.start]);
            output.push_str(MARK);
        }
        copied_end = copied_end.max(range.end);
    }
    output.push_str(&text[copied_end..]);
    output
}
