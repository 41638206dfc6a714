//! A branch that passes each tool result through the engine, as a live session does.

use context_engine::expand::OriginalCall;
use context_engine::{DETAILS_KEY, Engine, MarkerId, NewResult};
use serde_json::{Value, json};
use transcript::Entry;

#[derive(Default)]
pub(crate) struct Session {
    pub engine: Engine,
    pub entries: Vec<Entry>,
    call_count: usize,
}

impl Session {
    /// Appends `entry`, given as in a session file but without an id. Its id is `e<index>`.
    pub(crate) fn append_entry(&mut self, mut entry: Value) {
        entry["id"] = format!("e{}", self.entries.len()).into();
        let entry = Entry::from_json(entry);
        self.engine.observe_entry(&entry);
        self.entries.push(entry);
    }

    /// Appends a call with the id `c<index>` and its result. Returns the text that the model receives.
    pub(crate) fn call_tool(&mut self, tool: &str, arguments: Value, output: &str) -> String {
        let call_id = format!("c{}", self.call_count);
        self.call_count += 1;
        let call = json!({ "type": "toolCall", "id": call_id, "name": tool, "arguments": arguments });
        self.append_entry(json!({ "type": "message", "message": { "role": "assistant", "content": [call] } }));

        let is_error = output.contains("exited with code");
        let compressed = self.engine.compress_result(NewResult { call_id: &call_id, text: output, is_error });
        let text = compressed.as_ref().map_or(output, |compressed| &compressed.text).to_owned();
        let message = json!({
            "role": "toolResult",
            "toolCallId": call_id,
            "content": [{ "type": "text", "text": text }],
            "isError": is_error,
            "details": compressed.map(|compressed| json!({ DETAILS_KEY: compressed.record })),
        });
        self.append_entry(json!({ "type": "message", "message": message }));
        text
    }

    pub(crate) fn run_bash(&mut self, command: &str, output: &str) -> String {
        self.call_tool("bash", json!({ "command": command }), output)
    }

    pub(crate) fn read_file(&mut self, path: &str, text: &str) -> String {
        self.call_tool("read", json!({ "path": path }), text)
    }

    pub(crate) fn get_original(&self, call_id: &str) -> OriginalCall {
        let location = self.engine.find_call(call_id).expect("the call exists");
        let get_message = |id: &str| self.entries.iter().find(|entry| entry.id == id).and_then(Entry::message);
        let reply = get_message(&location.call_entry).expect("the call has an entry");
        OriginalCall::new(&location, reply, location.result_entry.as_deref().and_then(get_message))
    }

    pub(crate) fn get_marker_id(&self, call_id: &str) -> MarkerId {
        self.engine.find_call(call_id).expect("the call exists").marker_id
    }
}

/// Generates `line_count` distinct lines of source code that contain `name`.
pub(crate) fn generate_lines(name: &str, line_count: usize) -> String {
    (1..=line_count).map(|number| format!("let {name}_{number} = compute({number}, \"{name}\");\n")).collect()
}

/// Asserts that the `output` of `command` reaches the model as `expected`, in which `ID` is the marker id.
#[track_caller]
pub(crate) fn assert_compressed(command: &str, output: &str, expected: &str) {
    let mut session = Session::default();
    let actual = session.run_bash(command, output);
    assert_eq!(actual.replace(&format!("#{}", session.get_marker_id("c0")), "#ID"), expected, "{command}");
}
