//! Parses the arguments of `/optimizer report` and writes the page. It replaces no file but an earlier report.

use crate::effects::RenderReport;
use crate::error::SavingsError;
use crate::replay_task::ReplayResult;
use crate::scope::{Scope, resolve_path};
use runtime::effects::{FileInfo, ReadFile, StatPaths, WriteFile};
use runtime::{SessionContext, paths};

const OUTPUT_OPTION: &str = "--output";
const DEFAULT_FILE_NAME: &str = "pi-optimizer-report.html";
/// A page is a report if it contains both strings. The template contains only the first.
const REPORT_SIGNATURES: [&str; 2] = [r#"<meta name="generator" content="pi-optimizer report">"#, r#"id="figures">{"#];
const MAX_REPORT_BYTES: u32 = 32 << 20;

/// The arguments `[all | SESSIONS] [--output PATH]`.
pub(crate) struct ReportArguments {
    /// `None` selects the latest result of `/optimizer savings`.
    pub scope: Option<Scope>,
    pub output_path: String,
}

impl ReportArguments {
    /// Parses `arguments`, and checks that the output may be written. A lone file name is accepted as the output.
    pub(crate) async fn parse(session: &SessionContext, arguments: &str) -> Result<Self, SavingsError> {
        let (input, output) = split_output_option(arguments)?;
        let scope = (!input.is_empty()).then(|| Scope::parse(&session.info(), input));
        let (scope, output) = match (scope, output) {
            (Some(Scope::Path(path)), None) if is_output_name(session, &path).await? => (None, Some(path)),
            (scope, output) => (scope, output.map(|output| resolve_path(&session.info(), output))),
        };
        let output_path = resolve_output_path(session, output).await?;
        check_replaceable(session, &output_path).await?;
        Ok(Self { scope, output_path })
    }
}

fn split_output_option(arguments: &str) -> Result<(&str, Option<&str>), SavingsError> {
    let is_option = |&(offset, _): &(usize, &str)| offset == 0 || arguments[..offset].ends_with(' ');
    let Some((offset, _)) = arguments.match_indices(OUTPUT_OPTION).find(is_option) else {
        return Ok((arguments, None));
    };
    let output = arguments[offset + OUTPUT_OPTION.len()..].trim_prefix('=').trim();
    if output.is_empty() { Err(SavingsError::MissingOutput) } else { Ok((arguments[..offset].trim(), Some(output))) }
}

/// Returns whether `path` names an HTML file, or a new file that cannot be meant as a session or a directory.
async fn is_output_name(session: &SessionContext, path: &str) -> Result<bool, SavingsError> {
    let resembles_input = path.ends_with(".jsonl") || path.ends_with(['/', '\\']);
    Ok(has_html_extension(path) || !resembles_input && stat_path(session, path).await?.is_none())
}

async fn resolve_output_path(session: &SessionContext, output: Option<String>) -> Result<String, SavingsError> {
    let Some(path) = output else {
        // The default is outside the working directory, which is usually a repository.
        return Ok(paths::join(&paths::join(&session.info().agent_directory, "pi-optimizer"), DEFAULT_FILE_NAME));
    };
    if path.ends_with(['/', '\\']) || stat_path(session, &path).await?.is_some_and(|file| file.is_directory) {
        return Ok(paths::join(&path, DEFAULT_FILE_NAME));
    }
    // Without the extension, a browser displays the page's source.
    Ok(if has_html_extension(&path) { path } else { path + ".html" })
}

fn has_html_extension(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.ends_with(".html") || path.ends_with(".htm")
}

async fn stat_path(session: &SessionContext, path: &str) -> Result<Option<FileInfo>, SavingsError> {
    Ok(session.request(StatPaths { paths: vec![path.into()] }).await?.pop().flatten())
}

async fn check_replaceable(session: &SessionContext, path: &str) -> Result<(), SavingsError> {
    let is_report = |text: &str| REPORT_SIGNATURES.iter().all(|signature| text.contains(signature));
    match session.request(ReadFile { path: path.into(), max_bytes: MAX_REPORT_BYTES }).await {
        Ok(Some(text)) if !is_report(&text) => Err(SavingsError::ForeignFile { path: path.into() }),
        Ok(_) => Ok(()),
        Err(source) => Err(SavingsError::UnreadableOutput { path: path.into(), source }),
    }
}

/// Writes the page for `result` to `path`.
pub(crate) async fn write_report(
    session: &SessionContext,
    path: &str,
    result: &ReplayResult,
) -> Result<(), SavingsError> {
    let mut report = result.report.clone();
    // The cause of a failed read can contain the file's path.
    for issue in report.file_issues.iter_mut().filter(|issue| issue.kind == replay::FileIssueKind::Rejected) {
        issue.message = "cannot be read as a Pi session".into();
    }
    let text = session.request(RenderReport { report }).await?;
    let written = session.request(WriteFile { path: path.into(), text }).await;
    written.map_err(|source| SavingsError::WriteFailed { path: path.into(), source })
}

/// Returns the lines that map the page's session numbers to files, grouped by directory.
pub(crate) fn format_session_files(result: &ReplayResult) -> Vec<String> {
    let sessions = result.report.sessions.iter().map(|session| session.number);
    let mut numbers: Vec<usize> = sessions.collect();
    let get_directory = |number: usize| paths::get_parent(&result.paths[number]).unwrap_or_default();
    numbers.sort_by_key(|&number| (get_directory(number), number));
    let mut lines = Vec::new();
    for group in numbers.chunk_by(|&left, &right| get_directory(left) == get_directory(right)) {
        lines.push(format!("Numbered sessions in {}:", get_directory(group[0])));
        lines.extend(
            group.iter().map(|&number| format!("{:>4}  {}", number + 1, paths::get_file_name(&result.paths[number]))),
        );
    }
    lines
}
