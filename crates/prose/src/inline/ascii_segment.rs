//! Decides whether the ASCII punctuation in a word joins the adjacent Chinese text into a name.

use phf::{Set, phf_set};

use super::word::{has_extension, is_extension};
use crate::scan::{
    count_byte, ends_with_han, is_identifier_byte, limit_lookahead, starts_with_byte, starts_with_han,
    take_ascii_prefix, take_prefix, take_suffix,
};
use crate::sentence;
use crate::span::Reason;

/// The maximum length of a Chinese name after a sigil, as in `.主要按鈕` and `--輸出`.
const MAX_SIGIL_NAME_BYTES: usize = 36;

/// Names that start with a dot, which is not an extension separator in `修改.env`.
static DOTFILE_NAMES: Set<&str> = phf_set! {
    "NET", "Net", "env", "git", "gitignore", "github", "vscode", "npmrc", "bashrc", "zshrc", "editorconfig",
    "eslintrc", "prettierrc",
};

/// Terms in which the slash separates alternatives.
static SLASH_TERMS: Set<&str> = phf_set! {
    "true/false", "async/await", "try/catch", "if/else", "get/set", "and/or", "input/output", "read/write", "yes/no",
    "on/off",
};

/// Returns the reason to protect `word`, from the first of its ASCII segments that has one.
pub(super) fn classify_ascii_segments(word: &str) -> Option<Reason> {
    if word.is_ascii() || is_emphasis(word) {
        return None;
    }
    let mut end = 0;
    while end < word.len() {
        let start = end + take_prefix(&word[end..], |byte| !byte.is_ascii()).len();
        end = start + take_ascii_prefix(&word[start..]).len();
        let segment = AsciiSegment { before: &word[..start], text: &word[start..end], after: &word[end..] };
        if let Some(reason) = segment.classify() {
            return Some(reason);
        }
    }
    None
}

/// Matches the Markdown emphasis in `_重點_` and `這是_重點_之一`, but not `訂單_明細_列表`.
fn is_emphasis(word: &str) -> bool {
    word.bytes().all(|byte| byte == b'_' || !byte.is_ascii())
        && word.contains('_')
        && count_byte(word, b'_').is_multiple_of(2)
        && (word.starts_with('_') && word.ends_with('_') || sentence::is_sentence(word))
}

fn starts_with_lowercase(text: &str) -> bool {
    starts_with_byte(text, u8::is_ascii_lowercase)
}

/// Rejects acronyms and quantities, which a slash joins into alternatives or rates: `API/資料庫`, `10MB/秒`.
fn is_directory_name(name: &str) -> bool {
    name.bytes().any(|byte| byte.is_ascii_lowercase()) && !starts_with_byte(name, u8::is_ascii_digit)
}

fn is_year(text: &str) -> bool {
    text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A maximal run of ASCII in a word, with the rest of the word on each side.
struct AsciiSegment<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
}

