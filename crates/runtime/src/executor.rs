//! The event loop: routes host events to tasks and collects their messages.

use crate::feature::Feature;
use crate::lifecycle::CoreProtocol;
use crate::protocol::{FeatureResult, HostEvent, HostMessage, Protocol, ProtocolError, Task};
use crate::session::SessionContext;
use futures_executor::LocalPool;
use futures_util::future::{AbortHandle, abortable};
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::cell::RefCell;
use std::rc::Rc;

/// Creates a session's features, in the order of their prompt parts, status lines and tool result handlers.
pub type CreateFeatures = fn(&SessionContext) -> Vec<Rc<dyn Feature>>;

/// The features of one session and their tasks.
pub struct Runtime {
    session: SessionContext,
    core: Rc<CoreProtocol>,
    features: Vec<Rc<dyn Feature>>,
    tasks: LocalPool,
    running_hooks: Rc<RefCell<FxHashMap<u32, AbortHandle>>>,
}

impl Runtime {
    /// Creates a runtime whose session has not started.
    pub fn new(create_features: CreateFeatures) -> Self {
        let tasks = LocalPool::new();
        let session = SessionContext::new(tasks.spawner());
        let features = create_features(&session);
        session.set_features(&features);
        let core = Rc::new(CoreProtocol::new(session.clone()));
        Self { session, core, features, tasks, running_hooks: Rc::default() }
    }

    /// Processes `event` at time `now`, and runs every task until it blocks.
    pub fn handle_event(&mut self, event: HostEvent, now: Timestamp) -> Vec<HostMessage> {
        self.session.set_time(now);
        match event {
            HostEvent::HookCall { id, hook, input } => self.spawn_hook(id, self.create_hook_task(hook, input)),
            HostEvent::HookCancel { id } => {
                if let Some(handle) = self.running_hooks.borrow().get(&id) {
                    handle.abort();
                }
            }
            HostEvent::EffectResult { id, result } => self.session.complete_effect(id, result),
        }
        self.tasks.run_until_stalled();
        self.session.take_messages()
    }

    /// Returns the session that the features share.
    pub fn session(&self) -> &SessionContext {
        &self.session
    }

    /// Returns the core protocol, followed by that of each feature.
    pub(crate) fn protocols(&self) -> impl Iterator<Item = Rc<dyn Protocol>> {
        let features = self.features.iter().map(|feature| feature.clone() as Rc<dyn Protocol>);
        std::iter::once(self.core.clone() as Rc<dyn Protocol>).chain(features)
    }

    fn create_hook_task(&self, hook: String, input: Value) -> Task<FeatureResult<Value>> {
        match self.protocols().find(|protocol| protocol.hook_names().contains(&hook.as_str())) {
            Some(protocol) => protocol.call_hook(&hook, input),
            None => Box::pin(async { Err(ProtocolError::UnknownHook(hook).into()) }),
        }
    }

    /// Runs `task` and sends its output as the response to the call `id`.
    pub(crate) fn spawn_hook(&self, id: u32, task: Task<FeatureResult<Value>>) {
        let (task, abort_handle) = abortable(task);
        self.running_hooks.borrow_mut().insert(id, abort_handle);
        let running_hooks = self.running_hooks.clone();
        let session = self.session.clone();
        self.session.spawn(async move {
            let output = match task.await {
                Ok(Ok(output)) => output,
                Ok(Err(error)) => {
                    session.warn(error.to_string());
                    Value::Null
                }
                Err(_aborted) => Value::Null,
            };
            running_hooks.borrow_mut().remove(&id);
            session.send_message(HostMessage::HookResponse { id, output });
            Ok(())
        });
    }
}
