//! Decides which notices are displayed, based on the earlier ones.

use super::record::Notice;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use settings::NoticeLevel;
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;

/// What this session has already displayed.
#[derive(Default)]
pub(crate) struct NoticeHistory {
    emitted_warnings: RefCell<FxHashSet<String>>,
    latest_hash_by_topic: RefCell<FxHashMap<String, u64>>,
    running_command_count: Cell<u32>,
}

/// While it exists, notices are replies to a command and are never hidden.
pub(crate) struct ReplyScope<'a>(&'a Cell<u32>);

impl Drop for ReplyScope<'_> {
    fn drop(&mut self) {
        self.0.update(|count| count - 1);
    }
}

impl NoticeHistory {
    /// Marks `notice` as hidden if `level` excludes it. Warnings and replies to commands are always displayed.
    pub(crate) fn apply_level(&self, notice: &mut Notice, level: NoticeLevel) {
        let is_reply = self.running_command_count.get() > 0 || notice.has_report();
        if notice.is_warning || is_reply {
            return;
        }
        notice.is_hidden |= match level {
            NoticeLevel::All => false,
            NoticeLevel::Changes => self.record_repeat(notice),
            NoticeLevel::Warnings => true,
        };
    }

    /// Records the warning `summary`, and returns whether this is its first occurrence.
    pub(crate) fn insert_warning(&self, summary: &str) -> bool {
        self.emitted_warnings.borrow_mut().insert(summary.into())
    }

    pub(crate) fn enter_reply_scope(&self) -> ReplyScope<'_> {
        self.running_command_count.update(|count| count + 1);
        ReplyScope(&self.running_command_count)
    }

    /// Stores `notice` as the latest of its topic, and returns whether it repeats the previous one.
    fn record_repeat(&self, notice: &Notice) -> bool {
        let hash = FxBuildHasher.hash_one((&notice.summary, &notice.details));
        let previous_hash = self.latest_hash_by_topic.borrow_mut().insert(notice.topic().into(), hash);
        notice.is_repeat || previous_hash == Some(hash)
    }
}
