//! The feature's protocol and lifecycle.

use crate::compaction::{CompactionDecision, CompactionEvent};
use crate::edits::AppendContextEdits;
use crate::eviction::{BreakpointPlan, TurnStart};
use crate::request_state::{HostRequestState, ReadRequestState};
use crate::results::{ResultReplacement, ToolCallEvent, ToolResultEvent};
use crate::state::ContextFeature;
use crate::stats::{PromptHead, ReadPromptHead, ShowPager, ShowStats, StatsSelection};
use context_engine::{EXPAND, ProtectionRules};
use runtime::{Command, Diagnostic, Feature, FeatureResult, Metric, Tool, async_trait};
use settings::schema::CONTEXT_LEVEL;
use settings::{ContextLevel, Setting, Settings};
use std::rc::Rc;

runtime::protocol! {
    feature ContextFeature as "context";
    hooks {
        "context.toolCall": ToolCallEvent => Option<String> = check_tool_call;
        "context.toolResult": ToolResultEvent => Option<ResultReplacement> = compress_result;
        "context.turnStart": TurnStart => Option<BreakpointPlan> = handle_turn_start;
        "context.requestFailed": String => bool = handle_request_failure;
        "context.compaction": CompactionEvent => CompactionDecision = handle_compaction;
        "context.agentEnd": () => () = handle_agent_end;
    }
    effects {
        ReadRequestState => HostRequestState;
        AppendContextEdits => ();
        ReadPromptHead => PromptHead;
        ShowStats => Option<StatsSelection>;
        ShowPager => ();
    }
    subscriptions ContextSubscription {
        Tools = "context.tools";
        Eviction = "context.eviction";
    }
}

impl ContextFeature {
    /// Enables the tool and the subscriptions that the level and the branch require.
    ///
    /// Removing a tool causes a cache miss, so `can_remove_tool` is true only when the level changes.
    async fn apply_level(&self, can_remove_tool: bool) -> FeatureResult {
        if !self.session.capabilities().can_edit_context {
            return Ok(());
        }
        let level = self.session.settings().context.level;
        let needs_tool =
            level != ContextLevel::Off || self.has_tool.get() && !can_remove_tool || self.has_hidden_text().await?;
        let tool_error = self.session.set_tool_enabled(EXPAND, needs_tool).await.err();
        if let Some(error) = &tool_error {
            self.session.warn_once(format!("the context engine is disabled: {error}"));
        }
        let has_tool = needs_tool && tool_error.is_none();
        self.has_tool.set(has_tool);
        self.tool_error.replace(tool_error);
        self.session.set_subscription(ContextSubscription::Tools, has_tool);
        self.session.set_subscription(ContextSubscription::Eviction, has_tool);
        if needs_tool {
            let state = self.prepare_planning().await?;
            self.warn_if_hidden_text_is_unreachable(&state);
        }
        if !has_tool {
            self.reset_engine();
        }
        Ok(())
    }

    /// Compiles `context.protect`. An invalid pattern is reported and does not disable the others.
    fn compile_protection(&self) {
        let mut patterns = self.session.settings().context.protect.clone();
        patterns.retain(|pattern| {
            let result = ProtectionRules::compile(std::slice::from_ref(pattern));
            result.inspect_err(|error| self.session.warn_once(format!("context.protect: {error}"))).is_ok()
        });
        // The model may pass a relative path for a file that an absolute pattern names.
        let cwd_prefix = format!("{}/", self.session.info().cwd);
        let relative_patterns: Vec<String> =
            patterns.iter().filter_map(|pattern| pattern.strip_prefix(&cwd_prefix)).map(String::from).collect();
        patterns.extend(relative_patterns);
        self.protection.replace(Rc::new(ProtectionRules::compile(&patterns).unwrap_or_default()));
    }

    /// Returns why the configured level does not fully apply.
    fn get_disabled_reason(&self) -> Option<String> {
        let capabilities = self.session.capabilities();
        if !capabilities.can_edit_context {
            return Some(format!("disabled: {} cannot edit earlier context", capabilities.name));
        }
        if let Some(error) = &*self.tool_error.borrow() {
            return Some(format!("disabled: {error}"));
        }
        self.refusals
            .get()
            .is_batch_refused
            .then(|| "lean for the rest of this session: the provider refused a batch".into())
    }

    async fn handle_agent_end(&self, (): ()) -> FeatureResult {
        Ok(self.sync_engine().await?)
    }
}

#[async_trait(?Send)]
impl Feature for ContextFeature {
    fn commands(self: Rc<Self>) -> Vec<Command> {
        self.create_stats_commands().into_iter().chain(self.create_control_commands()).collect()
    }

    fn tools(self: Rc<Self>) -> Vec<Tool> {
        vec![Tool::new(EXPAND, prompts::context::get_expand_description(), &self, Self::run_expand)]
    }

    async fn restore(self: Rc<Self>) -> FeatureResult {
        self.compile_protection();
        self.apply_level(false).await
    }

    async fn on_settings_changed(self: Rc<Self>, previous: &Settings, current: &Settings) -> FeatureResult {
        if previous.context.protect != current.context.protect {
            self.compile_protection();
        }
        if previous.context.level == current.context.level { Ok(()) } else { self.apply_level(true).await }
    }

    async fn describe_setting(self: Rc<Self>, setting: &'static Setting) -> Option<String> {
        self.get_disabled_reason().filter(|_| *setting == CONTEXT_LEVEL)
    }

    async fn run_diagnostics(self: Rc<Self>) -> Vec<Diagnostic> {
        let create_diagnostic = |error| {
            Diagnostic::error(format!("the context engine is disabled: {error}"), "remove that extension, then /reload")
        };
        self.tool_error.borrow().iter().map(create_diagnostic).collect()
    }

    fn metrics(&self) -> Vec<Metric> {
        let saved_usd = Some(self.engine.borrow().get_savings().saved_usd);
        let create_metric = |saving| Metric { saved_usd, ..Metric::new("estimated saving", saving) };
        self.format_saving().map(create_metric).into_iter().collect()
    }
}
