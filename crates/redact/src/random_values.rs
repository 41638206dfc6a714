//! Detects a value by its randomness and by the credential names anywhere in its logical line.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::compile_regex;
use crate::logical_lines::LogicalLine;
use crate::names::{NameKind, classify_name, is_identifier_label};
use crate::randomness::{ValueClass, classify_value, score_randomness};
use crate::values::is_literal;

/// The minimum length of a secret in a line that has a credential name.
const MIN_LENGTH_WITH_NAME: usize = 8;
/// The lengths of a secret in a line without a credential name. Shorter values are usually IDs, longer ones data.
const LENGTHS_WITHOUT_NAME: Range<usize> = 14..129;
const MIN_SCORE_WITHOUT_NAME: i32 = 4;
/// The minimum length of a secret that has a prefix, which excludes the suffixes of pod and temporary file names.
const MIN_PREFIXED_LENGTH: usize = 16;
const MIN_HEXADECIMAL_LENGTH: usize = 20;
/// The lengths of SHA-1 and SHA-256 hashes. Only `assignments` can treat these as secrets.
const COMMIT_HASH_LENGTHS: [usize; 2] = [40, 64];
/// The number of tokens after a label that it describes, as in "the ID is X".
const LABEL_DISTANCE: usize = 2;

/// Matches a run of the characters that identifiers, paths, base64 and generated passwords consist of.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?-u)[\w./+@#$%!^*~?&-]+(?:=+\B)?"));

/// Returns the ranges of the random secrets in `line`.
pub(crate) fn find_secrets(text: &str, line: &LogicalLine) -> Vec<Range<usize>> {
    let context = line.names.iter().map(|name| name.kind).max();
    let tokens: Vec<_> = TOKEN.find_iter(&text[line.range.clone()]).collect();
    let mut secrets = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let Some(candidate) = Candidate::extract(token.as_str()) else { continue };
        if !candidate.is_secret(context) {
            continue;
        }
        let previous_tokens = tokens[..index].iter().rev().take(LABEL_DISTANCE).map(|token| token.as_str());
        if !has_identifier_label(std::iter::once(candidate.prefix).chain(previous_tokens)) {
            let start = line.range.start + token.start() + candidate.prefix.len();
            secrets.push(start..start + candidate.value.len());
        }
    }
    secrets
}

/// Returns whether the nearest of `labels` that describes a value describes a public one.
fn has_identifier_label<'a>(labels: impl Iterator<Item = &'a str>) -> bool {
    for label in labels {
        if is_identifier_label(label) {
            return true;
        }
        if classify_name(label, "") >= Some(NameKind::Token) {
            return false;
        }
    }
    false
}

/// A token, split into a possible secret and the plain words around it.
struct Candidate<'a> {
    prefix: &'a str,
    value: &'a str,
    suffix: &'a str,
}

impl<'a> Candidate<'a> {
    /// Returns `None` if `token` has no part that is long enough to be a secret.
    fn extract(token: &'a str) -> Option<Self> {
        if token.len() < MIN_LENGTH_WITH_NAME {
            return None;
        }
        let token = token.trim_end_matches(['.', '?']);
        let mut value = strip_option(token);
        while let Some((word, remainder)) = value.split_once(is_separator).filter(|(word, _)| is_plain_word(word)) {
            if word.is_empty() && !value.starts_with(['/', '.', '~', '-', '_', '*', '@']) {
                break;
            }
            value = remainder;
        }
        let prefix = &token[..token.len() - value.len()];
        while let Some((remainder, word)) = value.rsplit_once(is_separator).filter(|(_, word)| is_plain_word(word)) {
            if word.is_empty() && !value.ends_with(['/', '*']) {
                break;
            }
            value = remainder;
        }
        let suffix = &token[prefix.len() + value.len()..];
        (value.len() >= MIN_LENGTH_WITH_NAME).then_some(Self { prefix, value, suffix })
    }

    /// `context` is the strongest credential name in the line.
    fn is_secret(&self, context: Option<NameKind>) -> bool {
        let length = self.value.len();
        let is_prefixed = strip_option(self.prefix).ends_with(['_', '-', '.', '/']);
        // In `user/value@host`, the position of the value has the same effect as a name.
        let has_credential_name = context >= Some(NameKind::Ambiguous) || self.suffix.starts_with('@');
        if self.is_path() || !is_literal(self.value) || is_prefixed && length < MIN_PREFIXED_LENGTH {
            return false;
        }
        match classify_value(self.value) {
            ValueClass::Hexadecimal => {
                has_credential_name && length >= MIN_HEXADECIMAL_LENGTH && !COMMIT_HASH_LENGTHS.contains(&length)
            }
            ValueClass::Random if !self.is_mixed_case() => has_credential_name && self.has_long_segment(),
            ValueClass::Random if has_credential_name => true,
            ValueClass::Random if context.is_some() => {
                !self.prefix.ends_with('_') && length >= MIN_LENGTH_WITH_NAME + 2
            }
            ValueClass::Random => {
                !is_prefixed
                    && LENGTHS_WITHOUT_NAME.contains(&length)
                    && score_randomness(self.value) >= MIN_SCORE_WITHOUT_NAME
            }
            _ => false,
        }
    }

    /// Returns whether the value is a component of a path or a URL, or the stem of a file name.
    fn is_path(&self) -> bool {
        let has_extension = self.suffix.starts_with(['.', '/']) || self.value.contains('.') && self.value.contains('/');
        self.prefix.starts_with(['/', '.', '~']) && self.prefix.len() > 1
            || self.prefix.matches('/').count() > 1
            || has_extension
    }

    fn is_mixed_case(&self) -> bool {
        self.value.contains(char::is_lowercase) && self.value.contains(char::is_uppercase)
    }

    /// Distinguishes a single-case key from an abbreviated hash or a name such as `x86_64-pc-linux`.
    fn has_long_segment(&self) -> bool {
        self.value.split(is_separator).any(|segment| segment.len() >= MIN_PREFIXED_LENGTH)
    }
}

fn is_separator(character: char) -> bool {
    !character.is_ascii_alphanumeric()
}

/// Removes a leading `-p` option, or the `-` of a shell default such as `${NAME:-value}`.
fn strip_option(token: &str) -> &str {
    token.strip_prefix("-p").or_else(|| token.strip_prefix('-')).unwrap_or(token)
}

/// Returns whether `segment` is empty, a lowercase abbreviation, or a pronounceable word with optional final digits.
fn is_plain_word(segment: &str) -> bool {
    let letters = segment.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_lowercase = letters.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_abbreviation =
        is_lowercase && ((2..=5).contains(&letters.len()) || segment.len() <= 1 && letters == segment);
    is_abbreviation || letters.len() == segment.len() && letters.len() >= 4 && score_randomness(letters) < -2
}
