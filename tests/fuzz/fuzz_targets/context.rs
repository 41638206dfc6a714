//! Checks that `expand` returns compressed text exactly, and that a call containing a marker is blocked.
//!
//! The input is a sequence of calls separated by `\f`. The first line of a call is its command or `read PATH`, and the
//! remainder is its output. `\v` repeats the preceding output eight times, so that short inputs are compressible.
#![no_main]

use context_engine::expand::Search;
use serde_json::json;

#[allow(dead_code, reason = "the tests use more of the module")]
#[path = "../../../crates/context-engine/tests/compression/session.rs"]
mod session;

const MAX_CALL_COUNT: usize = 12;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut session = session::Session::default();
    for (index, call) in input.split('\x0c').take(MAX_CALL_COUNT).enumerate() {
        let (command, output) = call.split_once('\n').unwrap_or((call, ""));
        let output = output.splitn(3, '\x0b').fold(String::new(), |prefix, part| prefix.repeat(8) + part);
        let compressed = match command.strip_prefix("read ") {
            Some(path) => session.read_file(path, &output),
            None => session.run_bash(command, &output),
        };
        session.engine.find_written_marker("bash", &json!({ "command": call }));

        let original = session.get_original(&format!("c{index}"));
        assert!(original.format_whole().ends_with(&output));
        if compressed.contains("[hidden #") && !input.contains("[hidden #") {
            let arguments = json!({ "path": "a", "content": compressed });
            assert!(session.engine.find_written_marker("write", &arguments).is_some(), "{compressed:?} is not blocked");
        }
        let mut search = Search::new(output.lines().next().unwrap_or_default());
        search.add_call(&original);
        let _ = search.add_lines(&original, command);
        assert!(search.format_matches(0).is_ok_and(|matches| !matches.is_empty()));
        let _ = original.format_lines(command, call.len());
    }
});
