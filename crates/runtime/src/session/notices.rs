//! Appends notices to the session, and reads them back.

use super::context::SessionContext;
use crate::effects::{EntryFilter, Projection, ReadBranch};
use crate::notice::{Notice, ReplyScope};
use crate::protocol::EffectError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ts_rs::TS;

/// Appends a notice to the session.
#[derive(Serialize, TS)]
pub(crate) struct AppendNotice(Notice);

impl SessionContext {
    /// Records `notice`, and displays it unless `optimizer.notices` hides it.
    pub fn notify(&self, mut notice: Notice) {
        self.0.notices.apply_level(&mut notice, self.settings().optimizer.notices);
        self.send(AppendNotice(notice));
    }

    /// Displays a warning without details.
    pub fn warn(&self, summary: impl Into<String>) {
        self.notify(Notice::warning(summary));
    }

    /// Displays a warning about a persistent condition, once in each session.
    pub fn warn_once(&self, summary: impl Into<String>) {
        let summary = summary.into();
        if self.0.notices.insert_warning(&summary) {
            self.warn(summary);
        }
    }

    /// Returns `details[key]` of each notice on the branch, oldest first, skipping values that are not a `T`.
    pub async fn read_notice_details<T: DeserializeOwned>(&self, key: &'static str) -> Result<Vec<T>, EffectError> {
        let projection = Projection { details_keys: Some(vec![key]), ..Projection::default() };
        let query = ReadBranch { filters: vec![EntryFilter::for_notice(key)], projection, ..ReadBranch::default() };
        let entries = self.request(query).await?.entries;
        Ok(entries.iter().filter_map(|entry| T::deserialize(&entry["data"]["details"][key]).ok()).collect())
    }

    pub(crate) fn enter_reply_scope(&self) -> ReplyScope<'_> {
        self.0.notices.enter_reply_scope()
    }
}
