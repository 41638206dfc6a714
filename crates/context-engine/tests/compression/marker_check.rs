use crate::session::{Session, generate_lines};
use serde_json::json;

#[test]
fn blocks_an_argument_that_ends_in_a_marker_with_any_id() {
    let engine = Session::default().engine;
    for marker in ["[hidden #482913: 80 lines]", "[hidden #7]", "[hidden #482913: same as in read app/[id].tsx]"] {
        for (tool, arguments, is_blocked) in [
            ("write", json!({ "path": "a", "content": marker }), true),
            ("write", json!({ "path": "a", "content": format!("fn main() {{\n// {marker}\n") }), true),
            ("edit", json!({ "edits": [{ "oldText": "a", "newText": marker }] }), true),
            ("bash", json!({ "command": format!("rm -rf build… {marker}") }), true),
            ("bash", json!({ "command": format!("cat a… {marker}") }), true),
            ("bash", json!({ "command": format!("cat > a <<'EOF'\n{marker}\nEOF") }), true),
            ("bash", json!({ "command": format!("echo '{marker}' > a") }), true),
            ("mcp__db__execute", json!({ "query": format!("DELETE FROM users… {marker}") }), true),
            ("todo", json!({ "task": marker }), true),
            ("write", json!({ "path": "a.md", "content": format!("A marker such as {marker} is a stub.") }), false),
            ("edit", json!({ "edits": [{ "oldText": marker, "newText": "the real text" }] }), false),
            ("bash", json!({ "command": format!("grep -rF '{marker}' . | sort") }), false),
            ("grep", json!({ "pattern": marker }), false),
            ("expand", json!({ "id": marker }), false),
        ] {
            assert_eq!(engine.find_written_marker(tool, &arguments).is_some(), is_blocked, "{tool} {arguments}");
        }
    }
}

#[test]
fn blocks_an_issued_marker_anywhere_in_written_text() {
    let mut session = Session::default();
    session.run_bash("./run", &generate_lines("a", 900));
    let text = format!("before\n[hidden #{}: 9 lines]\nafter", session.get_marker_id("c0"));
    for (tool, arguments, is_blocked) in [
        ("write", json!({ "path": "a", "content": text }), true),
        ("mcp__github__push_files", json!({ "files": [{ "path": "a", "content": text }] }), true),
        ("exec_command", json!({ "cmd": format!("echo '{text}' | tee a") }), true),
        ("exec_command", json!({ "cmd": format!("grep -F '{text}' a") }), false),
        ("mcp__docs__lookup", json!({ "query": text }), false),
        ("todo", json!({ "task": text }), false),
    ] {
        assert_eq!(session.engine.find_written_marker(tool, &arguments).is_some(), is_blocked, "{tool} {arguments}");
    }
}
