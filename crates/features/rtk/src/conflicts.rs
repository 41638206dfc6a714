//! Detects other extensions that run commands through rtk, including commands that this package skipped.

use std::cell::RefCell;
use std::collections::HashMap;

use runtime::effects::ListDirectory;
use runtime::{Diagnostic, SessionContext, paths};

use crate::policy::invokes_rtk;

const FIX: &str = "uninstall it with `pi remove`, or delete its file";

pub(crate) struct ConflictDetector {
    session: SessionContext,
    /// The name of the extension that the warning reported.
    reported_extension: RefCell<Option<String>>,
    /// By call id, the maximum number of occurrences of `rtk` in the model's command or in our rewrite of it.
    expected_occurrences: RefCell<HashMap<String, usize>>,
}

impl ConflictDetector {
    pub(crate) fn new(session: SessionContext) -> Self {
        Self { session, reported_extension: RefCell::default(), expected_occurrences: RefCell::default() }
    }

    pub(crate) async fn warn_if_installed(&self) {
        if let Some(name) = self.find_installed_extension().await {
            self.warn_once(name);
        }
    }

    pub(crate) async fn run_diagnostic(&self) -> Option<Diagnostic> {
        let name = self.find_installed_extension().await.or_else(|| self.reported_extension.borrow().clone())?;
        Some(Diagnostic::error(format_conflict(&name), FIX))
    }

    /// Records `command` as one that the call `call_id` may legitimately execute.
    pub(crate) fn record_expected_command(&self, call_id: &str, command: &str) {
        let mut expected_occurrences = self.expected_occurrences.borrow_mut();
        let expected_count = expected_occurrences.entry(call_id.to_owned()).or_default();
        *expected_count = count_occurrences(command).max(*expected_count);
    }

    /// Warns if another extension added rtk to the call. This detects an extension whose name does not contain `rtk`.
    pub(crate) fn check_executed_command(&self, call_id: &str, command: &str) {
        let expected_count = self.expected_occurrences.borrow().get(call_id).copied();
        if expected_count.is_some_and(|count| count_occurrences(command) > count) && invokes_rtk(command) {
            self.warn_once("another extension".into());
        }
    }

    pub(crate) fn clear_expected_commands(&self) {
        self.expected_occurrences.take();
    }

    fn warn_once(&self, name: String) {
        let mut reported_extension = self.reported_extension.borrow_mut();
        if reported_extension.is_none() {
            self.session.warn(format!("{}; {FIX}", format_conflict(&name)));
            *reported_extension = Some(name);
        }
    }

    /// Searches the registered commands, the extension directories and Pi's settings for a name that contains `rtk`.
    async fn find_installed_extension(&self) -> Option<String> {
        for (name, origin) in &self.session.info().other_commands {
            let is_skill_or_template = name.starts_with("skill:") || origin.ends_with(".md");
            if has_rtk_in_name(name) && !is_skill_or_template {
                return Some(origin.clone());
            }
        }
        for directory in self.session.list_pi_directories() {
            let request = ListDirectory { path: paths::join(&directory, "extensions") };
            for file in self.session.request(request).await.unwrap_or_default() {
                let is_extension = file.is_directory || file.path.ends_with(".ts") || file.path.ends_with(".js");
                if is_extension && has_rtk_in_name(&file.path) {
                    return Some(file.path);
                }
            }
        }
        let sources = self.session.list_pi_sources().await;
        sources.into_iter().map(|entry| entry.source).find(|source| has_rtk_in_name(source))
    }
}

fn format_conflict(name: &str) -> String {
    format!("{name} also rewrites commands through rtk, including those that pi-optimizer skips for safety")
}

fn count_occurrences(command: &str) -> usize {
    memchr::memmem::find_iter(command.as_bytes(), "rtk").count()
}

fn has_rtk_in_name(path: &str) -> bool {
    let mut words = paths::get_file_name(path).split(|character: char| !character.is_ascii_alphanumeric());
    words.any(|word| word.eq_ignore_ascii_case("rtk"))
}
