//! The package's settings and the files that store them.
//!
//! [`schema`] defines each [`Setting`] once. Commands, completions, menu rows, validation, the reference page and the
//! typed groups all derive from it.
//!
//! A [`Layer`] holds the values that one [`Source`] sets: the global file, a project's file, the environment, the
//! command line or the session. [`Settings`] is a stack of layers over the defaults, read through typed fields such as
//! `settings.context.level`.
//!
//! `ext_settings.json` is shared with other extensions, so [`mod@file`] never serializes it from a parsed form. It
//! splices one value into the text and preserves every other byte.

mod choices;
pub mod file;
mod json_object;
mod layer;
pub mod migration;
mod reference;
pub mod schema;
mod setting;
mod typed;
mod values;

pub use choices::*;
pub use layer::{FlagError, Layer, Source};
pub use reference::format_reference;
pub use setting::{InvalidValue, Setting, SettingType, format_input};
pub use values::Settings;
