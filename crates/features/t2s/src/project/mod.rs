//! The index of the Chinese strings in the project's files, paths and git refs.

pub(crate) mod effects;
mod error;
mod git;
mod ignore_rules;
mod walk;

use std::cell::{Cell, Ref, RefCell};

use futures_util::lock::Mutex;
use runtime::SessionContext;
use rustc_hash::{FxHashMap, FxHashSet};

use self::effects::{FileVersion, ReadFileVersions, SearchFiles};
pub(crate) use self::error::IndexError;
use self::error::{MAX_STRING_COUNT, MAX_TOTAL_BYTES};
use crate::string_index::{StringHash, StringIndex};

/// Only the name of a larger file is indexed.
const MAX_FILE_BYTES: u64 = 4 << 20;
/// Above this many files, a rescan rarely completes while a prompt waits.
const LARGE_PROJECT_FILE_COUNT: usize = 5_000;
/// The batch sizes bound the time for which one effect blocks the host's event loop.
const STAT_BATCH_SIZE: usize = 512;
const SEARCH_BATCH_SIZE: usize = 64;
const SEARCH_BATCH_BYTES: u64 = 1 << 20;

/// Matches runs of non-ASCII characters and of `\uXXXX` escapes, so that only those enter the module.
const NON_ASCII_PATTERN: &str = r"[^\x00-\x7f]{2,}|(?:\\u[0-9a-fA-F]{4}){2,}";

const BINARY_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "psd", "pdf", "mp3", "mp4", "mov", "wav", "ogg", "webm", "ttf",
    "otf", "woff", "woff2", "zip", "gz", "jar", "class", "pyc", "o", "a", "so", "dll", "exe", "wasm", "rlib", "docx",
    "xlsx", "pptx",
];

struct IndexedFile {
    version: FileVersion,
    hashes: Vec<StringHash>,
}

/// A file whose current version is not indexed.
struct ChangedFile {
    path: String,
    version: FileVersion,
}

#[derive(Default)]
struct ScanState {
    files: FxHashMap<String, IndexedFile>,
    name_hashes: Vec<StringHash>,
}

#[derive(Default)]
pub(crate) struct ProjectIndex {
    strings: RefCell<StringIndex>,
    /// The lock serializes scans.
    state: Mutex<ScanState>,
    /// The limit that the project exceeded. Once it is set, the project is not scanned again.
    limit_error: RefCell<Option<IndexError>>,
    /// The number of files at the last complete scan.
    file_count: Cell<usize>,
}

impl ProjectIndex {
    pub(crate) fn strings(&self) -> Ref<'_, StringIndex> {
        self.strings.borrow()
    }

    /// Returns whether a complete scan has found more than `LARGE_PROJECT_FILE_COUNT` files.
    pub(crate) fn is_large(&self) -> bool {
        self.file_count.get() > LARGE_PROJECT_FILE_COUNT
    }

    /// Scans the project, and reads the files that changed since the previous scan.
    pub(crate) async fn refresh(&self, session: &SessionContext) -> Result<(), IndexError> {
        let mut state = self.state.lock().await;
        if let Some(error) = self.limit_error.borrow().clone() {
            return Err(error);
        }
        let result = self.scan_project(session, &mut state).await;
        if let Err(error) = &result
            && error.is_limit_exceeded()
        {
            self.limit_error.replace(Some(error.clone()));
            self.strings.take();
            self.file_count.set(0);
            *state = ScanState::default();
        }
        result
    }

    async fn scan_project(&self, session: &SessionContext, state: &mut ScanState) -> Result<(), IndexError> {
        let mut listing = walk::list_project(session).await?;
        self.replace_strings(&mut state.name_hashes, &listing.names);
        listing.file_paths.retain(|path| !has_binary_extension(path));

        let current_paths: FxHashSet<&String> = listing.file_paths.iter().collect();
        for (_, deleted_file) in state.files.extract_if(|path, _| !current_paths.contains(path)) {
            self.strings.borrow_mut().remove(&deleted_file.hashes);
        }

        let mut changed_files = find_changed_files(session, state, &listing.file_paths).await?;
        while !changed_files.is_empty() {
            let batch = take_search_batch(&mut changed_files);
            let paths = batch.iter().map(|file| file.path.clone()).collect();
            let matches = session.request(SearchFiles { paths, pattern: NON_ASCII_PATTERN }).await?;
            for (ChangedFile { path, version }, text) in batch.into_iter().zip(matches) {
                let file = state.files.entry(path).or_insert(IndexedFile { version, hashes: Vec::new() });
                file.version = version;
                self.replace_strings(&mut file.hashes, &text);
            }
            if self.strings().string_count() > MAX_STRING_COUNT {
                return Err(IndexError::TooManyStrings);
            }
        }
        self.file_count.set(listing.file_paths.len());
        Ok(())
    }

    /// Replaces the strings that `hashes` identifies with the strings of `text`.
    fn replace_strings(&self, hashes: &mut Vec<StringHash>, text: &str) {
        let mut strings = self.strings.borrow_mut();
        strings.remove(hashes);
        *hashes = strings.insert_text(text);
    }
}

fn has_binary_extension(path: &str) -> bool {
    let Some((_, extension)) = path.rsplit_once('.') else { return false };
    BINARY_EXTENSIONS.iter().any(|binary_extension| extension.eq_ignore_ascii_case(binary_extension))
}

async fn find_changed_files(
    session: &SessionContext,
    state: &ScanState,
    paths: &[String],
) -> Result<Vec<ChangedFile>, IndexError> {
    let mut changed_files = Vec::new();
    let mut total_bytes = 0;
    for batch in paths.chunks(STAT_BATCH_SIZE) {
        let versions = session.request(ReadFileVersions { paths: batch.to_vec() }).await?;
        for (path, version) in batch.iter().zip(versions) {
            let Some(version) = version.filter(|version| version.size <= MAX_FILE_BYTES) else { continue };
            total_bytes += version.size;
            if state.files.get(path).is_none_or(|file| file.version != version) {
                changed_files.push(ChangedFile { path: path.clone(), version });
            }
        }
        if total_bytes > MAX_TOTAL_BYTES {
            return Err(IndexError::TooManyBytes);
        }
    }
    Ok(changed_files)
}

fn take_search_batch(files: &mut Vec<ChangedFile>) -> Vec<ChangedFile> {
    let mut batch = Vec::new();
    let mut batch_bytes = 0;
    while batch.len() < SEARCH_BATCH_SIZE
        && batch_bytes < SEARCH_BATCH_BYTES
        && let Some(file) = files.pop()
    {
        batch_bytes += file.version.size;
        batch.push(file);
    }
    batch
}
