//! Recognizes unified diffs, which apply only if their lines are unmodified.

use phf::{Set, phf_set};

use crate::line::Line;
use crate::scan::take_prefix;

/// The first words of git's extended header lines.
static HEADER_KEYWORDS: Set<&str> = phf_set! {
    "diff", "index", "new", "old", "deleted", "similarity", "rename", "copy", "Binary",
};

#[derive(Default)]
pub(super) struct DiffState {
    in_diff: bool,
    /// The number of lines of the new file that remain in the current hunk.
    remaining_line_count: usize,
}

impl DiffState {
    /// Advances over `line` and returns whether it is part of a diff. `following_text` is the text after `line`.
    pub(super) fn accept_line(&mut self, line: &Line, following_text: &str) -> bool {
        let text = line.unquoted;
        let trimmed = text.trim_start_matches(' ');
        if trimmed.starts_with("@@") {
            self.remaining_line_count = parse_new_line_count(trimmed).unwrap_or(1);
            self.in_diff = true;
        } else if is_file_header(trimmed, following_text) {
            self.in_diff = true;
        } else if self.in_diff {
            self.in_diff = match text.bytes().next() {
                // Editors strip the space from an empty context line.
                None => self.remaining_line_count > 0,
                Some(b' ' | b'\t' | b'+' | b'-' | b'\\') => true,
                Some(b'*') => text.starts_with("*** "),
                Some(_) => HEADER_KEYWORDS.contains(take_prefix(text, |byte| byte.is_ascii_alphabetic())),
            };
            if !text.starts_with('-') {
                self.remaining_line_count = self.remaining_line_count.saturating_sub(1);
            }
        }
        self.in_diff
    }

    /// Enters a diff that has no header, at a `+` line that follows a `-` line.
    pub(super) fn start_without_header(&mut self) {
        *self = Self { in_diff: true, remaining_line_count: 0 };
    }
}

fn is_file_header(text: &str, following_text: &str) -> bool {
    text.starts_with("diff -")
        || text.starts_with("*** ") && text.ends_with("Begin Patch")
        || text.starts_with("--- ") && following_text.trim_ascii_start().starts_with("+++ ")
}

/// Returns 4 for the hunk header `@@ -1,2 +3,4 @@`.
fn parse_new_line_count(hunk_header: &str) -> Option<usize> {
    let new_range = hunk_header.split(' ').find(|range| range.starts_with('+'))?;
    new_range.split(',').nth(1)?.parse().ok()
}
