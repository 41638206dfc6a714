//! What a digest says, and what is never evicted.

use crate::session::{ScriptedCall, Session, create_source};
use context_engine::{NOTICE_TYPE, ProtectionRules};
use prompts::context::DIGEST_CARRIER_LABEL;
use serde_json::{Value, json};
use transcript::{Block, EntryKind};

/// Evicts one call and checks its digest line, without the id.
#[track_caller]
fn check_line(tool: &'static str, arguments: Value, output: &str, expected: &str) {
    let mut session = Session::without_automatic_eviction();
    session.call_tool(tool, arguments, output);
    session.read_files(8);
    session.run_prune();
    let marker_id = session.engine.find_call("c0_0").unwrap().marker_id;
    let digest = session.list_digests()[0].replace(DIGEST_CARRIER_LABEL, "");
    assert_eq!(digest.lines().nth(1).unwrap(), format!("#{marker_id} {expected}"));
}

#[test]
fn describes_file_access() {
    let source = create_source("a", 40);
    check_line("read", json!({ "path": "src/a.rs" }), &source, "read src/a.rs: 40 lines");
    check_line("read", json!({ "path": "a.rs", "offset": 10, "limit": 40 }), &source, "read a.rs:10-49");
    check_line("write", json!({ "path": "a.rs", "content": source }), "Wrote a.rs", "write a.rs: 40 lines");
    let edits = json!([{ "oldText": "fn a() {\n  old();\n}", "newText": "fn a() {\n  first();\n  second();\n}" }]);
    check_line("edit", json!({ "path": "a.rs", "edits": edits }), "Done.", "edit a.rs: +2 -1 at `first();`");
    let matches = "src/lexer.rs:1: let trailing_comma = parse_next_token(input);\n".repeat(3);
    let arguments = json!({ "pattern": "comma", "path": "src" });
    check_line("grep", arguments, &matches, "grep \"comma\" in src: 3 lines (mentions lexer.rs)");
}

#[test]
fn keeps_short_results_and_omits_a_leading_cd() {
    let arguments = json!({ "command": "cd /work && git commit -am Lex" });
    let expected = "bash `git commit -am Lex` in /work: [main 602c11e] Lex | 1 file changed";
    check_line("bash", arguments, "[main 602c11e] Lex\n 1 file changed\n", expected);
    check_line("tracker", json!({ "title": "Fix it" }), "Created ENT-9", "tracker title=\"Fix it\": Created ENT-9");
}

#[test]
fn shows_each_segment_of_a_long_command() {
    let directory = "/home/user/projects/example/internal/parser";
    let command =
        format!("ROOT=$(git rev-parse --show-toplevel) && gofmt -w {directory}/lexer.go && go test {directory}");
    let expected = "bash `… && gofmt -w …/parser/lexer.go && go test …/internal/parser`: ok";
    check_line("bash", json!({ "command": command }), "ok", expected);
}

#[test]
fn keeps_the_cause_of_a_failure() {
    let passing: String = (0..20).map(|index| format!("test case_{index} ... ok\n")).collect();
    let output = format!("{passing}assertion failed: comma\nleft: Eof\n{passing}1 of 41\n");
    let cause = "… assertion failed: comma | left: Eof … 1 of 41";
    let failed_output = format!("{output}\nCommand exited with code 101");
    check_line(
        "bash",
        json!({ "command": "make" }),
        &failed_output,
        &format!("bash `make` FAILED (exit 101): {cause}"),
    );
    let piped_output = format!("{passing}error: cannot find x\n");
    check_line(
        "bash",
        json!({ "command": "make | tee" }),
        &piped_output,
        "bash `make | tee`: 21 lines, excerpt: … error: cannot find x",
    );
}

#[test]
fn quotes_an_error_that_a_pipe_hides() {
    let passing: String = (0..20).map(|index| format!("ok package_{index}\n")).collect();
    let expected = "bash `go test | tail -30`: 21 lines, excerpt: FAIL lexer … ok package_19";
    check_line("bash", json!({ "command": "go test | tail -30" }), &format!("FAIL lexer\n{passing}"), expected);
}

#[test]
fn lists_only_file_names_and_counts_the_lines_before_compression() {
    let text = format!("See pkg.go.dev, https://example.com/index.html and setup.py.\n{}", create_source("a", 20));
    check_line("read", json!({ "path": "README" }), &text, "read README: 21 lines (mentions setup.py)");
    let listing: String = (0..2000).map(|index| format!("entry {index}\n")).collect();
    check_line("bash", json!({ "command": "ls" }), &listing, "bash `ls`: 2000 lines");
}

#[test]
fn keeps_the_users_words_in_a_rejection() {
    let output = format!("The user rejected this call and said: {}", "put this in the PR instead. ".repeat(20).trim());
    let arguments = json!({ "path": "notes.md", "content": create_source("a", 40) });
    check_line("write", arguments, &output, &format!("write notes.md REJECTED: {output}"));
}

#[test]
fn quotes_the_assistant_and_marks_edited_files() {
    let mut session = Session::without_automatic_eviction();
    session.call_tool("read", json!({ "path": "a.rs" }), &create_source("a", 40));
    let arguments = json!({ "path": "a.rs", "oldText": "let a_1", "newText": "let renamed" });
    session.run_step("The name is wrong.", vec![ScriptedCall("edit", arguments, "Done.".into())]);
    session.read_files(8);
    session.run_prune();
    assert!(session.list_digests()[0].contains("read a.rs: 40 lines (edited since)\nYou said: The name is wrong.\n#"));
    assert!(session.engine.is_file_changed(&session.engine.find_call("c0_0").unwrap()));
}

