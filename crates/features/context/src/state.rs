//! The feature's state.

use crate::stats::CacheHistory;
use context_engine::{Engine, ProtectionRules};
use runtime::{SessionContext, ToolRegistrationError};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The context engine in one session.
pub struct ContextFeature {
    pub(crate) session: SessionContext,
    /// The engine for the current branch. Call `sync_engine` before reading it.
    pub(crate) engine: RefCell<Engine>,
    pub(crate) sync_state: RefCell<SyncState>,
    /// Whether `expand` is registered and enabled.
    pub(crate) has_tool: Cell<bool>,
    pub(crate) tool_error: RefCell<Option<ToolRegistrationError>>,
    pub(crate) refusals: Cell<Refusals>,
    /// The compiled `context.protect` setting.
    pub(crate) protection: RefCell<Rc<ProtectionRules>>,
    /// Updated together with `engine`.
    pub(crate) cache_history: RefCell<CacheHistory>,
}

/// How far the engine and the footer are up to date.
#[derive(Default)]
pub(crate) struct SyncState {
    pub(crate) last_entry_id: Option<String>,
    pub(crate) footer_text: Option<String>,
}

/// What the provider refused on any branch of this session.
#[derive(Clone, Copy, Default)]
pub(crate) struct Refusals {
    pub(crate) is_batch_refused: bool,
    pub(crate) is_breakpoint_refused: bool,
}

impl ContextFeature {
    /// Creates the feature for `session`.
    pub fn new(session: SessionContext) -> Self {
        Self {
            session,
            engine: RefCell::default(),
            sync_state: RefCell::default(),
            has_tool: Cell::default(),
            tool_error: RefCell::default(),
            refusals: Cell::default(),
            protection: RefCell::default(),
            cache_history: RefCell::default(),
        }
    }
}
