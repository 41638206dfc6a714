//! The context engine: reduces what the model receives, and keeps every original retrievable.
//!
//! An [`Engine`] is a fold over a branch. [`Engine::observe_entry`] takes each entry in order, including the engine's own
//! notices and edits, and nothing else modifies it. Live sessions and replay then make the same queries:
//!
//! - [`Engine::compress_result`] (level `lean`) returns a shorter text for a tool result that has not been sent yet. Omitted
//!   text is marked `[hidden #123456: …]`.
//! - [`Engine::plan_eviction`] (level `deep`) returns a [`Batch`] that replaces old steps with digests, if that is
//!   cheaper or a limit requires it. The caller saves its [`BatchRecord`] and then its [`Edit`]s, before the request.
//!
//! A step is one assistant message with its tool results. A digest describes consecutive evicted steps, one line per
//! call, and is stored as the result of one of those calls, its carrier. The frontier is the last digest. A batch
//! normally edits only entries after the frontier, so the prefix before it stays cached.
//!
//! The originals remain in the session's entries, from which [`expand`] returns them.

mod archive;
mod batch_history;
mod breakdown;
mod call;
mod call_summary;
mod classify;
mod compression;
mod edit;
mod engine;
mod entry_state;
mod error_lines;
mod eviction;
mod excerpt;
pub mod expand;
mod file_names;
mod lookup;
mod marker;
mod marker_check;
mod offset_vec;
mod prompt_cache;
mod prompt_size;
mod protection;
mod record;
mod savings_tracker;
mod step;

pub use breakdown::{CacheStatus, ContextBreakdown, ContextCategory, ContextItem, ItemSource, ItemState};
pub use call::{CallLocation, format_call_label, visit_strings};
pub use classify::{OutputKind, get_path};
pub use compression::{
    CompressedResult, CompressionRecord, CompressionStep, DETAILS_KEY, NewResult, get_original_text,
    strip_escape_sequences,
};
pub use edit::{Edit, Replacement};
pub use engine::{Engine, RetrievalCounts};
pub use entry_state::{IMAGE_TOKENS, MESSAGE_TOKENS};
pub use eviction::{Batch, RequestContext, RestoreError};
pub use file_names::find_file_names;
pub use marker::MarkerId;
pub use protection::{PatternError, ProtectionRules};
pub use record::{BatchReason, BatchRecord, Breakpoint, NOTICE_TYPE};
pub use savings_tracker::{SavingsEstimate, TOOL_TOKENS};

/// The name of the tool that returns hidden text.
pub const EXPAND: &str = "expand";
