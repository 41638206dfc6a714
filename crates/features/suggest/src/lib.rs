//! Next-prompt suggestions: after a run, one background model call predicts the user's next prompt.
//!
//! 1. `excerpt` builds the model's input from the finished run.
//! 2. [`filter_reply`] rejects a reply that is not a plain prompt.
//! 3. [`requires_review`] decides whether Enter sends the suggestion or only inserts it into the editor.
//! 4. `state` maps each key to its effect on the pending or visible suggestion.
//!
//! `config` combines the settings with the two `prompt-suggestions.json` files.

mod config;
mod config_loader;
mod diagnostics;
mod excerpt;
mod feature;
mod filter;
mod generation;
mod payloads;
mod phrases;
mod review;
mod state;
mod usage;

pub use feature::SuggestFeature;
pub use filter::{Rejection, filter_reply};
pub use review::requires_review;
