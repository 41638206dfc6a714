//! The reasons for which a command runs unmodified.

/// The reason that a command is not rewritten. `Display` formats the explanation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[expect(missing_docs, reason = "the message of each variant describes it")]
pub enum SkipReason {
    #[error("the line is too long or too deeply nested to check")]
    TooLarge,
    #[error("the line could not be parsed as bash")]
    Unparsed,
    #[error("RTK_DISABLED is set")]
    Disabled,
    #[error("the line already invokes rtk")]
    UsesRtk,
    #[error("the command is inside a group, conditional, loop, function or substitution")]
    Nested,
    #[error("the command runs in the background")]
    Background,
    #[error("a pipe or file would receive different output")]
    OutputRedirected,
    #[error("stdin is redirected")]
    InputRedirected,
    #[error("a function, alias, sourced file or PATH change may replace the program")]
    Shadowed,
    #[error("a word contains a variable or substitution")]
    DynamicWord,
    #[error("an environment variable may change the output")]
    Variable,
    #[error("rtk buffers this output, so a timeout would discard all of it")]
    Timeout,
    #[error("rtk removes the final newline, which would join this output to that of the next command")]
    MissingNewline,
    #[error("a later command discards the exit status, and rtk's summary of an aborted run can look successful")]
    ExitStatusIgnored,
    #[error("no rule covers this program with these arguments")]
    NoRule,
    #[error("the rule requires the wide scope")]
    WideOnly,
    #[error("the rule requires a newer rtk")]
    OldRtk,
    #[error("the program is not on PATH, so rtk would fail differently or run another program")]
    NoProgram,
    #[error("the program's configuration may request output or edits that rtk would hide")]
    Configured,
    #[error("the directory may contain names that rtk removes from listings, such as dist or build")]
    FilteredEntries,
    #[error("rtk has no rewrite for the command, or its configuration excludes it")]
    Declined,
    #[error("rtk's rewrite changes the arguments, so it may run another program")]
    Altered,
    #[error("the command may delete or publish data, so permission checks must see it unmodified")]
    Destructive,
    #[error("rtk runs a different linter, or removes a formatter's output")]
    Lint,
    #[error("rtk omits or merges files and matches")]
    Search,
    #[error("rtk removes carriage returns and mode changes from a patch")]
    Patch,
    #[error("rtk fails on text that is not UTF-8, or omits file metadata")]
    FileRead,
    #[error("rtk's summary can omit a failed suite or the final result")]
    FalseSummary,
    #[error("rtk would run a program from another environment")]
    WrongProgram,
    #[error("rtk truncates this output by line count or width, regardless of its content")]
    Truncated,
    #[error("the command requests output that rtk's summary omits")]
    RequestedOutput,
    #[error("the command may never exit, and rtk prints nothing until it does")]
    LongRunning,
}

impl SkipReason {
    /// Returns the identifier that `/rtk explain` shows, such as `no-rule`.
    pub fn code(self) -> &'static str {
        self.into()
    }

    /// Returns `Err(self)` if `condition` is true.
    pub(crate) fn skip_if(self, condition: bool) -> Result<(), Self> {
        if condition { Err(self) } else { Ok(()) }
    }
}
