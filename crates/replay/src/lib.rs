//! Replays session files through the context engine to estimate what each level would have saved.
//!
//! A [`ReplayAnalyzer`] accepts files in chunks, replays them in bounded slices of work, and returns a
//! [`SavingsReport`]. Each session runs in four [`Scenario`]s at once: as recorded, with the engine's changes reverted,
//! and with the engine at `lean` and at `deep`. The agent's actions are held fixed. A scenario's request is priced like
//! the recorded one, adjusted by the tokens in which their contexts differ.
//!
//! This crate never decides what to compress or evict. It calls the same [`context_engine::Engine`] as a live session.

mod actions;
mod aggregator;
mod analyzer;
mod attribution;
mod baseline;
mod calibration;
mod category;
mod context_window;
mod inspection;
mod measured_entry;
mod one_hour_cache;
mod pricing;
mod prompt_cache;
mod reference_index;
mod report;
mod scenario;
mod session_replay;
mod simulator;
mod slots;
mod totals;
mod traversal;

pub use analyzer::{FileError, ModelName, ReplayAnalyzer, ReplayOptions};
pub use report::{
    Action, ActionKind, ActualSavings, CacheMissSummary, CategoryCost, CostBasis, CostSummary, FileIssue,
    FileIssueKind, LargestItem, MessageChange, MessageComparison, OneHourCacheSummary, SavingsReport, SessionReport,
    Timeline,
};
pub use scenario::{PerScenario, Scenario};
pub use simulator::EngineSettings;
