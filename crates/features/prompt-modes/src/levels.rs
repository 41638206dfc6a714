//! The prompt for each level. A level inserts one line into shared rules, so that no level omits a safety rule.

use prompts::modes;
use serde::Serialize;
use settings::{CavemanLevel, PonytailLevel};

/// The prompt of one level of one mode.
#[derive(Debug, Serialize)]
pub struct ModePrompt {
    /// `caveman` or `ponytail`.
    pub mode: &'static str,
    /// The value of the mode's `level` setting.
    pub level: String,
    /// The text that the model receives.
    pub text: String,
}

/// Returns the prompt of every level of both modes.
pub fn list_mode_prompts() -> Vec<ModePrompt> {
    let caveman_levels = [CavemanLevel::Lite, CavemanLevel::Full, CavemanLevel::Ultra, CavemanLevel::Micro];
    let ponytail_levels = [PonytailLevel::Lite, PonytailLevel::Full, PonytailLevel::Ultra];
    let caveman_prompts = caveman_levels.into_iter().filter_map(create_caveman_prompt);
    caveman_prompts.chain(ponytail_levels.into_iter().filter_map(create_ponytail_prompt)).collect()
}

pub(crate) fn create_caveman_prompt(level: CavemanLevel) -> Option<ModePrompt> {
    let text = match level {
        CavemanLevel::Off => return None,
        CavemanLevel::Lite => modes::format_caveman(modes::CAVEMAN_LITE),
        CavemanLevel::Full => modes::format_caveman(modes::CAVEMAN_FULL),
        CavemanLevel::Ultra => modes::format_caveman(modes::CAVEMAN_ULTRA),
        CavemanLevel::Micro => modes::CAVEMAN_MICRO.into(),
    };
    Some(ModePrompt { mode: "caveman", level: level.to_string(), text })
}

pub(crate) fn create_ponytail_prompt(level: PonytailLevel) -> Option<ModePrompt> {
    let level_rule = match level {
        PonytailLevel::Off => return None,
        PonytailLevel::Lite => modes::PONYTAIL_LITE,
        PonytailLevel::Full => modes::PONYTAIL_FULL,
        PonytailLevel::Ultra => modes::PONYTAIL_ULTRA,
    };
    Some(ModePrompt { mode: "ponytail", level: level.to_string(), text: modes::format_ponytail(level_rule) })
}
