//! The parsed form of a command line.

use crate::word::Word;

/// A parsed command line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// Every simple command. The commands of a substitution precede the command that contains it.
    pub commands: Vec<Command>,
    /// The names of the functions that the line defines.
    pub functions: Vec<String>,
}

/// A simple command, with all enclosing pipes and redirects applied to its streams.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// The `NAME=value` words before the program. If `words` is empty, they set shell variables.
    pub assignments: Vec<Assignment>,
    /// The program, followed by its arguments.
    pub words: Vec<Word>,
    /// The source of standard input.
    pub stdin: Input,
    /// The destination of standard output.
    pub stdout: Output,
    /// The destination of standard error.
    pub stderr: Output,
    /// The constructs that enclose the command.
    pub nesting: Nesting,
    /// The control operator before the command.
    pub operator: Operator,
}

impl Command {
    /// Returns the program name, or `None` if there is no program or its name is dynamic.
    pub fn program(&self) -> Option<&str> {
        self.words.first().filter(|word| !word.is_dynamic()).map(|word| word.text.as_str())
    }

    /// Returns the words after the program name.
    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }
}

/// A `NAME=value` word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// The variable name, without an array subscript.
    pub name: String,
    /// The text after `=`.
    pub value: Word,
}

/// The source of an input stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// The shell's standard input.
    Inherited,
    /// The previous command of a pipeline.
    Pipe,
    /// The file at this path.
    File(Word),
    /// A heredoc body or a here-string. The word is dynamic if it contains an expansion.
    Text(Word),
    /// A process substitution or another file descriptor.
    Other,
}

/// The destination of an output stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// The shell's output, which becomes the tool result.
    Inherited,
    /// The next command of a pipeline.
    Pipe,
    /// A file.
    File {
        /// The redirect target.
        path: Word,
        /// Whether the redirect is `>>`.
        append: bool,
    },
    /// `$(…)`, backticks, `<(…)` or `>(…)`.
    Substitution,
    /// `/dev/null` or a closed file descriptor.
    Discarded,
    /// A file descriptor above 2, a coprocess, or a function body, whose destination depends on the caller.
    Other,
}

/// The constructs that enclose a command. The default value is the top level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nesting {
    /// Inside braces, parentheses, `if`, `case` or a loop.
    pub in_compound: bool,
    /// Inside `for`, `while` or `until`.
    pub in_loop: bool,
    /// Inside a function body.
    pub in_function: bool,
    /// Inside a command substitution or a process substitution.
    pub in_substitution: bool,
    /// Followed by `&`, or inside a coprocess.
    pub in_background: bool,
    /// In a subshell, where `cd` and assignments do not affect the parent shell.
    pub in_subshell: bool,
}

/// A control operator between two commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `;`, `&`, a newline, or the start of a list.
    Sequence,
    /// `&&`
    And,
    /// `||`
    Or,
    /// `|` or `|&`
    Pipe,
}
