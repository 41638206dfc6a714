use context_engine::OutputKind;
use serde_json::json;

#[test]
fn classifies_calls_by_command_and_tool_name() {
    for (command, kind) in [
        ("npm test 2>&1 | grep -v ok | tail -20", OutputKind::Output),
        ("cat > a.txt <<EOF\nx\nEOF\nmake", OutputKind::Output),
        ("git status", OutputKind::Output),
        ("cd src && rg -n foo | head", OutputKind::Search),
        ("git grep foo", OutputKind::Search),
        ("git -C x diff HEAD~1 | head -100", OutputKind::Diff),
        ("git show HEAD:src/a.rs", OutputKind::File),
        ("make; /bin/cat a.log", OutputKind::File),
        ("for f in *.rs; do sed -n 1,9p $f; done", OutputKind::File),
        ("ls | xargs cat", OutputKind::File),
        ("cat 'unclosed", OutputKind::File),
        ("cat ../AGENTS.md", OutputKind::Instructions),
        ("cat skills/pdf/forms.md", OutputKind::Instructions),
        ("git diff HEAD", OutputKind::Diff),
        ("git log HEAD", OutputKind::Output),
        ("timeout 9 git push origin HEAD", OutputKind::Output),
        ("cargo test diff", OutputKind::Output),
        ("for t in a b; do make $t | tail; done", OutputKind::Output),
        ("kill $(cat pid); make", OutputKind::Output),
        ("git commit -m \"$(cat <<EOF\nx\nEOF\n)\"", OutputKind::Output),
        ("bash -c 'make | tail'", OutputKind::Output),
        ("bash -c 'grep -rn x . | sort'", OutputKind::Search),
        ("python3 -c 'import json; print(json.load(open(\"a\")))'", OutputKind::Output),
        ("python3 - <<EOF\ns = open('a').read().replace('x', 'y')\nprint('done')\nEOF\nmake", OutputKind::Output),
    ] {
        assert_eq!(OutputKind::from_call("bash", &json!({ "command": command })), kind, "{command}");
    }
    for (tool, path, kind) in [
        ("mcp__fs__read_text_file", "a.rs", OutputKind::File),
        ("github_get_file_contents", "a.rs", OutputKind::File),
        ("read", r"C:\pi\skills\pdf\forms.md", OutputKind::Instructions),
        ("AskUserQuestion", "", OutputKind::Instructions),
        ("TodoWrite", "", OutputKind::Todo),
        ("mcp__db__query", "", OutputKind::Output),
    ] {
        assert_eq!(OutputKind::from_call(tool, &json!({ "path": path })), kind, "{tool}");
    }
    for (tool, arguments, kind) in [
        ("str_replace_editor", json!({ "command": "view", "path": "a" }), OutputKind::File),
        ("exec_command", json!({ "cmd": "cat a" }), OutputKind::File),
        ("mcp__box__run_command", json!({ "command": "cat a" }), OutputKind::File),
        ("codemode", json!({ "code": "return tools.read({ path: 'a' })" }), OutputKind::File),
        ("codemode", json!({ "code": "return tools.run_bash({ command: 'make' })" }), OutputKind::Output),
        ("read_multiple_files", json!({ "paths": ["a", "AGENTS.md"] }), OutputKind::Instructions),
    ] {
        assert_eq!(OutputKind::from_call(tool, &arguments), kind, "{tool} {arguments}");
    }
}
