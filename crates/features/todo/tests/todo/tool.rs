use serde_json::{Value, json};

use crate::support::{PLAN, call_tool, get_checklist, get_marks, import_checklist, start_with_list};

#[test]
fn schema_equals_the_released_schema() {
    let released_schema = include_str!("../data/released-schema.json");
    let released_schema: Value = serde_json::from_str(released_schema).unwrap();
    let host = start_with_list(PLAN);
    assert_eq!(host.get_requests("SetTool")[0]["parameters"], released_schema);
}

#[test]
fn applies_each_operation() {
    for (arguments, expected_marks) in [
        (json!({ "op": "init", "items": ["a", "b"] }), "> "),
        (json!({ "op": "init", "list": [{ "phase": "P", "items": ["a"] }, { "phase": "Q", "items": ["b"] }] }), "> "),
        (json!({ "op": "view" }), "x> ! "),
        (json!({ "op": "start", "task": "Check links" }), "x  !>"),
        (json!({ "op": "start", "task": "Parse" }), ">  ! "),
        (json!({ "op": "start", "phase": "Ship" }), "x  !>"),
        (json!({ "op": "done", "task": " check  TYPES." }), "xx>! "),
        (json!({ "op": "done", "task": "Emit", "phase": "Build", "items": [], "list": null }), "x>x! "),
        (json!({ "op": "done", "items": ["Emit", "Check types"] }), "xxx!>"),
        (json!({ "op": "done", "phase": "build" }), "xxx!>"),
        (json!({ "op": "drop", "phase": "Build" }), "x--!>"),
        (json!({ "op": "rm", "task": "Check types" }), "x>! "),
        (json!({ "op": "rm", "items": ["Emit", "Parse", "Emit"] }), ">! "),
        (json!({ "op": "rm", "phase": "Build" }), "!>"),
        (json!({ "op": "block", "phase": "Build", "reason": "CI is down" }), "x!!!>"),
        (json!({ "op": "unblock", "task": "Tag" }), "x>   "),
        (json!({ "op": "append", "phase": "Build", "items": ["Link"] }), "x>  ! "),
        (json!({ "op": "append", "task": "Announce" }), "x> !  "),
    ] {
        let mut host = start_with_list(PLAN);
        assert_eq!(call_tool(&mut host, arguments.clone())["isError"], false, "{arguments}");
        assert_eq!(get_marks(&mut host), expected_marks, "{arguments}");
    }
}

#[test]
fn rejects_an_operation_without_a_target() {
    let mut host = start_with_list(PLAN);
    for op in ["init", "append", "start", "done", "drop", "rm", "block", "unblock"] {
        let empty_fields = json!({ "op": op, "task": " ", "phase": "", "items": [""], "list": [] });
        for arguments in [json!({ "op": op }), empty_fields] {
            let output = call_tool(&mut host, arguments);
            assert!(output["text"].as_str().unwrap().starts_with(&format!("Nothing changed: {op} needs ")));
        }
    }
    assert_eq!(get_checklist(&mut host), PLAN);
}

#[test]
fn error_contains_the_cause_and_the_unchanged_list() {
    let mut host = start_with_list(PLAN);
    let too_many_items: Vec<_> = (0..501).map(|number| number.to_string()).collect();
    for (arguments, cause) in [
        (json!({ "op": "done", "task": "Check" }), "no task has the text \"Check\""),
        (json!({ "op": "done", "task": "Gone", "phase": "Build" }), "no task has the text \"Gone\""),
        (json!({ "op": "done", "phase": "Test" }), "done applies to no task in the phase \"Test\""),
        (json!({ "op": "append", "items": ["New", "Emit"] }), "the task \"Emit\" is a duplicate"),
        (json!({ "op": "unblock", "task": "Parse" }), "the task \"Parse\" is not blocked"),
        (json!({ "op": "init", "items": too_many_items }), "the list can have at most 500 tasks"),
        (
            json!({ "op": "init", "task": "长".repeat(1001) }),
            "a task, phase or reason can have at most 1000 characters",
        ),
    ] {
        let output = call_tool(&mut host, arguments);
        assert_eq!(output["text"], format!("Nothing changed: {cause}.\n1/5 done, 1 blocked\n{}", PLAN.trim_end()));
        assert_eq!(output["isError"], true);
    }
}

#[test]
fn stores_a_call_from_a_script_in_a_notice() {
    let mut host = start_with_list(PLAN);
    let call = json!({ "name": "todo", "id": "c2/1", "arguments": { "op": "done", "task": "Emit" } });
    let output = host.call_hook("tool.run", call);
    assert_eq!(host.notices()[1]["details"], json!({ "todo": output["details"] }));
}

#[test]
fn random_operations_preserve_invariants_and_round_trip() {
    let texts = ["a", "B", "[x] c", "## d", "> e", "测试\n\u{1b}[2J", "- f", "", "---", "<!-- g -->", "```", "Tasks"];
    let operations = ["init", "append", "append", "append", "start", "done", "drop", "rm", "block", "unblock"];
    let mut random = fastrand::Rng::with_seed(6);
    let mut host = start_with_list(PLAN);
    let mut change_count = 0;
    for _ in 0..2000 {
        let [task, phase, reason] = std::array::from_fn(|_| random.choice(texts));
        let arguments = json!({ "op": random.choice(operations), "task": task, "phase": phase, "reason": reason });
        let output = call_tool(&mut host, arguments);
        let marks = get_marks(&mut host);
        if output["isError"] == true || marks.is_empty() {
            continue;
        }
        change_count += 1;
        assert_eq!(marks.matches('>').count(), usize::from(marks.contains(['>', ' '])));

        let checklist = get_checklist(&mut host);
        assert!(!checklist.contains('\u{1b}'));
        assert_eq!(import_checklist(&mut host, &checklist), "todo: nothing changed");

        host.branch = vec![
            json!({ "id": "r", "type": "message", "message": { "toolName": "todo", "details": output["details"] } }),
        ];
        host.call_hook("session.restore", ());
        assert_eq!(get_checklist(&mut host), checklist);
    }
    assert!(change_count > 400);
}
