//! Rewrites a command before it runs, and matches its result to that rewrite afterwards.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use runtime::effects::DebugLevel;
use runtime::{Notice, SessionContext};
use serde::Serialize;

use crate::client::{RtkClient, RtkError};
use crate::environment::find_on_path;
use crate::notes::{FinishedCall, NoteHistory};
use crate::output_analysis::{has_exec_error, has_recall_hint, remove_misleading_lines};
use crate::policy::{Candidate, CommandCheck, may_have_candidate};
use crate::process::ProcessError;
use crate::rewrite::{RewriteOutcome, RewriteRequest, Rewriter};
use crate::stats::SessionStats;

/// Bounds the pending rewrites, because a call that another extension blocks never has a result.
const MAX_PENDING_REWRITES: usize = 64;

/// A rewritten call that has no result yet.
struct PendingRewrite {
    call_id: String,
    original_line: String,
    rewritten_line: String,
    binary_path: String,
    candidates: Vec<Candidate>,
}

/// The changes to the result of a rewritten call.
#[derive(Default)]
pub(crate) struct ResultPatch {
    /// Replaces the output.
    pub output: Option<String>,
    /// Follows the output.
    pub note: Option<String>,
}

/// The details of a rewrite or fallback notice.
#[derive(Default, Serialize)]
struct CallDetails<'a> {
    original: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    executed: Option<&'a str>,
    #[serde(rename = "rule", skip_serializing_if = "Option::is_none")]
    rule_names: Option<String>,
    #[serde(rename = "cached", skip_serializing_if = "Option::is_none")]
    is_cached: Option<bool>,
}

pub(crate) struct CallTracker {
    session: SessionContext,
    client: Rc<RtkClient>,
    rewriter: Rc<Rewriter>,
    stats: Rc<SessionStats>,
    pending_rewrites: RefCell<VecDeque<PendingRewrite>>,
    note_history: RefCell<NoteHistory>,
}

impl CallTracker {
    pub(crate) fn new(
        session: SessionContext,
        client: Rc<RtkClient>,
        rewriter: Rc<Rewriter>,
        stats: Rc<SessionStats>,
    ) -> Self {
        Self {
            session,
            client,
            rewriter,
            stats,
            pending_rewrites: RefCell::default(),
            note_history: RefCell::default(),
        }
    }

    /// Makes the next use of each rule repeat its note, which may no longer be in the model's context.
    pub(crate) fn clear_note_history(&self) {
        self.note_history.take();
    }

    /// Returns the line to execute instead of `request.line`, or `None` to run it unmodified.
    pub(crate) async fn rewrite_call(&self, call_id: &str, request: RewriteRequest) -> Option<String> {
        if !may_have_candidate(&request.line, self.session.settings().rtk.scope) {
            self.stats.update_counts(|counts| counts.passthroughs += 1);
            return None;
        }
        let decision = self.rewriter.decide_rewrite(&request).await;
        self.stats.update_counts(|counts| counts.cache_hits += u32::from(decision.is_cached));
        match decision.outcome {
            RewriteOutcome::Passthrough => {
                self.stats.update_counts(|counts| counts.passthroughs += 1);
                None
            }
            RewriteOutcome::Fallback(error) => {
                self.report_fallback(&request.line, &error);
                None
            }
            RewriteOutcome::Rewritten { line, binary_path } => {
                self.stats.read_baseline(&binary_path).await;
                let rewrite = PendingRewrite {
                    call_id: call_id.to_owned(),
                    original_line: request.line,
                    rewritten_line: line.clone(),
                    binary_path,
                    candidates: decision.checks.into_iter().filter_map(CommandCheck::into_candidate).collect(),
                };
                self.report_rewrite(&rewrite, decision.is_cached);
                self.push_pending_rewrite(rewrite);
                Some(line)
            }
        }
    }

    /// Returns the changes to the result of `call`, which are empty unless this package rewrote it.
    pub(crate) async fn finish_call(&self, call: FinishedCall<'_>) -> ResultPatch {
        let Some(rewrite) = self.take_pending_rewrite(&call) else { return ResultPatch::default() };
        if has_exec_error(call.output, &rewrite.binary_path) {
            self.report_unreachable(&rewrite);
            return ResultPatch { output: None, note: Some(prompts::rtk::UNREACHABLE.to_owned()) };
        }
        let mut notes = self.note_history.borrow_mut().build_notes(&rewrite.candidates, &call);
        if has_recall_hint(call.output) && !self.is_on_path(&rewrite.binary_path).await {
            notes.push(prompts::rtk::format_recall_note(&shell::quote(&rewrite.binary_path)));
        }
        self.update_savings(rewrite);
        ResultPatch {
            output: remove_misleading_lines(call.output),
            note: (!notes.is_empty()).then(|| notes.join("\n")),
        }
    }

