//! The hooks and the [`Feature`] implementation.

use std::rc::Rc;

use runtime::{Command, Diagnostic, Feature, FeatureResult, Metric, SessionContext, ToolResult, async_trait};
use serde::Deserialize;
use serde_json::Value;
use settings::schema::RTK_ENABLED;
use settings::{Setting, Settings};
use ts_rs::TS;

use crate::cache_store::CacheStore;
use crate::calls::CallTracker;
use crate::client::RtkClient;
use crate::commands::CommandHandler;
use crate::conflicts::ConflictDetector;
use crate::diagnostics::diagnose_binary;
use crate::environment::{ReadShellConfig, ShellConfig, read_shell_config};
use crate::notes::FinishedCall;
use crate::output_analysis::was_terminated;
use crate::rewrite::{RewriteRequest, Rewriter};
use crate::stats::SessionStats;
use crate::tool_input::parse_tool_input;

/// The call id under which the user's `!commands` are tracked.
const USER_CALL_ID: &str = "user";

/// Rewrites the model's bash calls and the user's `!commands` through rtk.
pub struct RtkFeature {
    session: SessionContext,
    cache_store: Rc<CacheStore>,
    client: Rc<RtkClient>,
    stats: Rc<SessionStats>,
    calls: CallTracker,
    conflicts: ConflictDetector,
    command_handler: Rc<CommandHandler>,
}

/// A bash call as the model wrote it, before any extension has modified it.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct BashStart {
    call_id: String,
    command: String,
}

/// A bash call that is about to run.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct BashCall {
    call_id: String,
    /// Whether a codemode script made the call and parses its output.
    is_nested: bool,
    #[ts(type = "object")]
    input: Value,
}

/// A `!command` that is about to run.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct UserCommand {
    command: String,
    cwd: String,
    /// Whether it is a `!!command`, whose output the model never receives.
    is_excluded_from_context: bool,
}

/// The result of a rewritten `!command`.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct UserCommandResult {
    executed_command: String,
    output: String,
    is_error: bool,
    is_aborted: bool,
}

runtime::protocol! {
    feature RtkFeature as "rtk";
    hooks {
        "rtk.toolStart": BashStart => () = handle_tool_start;
        "rtk.toolCall": BashCall => Option<String> = handle_tool_call;
        "rtk.userCommand": UserCommand => Option<String> = handle_user_command;
        "rtk.userCommandResult": UserCommandResult => Option<String> = handle_user_command_result;
        "rtk.agentEnd": () => () = handle_agent_end;
        "rtk.compacted": () => () = handle_compaction;
    }
    effects {
        ReadShellConfig => ShellConfig;
    }
    subscriptions RtkSubscription {
        Events = "rtk.events";
    }
}

impl RtkFeature {
    /// Creates the feature for `session`.
    pub fn new(session: SessionContext) -> Self {
        let cache_store = Rc::new(CacheStore::new(session.clone()));
        let client = Rc::new(RtkClient::new(session.clone(), cache_store.clone()));
        let rewriter = Rc::new(Rewriter::new(session.clone(), client.clone(), cache_store.clone()));
        let stats = Rc::new(SessionStats::new(session.clone()));
        let calls = CallTracker::new(session.clone(), client.clone(), rewriter.clone(), stats.clone());
        let conflicts = ConflictDetector::new(session.clone());
        let command_handler = Rc::new(CommandHandler {
            session: session.clone(),
            client: client.clone(),
            rewriter,
            stats: stats.clone(),
        });
        Self { session, cache_store, client, stats, calls, conflicts, command_handler }
    }

    async fn handle_tool_start(&self, start: BashStart) -> FeatureResult {
        self.conflicts.record_expected_command(&start.call_id, &start.command);
        Ok(())
    }

    /// Returns the command to execute instead, or `None` to run the call unmodified.
    async fn handle_tool_call(&self, call: BashCall) -> FeatureResult<Option<String>> {
        if !self.is_enabled() {
            return Ok(None);
        }
        let Some(request) = parse_tool_input(&self.session.info(), &call.input).filter(|_| !call.is_nested) else {
            self.stats.update_counts(|counts| counts.passthroughs += 1);
            return Ok(None);
        };
        let rewritten = self.calls.rewrite_call(&call.call_id, request).await;
        if let Some(command) = &rewritten {
            self.conflicts.record_expected_command(&call.call_id, command);
        }
        Ok(rewritten)
    }

