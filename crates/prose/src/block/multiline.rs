//! Tracks strings, comments, heredocs and environments that span several lines of unfenced code.

use crate::line::Line;
use crate::scan::{contains_any, count_byte, take_prefix};

/// The opening and closing delimiter of each construct.
const DELIMITERS: [(&str, &str); 12] = [
    // Strings.
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("`", "`"),
    // Comments in C, HTML, Ruby and Lua.
    ("/*", "*/"),
    ("<!--", "-->"),
    ("=begin", "=end"),
    ("--[[", "]]"),
    // Verbatim elements, merge conflicts, and the environments of PlantUML and LaTeX.
    ("<pre", "</pre"),
    ("<textarea", "</textarea"),
    ("<<<<<<<", ">>>>>>>"),
    ("@start", "@end"),
    ("\\begin{", "\\end{"),
];

/// The index of heredocs in `MultilineState::is_unclosed`.
const HEREDOC_INDEX: usize = DELIMITERS.len();

#[derive(Default)]
pub(super) struct MultilineState {
    /// Lines that start before this offset are inside the open construct.
    end_offset: usize,
    /// For each construct, whether a search for its closing delimiter has failed. Not repeating the search keeps the
    /// scan linear.
    is_unclosed: [bool; HEREDOC_INDEX + 1],
}

impl MultilineState {
    pub(super) fn contains(&self, line: &Line) -> bool {
        line.start < self.end_offset
    }

    /// Finds the end of the construct that `line`, a line of code in `text`, leaves open.
    pub(super) fn scan_line(&mut self, line: &Line, text: &str) {
        if self.contains(line) {
            return;
        }
        let Some((index, closer)) = find_open_construct(line.body) else { return };
        if self.is_unclosed[index] {
            return;
        }
        match text[line.end..].find(closer) {
            Some(offset) => self.end_offset = line.end + offset + 1,
            None => self.is_unclosed[index] = true,
        }
    }
}

/// Returns the index and the closing delimiter of the construct that `body` leaves open.
fn find_open_construct(body: &str) -> Option<(usize, &str)> {
    for (index, (opener, closer)) in DELIMITERS.into_iter().enumerate() {
        if has_unclosed_opener(body, opener, closer) {
            return Some((index, closer));
        }
    }
    let (_, heredoc) = body.split_once("<<")?;
    let heredoc = heredoc.trim_start_matches(['<', '-', '~', ' ', '\'', '"']);
    let terminator = take_prefix(heredoc, |byte| byte.is_ascii_uppercase() || byte == b'_');
    (2..=32).contains(&terminator.len()).then_some((HEREDOC_INDEX, terminator))
}

fn has_unclosed_opener(body: &str, opener: &str, closer: &str) -> bool {
    if memchr::memchr(opener.as_bytes()[0], body.as_bytes()).is_none() {
        return false;
    }
    let Some((before, after)) = body.split_once(opener) else { return false };
    match opener {
        "`" => contains_any(before, "=(") && count_byte(body, b'`') % 2 == 1,
        // `src/*` is a glob.
        "/*" if !before.is_empty() && !before.ends_with(' ') => false,
        _ => !after.contains(closer),
    }
}
