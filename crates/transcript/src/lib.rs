//! Pi's messages and session files.
//!
//! An [`Entry`] is one line of a session file, or one element of a live session's branch. Deserialization ignores
//! unknown fields and substitutes defaults for missing or mistyped ones, because other agents and extensions also write
//! these files.
//!
//! [`Reader`] accepts a file in chunks of any size, in any of Pi's three format versions, and returns a [`Session`]: a
//! tree of entries, of which [`Session::branch`] is the path that Pi would resume.
//!
//! [`estimate_tokens`] estimates a text's token count without a vocabulary.

mod deserialize;
mod entry;
mod lenient;
mod session;
mod tokens;
mod usage;

pub use entry::{Block, Entry, EntryKind, Message, Role};
pub use session::{ParseError, Reader, Session};
pub use tokens::{estimate_json_tokens, estimate_tokens};
pub use usage::{Usage, UsageBreakdown};
