//! The result of one configuration check.

use serde::Serialize;

/// One line of `/optimizer doctor`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostic {
    /// What the check found.
    pub text: String,
    /// The corrective action, or `None` if the check passed.
    pub fix: Option<String>,
}

impl Diagnostic {
    /// Creates a passed check.
    pub fn ok(text: impl Into<String>) -> Self {
        Self { text: text.into(), fix: None }
    }

    /// Creates a failed check.
    pub fn error(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { text: text.into(), fix: Some(fix.into()) }
    }

    /// Returns whether the check failed.
    pub fn is_error(&self) -> bool {
        self.fix.is_some()
    }
}

/// Formats `diagnostics` as report lines, with each fix below its error.
pub fn format_diagnostics(diagnostics: &[Diagnostic]) -> Vec<String> {
    let mut lines = Vec::new();
    for Diagnostic { text, fix } in diagnostics {
        match fix {
            Some(fix) => lines.extend([format!("✗ {text}"), format!("  Fix: {fix}")]),
            None => lines.push(format!("✓ {text}")),
        }
    }
    lines
}
