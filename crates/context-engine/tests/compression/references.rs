use crate::session::{Session, generate_lines};
use serde_json::json;

#[test]
fn replaces_an_unchanged_file_except_in_a_retry() {
    let mut session = Session::default();
    let file = generate_lines("a", 40);
    session.read_file("src/a.rs", &file);
    assert!(session.run_bash("cd src && cat a.rs", &file).contains("same as in the earlier read src/a.rs]"));

    let mut session = Session::default();
    session.read_file("src/a.rs", &file);
    let actual = session.read_file("src/a.rs", &file);
    let marker = format!("[hidden #{}: lines 2-39, same as in the earlier read src/a.rs]", session.get_marker_id("c1"));
    assert_eq!(actual, format!("let a_1 = compute(1, \"a\");\n{marker}\nlet a_40 = compute(40, \"a\");\n"));
    assert_eq!(session.read_file("src/a.rs", &file), file);
}

#[test]
fn sends_a_ranged_read_whole() {
    let file = generate_lines("a", 200);
    let head = generate_lines("a", 60);
    for (tool, arguments) in [
        ("read", json!({ "path": "a.rs", "offset": 1, "limit": 60 })),
        ("read", json!({ "path": "a.rs", "limit": 60 })),
        ("mcp__fs__read_file", json!({ "path": "a.rs", "head": 60 })),
        ("bash", json!({ "command": "sed -n 1,60p a.rs" })),
        ("bash", json!({ "command": "cat a.rs | head -60" })),
        ("bash", json!({ "command": "awk 'NR<=60' a.rs" })),
    ] {
        let mut session = Session::default();
        session.read_file("a.rs", &file);
        assert_eq!(session.call_tool(tool, arguments.clone(), &head), head, "{arguments}");
    }
}

#[test]
fn sends_a_changed_file_whole() {
    let file = generate_lines("a", 60);
    let edited = file.replace("a_30 =", "renamed =");
    let appended = format!("{file}// end\n");
    for (tool, arguments, new_text) in [
        ("edit", json!({ "path": "./src/a.rs", "edits": [{ "oldText": "a_30", "newText": "renamed" }] }), &edited),
        ("write", json!({ "path": "/work/src/a.rs", "content": file }), &file),
        ("bash", json!({ "command": "sed -i s/a_30/renamed/ src/a.rs" }), &edited),
        ("bash", json!({ "command": "echo '// end' >> src/a.rs" }), &appended),
        ("bash", json!({ "command": "cargo fmt" }), &edited),
    ] {
        for (read_tool, read_arguments) in
            [("read", json!({ "path": "src/a.rs" })), ("bash", json!({ "command": "cat src/a.rs" }))]
        {
            let mut session = Session::default();
            session.read_file("src/a.rs", &file);
            session.call_tool(tool, arguments.clone(), "Done.");
            assert_eq!(&session.call_tool(read_tool, read_arguments, new_text), new_text, "{arguments}");
        }
    }
}

#[test]
fn refers_to_a_range_when_the_whole_file_is_read() {
    let mut session = Session::default();
    let head = generate_lines("a", 40) + "\n[160 more lines in file. Use offset=41 to continue.]";
    session.call_tool("read", json!({ "path": "a.rs", "limit": 40 }), &head);
    assert!(
        session.read_file("a.rs", &generate_lines("a", 200)).contains("lines 2-39, same as in the earlier read a.rs]")
    );
}

#[test]
fn names_a_source_unambiguously_or_not_at_all() {
    let create_version = |value| format!("{}verify = {value}\n{}", generate_lines("a", 20), generate_lines("b", 20));
    let mut session = Session::default();
    session.read_file("api/src/index.ts", &create_version(true));
    session.read_file("web/src/index.ts", &generate_lines("web", 40));
    let actual = session.read_file("cli/src/copy.ts", &create_version(true));
    assert!(actual.contains("same as in the earlier read api/src/index.ts]"), "{actual}");

    let mut session = Session::default();
    for value in [false, true] {
        session.call_tool("write", json!({ "path": "config.ts", "content": create_version(value) }), "Done.");
    }
    let actual = session.run_bash("./print-config", &create_version(true));
    assert!(actual.contains("same as in the last write config.ts before this one]"), "{actual}");
    let actual = session.run_bash("./print-backup", &create_version(false));
    assert!(actual.contains("verify = false"), "{actual}");
}

#[test]
fn does_not_refer_to_compacted_text() {
    let mut session = Session::default();
    let file = generate_lines("a", 40);
    session.read_file("a.rs", &file);
    session.append_entry(json!({ "type": "compaction", "summary": "summary", "firstKeptEntryId": "e2" }));
    assert_eq!(session.read_file("a.rs", &file), file);
}
