//! The session's settings: loading every source, saving changes, and notifying the features.

mod error;
mod file;
mod load;
mod save;
mod store;

pub use error::SettingsError;
pub use file::SettingsFile;
pub(crate) use store::SettingsStore;
