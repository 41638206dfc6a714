//! The `local` backend: Markdown files under the agent directory, filled by `retain` and by summarizing sessions.

mod backend;
mod consolidation;
mod digest;
mod directories;
mod error;
mod event_log;
mod files;
mod index_cache;
mod markdown;
mod model_client;
mod model_output;
mod progress;
mod quota;
mod report;
mod schedule;
mod session_reader;
mod store;
mod summarizer;

pub(crate) use backend::LocalBackend;
