//! Declarations of the effects that several features use. `extension/effects/` performs them.

mod branch;
mod files;
mod http;
mod locks;
mod model;
mod process;
mod state;
mod time;
mod ui;

pub use branch::*;
pub use files::*;
pub use http::*;
pub use locks::*;
pub use model::*;
pub use process::*;
pub use state::*;
pub(crate) use time::*;
pub use ui::*;
