//! The `hindsight` backend: sends the conversation to a Hindsight server, which extracts and recalls the facts.

mod address;
mod api;
mod backend;
mod batch_sender;
mod client;
mod delivery;
mod error;
mod outbox;
mod outbox_file;
mod outbox_store;
mod report;
mod transport;

pub(crate) use backend::HindsightBackend;
