//! Session files.

use crate::deserialize::RawEntry;
use crate::entry::{Entry, EntryKind};
use crate::lenient::Lenient;
use jiff::Timestamp;
use std::collections::HashMap;

/// The reason that a file is not a Pi session.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ParseError {
    /// The file contains only whitespace.
    #[error("the file is empty")]
    Empty,
    /// The first line is not a JSON object.
    #[error("the first line is not a JSON object")]
    InvalidJson,
    /// The first line is a JSON object whose `type` is not `session`.
    #[error("the first line is not a Pi session header")]
    MissingHeader,
}

/// A parsed session file.
#[derive(Debug, Default)]
pub struct Session {
    /// The session id from the header.
    pub id: String,
    /// The working directory from the header.
    pub cwd: String,
    /// The path of the file that this one was forked from. A fork starts with copies of that file's entries.
    pub parent_session: Option<String>,
    /// The header's timestamp; [`Timestamp::UNIX_EPOCH`] if it has none.
    pub started_at: Timestamp,
    /// The entries in file order.
    pub entries: Vec<Entry>,
    /// For each entry, the index of its parent, which is always less than its own index.
    pub parents: Vec<Option<usize>>,
    /// The number of malformed lines and of entries with an unrecognized type.
    pub skipped_line_count: usize,
    /// Whether the last line is incomplete.
    pub is_truncated: bool,
}

impl Session {
    /// Parses a whole file.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let mut reader = Reader::default();
        reader.push(text)?;
        reader.finish()
    }

    /// Returns the indexes of the entries from a root to `leaf`, inclusive.
    pub fn path_to(&self, leaf: usize) -> Vec<usize> {
        let mut path: Vec<_> = std::iter::successors(Some(leaf), |&index| self.parents[index]).collect();
        path.reverse();
        path
    }

    /// Returns the path from a root to the last entry in the file.
    pub fn branch(&self) -> Vec<&Entry> {
        let Some(leaf) = self.entries.len().checked_sub(1) else { return Vec::new() };
        self.path_to(leaf).into_iter().map(|index| &self.entries[index]).collect()
    }
}

/// An incremental parser for a session file.
#[derive(Default)]
pub struct Reader {
    session: Session,
    has_header: bool,
    partial_line: String,
    index_by_id: HashMap<String, usize>,
}

impl Reader {
    /// Parses the next chunk of the file. Returns an error as soon as the first line proves not to be a header.
    pub fn push(&mut self, mut chunk: &str) -> Result<(), ParseError> {
        while let Some(end) = memchr::memchr(b'\n', chunk.as_bytes()) {
            if self.partial_line.is_empty() {
                self.read_line(&chunk[..end])?;
            } else {
                let line = std::mem::take(&mut self.partial_line) + &chunk[..end];
                self.read_line(&line)?;
            }
            chunk = &chunk[end + 1..];
        }
        self.partial_line.push_str(chunk);
        Ok(())
    }

    /// Returns the part of the session that has been parsed, or `None` before the header is complete.
    pub fn session(&self) -> Option<&Session> {
        self.has_header.then_some(&self.session)
    }

    /// Parses the last line and returns the session.
    pub fn finish(mut self) -> Result<Session, ParseError> {
        self.push("\n")?;
        if self.has_header { Ok(self.session) } else { Err(ParseError::Empty) }
    }

    fn read_line(&mut self, line: &str) -> Result<(), ParseError> {
        let line = line.trim_start_matches('\u{feff}').trim_ascii();
        if line.is_empty() {
            return Ok(());
        }
        let raw = parse_line(line);
        if !self.has_header {
            return self.read_header(raw.ok_or(ParseError::InvalidJson)?);
        }
        self.session.is_truncated = raw.is_none();
        match raw {
            Some(raw) if matches!(raw.entry_type, Lenient::String(_)) => self.add_entry(raw),
            _ => self.session.skipped_line_count += 1,
        }
        Ok(())
    }

    fn read_header(&mut self, raw: RawEntry) -> Result<(), ParseError> {
        match raw.entry_type.into_string().as_str() {
            "session" => {}
            // oh-my-pi writes this line before the header.
            "title" => return Ok(()),
            _ => return Err(ParseError::MissingHeader),
        }
        self.has_header = true;
        self.session.id = raw.id.into_string();
        self.session.cwd = raw.cwd.into_string();
        self.session.parent_session = Some(raw.parent_session.into_string()).filter(|path| !path.is_empty());
        self.session.started_at = raw.timestamp.to_timestamp().unwrap_or_default();
        Ok(())
    }

    fn add_entry(&mut self, raw: RawEntry) {
        let index = self.session.entries.len();
        let previous_index = index.checked_sub(1);
        let first_kept_line = raw.first_kept_entry_index.to_number();
        let mut entry = Entry::from(raw);
        let parent = if entry.id.is_empty() {
            // Format version 1 is a list without ids. The line number, counted from the header, serves as the id.
            entry.id = (index + 1).to_string();
            previous_index
        } else {
            // An unknown parent was on a malformed line, whose own parent is most likely the previous entry.
            entry.parent_id.as_ref().and_then(|id| self.index_by_id.get(id).copied().or(previous_index))
        };
        match (&mut entry.kind, first_kept_line) {
            (EntryKind::Compaction { first_kept, .. }, Some(line_number)) => *first_kept = line_number.to_string(),
            (EntryKind::Unknown, _) => self.session.skipped_line_count += 1,
            _ => {}
        }
        self.index_by_id.insert(entry.id.clone(), index);
        self.session.parents.push(parent);
        self.session.entries.push(entry);
    }
}

/// Returns `None` unless `line` is a JSON object.
fn parse_line(line: &str) -> Option<RawEntry> {
    let value: Lenient<RawEntry> =
        serde_json::from_str(line).or_else(|_| serde_json::from_str(&replace_lone_surrogates(line))).ok()?;
    value.into_object()
}

/// Replaces each unpaired surrogate escape in `line` with `\ufffd`.
///
/// JavaScript writes one when output was truncated inside a character, and `serde_json` rejects it.
fn replace_lone_surrogates(line: &str) -> String {
    const ESCAPE_LENGTH: usize = r"\u0000".len();
    let parse_escape = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let mut output = String::with_capacity(line.len());
    let mut rest = line;
    while let Some(offset) = rest.find('\\') {
        output.push_str(&rest[..offset]);
        rest = &rest[offset..];
        let next_unit = rest.get(ESCAPE_LENGTH..).and_then(parse_escape);
        let length = match (parse_escape(rest), next_unit) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 2 * ESCAPE_LENGTH,
            (Some(0xd800..=0xdfff), _) => {
                output.push_str(r"\ufffd");
                rest = &rest[ESCAPE_LENGTH..];
                continue;
            }
            _ if rest.starts_with(r"\\") => 2,
            _ => 1,
        };
        output.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    output + rest
}
