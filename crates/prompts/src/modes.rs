//! The prompts of Caveman and Ponytail.

/// The level rule of `caveman lite`.
pub const CAVEMAN_LITE: &str = text!("caveman-lite");
/// The level rule of `caveman full`.
pub const CAVEMAN_FULL: &str = text!("caveman-full");
/// The level rule of `caveman ultra`.
pub const CAVEMAN_ULTRA: &str = text!("caveman-ultra");
/// The complete prompt of `caveman micro`.
pub const CAVEMAN_MICRO: &str = text!("caveman-micro");
/// The level rule of `ponytail lite`.
pub const PONYTAIL_LITE: &str = text!("ponytail-lite");
/// The level rule of `ponytail full`.
pub const PONYTAIL_FULL: &str = text!("ponytail-full");
/// The level rule of `ponytail ultra`.
pub const PONYTAIL_ULTRA: &str = text!("ponytail-ultra");

/// Returns Caveman's shared rules with `level_rule` inserted.
pub fn format_caveman(level_rule: &str) -> String {
    text!("caveman").replace("{level}", level_rule)
}

/// Returns Ponytail's shared rules with `level_rule` inserted.
pub fn format_ponytail(level_rule: &str) -> String {
    text!("ponytail").replace("{level}", level_rule)
}
