//! Runs the context engine in a live session.
//!
//! [`ContextFeature`] feeds the branch to a [`context_engine::Engine`], compresses tool results, applies evictions,
//! and provides the `expand` tool.

mod commands;
mod compaction;
mod edits;
mod eviction;
mod expand;
mod feature;
mod request_state;
mod results;
mod state;
mod stats;
mod sync;

pub use state::ContextFeature;
