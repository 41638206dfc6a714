//! The feature's state and hooks.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_util::future::{AbortHandle, Aborted, abortable};
use runtime::{Diagnostic, Feature, FeatureResult, Metric, SessionContext, async_trait};
use settings::{Setting, Settings};

use crate::config_loader::ConfigLoader;
use crate::diagnostics;
use crate::generation::{Generator, log_debug_event};
use crate::payloads::{Acceptance, Key, ReleaseEditor, Run, ShowSuggestion, WatchEditor};
use crate::state::{KeyAction, SuggestionState};
use crate::usage::UsageTotals;

/// The next-prompt suggestions of one session.
pub struct SuggestFeature {
    session: SessionContext,
    state: RefCell<SuggestionState>,
    /// Cancels the task of the current suggestion. It is `Some` unless `state` is `Idle`.
    abort_handle: Cell<Option<AbortHandle>>,
    generator: Generator,
}

runtime::protocol! {
    feature SuggestFeature as "suggest";
    hooks {
        "suggest.runSettled": Run => () = handle_run_settled;
        "suggest.key": Key => Option<Acceptance> = handle_key;
        "suggest.dismiss": () => () = handle_dismiss;
    }
    effects {
        WatchEditor => bool;
        ShowSuggestion => ();
        ReleaseEditor => ();
    }
    subscriptions SuggestSubscription {
        Events = "suggest.events";
    }
}

#[async_trait(?Send)]
impl Feature for SuggestFeature {
    async fn restore(self: Rc<Self>) -> FeatureResult {
        self.update_subscription().await;
        let usage = UsageTotals::read_from_branch(&self.session).await?;
        self.generator.usage.replace(usage);
        Ok(())
    }

    async fn on_settings_changed(self: Rc<Self>, _previous: &Settings, _current: &Settings) -> FeatureResult {
        // Saving the default value can override the global file without changing the typed settings.
        self.update_subscription().await;
        Ok(())
    }

    async fn describe_setting(self: Rc<Self>, setting: &'static Setting) -> Option<String> {
        diagnostics::describe_setting(&self.session, setting).await
    }

    async fn resolve_settings(self: Rc<Self>, settings: Settings) -> Settings {
        ConfigLoader::new(&self.session).load_config(&settings).await.settings
    }

    async fn run_diagnostics(self: Rc<Self>) -> Vec<Diagnostic> {
        diagnostics::run_diagnostics(&self.session).await
    }

    fn metrics(&self) -> Vec<Metric> {
        self.generator.usage.borrow().to_metric().into_iter().collect()
    }
}

impl SuggestFeature {
    /// Creates the feature for `session`.
    pub fn new(session: SessionContext) -> Self {
        let generator = Generator::new(session.clone());
        Self { session, state: RefCell::default(), abort_handle: Cell::default(), generator }
    }

    async fn update_subscription(&self) {
        self.dismiss_suggestion();
        let mut loader = ConfigLoader::new(&self.session);
        let is_enabled =
            diagnostics::get_unavailable_reason(&self.session).is_none() && loader.is_enabled_by_user().await;
        loader.emit_warnings();
        self.session.set_subscription(SuggestSubscription::Events, is_enabled);
    }

    /// Starts generating a suggestion in the background, so that Pi never waits for it.
    async fn handle_run_settled(self: Rc<Self>, run: Run) -> FeatureResult {
        self.dismiss_suggestion();
        let (task, abort_handle) = abortable(self.clone().generate_and_show(run));
        self.state.replace(SuggestionState::Pending);
        self.abort_handle.set(Some(abort_handle));
        let session = self.session.clone();
        self.session.spawn(async move {
            if let Err(Aborted) = task.await {
                log_debug_event(&session, "canceled", None);
            }
            Ok(())
        });
        Ok(())
    }

    async fn generate_and_show(self: Rc<Self>, run: Run) {
        match self.generator.generate_suggestion(&run).await {
            Ok(suggestion) => {
                self.session.send(suggestion.clone());
                log_debug_event(&self.session, &format!("shown: {}", suggestion.text), None);
                self.state.replace(SuggestionState::Visible { suggestion, shown_at: self.session.now() });
            }
            Err(error) => {
                self.dismiss_suggestion();
                log_debug_event(&self.session, &error.to_string(), None);
            }
        }
    }

    async fn handle_key(&self, key: Key) -> FeatureResult<Option<Acceptance>> {
        let action = self.state.borrow().resolve_key(key, self.session.now());
        let acceptance = match action {
            KeyAction::Ignore => return Ok(None),
            KeyAction::Dismiss => None,
            KeyAction::Accept(acceptance) => Some(acceptance),
        };
        self.dismiss_suggestion();
        Ok(acceptance)
    }

    async fn handle_dismiss(&self, (): ()) -> FeatureResult {
        self.dismiss_suggestion();
        Ok(())
    }

    /// Removes the suggestion, and cancels its model call if that is in progress.
    fn dismiss_suggestion(&self) {
        self.state.take();
        if let Some(abort_handle) = self.abort_handle.take() {
            abort_handle.abort();
            self.session.send(ReleaseEditor {});
        }
    }
}
