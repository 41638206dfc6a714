//! The reasons that text is not converted.

use serde::Serialize;
use ts_rs::TS;

/// The reason that a span of a prompt is not converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ProtectionReason {
    /// A clause that supplies text to write, name, show or search for.
    Literal,
    /// A label in brackets.
    Label,
    /// Text pasted from a screen or a document.
    Screen,
    /// A string of the project's files, paths or git refs.
    Project,
    /// A string of a tool result on the current branch.
    ToolResult,
    /// Code, a path, a quotation or other syntax.
    #[serde(untagged)]
    Syntax(prose::Reason),
}

/// The reason that a whole prompt is not converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "T2sSkipReason")]
pub enum SkipReason {
    /// The prose has no character that only Traditional Chinese uses.
    NothingTraditional,
    /// The prose is Simplified Chinese, which may cite a Traditional word.
    Simplified,
    /// The prose is Japanese.
    Japanese,
    /// The prose is Korean.
    Korean,
    /// The prompt compares variants that conversion would make identical.
    BothScripts,
    /// The prompt requests Chinese text or a translation, and the model would follow the script of the prompt.
    ChineseRequested,
    /// The prompt exceeds [`MAX_PROMPT_BYTES`](crate::MAX_PROMPT_BYTES).
    TooLong,
}
