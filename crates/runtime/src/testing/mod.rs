//! A host for tests, with an in-memory file system and branch, a simulated clock, and scripted effects.

mod branch;
mod file_system;

use crate::executor::{CreateFeatures, Runtime};
use crate::host::SessionInfo;
use crate::protocol::{EffectError, FeatureResult, HostEvent, HostMessage, encode_payload};
use crate::session::SessionContext;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// The path of the global settings file in [`FakeHost::files`].
pub const SETTINGS_PATH: &str = "/agent/ext_settings.json";

/// The scripted outcome of one effect.
pub struct Response {
    result: Result<Value, EffectError>,
    delay: Duration,
}

impl Response {
    /// Succeeds immediately with `value`.
    pub fn ok(value: impl Serialize) -> Self {
        Self { result: Ok(encode_payload(value)), delay: Duration::ZERO }
    }

    /// Fails immediately with `error`.
    pub fn error(error: EffectError) -> Self {
        Self { result: Err(error), delay: Duration::ZERO }
    }

    /// Completes only after `delay`.
    pub fn with_delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

type Script = Box<dyn FnMut(&Value) -> Response>;

/// Drives a [`Runtime`] as the extension does. It panics if a task awaits an effect that has no script.
pub struct FakeHost {
    /// The input of `session.start`.
    pub info: SessionInfo,
    /// The simulated time.
    pub now: Timestamp,
    /// The text of each file by path.
    pub files: BTreeMap<String, String>,
    /// The locked paths.
    pub locks: BTreeSet<String>,
    /// The entries of the branch, in Pi's format.
    pub branch: Vec<Value>,
    /// The names of the enabled subscriptions.
    pub subscriptions: BTreeSet<String>,
    /// The name and input of every requested effect.
    pub requests: Vec<(&'static str, Value)>,
    /// The number of effects that were canceled.
    pub canceled_effect_count: usize,
    create_features: CreateFeatures,
    runtime: Runtime,
    checkpoints: BTreeMap<String, Value>,
    scripts: BTreeMap<&'static str, Script>,
    /// Keyed by completion time and effect id.
    pending_results: BTreeMap<(Timestamp, u32), Result<Value, EffectError>>,
    hook_outputs: BTreeMap<u32, Value>,
    last_call_id: u32,
}

impl FakeHost {
    /// Creates a host whose global file holds `settings`. The session has not started.
    pub fn new(create_features: CreateFeatures, settings: Value) -> Self {
        let now = Timestamp::constant(1_800_000_000, 0);
        let info = SessionInfo {
            agent_directory: "/agent".into(),
            home_directory: "/home".into(),
            cwd: "/work".into(),
            session_id: "s1".into(),
            session_file: Some("/sessions/s1.jsonl".into()),
            session_directory: "/sessions".into(),
            is_project_trusted: true,
            can_append_usage: true,
            process_start_ms: now.as_millisecond(),
            ..SessionInfo::default()
        };
        Self {
            info,
            now,
            files: BTreeMap::from([(SETTINGS_PATH.to_owned(), settings.to_string())]),
            locks: BTreeSet::new(),
            branch: Vec::new(),
            subscriptions: BTreeSet::new(),
            requests: Vec::new(),
            canceled_effect_count: 0,
            create_features,
            runtime: Runtime::new(create_features),
            checkpoints: BTreeMap::new(),
            scripts: BTreeMap::new(),
            pending_results: BTreeMap::new(),
            hook_outputs: BTreeMap::new(),
            last_call_id: 0,
        }
    }

    /// Creates a host and starts its session.
    pub fn new_started(create_features: CreateFeatures, settings: Value) -> Self {
        let mut host = Self::new(create_features, settings);
        host.start_session();
        host
    }

    /// Starts a new runtime, as a resume does. Files and the branch persist.
    pub fn start_session(&mut self) {
        self.checkpoints.clear();
        self.simulate_trap();
    }

    /// Starts a new runtime that keeps the checkpoints, as recovery from a trap does.
    pub fn simulate_trap(&mut self) {
        self.runtime = Runtime::new(self.create_features);
        self.pending_results.clear();
        self.locks.clear();
        self.call_hook("session.start", self.info.clone());
    }

    /// Returns the session of the current runtime.
    pub fn session(&self) -> SessionContext {
        self.runtime.session().clone()
    }

    /// Makes `script` respond to every later request for `effect`. Panics if no protocol declares `effect`.
    pub fn script_effect(&mut self, effect: &'static str, script: impl FnMut(&Value) -> Response + 'static) {
        self.assert_effect_is_declared(effect);
        self.scripts.insert(effect, Box::new(script));
    }

    /// Removes the script of `effect`.
    pub fn remove_script(&mut self, effect: &str) {
        self.scripts.remove(effect);
    }

    /// Calls `hook`, and advances the clock until it returns.
    pub fn call_hook(&mut self, hook: &str, input: impl Serialize) -> Value {
        let call_id = self.start_hook(hook, input);
        self.wait_for_hook(call_id)
    }

    /// Calls `hook` without waiting, and returns the id of the call.
    pub fn start_hook(&mut self, hook: &str, input: impl Serialize) -> u32 {
        self.last_call_id += 1;
        self.send_event(HostEvent::HookCall { id: self.last_call_id, hook: hook.into(), input: encode_payload(input) });
        self.last_call_id
    }