    /// Discards the rewrites of calls that another extension blocked, except those with `retained_call_id`.
    pub(crate) fn clear_pending_rewrites(&self, retained_call_id: &str) {
        self.pending_rewrites.borrow_mut().retain(|rewrite| rewrite.call_id == retained_call_id);
    }

    /// Reads rtk's totals in the background, once for all calls that ran in parallel.
    fn update_savings(&self, rewrite: PendingRewrite) {
        self.stats.record_finished_commands(rewrite.candidates.len());
        if self.pending_rewrites.borrow().is_empty() {
            let stats = self.stats.clone();
            self.session.spawn(async move {
                stats.measure_savings(&rewrite.binary_path).await;
                Ok(())
            });
        }
    }

    fn push_pending_rewrite(&self, rewrite: PendingRewrite) {
        let mut pending_rewrites = self.pending_rewrites.borrow_mut();
        if pending_rewrites.len() == MAX_PENDING_REWRITES {
            pending_rewrites.pop_front();
        }
        pending_rewrites.push_back(rewrite);
    }

    /// Matches on the command as well as the id, because some providers give every call in a response the same id.
    /// A later extension may have added text around the rewritten line.
    fn take_pending_rewrite(&self, call: &FinishedCall) -> Option<PendingRewrite> {
        let mut pending_rewrites = self.pending_rewrites.borrow_mut();
        let matches = pending_rewrites.iter().enumerate().filter(|(_, rewrite)| {
            rewrite.call_id == call.call_id && call.executed_line.contains(&rewrite.rewritten_line)
        });
        let (index, _) = matches.max_by_key(|(_, rewrite)| rewrite.rewritten_line.len())?;
        pending_rewrites.remove(index)
    }

    async fn is_on_path(&self, binary_path: &str) -> bool {
        find_on_path(&self.session, "rtk").await.is_some_and(|file| file.path == binary_path)
    }

    fn report_rewrite(&self, rewrite: &PendingRewrite, is_cached: bool) {
        self.stats.update_counts(|counts| counts.rewrites += 1);
        let changes: Vec<_> =
            rewrite.candidates.iter().map(|candidate| format!("{0} → rtk {0}", candidate.command_text)).collect();
        let rule_names: Vec<_> = rewrite.candidates.iter().map(|candidate| candidate.rule.name).collect();
        let details = CallDetails {
            original: &rewrite.original_line,
            executed: Some(&rewrite.rewritten_line),
            rule_names: Some(rule_names.join(", ")),
            is_cached: Some(is_cached),
        };
        let summary = format!("rtk rewrite: {}", changes.join("; "));
        self.session.emit_debug_event("rtk", "rewrite", DebugLevel::Debug, &summary, &details);
        self.notify_with_stats(Notice::info(summary), &details);
    }

    fn report_fallback(&self, line: &str, error: &RtkError) {
        self.stats.update_counts(|counts| counts.fallbacks += 1);
        match error {
            RtkError::Process(error) => {
                self.stats.update_counts(|counts| counts.errors += 1);
                let consequence = match error {
                    ProcessError::TimedOut(_) => "commands run unmodified until rtk responds",
                    _ => "the original command runs",
                };
                let details = CallDetails { original: line, ..CallDetails::default() };
                self.warn_of_fallback(format!("{error}; {consequence}"), &details);
            }
            // The failure that paused rewriting has already been reported.
            RtkError::Unresponsive | RtkError::Unreachable => {}
            _ => self.session.warn_once(error.format_warning()),
        }
    }

    fn report_unreachable(&self, rewrite: &PendingRewrite) {
        self.stats.update_counts(|counts| counts.errors += 1);
        if self.client.mark_unreachable() {
            let summary = format!("rtk rewriting has stopped: the bash tool cannot start {}", rewrite.binary_path);
            let executed = Some(rewrite.rewritten_line.as_str());
            let details = CallDetails { original: &rewrite.original_line, executed, ..CallDetails::default() };
            self.warn_of_fallback(summary, &details);
        }
    }

    fn warn_of_fallback(&self, summary: String, details: &CallDetails) {
        self.session.emit_debug_event("rtk", "fallback", DebugLevel::Warning, &summary, details);
        self.notify_with_stats(Notice::warning(summary), details);
    }

    fn notify_with_stats(&self, notice: Notice, details: &CallDetails) {
        let notice = notice.with_details(details).with_details(self.stats.take_snapshot());
        self.session.notify(notice.with_expanded_keys(&["original", "executed", "rule", "cached"]));
    }
}
