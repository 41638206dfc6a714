//! The `deep` level: replaces old steps with digests, in batches.
//!
//! `candidates` selects the calls that may be evicted. `layout` computes the content of each entry after a batch, and
//! `digest` formats the text that replaces the steps. `scope` chooses the range of steps, `pricing` estimates what the
//! batch costs, and `planner` decides whether to make it.
//! `restore` reverses batches, and `summary_input` gives Pi's summarizer the originals.

mod batch;
mod candidates;
mod digest;
mod layout;
mod planner;
mod pricing;
mod restore;
mod scope;
mod summary_input;

pub use batch::{Batch, RequestContext};
pub use restore::RestoreError;