    /// Cancels the call `call_id`, as aborting a tool does.
    pub fn cancel_hook(&mut self, call_id: u32) {
        self.send_event(HostEvent::HookCancel { id: call_id });
    }

    /// Advances the clock until the call `call_id` returns, and returns its output.
    pub fn wait_for_hook(&mut self, call_id: u32) -> Value {
        loop {
            if let Some(output) = self.hook_outputs.remove(&call_id) {
                return output;
            }
            assert!(self.complete_next_effect(Timestamp::MAX), "call {call_id} is blocked with no pending effect");
        }
    }

    /// Runs a slash command such as `"rtk on"`, and returns the summaries of the notices that it added.
    pub fn run_command(&mut self, line: &str) -> Vec<String> {
        let (command, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let notice_count = self.notices().len();
        self.call_hook("command.run", json!({ "command": command, "arguments": arguments }));
        self.list_summaries().split_off(notice_count)
    }

    /// Runs `/optimizer {line}` for a subcommand, and returns the summaries of the notices that it added.
    pub fn run_subcommand(&mut self, line: &str) -> Vec<String> {
        let (command, arguments) = self.session().find_subcommand(line).expect("`line` starts with a subcommand");
        self.run_task(command.run(arguments))
    }

    /// Saves the setting `name` as `/optimizer {name} {input}` does, and returns the summaries of the new notices.
    pub fn save_setting(&mut self, name: &str, input: &str) -> Vec<String> {
        let setting = settings::schema::find_setting(name).expect("`name` is a setting");
        let session = self.session();
        let input = input.to_owned();
        self.run_task(async move { Ok(session.save_setting(setting, &input).await?) })
    }

    /// Runs `task` to completion, and returns the summaries of the notices that it added.
    pub fn run_task(&mut self, task: impl Future<Output = FeatureResult> + 'static) -> Vec<String> {
        let notice_count = self.notices().len();
        self.last_call_id += 1;
        self.runtime.spawn_hook(self.last_call_id, Box::pin(async { task.await.map(|()| Value::Null) }));
        // Call ids start at 1, so this event only polls the executor.
        self.send_event(HostEvent::HookCancel { id: 0 });
        self.wait_for_hook(self.last_call_id);
        self.list_summaries().split_off(notice_count)
    }

    /// Runs background tasks for `duration`.
    pub fn advance_time(&mut self, duration: Duration) {
        let deadline = self.now + duration;
        while self.complete_next_effect(deadline) {}
        self.now = deadline;
    }

    /// Returns the input of every request for `effect` so far.
    pub fn get_requests(&self, effect: &str) -> Vec<&Value> {
        self.assert_effect_is_declared(effect);
        self.requests.iter().filter(|(name, _)| *name == effect).map(|(_, input)| input).collect()
    }

    fn assert_effect_is_declared(&self, effect: &str) {
        let is_declared = self.runtime.protocols().any(|protocol| protocol.effect_names().contains(&effect));
        assert!(is_declared, "no protocol declares the effect `{effect}`");
    }

    /// Completes the earliest pending effect. Returns false if none is due by `deadline`.
    fn complete_next_effect(&mut self, deadline: Timestamp) -> bool {
        let Some(entry) = self.pending_results.first_entry().filter(|entry| entry.key().0 <= deadline) else {
            return false;
        };
        let ((completion_time, id), result) = entry.remove_entry();
        self.now = self.now.max(completion_time);
        self.send_event(HostEvent::EffectResult { id, result });
        true
    }

    fn send_event(&mut self, event: HostEvent) {
        for message in self.runtime.handle_event(event, self.now) {
            match message {
                HostMessage::EffectRequest { id, name, input } => {
                    let response = self.perform_effect(name, &input);
                    if let Some(id) = id {
                        let response = response.unwrap_or_else(|| panic!("the awaited effect `{name}` has no script"));
                        self.pending_results.insert((self.now + response.delay, id), response.result);
                    }
                    self.requests.push((name, input));
                }
                HostMessage::EffectCancel { id } => {
                    self.pending_results.retain(|(_, pending_id), _| *pending_id != id);
                    self.canceled_effect_count += 1;
                }
                HostMessage::HookResponse { id, output } => {
                    self.hook_outputs.insert(id, output);
                }
            }
        }
    }

    /// Returns `None` for an effect that has neither a script nor a built-in implementation.
    fn perform_effect(&mut self, effect: &str, input: &Value) -> Option<Response> {
        if let Some(script) = self.scripts.get_mut(effect) {
            return Some(script(input));
        }
        let output = match effect {
            "Sleep" => return Some(Response::ok(()).with_delay(Duration::from_millis(input["durationMs"].as_u64()?))),
            "FindToolOwner" | "SetTool" | "FindModel" => Value::Null,
            "IsDebugLogEnabled" => json!(true),
            "LoadCheckpoint" => json!(self.checkpoints.get(input["key"].as_str()?)),
            "SaveCheckpoint" => {
                self.checkpoints.insert(input["key"].as_str()?.into(), input["value"].clone());
                Value::Null
            }
            "SetSubscription" => {
                let name = input["name"].as_str()?;
                self.subscriptions.remove(name);
                if input["isEnabled"] == true {
                    self.subscriptions.insert(name.into());
                }
                Value::Null
            }
            _ => self.perform_branch_effect(effect, input).or_else(|| self.perform_file_effect(effect, input))?,
        };
        Some(Response::ok(output))
    }
}
