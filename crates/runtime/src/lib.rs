//! Runs features without performing their I/O.
//!
//! A [`Runtime`] serves one session. It has no clock and does no I/O: [`Runtime::handle_event`] takes a [`HostEvent`]
//! and the current time, runs every task until it blocks, and returns [`HostMessage`]s.
//!
//! A **hook** is a call from the extension into Rust. An **effect** is a request from Rust to the extension. A task
//! awaits [`SessionContext::request`], which queues the effect and resumes when the host reports its result. Dropping
//! that future cancels the effect, so races and timeouts are ordinary code.
//!
//! A [`Feature`] is a struct that owns its state and holds a [`SessionContext`]. It declares its hooks, effects and
//! subscriptions with [`protocol!`], from which the TypeScript types are generated.
//!
//! # Call order
//!
//! 1. `session.start` registers commands, loads the settings, and calls [`Feature::restore`].
//! 2. Hooks, commands and tools run in any order and interleave at each `await`. Never hold a `RefCell` borrow across one.
//! 3. `session.restore` calls [`Feature::restore`] again after a move to another branch.
//! 4. `session.shutdown` calls [`Feature::shutdown`].
//!
//! After a trap the host discards the instance and starts a new one at step 1.

mod commands;
mod diagnostic;
pub mod effects;
mod executor;
mod feature;
mod host;
mod lifecycle;
mod notice;
pub mod paths;
mod pi_sources;
mod protocol;
mod session;
mod settings_store;
#[cfg(feature = "testing")]
pub mod testing;
mod tool_result;
mod tools;
pub mod typescript;

pub use async_trait::async_trait;
pub use commands::{Command, CommandKind, Completion, split_first_word};
pub use diagnostic::{Diagnostic, format_diagnostics};
pub use executor::{CreateFeatures, Runtime};
pub use feature::{Feature, Metric, PromptPart};
pub use host::{Host, HostCapabilities, SessionInfo, UiMode};
pub use lifecycle::CoreProtocol;
pub use notice::{Bar, Notice, NoticeView, render_notice};
pub use pi_sources::PiSource;
pub use protocol::*;
pub use session::{SessionContext, ToolRegistrationError};
pub use settings_store::{SettingsError, SettingsFile};
pub use tool_result::{ResultBlock, ToolResult};
pub use tools::{Tool, ToolCall, ToolImage, ToolOutput, generate_tool_schema};
