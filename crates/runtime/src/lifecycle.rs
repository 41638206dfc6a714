//! The hooks and effects that belong to no feature, and the lifecycle of a session.

use crate::commands::Completion;
use crate::effects::*;
use crate::host::{Host, SessionInfo};
use crate::notice::{NoticeView, render_notice};
use crate::protocol::{FeatureResult, Subscription};
use crate::session::{
    AppendNotice, CommandInvocation, FindToolOwner, RegisterCommand, SessionContext, SetTool, ToolResultPatch,
};
use crate::tool_result::ToolResult;
use crate::tools::{ToolCall, ToolOutput};
use serde_json::Value;
use std::time::Duration;

/// The maximum time that the features may delay Pi's exit.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(1400);

/// The protocol of the runtime itself.
pub struct CoreProtocol {
    session: SessionContext,
}

crate::protocol! {
    feature CoreProtocol as "core";
    hooks {
        "session.load": Host => () = load_session;
        "session.start": SessionInfo => () = start_session;
        "session.restore": () => () = restore_session;
        "session.shutdown": () => () = shut_down_session;
        "notice.render": Value => Option<NoticeView> = render_stored_notice;
        "command.run": CommandInvocation => () = run_command;
        "command.complete": CommandInvocation => Vec<Completion> = complete_command;
        "tool.run": ToolCall => ToolOutput = run_tool;
        "tool.result": ToolResult => Option<ToolResultPatch> = process_tool_result;
    }
    effects {
        SetSubscription => ();
        SaveCheckpoint => ();
        LoadCheckpoint => Value;
        RegisterCommand => ();
        FindToolOwner => Option<String>;
        SetTool => ();
        AppendNotice => ();
        ReadBranch => BranchPage;
        ReadEntries => Vec<Value>;
        ReadFile => Option<String>;
        ReadChunk => FileChunk;
        WriteFile => ();
        AppendFile => ();
        RemovePath => ();
        ListDirectory => Vec<FileInfo>;
        StatPaths => Vec<Option<FileInfo>>;
        TryLock => bool;
        Unlock => ();
        SpawnProcess => ProcessOutput;
        Sleep => ();
        SendHttpRequest => HttpResponse;
        FindModel => Option<ModelInfo>;
        ListModels => Vec<ModelInfo>;
        CallModel => ModelResponse;
        SetStatus => ();
        ShowMessage => ();
        Confirm => bool;
        IsDebugLogEnabled => bool;
        EmitDebugEvent => ();
    }
    subscriptions CoreSubscription {
        ToolResults = "core.toolResults";
    }
}

impl CoreProtocol {
    pub(crate) fn new(session: SessionContext) -> Self {
        Self { session }
    }

    /// Registers the commands for a `host` that lists them before any session starts.
    async fn load_session(&self, host: Host) -> FeatureResult {
        self.session.set_info(SessionInfo { host, ..SessionInfo::default() });
        self.session.register_commands();
        Ok(())
    }

    async fn start_session(&self, info: SessionInfo) -> FeatureResult {
        self.session.set_info(info);
        self.session.load_settings().await;
        self.session.register_commands();
        self.session.run_for_each_feature(|feature| feature.restore()).await;
        Ok(())
    }

    async fn restore_session(&self, (): ()) -> FeatureResult {
        self.session.restore_session_settings().await;
        self.session.run_for_each_feature(|feature| feature.restore()).await;
        Ok(())
    }

    async fn shut_down_session(&self, (): ()) -> FeatureResult {
        self.session
            .with_timeout(SHUTDOWN_TIMEOUT, self.session.run_for_each_feature(|feature| feature.shutdown()))
            .await;
        Ok(())
    }

    async fn render_stored_notice(&self, data: Value) -> FeatureResult<Option<NoticeView>> {
        Ok(render_notice(data))
    }

    async fn run_command(&self, invocation: CommandInvocation) -> FeatureResult {
        self.session.run_slash_command(invocation).await
    }

    async fn complete_command(&self, invocation: CommandInvocation) -> FeatureResult<Vec<Completion>> {
        Ok(self.session.complete_slash_command(&invocation))
    }

    async fn run_tool(&self, call: ToolCall) -> FeatureResult<ToolOutput> {
        Ok(self.session.run_tool(call).await)
    }

    async fn process_tool_result(&self, result: ToolResult) -> FeatureResult<Option<ToolResultPatch>> {
        Ok(self.session.process_tool_result(result).await)
    }
}

impl SessionContext {
    /// Registers or removes the Pi event handlers of `subscription`, so that a disabled feature costs Pi nothing.
    pub fn set_subscription(&self, subscription: impl Subscription, is_enabled: bool) {
        self.send(SetSubscription { name: subscription.name(), is_enabled });
    }

    /// Starts or stops the calls of [`Feature::on_tool_result`](crate::Feature::on_tool_result) for `feature`.
    pub fn set_tool_result_subscription(&self, feature: &impl crate::Feature, is_enabled: bool) {
        let mut subscribers = self.0.tool_result_subscribers.borrow_mut();
        if is_enabled {
            subscribers.insert(feature.name());
        } else {
            subscribers.remove(feature.name());
        }
        self.set_subscription(CoreSubscription::ToolResults, !subscribers.is_empty());
    }
}
