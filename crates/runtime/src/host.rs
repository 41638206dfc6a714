//! The host program, its capabilities, and the constant properties of a session.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;
use ts_rs::TS;

/// The program that loaded the extension. `extension/hosts/` has an adapter for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Host {
    /// Pi.
    #[default]
    Pi,
    /// oh-my-pi.
    OhMyPi,
}

/// What a host supports or provides itself.
pub struct HostCapabilities {
    /// The host's name in messages.
    pub name: &'static str,
    /// Whether an extension can edit earlier messages.
    pub can_edit_context: bool,
    /// Whether an extension can run the user's `!command` itself, which rewriting requires.
    pub can_run_user_commands: bool,
    /// Whether the host has built-in next-prompt suggestions.
    pub has_own_suggestions: bool,
    /// Whether the host has a built-in todo tool and reminders.
    pub has_own_todo: bool,
    /// Whether the host has built-in memory.
    pub has_own_memory: bool,
    /// The maximum duration of one event handler.
    pub handler_timeout: Duration,
}

impl Host {
    /// Returns what this host supports.
    pub fn capabilities(self) -> &'static HostCapabilities {
        match self {
            Self::Pi => &PI,
            Self::OhMyPi => &OH_MY_PI,
        }
    }
}

const PI: HostCapabilities = HostCapabilities {
    name: "Pi",
    can_edit_context: true,
    can_run_user_commands: true,
    has_own_suggestions: false,
    has_own_todo: false,
    has_own_memory: false,
    handler_timeout: Duration::MAX,
};

const OH_MY_PI: HostCapabilities = HostCapabilities {
    name: "oh-my-pi",
    can_edit_context: false,
    can_run_user_commands: false,
    has_own_suggestions: true,
    has_own_todo: true,
    has_own_memory: true,
    // The host abandons a handler after 30 s.
    handler_timeout: Duration::from_secs(28),
};

/// How the user interacts with the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum UiMode {
    /// The interactive terminal.
    #[default]
    Tui,
    /// `--mode rpc`.
    Rpc,
    /// `--mode json`.
    Json,
    /// `--print`.
    Print,
}

/// The properties that are constant throughout a session.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionInfo {
    /// The host program.
    pub host: Host,
    /// The user interface.
    pub mode: UiMode,
    /// Whether the operating system is Windows.
    pub is_windows: bool,
    /// Pi's configuration directory.
    pub agent_directory: String,
    /// The user's home directory.
    pub home_directory: String,
    /// The working directory.
    pub cwd: String,
    /// Pi's id of the session.
    pub session_id: String,
    /// The session file, or `None` for a session that is not saved.
    pub session_file: Option<String>,
    /// The directory of this project's session files.
    pub session_directory: String,
    /// Whether Pi trusts the project.
    pub is_project_trusted: bool,
    /// Whether the usage of this package's model calls can be added to Pi's totals.
    pub can_append_usage: bool,
    /// The environment variables.
    pub env: BTreeMap<String, String>,
    /// The commands of other extensions, prompt templates and skills, each mapped to its origin.
    pub other_commands: BTreeMap<String, String>,
    /// The value of `--optimizer`.
    pub settings_flag: Option<String>,
    /// When the host process started, in milliseconds since the Unix epoch.
    pub process_start_ms: i64,
}

impl SessionInfo {
    /// Returns the environment variable `name`, ignoring case on Windows.
    pub fn get_env(&self, name: &str) -> Option<&str> {
        let is_match = |candidate: &str| candidate == name || (self.is_windows && candidate.eq_ignore_ascii_case(name));
        self.env.iter().find(|(candidate, _)| is_match(candidate)).map(|(_, value)| value.as_str())
    }
}
