//! Recognizes a statement by its keywords and punctuation.

use chinese::is_han;
use phf::{Set, phf_set};

use crate::keywords::{SHELL_COMMANDS, SQL_KEYWORDS};
use crate::line::Line;
use crate::scan::{contains_any, is_identifier_byte, starts_with_han, take_prefix};
use crate::sentence;

static LANGUAGE_KEYWORDS: Set<&str> = phf_set! {
    "if", "elif", "else", "for", "foreach", "while", "do", "done", "then", "fi", "esac", "end", "switch", "case",
    "when", "match", "try", "catch", "except", "finally", "with", "return", "yield", "raise", "throw", "assert",
    "await", "async", "defer", "go", "def", "class", "fn", "func", "function", "fun", "sub", "struct", "enum",
    "interface", "trait", "impl", "type", "const", "let", "var", "val", "pub", "public", "private", "protected",
    "static", "import", "from", "export", "package", "use", "using", "require", "module", "namespace", "local",
    "lambda", "print", "puts", "del", "int", "string", "bool", "float", "double", "void", "select", "insert", "update",
    "delete", "create", "alter", "where", "set", "RUN", "CMD", "COPY", "ENV", "ARG", "LABEL", "WORKDIR", "REM",
};

/// The classification of a line without its context.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineKind {
    Code,
    /// Code if adjacent to code, and otherwise prose. For example, `# 標題` is a comment or a heading.
    Ambiguous,
    Prose,
}

pub(super) fn classify_statement(line: &Line) -> LineKind {
    let first_word = take_prefix(line.body, is_identifier_byte);
    let starts_with_keyword = !first_word.is_empty()
        && [&LANGUAGE_KEYWORDS, &SQL_KEYWORDS, &SHELL_COMMANDS].iter().any(|keywords| keywords.contains(first_word));
    // Most prose returns here, before the skeleton is allocated.
    if !starts_with_keyword && !has_code_punctuation(line) && line.body.contains(is_han) {
        return LineKind::Prose;
    }
    let skeleton = extract_skeleton(line.body);
    let statement = Statement {
        skeleton: skeleton.text.trim_ascii_end(),
        has_comment: skeleton.has_comment,
        first_word,
        starts_with_keyword,
        is_first_line: line.start == 0,
    };
    statement.classify()
}

fn has_code_punctuation(line: &Line) -> bool {
    line.body.ends_with([';', '{', '}', '(', ')', '[', ']', ',', '"', '\''])
        || line.contains_any("=#|")
        || line.contains_any("/") && (line.body.contains("//") || line.body.contains("/*"))
        || line.contains_any("-") && line.body.contains("-- ")
}

/// A line that may be a statement.
struct Statement<'a> {
    /// The text of the line's [`Skeleton`].
    skeleton: &'a str,
    has_comment: bool,
    /// The leading ASCII identifier, or an empty string.
    first_word: &'a str,
    starts_with_keyword: bool,
    is_first_line: bool,
}

impl Statement<'_> {
    #[inline(never)]
    fn classify(&self) -> LineKind {
        let skeleton = self.skeleton;
        if skeleton.is_ascii() {
            let is_code = self.starts_with_keyword || self.has_comment || is_ascii_code(skeleton);
            return if is_code { LineKind::Code } else { LineKind::Ambiguous };
        }
        if self.is_assignment() {
            return LineKind::Code;
        }
        if sentence::has_sentence_syntax(skeleton) {
            return LineKind::Prose;
        }
        let is_terminated = self.has_comment || skeleton.ends_with([';', '{', '}']);
        let is_sentence = sentence::is_sentence(skeleton);
        let starts_with_identifier = !self.first_word.is_empty();
        if self.starts_with_keyword && (is_terminated || self.has_keyword_syntax(is_sentence)) {
            LineKind::Code
        } else if is_sentence && !(is_terminated && starts_with_identifier && contains_any(skeleton, "(:")) {
            LineKind::Prose
        } else if is_terminated && (starts_with_identifier || contains_any(skeleton, "({")) || is_call(skeleton) {
            LineKind::Code
        } else if self.starts_with_keyword
            || is_terminated
            || skeleton.ends_with([',', ')', '(', '['])
            || skeleton.contains('|')
        {
            LineKind::Ambiguous
        } else {
            LineKind::Prose
        }
    }

    /// Matches `總額 = 單價 * 數量` and `title=請登入`, but not `x = 1 的時候`.
    fn is_assignment(&self) -> bool {
        let Some((target, value)) = split_assignment(self.skeleton) else { return false };
        let is_variable = if target.contains(", ") {
            !sentence::is_question(target)
        } else {
            !target.contains(' ') && !sentence::is_conversational(target)
        };
        if target.is_ascii() && starts_with_han(value) && !sentence::is_question(value) {
            return is_variable || self.starts_with_keyword;
        }
        let is_declaration =
            self.starts_with_keyword || !self.first_word.is_empty() && !sentence::is_sentence(self.skeleton);
        (is_variable || is_declaration)
            && !sentence::has_sentence_syntax(target)
            && !sentence::has_sentence_syntax(value)
    }

    /// Returns whether the text after the keyword is its operand rather than prose, as in `class 名稱重複`.
    fn has_keyword_syntax(&self, is_sentence: bool) -> bool {
        let skeleton = self.skeleton;
        let clause_count = skeleton.split(' ').filter(|word| is_clause_keyword(word)).count();
        let is_for_loop = self.first_word == "for" && skeleton.contains(" in ") && skeleton.ends_with(':');
        if self.first_word == "echo" || skeleton.ends_with("):") || is_for_loop || clause_count > 1 {
            return true;
        }
        // On the first line, such a keyword is more likely the topic of the prompt.
        let takes_operand =
            !self.is_first_line && matches!(self.first_word, "return" | "raise" | "throw" | "yield" | "import");
        !is_sentence && (takes_operand || skeleton.ends_with([':', ')']) || contains_any(skeleton, "<>|"))
    }
}

