//! Reads and replays session files in slices, so that the terminal stays responsive.

use crate::effects::{ReadCatalogModel, SetReplayProgress};
use crate::error::SavingsError;
use crate::scope::Scope;
use context_engine::ProtectionRules;
use jiff::{SignedDuration, Timestamp};
use providers::Model;
use replay::{EngineSettings, FileError, ModelName, ReplayAnalyzer, ReplayOptions, SavingsReport};
use runtime::effects::{FileInfo, ReadChunk};
use runtime::{EffectError, SessionContext, UiMode};
use text::pluralize;

const PROGRESS_INTERVAL: SignedDuration = SignedDuration::from_millis(150);
/// The fraction of a file's processing time that reading and parsing take.
const READING_FRACTION: f64 = 0.2;

/// A finished replay.
pub(crate) struct ReplayResult {
    pub scope: Scope,
    pub report: SavingsReport,
    /// The path of each input file, indexed by the `number` fields of `report`.
    pub paths: Vec<String>,
}

impl ReplayResult {
    /// Returns one sentence for each file that was not read completely or contributed nothing.
    pub(crate) fn format_file_issues(&self) -> Vec<String> {
        self.report.file_issues.iter().map(|issue| format!("{} {}", self.paths[issue.number], issue.message)).collect()
    }
}

#[derive(Debug, thiserror::Error)]
enum ReadError {
    #[error(transparent)]
    Content(#[from] FileError),
    #[error(transparent)]
    Effect(#[from] EffectError),
}

/// Replays the files of `scope`.
pub(crate) async fn replay_scope(session: &SessionContext, scope: Scope) -> Result<ReplayResult, SavingsError> {
    let files = scope.find_files(session).await?;
    let settings = session.settings();
    let engine = EngineSettings {
        budget_tokens: settings.context.budget as usize,
        protection: ProtectionRules::compile(&settings.context.protect)?,
    };
    let working_directory = scope.get_required_cwd(&session.info());
    let mut analyzer =
        ReplayAnalyzer::new(ReplayOptions { includes_private_details: false, working_directory, engine });
    let mut progress = ProgressReporter::new(session, &files);
    for file in &files {
        if let Err(error) = replay_file(session, &mut analyzer, file, &mut progress).await {
            analyzer.reject_file(&error.to_string());
        }
        progress.completed_bytes += file.size as f64;
    }
    let paths = files.into_iter().map(|file| file.path).collect();
    Ok(ReplayResult { scope, report: analyzer.create_report(), paths })
}

async fn replay_file(
    session: &SessionContext,
    analyzer: &mut ReplayAnalyzer,
    file: &FileInfo,
    progress: &mut ProgressReporter<'_>,
) -> Result<(), ReadError> {
    analyzer.open_file(file.size)?;
    // Stopping at the listed size also avoids reading a device or a pipe, whose size is 0.
    let mut offset = 0;
    while offset < file.size {
        let chunk = session.request(ReadChunk { path: file.path.clone(), offset }).await?;
        if chunk.next_offset <= offset {
            break;
        }
        offset = chunk.next_offset;
        analyzer.push_chunk(&chunk.text)?;
        progress.report_progress(READING_FRACTION * offset as f64);
    }
    for name in analyzer.close_file()? {
        analyzer.add_models([read_catalog_model(session, name).await]);
    }
    while analyzer.replay_slice() {
        progress.report_progress(
            file.size as f64 * (READING_FRACTION + (1.0 - READING_FRACTION) * analyzer.get_progress()),
        );
        session.yield_to_host().await;
    }
    Ok(())
}

/// Returns the catalog's entry for `name`, or an entry without prices if the catalog has none.
async fn read_catalog_model(session: &SessionContext, ModelName { provider, id }: ModelName) -> Model {
    let json = session.request(ReadCatalogModel { provider: provider.clone(), id: id.clone() }).await;
    Model { provider, id, ..serde_json::from_value(json.unwrap_or_default()).unwrap_or_default() }
}

/// Displays the progress line, and clears it when dropped.
struct ProgressReporter<'a> {
    session: &'a SessionContext,
    file_count: usize,
    total_bytes: f64,
    completed_bytes: f64,
    updated_at: Timestamp,
}

impl<'a> ProgressReporter<'a> {
    fn new(session: &'a SessionContext, files: &[FileInfo]) -> Self {
        let total_bytes = files.iter().map(|file| file.size as f64).sum();
        Self { session, file_count: files.len(), total_bytes, completed_bytes: 0.0, updated_at: session.now() }
    }

    fn report_progress(&mut self, current_file_bytes: f64) {
        if self.session.now().duration_since(self.updated_at) < PROGRESS_INTERVAL {
            return;
        }
        self.updated_at = self.session.now();
        let fraction = (self.completed_bytes + current_file_bytes) / self.total_bytes.max(1.0);
        let percent = (100.0 * fraction.min(1.0)) as usize;
        let is_terminal = self.session.info().mode == UiMode::Tui;
        let cancel_hint = if is_terminal { "Esc to cancel" } else { "/optimizer savings cancel stops it" };
        let text = format!("Replaying {}: {percent}% ({cancel_hint})", pluralize(self.file_count, "session file"));
        self.session.send(SetReplayProgress { text: Some(text) });
    }
}

impl Drop for ProgressReporter<'_> {
    fn drop(&mut self) {
        self.session.send(SetReplayProgress { text: None });
    }
}
