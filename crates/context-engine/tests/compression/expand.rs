use crate::session::{Session, generate_lines};
use context_engine::expand::{ExpandError, FileChange, OriginalCall, Search};
use context_engine::get_original_text;
use serde_json::{Value, json};
use transcript::Block;

fn create_original(tool: &str, arguments: Value, output: &str) -> OriginalCall {
    let mut session = Session::default();
    session.call_tool(tool, arguments, output);
    session.get_original("c0")
}

fn search_call(original: &OriginalCall, pattern: &str) -> String {
    let mut search = Search::new(pattern);
    search.add_call(original);
    search.format_matches(0).unwrap()
}

fn search_output(output: &str, pattern: &str) -> String {
    search_call(&create_original("bash", json!({ "command": "./run" }), output), pattern)
}

fn strip_heading(text: &str) -> &str {
    text.split_once('\n').unwrap().1
}

#[test]
fn lines_selects_from_the_result_unless_it_is_only_a_status() {
    let script = generate_lines("script", 70);
    for (tool, arguments, output, expected) in [
        ("bash", json!({ "command": script }), generate_lines("output", 40), "let output_1 "),
        ("bash", json!({ "command": script }), "a long line ".repeat(4000), "a long line"),
        ("bash", json!({ "command": script }), "ok".into(), "let script_1 "),
        ("write", json!({ "path": "a", "content": script }), "Wrote a".into(), "let script_1 "),
        ("write", json!({ "path": "some/long/path", "content": "one line" }), "Wrote a".into(), "one line"),
    ] {
        let text = create_original(tool, arguments, &output).format_lines("0-1", 0).unwrap();
        assert!(strip_heading(&text).starts_with(expected), "{expected}");
    }
}

#[test]
fn uses_file_line_numbers_for_a_ranged_read() {
    let excerpt: String = generate_lines("a", 139).split_inclusive('\n').skip(99).collect();
    for (tool, arguments) in [
        ("read", json!({ "path": "src/a.rs", "offset": 100, "limit": 40 })),
        ("bash", json!({ "command": "cd src && sed -n '100,139p' a.rs" })),
        ("bash", json!({ "command": "cat src/a.rs | sed -n 100,139p" })),
        ("bash", json!({ "command": "tail -n +100 src/a.rs" })),
    ] {
        let original = create_original(tool, arguments, &excerpt);
        assert!(
            original
                .format_lines("120", 0)
                .unwrap()
                .ends_with("120-120 of 100-139\nlet a_120 = compute(120, \"a\");\n")
        );
        assert!(search_call(&original, "a_120").contains("\n120:let a_120 "));
        let expected = ExpandError::InvalidRange { input: "1-20".into(), first: 100, last: 139 };
        assert_eq!(original.format_lines("1-20", 0), Err(expected));
        assert_eq!(original.get_file_paths(), ["src/a.rs"]);
    }
}

#[test]
fn labels_old_and_new_text_of_an_edit() {
    let edits = json!([{ "oldText": "limit = 1\nend", "newText": "limit = 2\nend" }]);
    let original = create_original("edit", json!({ "path": "a.rs", "edits": edits }), "Done.");
    for text in [original.format_whole(), original.format_lines("1", 0).unwrap(), search_call(&original, "limit")] {
        let text = text.replace("):\n", ")\n");
        assert!(text.contains("(old text, before the edit)\nlimit = 1\n"), "{text}");
        assert!(text.contains("(new text, after the edit)\nlimit = 2\n"), "{text}");
    }
}

#[test]
fn pages_concatenate_to_the_whole_call() {
    for output in [generate_lines("a", 9000), "項x".repeat(100_000), format!("short\n{}\nend", "y".repeat(120_000))] {
        let original = create_original("bash", json!({ "command": "./run" }), &output);
        let mut text = String::new();
        let mut offset = 0;
        loop {
            let page = original.format_whole_page(offset).unwrap();
            assert!(page.len() < 50_500);
            let Some((content, hint)) = strip_heading(&page).rsplit_once("\n[") else {
                text += strip_heading(&page);
                break;
            };
            text += content;
            offset = hint.split_once("offset ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
        }
        assert_eq!(text, format!("command: ./run\nresult:\n{output}"));
        assert!(matches!(original.format_whole_page(10_000_000), Err(ExpandError::InvalidOffset { .. })));
    }
}

#[test]
fn a_page_names_the_line_that_follows_it() {
    let original = create_original("read", json!({ "path": "a" }), &generate_lines("a", 9000));
    for page in [original.format_whole_page(0).unwrap(), original.format_lines("100-", 0).unwrap()] {
        let (content, hint) = page.rsplit_once("\n\n[").unwrap();
        let next_number: usize = hint.split_once("from line ").unwrap().1.split('.').next().unwrap().parse().unwrap();
        assert!(content.ends_with(&format!("compute({}, \"a\");", next_number - 1)), "{hint}");
    }
}

#[test]
fn every_view_warns_about_a_changed_file() {
    let mut original = create_original("read", json!({ "path": "a.rs" }), &generate_lines("a", 20));
    original.add_file_warning("a.rs", FileChange::Modified);
    for text in [original.format_whole(), original.format_lines("3", 0).unwrap(), search_call(&original, "a_3")] {
        assert!(strip_heading(&text).starts_with("[a.rs has changed since this call"), "{text}");
    }
}

#[test]
fn returns_text_that_another_extension_added_after_compression() {
    let mut session = Session::default();
    let output = generate_lines("a", 900);
    let compressed = session.run_bash("./run", &output);
    let mut result = session.entries[1].message().unwrap().clone();
    result.content.push(Block::Text("lint: 2 warnings".into()));
    assert_eq!(get_original_text(&result), format!("{output}\nlint: 2 warnings"));
    result.content = vec![Block::Text(format!("lint: 2 warnings\n{compressed}"))];
    let text = get_original_text(&result);
    assert!(text.starts_with(&output) && text.contains("lint: 2 warnings"));
}

#[test]
fn grep_matches_text_as_the_model_received_it() {
    for (line, pattern) in [
        ("\x1b[32mPASS\x1b[0m \x1b[2msrc/\x1b[0ma.ts", "PASS src/a.ts"),
        ("see \x1b]8;;http://a\x07the link\x1b]8;;\x07 here", "see the link here"),
        ("  \"id\": 5,", "\"id\":5"),
        ("fn main() {", "fn main() {\n    run();"),
        ("连接失败", "連接失敗"),
        ("匯出報表", "汇出报表"),
        ("Ошибка: Échec", "ошибка: échec"),
    ] {
        assert!(search_output(&format!("first\n{line}\n"), pattern).ends_with(&format!("\n2:{line}\n")), "{pattern}");
    }
}

#[test]
fn grep_shows_each_match_in_a_long_line_and_reports_its_limits() {
    let create_line = |count| (0..count).map(|number| format!("{}key{number};", "項".repeat(400))).collect::<String>();
    let matches = search_output(&create_line(4), "key");
    assert!((0..4).all(|number| matches.contains(&format!("key{number};"))) && matches.len() < 4000, "{matches}");
    assert!(search_output(&create_line(40), "key").ends_with("(more matches in this line)…\n"));
    let matches = search_output(&format!("{}\n", create_line(9)).repeat(90), "key");
    assert!(matches.len() < 50_500 && matches.ends_with("not shown; narrow the search."));
}
