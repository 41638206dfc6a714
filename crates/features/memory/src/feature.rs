//! Opens the configured backend, and routes hooks, tools and commands to it.

use crate::backend::{Backend, ConversationMessage};
use crate::commands::{MemoryCommand, SUBCOMMANDS};
use crate::hindsight::HindsightBackend;
use crate::initial_recall::{InitialRecall, RecallHistory, RecallMessage};
use crate::local::LocalBackend;
use crate::project::Project;
use crate::recall_queue::RecallQueue;
use crate::retain::RetainArguments;
use crate::tools::{self, QueryArguments, ToolError};
use crate::usage::SessionUsage;
use futures_util::lock::Mutex;
use runtime::{
    Command, CommandKind, Diagnostic, Feature, FeatureResult, Metric, Notice, SessionContext, SettingsFile, Tool,
    ToolCall, ToolOutput, ToolResult, async_trait,
};
use serde::Deserialize;
use settings::schema::{HindsightSettings, MEMORY_BACKEND};
use settings::{MemoryBackend, Setting, Settings, Source};
use std::cell::RefCell;
use std::rc::Rc;
use ts_rs::TS;

/// The state of memory in one session.
pub struct MemoryFeature {
    session: SessionContext,
    active: RefCell<Option<Rc<ActiveBackend>>>,
    /// The configuration of `active`. The lock serializes backend switches.
    config: Mutex<BackendConfig>,
    history: Rc<RecallHistory>,
    usage: SessionUsage,
}

/// The settings whose change requires opening a backend again.
#[derive(PartialEq)]
enum BackendConfig {
    Off,
    Local,
    Hindsight(Box<HindsightSettings>),
}

struct ActiveBackend {
    kind: MemoryBackend,
    backend: Rc<dyn Backend>,
    queue: RecallQueue,
    initial_recall: Rc<InitialRecall>,
}

#[derive(Deserialize, TS)]
struct PromptEvent {
    text: String,
}

runtime::protocol! {
    feature MemoryFeature as "memory";
    hooks {
        "memory.prompt": PromptEvent => Option<RecallMessage> = handle_prompt;
        "memory.turnEnd": () => Option<RecallMessage> = handle_turn_end;
        "memory.message": ConversationMessage => () = handle_message;
        "memory.runSettled": () => () = handle_run_settled;
    }
    effects {}
    subscriptions MemorySubscription {
        Prompts = "memory.prompts";
        TurnEnd = "memory.turnEnd";
        Conversation = "memory.conversation";
    }
}

impl MemoryFeature {
    /// Creates the feature for `session`. No backend is open until [`Feature::restore`].
    pub fn new(session: SessionContext) -> Self {
        Self {
            session,
            active: RefCell::default(),
            config: Mutex::new(BackendConfig::Off),
            history: Rc::default(),
            usage: SessionUsage::default(),
        }
    }

    fn get_active(&self) -> Option<Rc<ActiveBackend>> {
        self.active.borrow().clone()
    }

    fn resolve_config(&self) -> BackendConfig {
        let settings = self.session.settings();
        match settings.memory.backend {
            _ if self.session.capabilities().has_own_memory => BackendConfig::Off,
            MemoryBackend::Off => BackendConfig::Off,
            MemoryBackend::Local => BackendConfig::Local,
            MemoryBackend::Hindsight => BackendConfig::Hindsight(Box::new(settings.hindsight.clone())),
        }
    }

    /// Replaces the active backend if the settings select another.
    async fn apply_settings(self: &Rc<Self>) -> FeatureResult {
        let mut config = self.config.lock().await;
        let requested_config = self.resolve_config();
        if *config == requested_config {
            return Ok(());
        }
        *config = BackendConfig::Off;
        if let Some(previous) = self.active.take()
            && let Err(error) = previous.backend.close().await
        {
            self.session.warn(format!("memory: {error}"));
        }
        let is_enabled = requested_config != BackendConfig::Off;
        let records_conversation = matches!(requested_config, BackendConfig::Hindsight(_));
        if is_enabled {
            let active = self.open_backend(records_conversation).await?;
            self.active.replace(Some(Rc::new(active)));
        }
        *config = requested_config;

        self.session.set_subscription(MemorySubscription::Prompts, is_enabled);
        self.session.set_subscription(MemorySubscription::Conversation, records_conversation);
        self.update_late_recall_subscriptions();
        for name in tools::TOOL_NAMES {
            if let Err(error) = self.session.set_tool_enabled(name, is_enabled).await {
                self.session.warn_once(format!("memory: {name} is disabled, because {error}"));
            }
        }
        Ok(())
    }

