//! Caveman, which asks for shorter prose, and Ponytail, which asks for less code.
//!
//! [`PromptModesFeature`] also assembles the package's one section of the system prompt from the
//! [`PromptPart`](runtime::PromptPart)s of all features.

mod feature;
mod levels;

pub use feature::PromptModesFeature;
pub use levels::{ModePrompt, list_mode_prompts};
