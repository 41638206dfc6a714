//! Converts the prompts that the user types in the terminal.

use std::rc::Rc;
use std::time::Duration;

use futures_channel::oneshot;
use futures_util::future::join;
use runtime::{Feature, FeatureResult, SessionContext, UiMode};
use serde::Deserialize;
use settings::T2sMode;
use ts_rs::TS;

use crate::notice::{create_notice, create_unmodified_notice};
use crate::plan::ConversionPlan;
use crate::project::effects::{DirectoryEntry, FileVersion, ReadDirectories, ReadFileVersions, SearchFiles};
use crate::project::{IndexError, ProjectIndex};
use crate::reason::ProtectionReason;
use crate::tool_results::ToolResultIndex;

/// Maximum time that a prompt waits for the indexes. The documented limit of 300 ms includes the timer's latency.
const INDEX_TIMEOUT: Duration = Duration::from_millis(280);

/// The state of T2S in one session.
pub struct T2sFeature {
    session: SessionContext,
    project: ProjectIndex,
    tool_results: ToolResultIndex,
}

/// Pi's `input` event.
#[derive(Deserialize, TS)]
struct PromptInput {
    text: String,
    source: String,
}

runtime::protocol! {
    feature T2sFeature as "t2s";
    hooks {
        "t2s.input": PromptInput => Option<String> = handle_input;
        "t2s.runEnd": () => () = handle_run_end;
    }
    effects {
        ReadDirectories => Vec<Vec<DirectoryEntry>>;
        ReadFileVersions => Vec<Option<FileVersion>>;
        SearchFiles => Vec<String>;
    }
    subscriptions T2sSubscription { RunEnd = "t2s.runEnd"; }
}

impl Feature for T2sFeature {}

impl T2sFeature {
    /// Creates the feature for `session`. Nothing is indexed until a prompt has text to convert.
    pub fn new(session: SessionContext) -> Self {
        Self { session, project: ProjectIndex::default(), tool_results: ToolResultIndex::default() }
    }

    fn is_enabled(&self) -> bool {
        self.session.settings().t2s.mode != T2sMode::Off
    }

    /// Returns the converted prompt, or `None` to send it unmodified.
    async fn handle_input(self: Rc<Self>, input: PromptInput) -> FeatureResult<Option<String>> {
        // Print and JSON mode also report their prompts as interactive.
        let is_from_terminal = input.source == "interactive" && self.session.info().mode == UiMode::Tui;
        if !is_from_terminal || !self.is_enabled() || input.text.is_ascii() {
            return Ok(None);
        }
        let mut plan = ConversionPlan::new(&input.text);
        if plan.has_changes() {
            if let Err(error) = self.wait_for_indexes().await {
                self.session.notify(create_unmodified_notice(error));
                return Ok(None);
            }
            plan.protect_strings(&self.project.strings(), ProtectionReason::Project);
            plan.protect_strings(&self.tool_results.strings(), ProtectionReason::ToolResult);
        }
        if let Some(notice) = create_notice(&plan.explain()) {
            self.session.notify(notice);
        }
        Ok(plan.into_converted())
    }

    /// Rescans a large project after the model may have changed it, because the next prompt cannot wait for a scan.
    async fn handle_run_end(self: Rc<Self>, (): ()) -> FeatureResult {
        if self.is_enabled() {
            drop(self.spawn_refresh(self.clone().refresh_project()));
        }
        Ok(())
    }

    /// Refreshes both indexes, waiting at most `INDEX_TIMEOUT`. After a timeout they continue in the background.
    async fn wait_for_indexes(self: &Rc<Self>) -> Result<(), IndexError> {
        let project = self.spawn_refresh(self.clone().refresh_project());
        let tool_results = self.spawn_refresh(self.clone().refresh_tool_results());
        let (project, tool_results) = join(self.wait_for_refresh(project), self.wait_for_refresh(tool_results)).await;
        tool_results?;
        match project {
            // The previous scan is used, because otherwise no prompt would be converted in a large project.
            Err(IndexError::Timeout) if self.project.is_large() => Ok(()),
            result => result,
        }
    }

    async fn refresh_project(self: Rc<Self>) -> Result<(), IndexError> {
        let result = self.project.refresh(&self.session).await;
        self.session.set_subscription(T2sSubscription::RunEnd, self.project.is_large());
        result
    }

    async fn refresh_tool_results(self: Rc<Self>) -> Result<(), IndexError> {
        Ok(self.tool_results.refresh(&self.session).await?)
    }

    /// Runs `refresh` in the background. It completes even if the returned receiver is dropped.
    fn spawn_refresh(&self, refresh: impl Future<Output = Result<(), IndexError>> + 'static) -> RefreshReceiver {
        let (sender, receiver) = oneshot::channel();
        self.session.spawn(async move {
            let _ = sender.send(refresh.await);
            Ok(())
        });
        receiver
    }

    async fn wait_for_refresh(&self, receiver: RefreshReceiver) -> Result<(), IndexError> {
        match self.session.with_timeout(INDEX_TIMEOUT, receiver).await {
            Some(Ok(result)) => result,
            Some(Err(oneshot::Canceled)) | None => Err(IndexError::Timeout),
        }
    }
}

type RefreshReceiver = oneshot::Receiver<Result<(), IndexError>>;