    /// Returns the command to execute instead, or `None` to let the host run the original.
    async fn handle_user_command(&self, input: UserCommand) -> FeatureResult<Option<String>> {
        let is_supported = self.session.capabilities().can_run_user_commands && !input.is_excluded_from_context;
        // The extension runs a rewritten command locally, whereas a replacement bash tool may run commands remotely.
        if !self.is_enabled() || !is_supported || !read_shell_config(&self.session).await.is_builtin_tool {
            return Ok(None);
        }
        let request = RewriteRequest { line: input.command, cwd: input.cwd, ..RewriteRequest::default() };
        Ok(self.calls.rewrite_call(USER_CALL_ID, request).await)
    }

    /// Returns the note to append to the output, which has already been streamed and cannot be replaced.
    async fn handle_user_command_result(&self, result: UserCommandResult) -> FeatureResult<Option<String>> {
        let call = FinishedCall {
            call_id: USER_CALL_ID,
            executed_line: &result.executed_command,
            output: &result.output,
            is_error: result.is_error,
            is_terminated: result.is_aborted,
        };
        Ok(self.calls.finish_call(call).await.note)
    }

    async fn handle_agent_end(&self, (): ()) -> FeatureResult {
        self.conflicts.clear_expected_commands();
        self.calls.clear_pending_rewrites(USER_CALL_ID);
        Ok(())
    }

    async fn handle_compaction(&self, (): ()) -> FeatureResult {
        self.calls.clear_note_history();
        Ok(())
    }

    fn is_enabled(&self) -> bool {
        self.session.settings().rtk.enabled
    }

    fn update_subscriptions(&self) {
        self.session.set_subscription(RtkSubscription::Events, self.is_enabled());
        self.session.set_tool_result_subscription(self, self.is_enabled());
    }

    /// Loads the version and the cache before the first call needs them, and warns of configuration errors.
    async fn check_installation(self: Rc<Self>) -> FeatureResult {
        self.conflicts.warn_if_installed().await;
        if let Err(error) = self.client.find_binary().await {
            self.session.warn_once(error.format_warning());
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Feature for RtkFeature {
    fn commands(self: Rc<Self>) -> Vec<Command> {
        self.command_handler.list_commands()
    }

    async fn restore(self: Rc<Self>) -> FeatureResult {
        self.update_subscriptions();
        self.calls.clear_note_history();
        if self.is_enabled() {
            self.session.spawn(self.clone().check_installation());
        }
        Ok(self.stats.restore_snapshot().await?)
    }

    async fn on_settings_changed(self: Rc<Self>, previous: &Settings, current: &Settings) -> FeatureResult {
        if previous.rtk == current.rtk {
            return Ok(());
        }
        self.update_subscriptions();
        self.client.reset_health();
        if current.rtk.enabled { self.check_installation().await } else { Ok(()) }
    }

    async fn on_tool_result(self: Rc<Self>, result: &mut ToolResult) -> FeatureResult {
        let Some(executed_line) = result.input["command"].as_str().filter(|_| result.tool_name == "bash") else {
            return Ok(());
        };
        self.conflicts.check_executed_command(&result.call_id, executed_line);
        let output = &result.join_text();
        let is_error = result.is_error;
        let is_terminated = is_error && was_terminated(output);
        let call = FinishedCall { call_id: &result.call_id, executed_line, output, is_error, is_terminated };
        let patch = self.calls.finish_call(call).await;
        if let Some(output) = patch.output {
            result.replace_text(output);
        }
        if let Some(note) = patch.note {
            result.append_text(note);
        }
        Ok(())
    }

    async fn shutdown(self: Rc<Self>) -> FeatureResult {
        self.cache_store.wait_for_save().await;
        Ok(())
    }

    async fn describe_setting(self: Rc<Self>, setting: &'static Setting) -> Option<String> {
        if !std::ptr::eq(setting, &RTK_ENABLED) || !self.is_enabled() {
            return None;
        }
        if let Err(error) = self.client.check_health() {
            return Some(error.to_string());
        }
        Some(self.client.find_binary().await.map_or_else(|error| error.to_string(), |binary| binary.to_string()))
    }

    async fn run_diagnostics(self: Rc<Self>) -> Vec<Diagnostic> {
        let mut diagnostics = diagnose_binary(&self.client, &self.session.settings().rtk).await;
        if self.is_enabled() {
            diagnostics.extend(self.conflicts.run_diagnostic().await);
        }
        diagnostics
    }

    fn metrics(&self) -> Vec<Metric> {
        self.stats.list_metrics()
    }
}
