//! The effects that `extension/features/savings/` performs.

use replay::SavingsReport;
use serde::Serialize;
use ts_rs::TS;

/// Returns a model object from Pi's catalog, or null if it is unknown.
#[derive(Serialize, TS)]
pub(crate) struct ReadCatalogModel {
    pub provider: String,
    pub id: String,
}

/// Sets or clears the progress line above the editor.
#[derive(Serialize, TS)]
pub(crate) struct SetReplayProgress {
    pub text: Option<String>,
}

/// Completes when the user presses Escape.
#[derive(Serialize, TS)]
pub(crate) struct WaitForEscape {}

/// Returns the HTML page for `report`.
#[derive(Serialize, TS)]
pub(crate) struct RenderReport {
    pub report: SavingsReport,
}
