//! `/optimizer stats` and `/context`: the contents of the window, the cache, and what each feature saved.

mod cache_history;
mod collect;
mod command;
mod prompt_head;
mod report;
mod view;

pub(crate) use cache_history::CacheHistory;
pub(crate) use command::{ShowPager, ShowStats, StatsSelection};
pub(crate) use prompt_head::{PromptHead, ReadPromptHead};
