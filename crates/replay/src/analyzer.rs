//! Replays files one after another. Only one file is in memory at a time.

use crate::aggregator::{Aggregator, ParseSummary};
use crate::pricing::{find_model, get_billed_usage};
use crate::report::{MessageComparison, SavingsReport};
use crate::scenario::Scenario;
use crate::session_replay::{BilledEntries, SessionReplay};
use crate::simulator::EngineSettings;
use providers::Model;
use transcript::{ParseError, Reader, Session};

const MAX_FILE_BYTES: u64 = 256 << 20;
/// A header is one short line, so a file without one in this many bytes is rejected before the rest is read.
const MAX_HEADER_BYTES: u64 = 64 << 10;
/// The approximate number of tokens that one call of `replay_slice` replays, which takes some tens of milliseconds.
const SLICE_TOKENS: usize = 150_000;
/// The approximate memory that a replay uses for each byte of its file.
const MEMORY_PER_FILE_BYTE: u64 = 6;

/// The reason that a file cannot be replayed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum FileError {
    /// The file exceeds the size limit.
    #[error("the file is larger than the limit of {} MB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The file is not a session.
    #[error(transparent)]
    Parse(#[from] ParseError),
}

/// Configures a [`ReplayAnalyzer`].
#[derive(Clone, Default)]
pub struct ReplayOptions {
    /// Whether the report lists every session, full model ids and the subjects of the largest items.
    pub includes_private_details: bool,
    /// If set, a session whose header has a different working directory is skipped.
    pub working_directory: Option<String>,
    /// The settings for the levels `lean` and `deep`.
    pub engine: EngineSettings,
}

/// Identifies a model in Pi's catalog.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModelName {
    /// The provider id.
    pub provider: String,
    /// The model id.
    pub id: String,
}

#[derive(Default)]
enum FileState {
    #[default]
    Idle,
    Reading {
        reader: Reader,
        file_size: u64,
        byte_count: u64,
    },
    Parsed(Session),
    Replaying(Box<SessionReplay>, ParseSummary),
}

/// Replays session files and accumulates a [`SavingsReport`].
///
/// For each file, call [`open_file`](Self::open_file), [`push_chunk`](Self::push_chunk) for its text,
/// [`close_file`](Self::close_file), and then [`replay_slice`](Self::replay_slice) until it returns `false`. After an error, or if
/// the file cannot be read, call [`reject_file`](Self::reject_file).
#[derive(Default)]
pub struct ReplayAnalyzer {
    options: ReplayOptions,
    catalog: Vec<Model>,
    state: FileState,
    file_count: usize,
    /// The largest file size for which memory has been reserved.
    reserved_file_size: u64,
    billed_entries: BilledEntries,
    aggregator: Aggregator,
}