impl AsciiSegment<'_> {
    fn classify(&self) -> Option<Reason> {
        if !self.text.bytes().any(|byte| byte.is_ascii_punctuation()) {
            None
        } else if self.is_mention() {
            Some(Reason::Mention)
        } else if self.is_path() || self.is_file_name() {
            Some(Reason::Path)
        } else if self.continues_identifier() || self.starts_identifier() || self.is_sigil() {
            Some(Reason::Name)
        } else {
            None
        }
    }

    /// Returns whether the end of `before` may be part of the same name.
    #[inline(never)]
    fn may_extend_left(&self) -> bool {
        !self.before.is_empty()
            && !sentence::ends_with_name_introducer(self.before)
            && !self.text.starts_with(['(', ':'])
    }

    /// Returns whether the start of `after` may be part of the same name.
    fn may_extend_right(&self) -> bool {
        !self.after.is_empty() && !sentence::starts_with_connective(self.after) && !self.text.ends_with([')', '?', '!'])
    }

    /// Returns the identifier before `separator`, if `separator` ends the segment and Chinese text follows.
    #[inline(never)]
    fn get_identifier_before(&self, separator: char) -> Option<&str> {
        let rest = self.text.strip_suffix(separator)?;
        (!self.after.is_empty()).then(|| take_suffix(rest, is_identifier_byte))
    }

    /// Returns the identifier after `separator`, if `separator` starts the segment and follows Chinese text.
    #[inline(never)]
    fn get_identifier_after(&self, separator: char) -> Option<&str> {
        let rest = self.text.strip_prefix(separator)?;
        (!self.before.is_empty()).then(|| take_prefix(rest, is_identifier_byte))
    }

    fn is_mention(&self) -> bool {
        let Some((user, domain)) = self.text.split_once('@') else { return false };
        !self.after.is_empty() || !domain.is_empty() && (user.is_empty() || self.may_extend_left())
    }

    fn is_path(&self) -> bool {
        let text = self.text;
        if text.contains('\\') {
            return true;
        }
        if !text.contains('/') || SLASH_TERMS.contains(text) {
            return false;
        }
        let has_directory_suffix = text.ends_with('/') && self.after.is_empty()
            || ["./", "~/", ":/", "/*"].iter().any(|suffix| text.ends_with(suffix));
        let starts_with_variable = matches!(text.as_bytes(), [b'$' | b'%', b'A'..=b'Z', ..]);
        let has_lowercase_component =
            text.split('/').any(|component| starts_with_lowercase(component) && !component.ends_with("OS"));
        has_directory_suffix
            || starts_with_variable
            || self.get_identifier_before('/').is_some_and(|parent| is_directory_name(parent) || is_year(parent))
            || self.get_identifier_after('/').is_some_and(is_directory_name)
            || has_lowercase_component && (self.may_extend_left() || self.may_extend_right() && !has_extension(text))
    }

    fn is_file_name(&self) -> bool {
        let Some((stem, suffixes)) = self.text.split_once('.') else { return false };
        let mut suffixes = suffixes.split('.').map(|suffix| take_prefix(suffix, is_identifier_byte));
        let Some(extension) = suffixes.find(|suffix| is_extension(suffix)) else { return false };
        if self.before.is_empty() || self.text.starts_with("..") {
            return false;
        }
        if stem.is_empty() {
            let is_dotfile = DOTFILE_NAMES.contains(extension) && sentence::ends_with_name_introducer(self.before);
            return !is_dotfile && extension != "NET";
        }
        let is_product_name =
            starts_with_byte(stem, u8::is_ascii_uppercase) && matches!(extension, "js" | "NET" | "IO" | "io");
        !is_product_name && (self.may_extend_left() || !starts_with_byte(stem, u8::is_ascii_alphabetic))
    }

    /// Returns whether the segment continues an identifier that starts in `before`, as in `訂單_id`.
    fn continues_identifier(&self) -> bool {
        let text = self.text;
        let is_assignment = text.starts_with('=') && text.bytes().any(|byte| byte.is_ascii_alphanumeric());
        let has_joiner = is_assignment || ["_", "::", "()"].iter().any(|prefix| text.starts_with(prefix));
        has_joiner && ends_with_han(self.before) || self.get_identifier_after('-').is_some_and(starts_with_lowercase)
    }

    /// Returns whether the segment starts an identifier that continues in `after`, as in `user.名稱`.
    fn starts_identifier(&self) -> bool {
        let text = self.text;
        let is_variable = text.ends_with('$') && !starts_with_byte(text, u8::is_ascii_digit);
        let has_joiner = is_variable || ["_", "::", "*."].iter().any(|suffix| text.ends_with(suffix));
        if has_joiner && starts_with_han(self.after) {
            return true;
        }
        let Some(separator) = text.chars().next_back() else { return false };
        let Some(identifier) = self.get_identifier_before(separator) else { return false };
        match separator {
            '=' => !identifier.is_empty(),
            '#' => identifier.len() > 1,
            '-' => starts_with_lowercase(identifier),
            '.' => {
                let is_abbreviation = identifier.len() == 1 || matches!(identifier, "etc" | "vs");
                starts_with_lowercase(identifier)
                    && !is_abbreviation
                    && !sentence::is_conversational(limit_lookahead(self.after, 24))
            }
            ':' => {
                starts_with_lowercase(identifier)
                    && identifier != "ps"
                    && !sentence::is_sentence(limit_lookahead(self.after, 60))
            }
            _ => false,
        }
    }

    /// Returns whether the segment is the prefix of a CSS selector, an option, a symbol or a `%variable%`.
    fn is_sigil(&self) -> bool {
        if !self.before.is_empty() || !starts_with_han(self.after) {
            return false;
        }
        match self.text {
            "." | "--" | "#" | "&" | ":" => {
                self.after.len() <= MAX_SIGIL_NAME_BYTES && !sentence::is_sentence(self.after)
            }
            "%" => self.after.ends_with('%'),
            _ => false,
        }
    }
}
