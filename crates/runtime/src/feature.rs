//! The interface between the runtime and a feature.

use crate::commands::Command;
use crate::diagnostic::Diagnostic;
use crate::protocol::{FeatureResult, Protocol};
use crate::tool_result::ToolResult;
use crate::tools::Tool;
use async_trait::async_trait;
use serde::Serialize;
use settings::{Setting, Settings};
use std::rc::Rc;

/// One feature's state and behavior in a session. Every method has a default that does nothing.
#[async_trait(?Send)]
pub trait Feature: Protocol {
    /// Returns the slash commands and the subcommands of `/optimizer`.
    fn commands(self: Rc<Self>) -> Vec<Command> {
        Vec::new()
    }

    /// Returns the tools, which are inactive until [`set_tool_enabled`](crate::SessionContext::set_tool_enabled).
    fn tools(self: Rc<Self>) -> Vec<Tool> {
        Vec::new()
    }

    /// Rebuilds the state from the branch: at start, on resume, fork, `/tree` and `/reload`, and after a trap.
    ///
    /// Pi waits for it, so slow work must be spawned.
    async fn restore(self: Rc<Self>) -> FeatureResult {
        Ok(())
    }

    /// Applies a change of the effective settings. It also follows a save that changed no value.
    async fn on_settings_changed(self: Rc<Self>, _previous: &Settings, _current: &Settings) -> FeatureResult {
        Ok(())
    }

    /// Edits a tool's `result` before Pi saves it. Features run in registration order.
    ///
    /// Called only after [`set_tool_result_subscription`](crate::SessionContext::set_tool_result_subscription).
    async fn on_tool_result(self: Rc<Self>, _result: &mut ToolResult) -> FeatureResult {
        Ok(())
    }

    /// Saves pending state. The future is dropped if it would delay Pi's exit.
    async fn shutdown(self: Rc<Self>) -> FeatureResult {
        Ok(())
    }

    /// Returns the feature's contribution to the system prompt.
    fn prompt_parts(&self) -> Vec<PromptPart> {
        Vec::new()
    }

    /// Explains the current effect of `setting` where its value does not: the model in use, or why it is disabled.
    async fn describe_setting(self: Rc<Self>, _setting: &'static Setting) -> Option<String> {
        None
    }

    /// Adds the layers of the feature's own configuration files to `settings`, for the menu and status.
    async fn resolve_settings(self: Rc<Self>, settings: Settings) -> Settings {
        settings
    }

    /// Runs the feature's checks for `/optimizer doctor`.
    async fn run_diagnostics(self: Rc<Self>) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Returns what the feature saved or cost in this session.
    fn metrics(&self) -> Vec<Metric> {
        Vec::new()
    }
}

/// One part of the package's system prompt section.
#[derive(Clone, Debug, PartialEq)]
pub struct PromptPart {
    /// The name in the injection notice.
    pub name: String,
    /// The text that the model receives.
    pub text: String,
}

/// One measurement of a session, for `/optimizer stats` and the overviews of other extensions.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metric {
    /// What is measured, such as `rewrites`.
    pub label: &'static str,
    /// The formatted value, short enough for one line.
    pub value: String,
    /// Tokens saved, or spent if negative.
    pub saved_tokens: Option<i64>,
    /// US dollars saved, or spent if negative.
    pub saved_usd: Option<f64>,
}

impl Metric {
    /// Creates a metric without amounts.
    pub fn new(label: &'static str, value: impl Into<String>) -> Self {
        Self { label, value: value.into(), ..Self::default() }
    }
}
