//! The Markdown files that hold facts.
//!
//! The parser is not CommonMark: it recovers from an unclosed fence or comment, and the text that it yields for a line
//! determines the stored fact id.

mod builder;
mod edit;
mod parser;
mod syntax;
#[cfg(test)]
mod tests;

pub(crate) use edit::{Removal, append_facts, format_file_header, remove_facts};
pub(crate) use parser::parse_facts;
