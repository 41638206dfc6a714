//! Every text that this package puts before a model, kept as Markdown files in `text/`.
//!
//! A prompt's bytes depend on nothing but the settings, so that a provider's prompt cache stays valid.

/// The text of `text/<name>.md`, without its final newline.
macro_rules! text {
    ($name:literal) => {
        include_str!(concat!("../text/", $name, ".md")).trim_ascii_end()
    };
}

pub mod context;
pub mod memory;
pub mod modes;
pub mod rtk;
pub mod suggest;
pub mod todo;
