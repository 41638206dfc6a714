//! Notices: `optimizer-info` entries, which are saved in the session and displayed, but never sent to the model.

mod history;
mod record;
mod view;

pub(crate) use history::{NoticeHistory, ReplyScope};
pub use record::{Bar, Notice};
pub use view::{NoticeView, render_notice};
