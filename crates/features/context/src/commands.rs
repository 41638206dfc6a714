//! `/optimizer context protect`, `unprotect`, `prune` and `restore`.

use crate::ContextFeature;
use crate::request_state::RequestState;
use context_engine::ProtectionRules;
use runtime::{Command, CommandKind, Completion, FeatureResult, Notice};
use settings::schema::CONTEXT_PROTECT;
use std::rc::Rc;

/// The number of latest hidden calls that `restore` offers as completions.
const MAX_COMPLETION_COUNT: usize = 50;

#[derive(Debug, thiserror::Error)]
enum CommandError {
    #[error("context: `{0}` requires a tool name or a path glob")]
    MissingPattern(&'static str),
    #[error("context: `{0}` is not in context.protect")]
    UnknownPattern(String),
    #[error("context: `prune` takes no arguments")]
    UnexpectedArguments,
    #[error("context: {0} cannot edit earlier context")]
    UnsupportedHost(&'static str),
    #[error("context: `prune` requires the `expand` tool; set the level with /optimizer context lean or deep")]
    ExpandInactive,
    #[error("context: `prune` is disabled, because the provider refused a batch in this session")]
    BatchRefused,
    #[error("context: the context cannot be edited during a run; wait for it to end, or interrupt it")]
    RunInProgress,
}

impl ContextFeature {
    pub(crate) fn create_control_commands(self: &Rc<Self>) -> Vec<Command> {
        let kind = CommandKind::Subcommand;
        let session = self.session.clone();
        let list_patterns = move |_: &str| {
            session.settings().context.protect.iter().map(|pattern| Completion::new(pattern, "Protected")).collect()
        };
        let feature = self.clone();
        let list_hidden_calls = move |_: &str| {
            let engine = feature.engine.borrow();
            let calls = engine.list_restorable_calls().take(MAX_COMPLETION_COUNT);
            calls.map(|(marker_id, label)| Completion::new(&marker_id.to_string(), label)).collect()
        };
        vec![
            Command::new(
                kind,
                "context protect",
                "Never shorten or evict a tool or path glob",
                self,
                Self::run_protect,
            ),
            Command::new(kind, "context unprotect", "Remove a protected pattern", self, Self::run_unprotect)
                .with_completions(list_patterns),
            Command::new(kind, "context prune", "Evict old steps now, without a model call", self, Self::run_prune),
            Command::new(kind, "context restore", "Restore one hidden call by id, or all", self, Self::run_restore)
                .with_completions(list_hidden_calls),
        ]
    }

    async fn run_protect(self: Rc<Self>, pattern: String) -> FeatureResult {
        if pattern.is_empty() {
            return Err(CommandError::MissingPattern("protect").into());
        }
        ProtectionRules::compile(std::slice::from_ref(&pattern))?;
        let add_pattern = |patterns: &mut Vec<String>| {
            if !patterns.contains(&pattern) {
                patterns.push(pattern.clone());
            }
        };
        Ok(self.session.edit_list_setting(&CONTEXT_PROTECT, add_pattern).await?)
    }

    async fn run_unprotect(self: Rc<Self>, pattern: String) -> FeatureResult {
        if pattern.is_empty() {
            return Err(CommandError::MissingPattern("unprotect").into());
        }
        if !self.session.settings().context.protect.contains(&pattern) {
            return Err(CommandError::UnknownPattern(pattern).into());
        }
        let remove_pattern = |patterns: &mut Vec<String>| patterns.retain(|existing| *existing != pattern);
        Ok(self.session.edit_list_setting(&CONTEXT_PROTECT, remove_pattern).await?)
    }

    async fn run_prune(self: Rc<Self>, arguments: String) -> FeatureResult {
        if !arguments.is_empty() {
            return Err(CommandError::UnexpectedArguments.into());
        }
        let state = self.prepare_command().await?;
        if !self.has_tool.get() || !state.is_expand_active() {
            return Err(CommandError::ExpandInactive.into());
        }
        if self.refusals.get().is_batch_refused {
            return Err(CommandError::BatchRefused.into());
        }
        let batch = self.engine.borrow().plan_prune(&state.to_context());
        let Some(batch) = batch else {
            self.session.notify(Notice::info("context: nothing to evict; the remaining steps are recent or protected"));
            return Ok(());
        };
        self.save_batch(batch, &state).await
    }

    async fn run_restore(self: Rc<Self>, id: String) -> FeatureResult {
        let state = self.prepare_command().await?;
        let id = Some(id.as_str()).filter(|id| !id.is_empty());
        let batch = self.engine.borrow().plan_restore(id, &state.to_context());
        match batch {
            Ok(batch) => self.save_batch(batch, &state).await?,
            Err(error) => self.session.warn(format!("context: nothing restored: {error}")),
        }
        Ok(())
    }

    async fn prepare_command(&self) -> FeatureResult<RequestState> {
        let capabilities = self.session.capabilities();
        if !capabilities.can_edit_context {
            return Err(CommandError::UnsupportedHost(capabilities.name).into());
        }
        let state = self.prepare_planning().await?;
        // The response to a request in flight would be bound to the context before the edits.
        if state.is_idle() { Ok(state) } else { Err(CommandError::RunInProgress.into()) }
    }

    /// Warns if the context has markers or digests that the model cannot expand.
    pub(crate) fn warn_if_hidden_text_is_unreachable(&self, state: &RequestState) {
        let can_expand = self.has_tool.get() && state.is_expand_active();
        if !can_expand && self.engine.borrow().list_restorable_calls().next().is_some() {
            self.session.warn_once(
                "context: this session has hidden text but no `expand` tool; /optimizer context restore brings it back",
            );
        }
    }
}
