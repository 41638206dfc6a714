//! Replays small synthetic sessions whose correct figures can be calculated by hand.

mod billing;
mod branches;
mod caches;
mod files;
mod recorded_engine;
mod recorder;