impl ReplayAnalyzer {
    /// Creates an analyzer with an empty model catalog.
    pub fn new(options: ReplayOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Adds catalog entries. A model without one has only its recorded prices and the behavior that its id implies.
    pub fn add_models(&mut self, models: impl IntoIterator<Item = Model>) {
        self.catalog.extend(models);
    }

    /// Starts the next file, whose size in bytes is `file_size`.
    pub fn open_file(&mut self, file_size: u64) -> Result<(), FileError> {
        self.file_count += 1;
        self.state = FileState::Reading { reader: Reader::default(), file_size, byte_count: 0 };
        if file_size > MAX_FILE_BYTES { Err(FileError::TooLarge) } else { Ok(()) }
    }

    /// Parses the next chunk of the open file.
    pub fn push_chunk(&mut self, chunk: &str) -> Result<(), FileError> {
        let FileState::Reading { reader, file_size, byte_count } = &mut self.state else { return Ok(()) };
        *byte_count += chunk.len() as u64;
        // A device reports no size, and a file may grow while it is read.
        if *byte_count > MAX_FILE_BYTES {
            return Err(FileError::TooLarge);
        }
        reader.push(chunk)?;
        if reader.session().is_none() && *byte_count > MAX_HEADER_BYTES {
            reader.push("\n")?;
        }
        // WebAssembly memory otherwise grows one page at a time, and each step can start the host's garbage collector.
        if reader.session().is_some() && *file_size > 2 * self.reserved_file_size {
            self.reserved_file_size = *file_size;
            let reserved_bytes = (*file_size * MEMORY_PER_FILE_BYTE) as usize;
            let _ = std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(reserved_bytes);
        }
        Ok(())
    }

    /// Ends the open file, and returns the models that it uses and that are not in the catalog.
    pub fn close_file(&mut self) -> Result<Vec<ModelName>, FileError> {
        let FileState::Reading { reader, .. } = std::mem::take(&mut self.state) else { return Ok(Vec::new()) };
        let session = reader.finish()?;
        let is_other_project = |directory: &String| !session.cwd.is_empty() && session.cwd != *directory;
        if self.options.working_directory.as_ref().is_some_and(is_other_project) {
            return Ok(Vec::new());
        }
        let billed_usages = session.entries.iter().filter_map(get_billed_usage);
        let mut names: Vec<_> = billed_usages.map(|billed| (billed.provider, billed.model)).collect();
        names.sort_unstable();
        names.dedup();
        names.retain(|(provider, id)| !id.is_empty() && find_model(&self.catalog, provider, id).is_none());
        let names =
            names.into_iter().map(|(provider, id)| ModelName { provider: provider.into(), id: id.into() }).collect();
        self.state = FileState::Parsed(session);
        Ok(names)
    }

    /// Abandons the open file, and lists it in the report with `cause`.
    pub fn reject_file(&mut self, cause: &str) {
        self.state = FileState::Idle;
        self.aggregator.add_rejected_file(self.file_count.saturating_sub(1), cause);
    }

    /// Replays one slice of the closed file. Returns `false` once the file is complete.
    pub fn replay_slice(&mut self) -> bool {
        self.replay_slice_until(usize::MAX)
    }

    /// Like [`replay_slice`](Self::replay_slice), but returns `false` after the request at the zero-based `request_index`, which
    /// [`compare_messages`](Self::compare_messages) then describes.
    pub fn replay_slice_until(&mut self, request_index: usize) -> bool {
        let (mut replay, parse) = match std::mem::take(&mut self.state) {
            FileState::Parsed(session) => {
                let parse =
                    ParseSummary { skipped_line_count: session.skipped_line_count, is_truncated: session.is_truncated };
                let replay =
                    SessionReplay::new(session, self.file_count - 1, &self.catalog, self.options.engine.clone());
                (Box::new(replay), parse)
            }
            FileState::Replaying(replay, parse) => (replay, parse),
            FileState::Idle | FileState::Reading { .. } => return false,
        };
        let mut slice_tokens = 0;
        while slice_tokens < SLICE_TOKENS && replay.count_requests() <= request_index {
            let Some(step_tokens) = replay.run_step(&mut self.billed_entries) else {
                let is_private = self.options.includes_private_details;
                self.aggregator.add_session(replay.finish(is_private), parse, is_private);
                return false;
            };
            slice_tokens += step_tokens;
        }
        let has_remaining_work = replay.count_requests() <= request_index;
        self.state = FileState::Replaying(replay, parse);
        has_remaining_work
    }

    /// Returns the completed fraction of the current file's replay.
    pub fn get_progress(&self) -> f64 {
        match &self.state {
            FileState::Replaying(replay, _) => replay.get_progress(),
            _ => 0.0,
        }
    }

    /// Compares the messages of the latest replayed request in `scenario` with their originals.
    pub fn compare_messages(&self, scenario: Scenario) -> Vec<MessageComparison> {
        match &self.state {
            FileState::Replaying(replay, _) => replay.compare_messages(scenario),
            _ => Vec::new(),
        }
    }

    /// Returns the report for all completed files. More files can be added afterward.
    pub fn create_report(&self) -> SavingsReport {
        self.aggregator.create_report()
    }
}