    async fn open_backend(&self, is_hindsight: bool) -> FeatureResult<ActiveBackend> {
        let session = &self.session;
        self.restore_history().await?;
        let project = Project::locate(session, &session.info().cwd).await?;
        let queue = RecallQueue::default();
        let (kind, backend): (_, Rc<dyn Backend>) = if is_hindsight {
            (MemoryBackend::Hindsight, Rc::new(HindsightBackend::open(session, &project).await))
        } else {
            (MemoryBackend::Local, Rc::new(LocalBackend::open(session, project, queue.clone(), self.usage.clone())))
        };
        let initial_recall =
            InitialRecall::new(session.clone(), backend.clone(), kind, self.history.clone(), queue.clone());
        Ok(ActiveBackend { kind, backend, queue, initial_recall: Rc::new(initial_recall) })
    }

    async fn restore_history(&self) -> FeatureResult {
        self.history.restore_from_branch(&self.session).await?;
        Ok(self.usage.restore_from_branch(&self.session).await?)
    }

    /// Applies a backend that an editor or another Pi has saved, so that turning memory off takes effect promptly.
    ///
    /// A change to any other setting does not trigger a reload, because applying it could cost a cache miss.
    async fn detect_saved_backend_change(&self) {
        let settings = self.session.settings();
        if settings.get_source(&MEMORY_BACKEND) == Source::Global
            && let Ok(saved) = SettingsFile::for_user(&self.session).read().await
            && saved.layer.get(&MEMORY_BACKEND) != Some(&settings.get_value(&MEMORY_BACKEND))
        {
            self.session.reload_settings().await;
        }
    }

    /// Subscribes to tool results while facts may arrive during a run, and unsubscribes from `turn_end`.
    ///
    /// A `turn_end` handler on the last turn of a run makes Pi rebuild its context, which ends idle cache warming. So
    /// [`Feature::on_tool_result`] subscribes only for a turn that has queued facts and is followed by a request.
    fn update_late_recall_subscriptions(&self) {
        let is_awaiting_facts = self.get_active().is_some_and(|active| active.initial_recall.is_awaiting_facts());
        self.session.set_tool_result_subscription(self, is_awaiting_facts);
        self.session.set_subscription(MemorySubscription::TurnEnd, false);
    }

    fn take_recall_message(&self) -> Option<RecallMessage> {
        self.update_late_recall_subscriptions();
        self.get_active()?.initial_recall.take_message()
    }

    async fn handle_prompt(&self, event: PromptEvent) -> FeatureResult<Option<RecallMessage>> {
        self.detect_saved_backend_change().await;
        if let Some(active) = self.get_active() {
            active.backend.on_prompt(&event.text);
            active.initial_recall.start_recall(&event.text).await;
        }
        Ok(self.take_recall_message())
    }

    async fn handle_turn_end(&self, (): ()) -> FeatureResult<Option<RecallMessage>> {
        Ok(self.take_recall_message())
    }

    async fn handle_message(&self, message: ConversationMessage) -> FeatureResult {
        if let Some(active) = self.get_active() {
            active.backend.on_message(message).await;
        }
        Ok(())
    }

    async fn handle_run_settled(&self, (): ()) -> FeatureResult {
        if let Some(active) = self.get_active() {
            active.backend.on_run_settled().await;
        }
        Ok(())
    }

    async fn run_memory_command(self: Rc<Self>, arguments: String) -> FeatureResult {
        self.session.reload_settings().await;
        let Some(active) = self.get_active() else {
            let summary = "memory is off: turn it on with /optimizer memory local or /optimizer memory hindsight";
            self.session.notify(Notice::info(summary));
            return Ok(());
        };
        let ActiveBackend { kind, backend, queue, .. } = active.as_ref();
        let command = MemoryCommand { session: &self.session, backend: backend.as_ref(), backend_kind: *kind, queue };
        let result = command.run_subcommand(&arguments).await;
        self.session.notify(result.unwrap_or_else(|error| Notice::warning(format!("memory: {error}"))));
        Ok(())
    }

