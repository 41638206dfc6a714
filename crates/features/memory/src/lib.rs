//! Carries facts about a repository from one session to the next.
//!
//! [`MemoryFeature`] opens the `Backend` that the settings select, and gives it the session's events, the `retain`,
//! `recall` and `reflect` tools, and the `/memory` command. `InitialRecall` adds the backend's facts to the first
//! request.
//!
//! The `local` backend stores facts in Markdown files, finds them with `search`, and learns new ones by summarizing
//! finished sessions. The `hindsight` backend sends the conversation to a server through a durable outbox. In both,
//! `tombstones` keep a forgotten fact from being learned again.

mod backend;
mod commands;
mod fact;
mod feature;
mod format;
mod hindsight;
mod initial_recall;
mod local;
mod project;
mod recall_format;
mod recall_queue;
mod retain;
mod sanitize;
mod search;
mod tombstones;
mod tools;
mod usage;

pub use feature::MemoryFeature;