#[test]
fn keeps_instructions_the_current_todo_list_and_files_in_use() {
    let mut session = Session::without_automatic_eviction();
    session.call_tool("read", json!({ "path": "AGENTS.md" }), &create_source("instructions", 40));
    session.call_tool("todo", json!({ "op": "init" }), &create_source("old_list", 40));
    session.call_tool("todo", json!({ "op": "done" }), &create_source("new_list", 40));
    let read = |name: &str| ScriptedCall("read", json!({ "path": name }), create_source(name, 40));
    session.run_step("", vec![read("unused"), read("used")]);
    session.read_files(8);
    session.call_tool("edit", json!({ "path": "used", "oldText": "a", "newText": "b" }), "Done.");
    session.run_prune();
    let context = session.get_context_text();
    for (name, is_expected) in
        [("instructions", true), ("old_list", false), ("new_list", true), ("unused", false), ("used", true)]
    {
        assert_eq!(context.contains(&create_source(name, 40)), is_expected, "{name}");
    }
}

#[test]
fn keeps_protected_tools_and_paths() {
    let mut session = Session::without_automatic_eviction();
    session.protection = ProtectionRules::compile(&["mcp__*".into(), "docs/*.md".into(), "spec".into()]).unwrap();
    let calls = [
        ("mcp__tracker", json!({}), true),
        ("read", json!({ "path": "/work/docs/a.md" }), true),
        ("read", json!({ "path": "docs/old/a.md" }), false),
        ("read", json!({ "path": "spec/deep/a.txt" }), true),
        ("bash", json!({ "command": "cat docs/b.md" }), true),
    ];
    for (index, (tool, arguments, _)) in calls.iter().enumerate() {
        session.call_tool(tool, arguments.clone(), &create_source(&format!("text{index}"), 40));
    }
    session.read_files(8);
    session.run_prune();
    for (index, (_, arguments, is_expected)) in calls.iter().enumerate() {
        assert_eq!(session.get_context_text().contains(&format!("text{index}_20")), *is_expected, "{arguments}");
    }
    let error = ProtectionRules::compile(&["a[".into()]).unwrap_err();
    assert!(error.to_string().starts_with("invalid pattern `a[`"));
}

#[test]
fn never_overwrites_another_extensions_edit() {
    let mut session = Session::without_automatic_eviction();
    session.read_files(10);
    let target = session.engine.find_call("c1_0").unwrap().result_entry.unwrap();
    session.append_entry(EntryKind::ContextEdit { target, content: Some(vec![Block::Text("[masked]".into())]) });
    session.run_prune();
    session.run_restore(None);
    assert!(session.get_context_text().contains("[masked]"));
    assert!(!session.get_context_text().contains("file1_20"));
}

#[test]
fn replaces_and_restores_the_stubs_of_version_0_1_0() {
    let mut session = Session::without_automatic_eviction();
    session.call_tool("write", json!({ "path": "a.rs", "content": create_source("a", 40) }), "Done.");
    session.read_files(10);
    let original_messages = session.project_messages();
    let call_entry = session.engine.find_call("c0_0").unwrap().call_entry;
    let result_entry = session.engine.find_call("c1_0").unwrap().result_entry.unwrap();
    let data = json!({ "details": { "retired": format!("{call_entry} {result_entry}") } });
    session.append_entry(EntryKind::Custom { custom_type: NOTICE_TYPE.into(), data });
    let arguments = json!({ "path": "a.rs", "content": "[hidden #123456: 40 lines]" });
    let call = Block::ToolCall { id: "c0_0".into(), name: "write".into(), arguments };
    session.append_entry(EntryKind::ContextEdit { target: call_entry, content: Some(vec![call]) });
    let stub = Block::Text("[hidden #654321: 80 lines]".into());
    session.append_entry(EntryKind::ContextEdit { target: result_entry, content: Some(vec![stub]) });
    assert_eq!(session.engine.list_hidden_calls().count(), 2);

    session.run_prune();
    assert!(!format!("{:?}", session.project_messages()).contains("[hidden #"));
    assert!(session.list_digests()[0].contains("write a.rs: 40 lines"));
    session.run_restore(None);
    assert_eq!(session.project_messages(), original_messages);
}

#[test]
fn keeps_a_file_in_use_however_it_was_read() {
    let reads = [
        ("read", json!({ "path": "/work/src/a.rs" })),
        ("read", json!({ "path": "./src/a.rs" })),
        ("bash", json!({ "command": "cat src/a.rs" })),
    ];
    for (tool, arguments) in reads {
        let mut session = Session::without_automatic_eviction();
        session.call_tool(tool, arguments.clone(), &create_source("used", 40));
        session.call_tool("read", json!({ "path": "/work/lib/a.rs" }), &create_source("other", 40));
        session.read_files(8);
        session.call_tool("edit", json!({ "path": "src/a.rs", "oldText": "a", "newText": "b" }), "Done.");
        session.run_prune();
        assert!(session.get_context_text().contains(&create_source("used", 40)), "{arguments}");
        assert!(!session.get_context_text().contains(&create_source("other", 40)), "{arguments}");
    }
}