fn is_clause_keyword(word: &str) -> bool {
    SQL_KEYWORDS.contains(word) || matches!(word, "select" | "from" | "where" | "import")
}

fn is_ascii_code(skeleton: &str) -> bool {
    let is_string_element = skeleton.starts_with(['"', '\'']) && skeleton.ends_with(',');
    let is_decorator = skeleton.starts_with('@') && !contains_any(skeleton, "./");
    is_string_element
        || is_decorator
        || contains_any(skeleton, "=;{}")
        || ["()", "[]", "*."].iter().any(|syntax| skeleton.contains(syntax))
}

/// Matches `處理訂單(編號, 數量)`. Parentheses around a single word are a parenthetical.
fn is_call(skeleton: &str) -> bool {
    let Some((callee, arguments)) = skeleton.strip_suffix(')').and_then(|call| call.split_once('(')) else {
        return false;
    };
    !callee.contains(' ') && (arguments.contains(", ") || contains_any(arguments, "\"'=("))
}

/// Splits `skeleton` at its first assignment operator. Returns `None` for `==` and `=>`.
fn split_assignment(skeleton: &str) -> Option<(&str, &str)> {
    let (target, value) = skeleton.split_once('=')?;
    let target = target.trim_end_matches(['+', '-', '*', '/', '|', ':', '?', '.']).trim_ascii_end();
    (!target.is_empty() && !value.starts_with(['=', '>'])).then_some((target, value.trim_ascii_start()))
}

/// A line without its trailing comment and without the contents of its strings and argument lists.
pub(super) struct Skeleton {
    pub(super) text: String,
    has_comment: bool,
}

pub(super) fn extract_skeleton(body: &str) -> Skeleton {
    let mut text = String::with_capacity(body.len());
    let mut open_quote = None;
    let mut bracket_depth = 0usize;
    let mut previous = ' ';
    for (offset, character) in body.char_indices() {
        let was_top_level = open_quote.is_none() && bracket_depth == 0;
        let follows_identifier = previous.is_ascii_alphanumeric() || previous == '_';
        match character {
            _ if open_quote == Some(character) && previous != '\\' => open_quote = None,
            _ if open_quote.is_some() => {}
            '"' | '`' => open_quote = Some(character),
            '\'' if !follows_identifier => open_quote = Some(character),
            '/' | '#' | '-' if matches!(previous, ' ' | '\t' | ';') && starts_with_comment(&body[offset..]) => {
                return Skeleton { text, has_comment: true };
            }
            '{' => bracket_depth += 1,
            '(' | '[' if bracket_depth > 0 || follows_identifier || text.trim_ascii_end().ends_with('=') => {
                bracket_depth += 1;
            }
            ')' | ']' | '}' => bracket_depth = bracket_depth.saturating_sub(1),
            _ => {}
        }
        if was_top_level || open_quote.is_none() && bracket_depth == 0 {
            text.push(character);
        }
        previous = character;
    }
    Skeleton { text, has_comment: false }
}

fn starts_with_comment(text: &str) -> bool {
    ["//", "/*", "# ", "-- "].iter().any(|marker| text.starts_with(marker))
        || text.strip_prefix('#').is_some_and(starts_with_han)
}
