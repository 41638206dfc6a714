//! Caches the search indexes of the two fact files until a file changes.

use super::files::{FileError, ProjectFiles};
use super::markdown::parse_facts;
use crate::fact::{Fact, contains_fact};
use crate::search::{SearchIndex, search_facts};
use runtime::effects::{FileInfo, StatPaths};
use std::cell::RefCell;
use std::rc::Rc;

/// The user's facts and the newest learned facts.
pub(super) const SUMMARY_FILE: &str = "memory_summary.md";
/// Older facts, which were moved out of the summary.
pub(super) const ARCHIVE_FILE: &str = "MEMORY.md";

/// A snapshot of the searchable facts.
pub(super) struct FactIndexes {
    pub archive: Rc<SearchIndex>,
    pub summary: Rc<SearchIndex>,
    /// Whether loading this snapshot found content that this process neither wrote nor had read before.
    pub has_external_changes: bool,
}

impl FactIndexes {
    /// Iterates over the facts in file order, the archive first.
    pub(super) fn iter_facts(&self) -> impl Iterator<Item = &Fact> {
        self.archive.facts.iter().chain(&self.summary.facts)
    }

    pub(super) fn contains_fact(&self, fact: &Fact) -> bool {
        contains_fact(&self.archive.facts, fact) || contains_fact(&self.summary.facts, fact)
    }

    pub(super) fn search_facts(&self, query: &str, limit: usize) -> Vec<&Fact> {
        search_facts(&[&self.archive, &self.summary], query, limit)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum FileVersion {
    #[default]
    Missing,
    /// This process has written the file since it was read.
    Rewritten,
    Read {
        size: u64,
        modified_ms: f64,
    },
}

#[derive(Clone, Default)]
struct CacheEntry {
    version: FileVersion,
    index: Rc<SearchIndex>,
}

#[derive(Default)]
pub(super) struct IndexCache {
    archive: RefCell<CacheEntry>,
    summary: RefCell<CacheEntry>,
}

impl IndexCache {
    /// Returns the indexes of the files as they are now.
    pub(super) async fn load_indexes(&self, files: &ProjectFiles) -> Result<FactIndexes, FileError> {
        let paths = vec![files.get_path(ARCHIVE_FILE), files.get_path(SUMMARY_FILE)];
        let mut infos = files.session.request(StatPaths { paths }).await?.into_iter();
        let mut archive = self.archive.borrow().clone();
        let mut summary = self.summary.borrow().clone();
        let is_archive_edited = archive.refresh_index(files, ARCHIVE_FILE, infos.next().flatten()).await?;
        let is_summary_edited = summary.refresh_index(files, SUMMARY_FILE, infos.next().flatten()).await?;
        self.archive.replace(archive.clone());
        self.summary.replace(summary.clone());
        let has_external_changes = is_archive_edited || is_summary_edited;
        Ok(FactIndexes { archive: archive.index, summary: summary.index, has_external_changes })
    }

    /// Invalidates the index of the file `name` after this process has written it.
    pub(super) fn invalidate_index(&self, name: &str) {
        match name {
            ARCHIVE_FILE => self.archive.borrow_mut().version = FileVersion::Rewritten,
            SUMMARY_FILE => self.summary.borrow_mut().version = FileVersion::Rewritten,
            _ => {}
        }
    }
}

impl CacheEntry {
    /// Rebuilds the index if `info` differs from the cached version. Returns whether the change was external.
    async fn refresh_index(
        &mut self,
        files: &ProjectFiles,
        name: &str,
        info: Option<FileInfo>,
    ) -> Result<bool, FileError> {
        let Some(FileInfo { size, modified_ms, .. }) = info else {
            *self = Self::default();
            return Ok(false);
        };
        let version = FileVersion::Read { size, modified_ms };
        if version == self.version {
            return Ok(false);
        }
        let is_external_change = self.version != FileVersion::Rewritten;
        let facts =
            parse_facts(&files.read_text(name).await?).map_err(|error| files.create_format_error(name, error))?;
        *self = Self { version, index: Rc::new(SearchIndex::new(facts)) };
        Ok(is_external_change)
    }
}
