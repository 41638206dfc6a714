//! Static analysis of a bash command line: its simple commands and the destination of each stream.
//!
//! [`parse`] converts a line into a [`Script`], a flat list of [`Command`]s in execution order. A command has its
//! [`Word`]s after quote removal, its [`Input`], the [`Output`] of stdout and stderr after all enclosing pipes and
//! redirects, and its [`Nesting`]. For example, `cd x && cat f | head` has three commands, of which only `cat` writes
//! to a pipe, and `cat > f <<EOF` has one, whose input is text and whose output is a file.
//!
//! Nothing is expanded or executed. [`Word::expansion`] reports which expansion the shell would apply.
//!
//! The grammar comes from brush-parser, whose running time is exponential in the nesting depth, so size and depth are
//! checked first. Callers must assume that a line with a [`ParseError`] can have any effect.

mod command;
mod depth;
mod error;
mod expansion;
mod limits;
mod streams;
mod walk;
mod word;

pub use command::{Assignment, Command, Input, Nesting, Operator, Output, Script};
pub use error::ParseError;
pub use limits::{MAX_BYTES, MAX_DEPTH};
pub use walk::parse;
pub use word::{Expansion, Word, quote};
