use std::time::Duration;

use runtime::testing::{FakeHost, Response};
use serde_json::json;

use crate::support::{PLAN, call_tool, get_checklist, get_marks, import_checklist, start_with_list};

fn get_widget_lines(host: &FakeHost) -> Vec<String> {
    let widget = *host.get_requests("RenderTodoWidget").last().unwrap();
    widget["lines"].as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap().into()).collect()
}

#[test]
fn resolves_a_number_a_substring_or_a_phase() {
    for (command, expected_marks) in [
        ("todo done 3", "x>x! "),
        ("todo done #2", "xx>! "),
        ("todo drop “links”", "x> !-"),
        ("todo done ship", "x> xx"),
        ("todo block emit: waiting for: review", "x>!! "),
        ("todo block 3 no backend yet", "x>!! "),
        ("todo add - Sign\r\n\r\n2. Announce", "x> !   "),
    ] {
        let mut host = start_with_list(PLAN);
        host.run_command(command);
        assert_eq!(get_marks(&mut host), expected_marks, "{command}");
    }
}

#[test]
fn rejects_an_invalid_reference() {
    let mut host = start_with_list(PLAN);
    assert_eq!(host.run_command("todo done check"), ["\"check\" matches several tasks; use the task number"]);
    assert_eq!(host.run_command("todo done 0"), ["there is no task 0"]);
    assert_eq!(host.run_command("todo rm deploy"), ["no task matches \"deploy\""]);
    assert!(host.run_command("todo init a")[0].starts_with("/todo takes edit, append"));
    for subcommand in ["start", "done", "drop", "rm", "block", "unblock"] {
        for input in ["", "\"\"", ".", ": reason"] {
            host.run_command(&format!("todo {subcommand} {input}"));
        }
    }
    assert_eq!(get_checklist(&mut host), PLAN);
}

#[test]
fn full_text_takes_precedence_over_other_references() {
    let checklist =
        "- Write docs\n- Ship release\n- 2 factor login\n- fix: parser crash\n- fix: lexer crash\n- 404\n- 1";
    for (input, expected_task) in [
        ("2 factor login: waiting for SMS vendor", "2 factor login\n  > waiting for SMS vendor"),
        ("2 factor login no vendor", "2 factor login\n  > no vendor"),
        ("2 factor：no vendor", "2 factor login\n  > no vendor"),
        ("2 waiting for: QA", "Ship release\n  > waiting for: QA"),
        ("2: QA", "Ship release\n  > QA"),
        ("fix: lexer crash: needs repro", "fix: lexer crash\n  > needs repro"),
        ("\"fix: lexer crash\": see: 12", "fix: lexer crash\n  > see: 12"),
        ("fix: lexer: needs repro", "fix: lexer crash\n  > needs repro"),
        ("fix: lexer crash", "fix: lexer crash\n- [ ] 404"),
        ("404: no page", "404\n  > no page"),
        ("1", "1"),
        ("#1 later", "Write docs\n  > later"),
    ] {
        let mut host = start_with_list(checklist);
        host.run_command(&format!("todo block {input}"));
        assert!(get_checklist(&mut host).contains(&format!("- [!] {expected_task}\n")), "{input}");
    }
}

#[test]
fn imports_markdown_variants() {
    let irregular_plan = "\u{feff}# Build\r\n\r\n* [X] Parse \r\n1. [/] Check\u{a0}types\r\n\t+ Emit\r\n- [ ]\r\n---\r\n\
        ### Ship\r\n[!] Tag\r\n> no key\r\n-[] Check links";
    for (checklist, expected) in [
        (irregular_plan, PLAN),
        (&PLAN.replace('\n', "\r"), PLAN),
        ("#12 is flaky\n[docs](a.md)", "- [>] #12 is flaky\n- [ ] [docs](a.md)\n"),
    ] {
        assert_eq!(get_checklist(&mut start_with_list(checklist)), expected);
    }
}

#[test]
fn invalid_import_leaves_the_list_unchanged() {
    let mut host = start_with_list(PLAN);
    assert!(import_checklist(&mut host, "- a\r\n\r\nSome prose.").starts_with("/work/list.md, line 3: not a task"));
    assert_eq!(import_checklist(&mut host, "- a\n- a"), "/work/list.md, line 2: the task \"a\" is a duplicate");
    assert_eq!(import_checklist(&mut host, "# Notes\n"), "/work/list.md has no tasks");
    assert_eq!(host.run_command("todo IMPORT missing.md"), ["/work/missing.md does not exist"]);
    assert_eq!(get_checklist(&mut host), PLAN);
}

#[test]
fn export_overwrites_a_file_only_after_confirmation() {
    let mut host = start_with_list(PLAN);
    host.script_effect("Confirm", |_| Response::ok(false));
    host.files.insert("/work/TODO.md".into(), "# Notes\n".into());
    assert_eq!(host.run_command("todo export"), ["/work/TODO.md exists and was not overwritten; specify another file"]);
    assert_eq!(host.files["/work/TODO.md"], "# Notes\n");
    assert_eq!(host.run_command("todo export 'my plan.md'"), ["todo: written to /work/my plan.md"]);
    assert_eq!(host.files["/work/my plan.md"], PLAN);
    assert_eq!(host.run_subcommand("tasks clear"), ["todo: cleared · 0/0 done"]);
}

#[test]
fn editor_reopens_after_a_parse_error_and_after_a_concurrent_change() {
    let mut host = start_with_list("- Parse\n- Emit");
    let mut edits = ["- [x] Parse\nEmit", "- [x] Parse\n- Emit", "- [x] Parse\n- Emit"].into_iter();
    host.script_effect("OpenTodoEditor", move |_| Response::ok(edits.next()).with_delay(Duration::from_secs(1)));
    let call_id = host.start_hook("command.run", json!({ "command": "todo", "arguments": "edit" }));
    host.advance_time(Duration::from_millis(1500));
    call_tool(&mut host, json!({ "op": "append", "items": ["Link"] }));
    host.wait_for_hook(call_id);

    let dialogs = host.get_requests("OpenTodoEditor");
    assert!(dialogs[1]["title"].as_str().unwrap().starts_with("Not saved: line 2"));
    assert_eq!(dialogs[1]["text"], "- [x] Parse\nEmit");
    assert!(dialogs[2]["title"].as_str().unwrap().starts_with("The model changed"));
    assert_eq!(get_checklist(&mut host), "- [x] Parse\n- [>] Emit\n");
}

#[test]
fn widget_limits_its_row_count() {
    let mut host = start_with_list(PLAN);
    let heading = "Todo 1/5 done, 1 blocked ━━┄┄┄┄┄┄┄┄ Build";
    assert_eq!(get_widget_lines(&host), [heading, "▸ Check types", "○ Emit", "○ Check links", "! Tag (no key)"]);

    let items: Vec<_> = (1..=30).map(|number| number.to_string()).collect();
    call_tool(&mut host, json!({ "op": "init", "items": items }));
    assert_eq!(get_widget_lines(&host)[1..], ["▸ 1", "○ 2", "○ 3", "  27 more: /todo"]);
    host.run_command("todo expand");
    assert_eq!(get_widget_lines(&host)[20..], ["○ 20", "  10 more: /todo"]);
}
