//! Builds the notes that tell the model what rtk omitted from a result.

use std::collections::HashSet;

use prompts::rtk::{BUFFERED_OUTPUT_LOST, GIT_OPERATION_OMISSIONS, format_omission_note};

use crate::output_analysis::{has_git_operation, has_program_output, has_recall_hint};
use crate::policy::Candidate;

/// A call that has finished.
pub(crate) struct FinishedCall<'a> {
    pub call_id: &'a str,
    pub executed_line: &'a str,
    pub output: &'a str,
    pub is_error: bool,
    /// Whether the host killed the command, after a timeout or an abort.
    pub is_terminated: bool,
}

/// The commands whose omissions are described in the model's current context.
#[derive(Default)]
pub(crate) struct NoteHistory {
    described_commands: HashSet<String>,
}

impl NoteHistory {
    /// Returns the notes for `call`, in which `candidates` ran through rtk.
    pub(crate) fn build_notes(&mut self, candidates: &[Candidate], call: &FinishedCall) -> Vec<String> {
        let FinishedCall { output, is_error, is_terminated, .. } = *call;
        let is_buffered = candidates.iter().any(|candidate| candidate.rule.buffers_output);
        if is_terminated && (is_buffered || !has_program_output(output)) {
            return vec![BUFFERED_OUTPUT_LOST.to_owned()];
        }
        // The omitted output may contain the cause of a failure, and the model has no way to retrieve it.
        let is_unexplained_failure = is_error && !has_recall_hint(output);
        let mut notes = Vec::new();
        for candidate in candidates {
            let name = candidate.format_name();
            if let Some(omissions) = candidate.rule.omissions {
                let is_first_use = self.described_commands.insert(name.clone());
                if is_first_use || (is_unexplained_failure && candidate.rule.buffers_output) {
                    notes.push(format_omission_note(&name, omissions));
                }
            }
            if name == "git status" && has_git_operation(output) {
                notes.push(format_omission_note(&name, GIT_OPERATION_OMISSIONS));
            }
        }
        notes.dedup();
        notes
    }
}
