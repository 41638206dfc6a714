//! The handle through which a feature reaches the host and the state that all features share.

use crate::feature::{Feature, Metric, PromptPart};
use crate::host::{HostCapabilities, SessionInfo};
use crate::notice::NoticeHistory;
use crate::protocol::{Effect, EffectError, FeatureResult, HostMessage, Task, decode_payload, encode_payload};
use crate::settings_store::SettingsStore;
use futures_channel::oneshot;
use futures_executor::LocalSpawner;
use futures_util::future::join_all;
use futures_util::task::LocalSpawnExt;
use jiff::Timestamp;
use redact::Redactor;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

/// A reference-counted handle to one session. Clone it into each task.
#[derive(Clone)]
pub struct SessionContext(pub(crate) Rc<SharedState>);

pub(crate) struct SharedState {
    spawner: LocalSpawner,
    now: Cell<Timestamp>,
    last_effect_id: Cell<u32>,
    messages: RefCell<Vec<HostMessage>>,
    pending_effects: RefCell<FxHashMap<u32, oneshot::Sender<Result<Value, EffectError>>>>,
    /// Weak, because each feature holds the session.
    features: OnceCell<Vec<Weak<dyn Feature>>>,
    info: RefCell<Rc<SessionInfo>>,
    redactor: OnceCell<Redactor>,
    pub(crate) settings: SettingsStore,
    pub(crate) notices: NoticeHistory,
    pub(crate) registered_tools: RefCell<FxHashSet<&'static str>>,
    pub(crate) tool_result_subscribers: RefCell<FxHashSet<&'static str>>,
}

impl SessionContext {
    pub(crate) fn new(spawner: LocalSpawner) -> Self {
        Self(Rc::new(SharedState {
            spawner,
            now: Cell::default(),
            last_effect_id: Cell::default(),
            messages: RefCell::default(),
            pending_effects: RefCell::default(),
            features: OnceCell::new(),
            info: RefCell::default(),
            redactor: OnceCell::new(),
            settings: SettingsStore::default(),
            notices: NoticeHistory::default(),
            registered_tools: RefCell::default(),
            tool_result_subscribers: RefCell::default(),
        }))
    }

    /// Returns the time of the latest host event.
    pub fn now(&self) -> Timestamp {
        self.0.now.get()
    }

    /// Returns the properties that are constant throughout the session.
    pub fn info(&self) -> Rc<SessionInfo> {
        self.0.info.borrow().clone()
    }

    /// Returns what the host supports.
    pub fn capabilities(&self) -> &'static HostCapabilities {
        self.info().host.capabilities()
    }

    /// Returns a redactor that also matches the values of the session's secret environment variables.
    pub fn redactor(&self) -> &Redactor {
        self.0.redactor.get_or_init(|| {
            Redactor::from_env(self.info().env.iter().map(|(name, value)| (name.as_str(), value.as_str())))
        })
    }

    /// Asks the host to perform `effect`, and returns its response. Dropping the future cancels the effect.
    pub async fn request<E: Effect>(&self, effect: E) -> Result<E::Response, EffectError> {
        let response = self.request_untyped(E::NAME, encode_payload(effect)).await?;
        decode_payload(E::NAME, response).map_err(|error| EffectError::new(error.to_string()))
    }

    /// Asks the host to perform `effect`, ignoring its result.
    pub fn send<E: Effect>(&self, effect: E) {
        self.send_message(HostMessage::EffectRequest { id: None, name: E::NAME, input: encode_payload(effect) });
    }

    /// Runs `task` in the background. Its error becomes a warning notice.
    pub fn spawn(&self, task: impl Future<Output = FeatureResult> + 'static) {
        let session = self.clone();
        // Spawning fails only after the `Runtime` is dropped, when no task should run.
        let _ = self.0.spawner.spawn_local(async move {
            if let Err(error) = task.await {
                session.warn(error.to_string());
            }
        });
    }

    /// Returns every feature, in registration order.
    pub fn features(&self) -> Vec<Rc<dyn Feature>> {
        self.0.features.get().into_iter().flatten().filter_map(Weak::upgrade).collect()
    }

    /// Returns every feature's part of the system prompt.
    pub fn collect_prompt_parts(&self) -> Vec<PromptPart> {
        self.features().iter().flat_map(|feature| feature.prompt_parts()).collect()
    }

    /// Returns every feature's metrics, each with the name of its feature.
    pub fn collect_metrics(&self) -> Vec<(&'static str, Metric)> {
        let mut metrics = Vec::new();
        for feature in self.features() {
            metrics.extend(feature.metrics().into_iter().map(|metric| (feature.name(), metric)));
        }
        metrics
    }

    /// Runs `start_task` for all features concurrently. A failure becomes a warning and does not stop the others.
    pub(crate) async fn run_for_each_feature<F>(&self, start_task: impl Fn(Rc<dyn Feature>) -> F)
    where
        F: Future<Output = FeatureResult>,
    {
        let results = join_all(self.features().into_iter().map(start_task)).await;
        for error in results.into_iter().filter_map(Result::err) {
            self.warn(error.to_string());
        }
    }

    fn request_untyped(&self, name: &'static str, input: Value) -> Task<Result<Value, EffectError>> {
        let id = self.0.last_effect_id.get().wrapping_add(1);
        self.0.last_effect_id.set(id);
        let (sender, receiver) = oneshot::channel();
        self.0.pending_effects.borrow_mut().insert(id, sender);
        self.send_message(HostMessage::EffectRequest { id: Some(id), name, input });
        let guard = CancelOnDrop { session: self.clone(), id };
        Box::pin(async move {
            let _guard = guard;
            receiver.await.expect("the sender is removed only on completion or by the guard")
        })
    }

    pub(crate) fn complete_effect(&self, id: u32, result: Result<Value, EffectError>) {
        if let Some(sender) = self.0.pending_effects.borrow_mut().remove(&id) {
            let _ = sender.send(result);
        }
    }

    pub(crate) fn set_features(&self, features: &[Rc<dyn Feature>]) {
        self.0.features.get_or_init(|| features.iter().map(Rc::downgrade).collect());
    }

    pub(crate) fn set_info(&self, info: SessionInfo) {
        self.0.info.replace(Rc::new(info));
    }

    pub(crate) fn set_time(&self, now: Timestamp) {
        self.0.now.set(now);
    }

    pub(crate) fn send_message(&self, message: HostMessage) {
        self.0.messages.borrow_mut().push(message);
    }

    pub(crate) fn take_messages(&self) -> Vec<HostMessage> {
        self.0.messages.take()
    }
}

/// Cancels the effect `id` if it is still pending when its future is dropped.
struct CancelOnDrop {
    session: SessionContext,
    id: u32,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        let was_pending = self.session.0.pending_effects.borrow_mut().remove(&self.id).is_some();
        if was_pending {
            self.session.send_message(HostMessage::EffectCancel { id: self.id });
        }
    }
}
