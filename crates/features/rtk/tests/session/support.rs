//! A fake host with a scripted rtk binary.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use rtk::RtkFeature;
use runtime::testing::{FakeHost, Response};
use runtime::{Feature, ResultBlock, SessionContext, ToolResult};
use serde_json::{Value, json};

/// The behavior of the scripted rtk.
pub(crate) struct FakeRtk {
    pub version_output: &'static str,
    pub latency: Duration,
    pub rewrite_exit_code: i64,
    pub prints_rewrite: bool,
    pub total_commands: u64,
    pub total_saved: u64,
}

impl FakeRtk {
    fn create_response(&self, arguments: &Value) -> Response {
        let (exit_code, stdout) = match arguments[0].as_str() {
            Some("rewrite") if self.prints_rewrite => {
                (self.rewrite_exit_code, format!("rtk {}", arguments[2].as_str().unwrap()))
            }
            Some("rewrite") => (self.rewrite_exit_code, String::new()),
            Some("gain") => {
                let summary = json!({
                    "total_commands": self.total_commands, "total_input": 1, "total_output": 1, "total_saved": self.total_saved
                });
                (0, json!({ "summary": summary }).to_string())
            }
            _ => (0, self.version_output.to_owned()),
        };
        Response::ok(json!({ "exitCode": exit_code, "stdout": stdout, "stderr": "" })).with_delay(self.latency)
    }
}

pub(crate) struct Fixture {
    pub host: FakeHost,
    pub rtk: Rc<RefCell<FakeRtk>>,
}

fn create_features(session: &SessionContext) -> Vec<Rc<dyn Feature>> {
    vec![Rc::new(RtkFeature::new(session.clone()))]
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let mut host = FakeHost::new(create_features, json!({ "rtk": { "enabled": true } }));
        for program in ["rtk", "git", "ls", "cargo", "pytest"] {
            host.files.insert(format!("/bin/{program}"), String::new());
        }
        let rtk = Rc::new(RefCell::new(FakeRtk {
            version_output: "rtk 1.1.0",
            latency: Duration::from_millis(30),
            rewrite_exit_code: 3,
            prints_rewrite: true,
            total_commands: 10,
            total_saved: 1000,
        }));
        let shared_rtk = rtk.clone();
        host.script_effect("SpawnProcess", move |spawn| shared_rtk.borrow().create_response(&spawn["args"]));
        let mut fixture = Self { host, rtk };
        fixture.set_search_path(".:/bin");
        fixture
    }

    pub(crate) fn new_started() -> Self {
        let mut fixture = Self::new();
        fixture.host.start_session();
        fixture.run_background_tasks();
        fixture
    }

    pub(crate) fn set_search_path(&mut self, search_path: &'static str) {
        self.host.script_effect("ReadShellConfig", move |_| {
            Response::ok(json!({ "commandPrefix": "", "searchPath": search_path, "isBuiltinTool": true }))
        });
    }

    pub(crate) fn run_background_tasks(&mut self) {
        self.host.advance_time(Duration::from_millis(100));
    }

    /// Starts a bash call with the arguments `input`, and returns the rewritten command or null.
    pub(crate) fn start_call(&mut self, input: Value) -> Value {
        self.host.call_hook("rtk.toolStart", json!({ "callId": "c", "command": input["command"] }));
        self.host.call_hook("rtk.toolCall", json!({ "callId": "c", "isNested": false, "input": input }))
    }

    pub(crate) fn rewrite_command(&mut self, command: &str) -> Value {
        self.start_call(json!({ "command": command }))
    }

    /// Reports the result of `executed_command`, and returns the appended note.
    pub(crate) fn finish_call(&mut self, executed_command: &str, output: &str, is_error: bool) -> String {
        let result = ToolResult {
            call_id: "c".into(),
            tool_name: "bash".into(),
            input: json!({ "command": executed_command }),
            content: vec![ResultBlock::Text { text: output.into() }],
            is_error,
            ..ToolResult::default()
        };
        self.host.call_hook("tool.result", result)["content"][1]["text"].as_str().unwrap_or_default().to_owned()
    }

    /// Rewrites `command`, reports its result, and returns the appended note.
    pub(crate) fn run_call(&mut self, command: &str, output: &str, is_error: bool) -> String {
        let rewritten = self.rewrite_command(command);
        self.finish_call(rewritten.as_str().unwrap(), output, is_error)
    }

    pub(crate) fn count_rewrite_requests(&self) -> usize {
        self.host.get_requests("SpawnProcess").iter().filter(|spawn| spawn["args"][0] == "rewrite").count()
    }
}