    fn get_tool_backend(&self) -> Result<Rc<dyn Backend>, ToolError> {
        self.get_active().map(|active| active.backend.clone()).ok_or(ToolError::Disabled)
    }

    /// Converts a backend's `result` to tool output. The user is warned of a failure as well as the model.
    fn create_tool_output(&self, tool_name: &str, result: FeatureResult<String>) -> FeatureResult<ToolOutput> {
        let text =
            result.inspect_err(|error| self.session.warn_once(format!("memory: {tool_name} failed: {error}")))?;
        Ok(ToolOutput::from_text(text))
    }

    async fn run_retain_tool(self: Rc<Self>, call: ToolCall<RetainArguments>) -> FeatureResult<ToolOutput> {
        let items = call.arguments.sanitize_items(self.session.redactor())?;
        let result = tools::run_retain(&self.session, self.get_tool_backend()?, items).await;
        self.create_tool_output(&call.name, result)
    }

    async fn run_recall_tool(self: Rc<Self>, call: ToolCall<QueryArguments>) -> FeatureResult<ToolOutput> {
        let query = call.arguments.validate_query()?;
        let result = tools::run_recall(&self.session, self.get_tool_backend()?.as_ref(), query).await;
        self.create_tool_output(&call.name, result)
    }

    async fn run_reflect_tool(self: Rc<Self>, call: ToolCall<QueryArguments>) -> FeatureResult<ToolOutput> {
        let query = call.arguments.validate_query()?;
        let result = tools::run_reflect(self.get_tool_backend()?.as_ref(), query).await;
        self.create_tool_output(&call.name, result)
    }
}

#[async_trait(?Send)]
impl Feature for MemoryFeature {
    fn commands(self: Rc<Self>) -> Vec<Command> {
        if self.session.capabilities().has_own_memory {
            return Vec::new();
        }
        let description = "View, search and correct the facts remembered about this repository";
        let command = Command::new(CommandKind::Slash, "memory", description, &self, Self::run_memory_command);
        vec![command.with_words(SUBCOMMANDS)]
    }

    fn tools(self: Rc<Self>) -> Vec<Tool> {
        vec![
            Tool::new("retain", prompts::memory::RETAIN, &self, Self::run_retain_tool),
            Tool::new("recall", prompts::memory::RECALL, &self, Self::run_recall_tool),
            Tool::new("reflect", prompts::memory::REFLECT, &self, Self::run_reflect_tool),
        ]
    }

    async fn restore(self: Rc<Self>) -> FeatureResult {
        let Some(active) = self.get_active() else { return self.apply_settings().await };
        active.initial_recall.reset_state();
        self.restore_history().await?;
        active.backend.on_branch_changed().await
    }

    async fn on_settings_changed(self: Rc<Self>, _previous: &Settings, _current: &Settings) -> FeatureResult {
        self.apply_settings().await
    }

    async fn on_tool_result(self: Rc<Self>, _result: &mut ToolResult) -> FeatureResult {
        if self.get_active().is_some_and(|active| !active.queue.is_empty()) {
            self.session.set_subscription(MemorySubscription::TurnEnd, true);
        }
        Ok(())
    }

    async fn shutdown(self: Rc<Self>) -> FeatureResult {
        let Some(active) = self.get_active() else { return Ok(()) };
        if let Err(error) = active.backend.shutdown().await {
            self.session.warn(format!("memory: {error}"));
        }
        Ok(())
    }

    async fn describe_setting(self: Rc<Self>, setting: &'static Setting) -> Option<String> {
        let host = self.session.capabilities();
        (*setting == MEMORY_BACKEND && host.has_own_memory)
            .then(|| format!("not used, because {} has its own memory", host.name))
    }

    async fn run_diagnostics(self: Rc<Self>) -> Vec<Diagnostic> {
        match self.get_active() {
            Some(active) => active.backend.run_diagnostics().await,
            None => Vec::new(),
        }
    }

    fn metrics(&self) -> Vec<Metric> {
        self.history.to_metric().into_iter().chain(self.usage.to_metric()).collect()
    }
}
