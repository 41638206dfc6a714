//! The values of the settings that take one of a fixed set of names.

use serde::{Deserialize, Serialize};
use strum::{Display, VariantNames};

/// `context.level`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ContextLevel {
    /// Disabled.
    Off,
    /// Shortens new tool results.
    Lean,
    /// Also evicts old steps.
    Deep,
}

/// `t2s.mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum T2sMode {
    /// Disabled.
    Off,
    /// Converts Traditional Chinese to Simplified.
    #[strum(serialize = "t2s")]
    T2s,
}

/// `caveman.level`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CavemanLevel {
    /// Disabled.
    Off,
    /// Complete sentences.
    Lite,
    /// Sentence fragments.
    Full,
    /// Facts only.
    Ultra,
    /// `Full`, with the shortest prompt.
    Micro,
}

/// `ponytail.level`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum PonytailLevel {
    /// Disabled.
    Off,
    /// Mentions the smaller solution.
    Lite,
    /// Implements the smaller solution.
    Full,
    /// Also prefers deleting code.
    Ultra,
}

/// `rtk.scope`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RtkScope {
    /// Only rewrites that have a differential test.
    Safe,
    /// Every rewrite that is not on the denylist.
    Wide,
}

/// `suggestions.display`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum SuggestionDisplay {
    /// Ghost text in the editor.
    Ghost,
    /// A line below the editor.
    BelowEditor,
}

/// `memory.backend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum MemoryBackend {
    /// Disabled.
    Off,
    /// Markdown files.
    Local,
    /// A Hindsight server.
    Hindsight,
}

/// `hindsight.scoping`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum HindsightScoping {
    /// One bank, with a tag for each project.
    PerProjectTagged,
    /// One bank for each project.
    PerProject,
    /// One bank, with no project filter.
    Global,
}

/// `hindsight.retainMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RetainMode {
    /// One document for each session.
    FullSession,
    /// One document for each batch of turns.
    LastTurn,
}

/// `hindsight.recallBudget`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RecallBudget {
    /// The fewest candidates.
    Low,
    /// The server default.
    Mid,
    /// The most candidates.
    High,
}

/// An item of `hindsight.recallTypes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RecallType {
    /// Facts about the world.
    World,
    /// The agent's own actions.
    Experience,
    /// Summaries that the server derives from facts.
    Observation,
}

/// `optimizer.notices`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum NoticeLevel {
    /// Displays every notice.
    All,
    /// Hides a notice that repeats the previous one on its topic.
    Changes,
    /// Displays only warnings and command replies.
    Warnings,
}
