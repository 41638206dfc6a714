//! The error type of this crate.

/// The reason that a command line was not parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// The line exceeds a limit on bytes, tokens or heredoc size.
    #[error("the command is too long to parse")]
    TooLong,
    /// The line exceeds a limit on nesting depth or on the number of expansions.
    #[error("the command is too deeply nested to parse")]
    TooDeep,
    /// The line is invalid bash, or a valid form that brush-parser parses incorrectly.
    #[error("the command could not be parsed as bash")]
    Syntax,
}
