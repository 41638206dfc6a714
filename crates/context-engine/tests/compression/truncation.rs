use crate::session::{Session, assert_compressed, generate_lines};
use serde_json::json;

#[test]
fn retains_head_tail_and_every_error() {
    let line = |number| {
        if number % 50 == 25 {
            format!("test {number} FAILED in t{number}.py\n")
        } else {
            format!("test {number} passed quickly\n")
        }
    };
    let output =
        (0..1500).map(line).collect::<String>().replace("test 700 ", "test odd.rs ") + "\nCommand exited with code 1";
    let actual = Session::default().call_tool("mcp__ci__logs", json!({}), &output);
    assert!(actual.len() < output.len() / 3 && actual.starts_with("test 0 passed"));
    assert!(actual.ends_with("test 1499 passed quickly\n\nCommand exited with code 1"));
    assert_eq!(actual.matches("FAILED").count(), 30);
    assert!(actual.contains(": output lines 677-725, naming odd.rs]"), "{actual}");

    let modest: String = (0..330).map(|number| format!("test {number} passed quickly\n")).collect();
    assert_compressed("./test", &modest, &modest);
}

#[test]
fn retains_errors_in_any_language_and_beside_hunks() {
    let passes: String = (0..450).map(|number| format!("step {number} of the build went well\n")).collect();
    for failure in ["测试失败：无法连接", "Segmentation fault (core dumped)", "undefined reference to `f'", "Killed"]
    {
        let actual =
            Session::default().run_bash("make", &format!("{passes}{failure}\n{}", passes.replace("step", "part")));
        assert!(actual.contains("[hidden #") && actual.contains(failure), "{failure}");
    }

    let case = |number| format!("{}--- FAIL: Case{number}\n", generate_lines(&format!("run{number}"), 20));
    let cases: String = (0..40).map(case).collect();
    for (command, ending) in [
        ("go test ./...", "--- Expected\n+++ Actual\n@@ -1 +1 @@\n-a\n+b"),
        ("git diff; go test ./...", "Command exited with code 1"),
    ] {
        let actual = Session::default().run_bash(command, &format!("{cases}{ending}"));
        assert!(actual.contains("[hidden #"), "{command}");
        assert_eq!(actual.matches("--- FAIL").count(), 40, "{command}");
    }
}

#[test]
fn retains_the_line_that_a_repeat_marker_refers_to() {
    for after in 0..60 {
        let output = format!(
            "{}{}{}",
            generate_lines("a", 400),
            "waiting for the lock\n".repeat(50),
            generate_lines("b", after)
        );
        let actual = Session::default().run_bash("./run", &output);
        let lines: Vec<_> = actual.lines().collect();
        let count = lines.iter().position(|line| line.contains("the line above"));
        assert!(count.is_none_or(|index| lines[index - 1] == "waiting for the lock"), "{actual}");
    }
}

#[test]
fn truncates_a_long_line_to_its_ends_and_errors() {
    let filler: String = (0..4000).map(|number| format!("項{number} ")).collect();
    let actual = Session::default().run_bash("curl x", &format!("start {filler} fatal: disk full {filler} end"));
    assert!(
        actual.len() < 5000
            && actual.starts_with("start")
            && actual.ends_with("end")
            && actual.contains("fatal: disk full")
    );
}

#[test]
fn retains_errors_beside_a_search_or_diff() {
    let case = |number| {
        if number == 405 {
            "not ok 405 - total\n".into()
        } else {
            format!("ok {number} - gives an error for input {number}\n")
        }
    };
    let output: String = (1..900)
        .map(|number| if number % 30 == 0 || number == 405 { case(number) } else { format!("ok {number} - adds\n") })
        .collect();
    for command in ["npm test; git diff", "sh run.sh | sed s/a/b/; grep -c seq run.sh"] {
        let actual = Session::default().run_bash(command, &output);
        assert!(actual.contains("[hidden") && actual.contains("not ok 405"), "{command}");
    }
    let log = generate_lines("a", 300)
        + "订单 7 支付失败\nFATAL: no route\nNullPointerException\n"
        + &generate_lines("b", 300);
    let actual = Session::default().run_bash("grep -h . app.log", &log);
    assert!(actual.contains("[hidden") && actual.contains("支付失败\nFATAL: no route\nNullPointerException"));
}

#[test]
fn retains_lines_with_a_rare_shape() {
    let format_merge: fn(usize) -> String = |number| format!("Auto-merging src/module{number}/index.ts");
    let format_lint: fn(usize) -> String = |number| format!("app/m{number}.py:{number}:89: E501 line too long");
    let format_log: fn(usize) -> String =
        |number| format!("12:00:{number} INFO GET /api/{number} 200 in {}ms", number % 7);
    let format_prose: fn(usize) -> String = |number| {
        let words = ["reads", "the", "list", "v2", "when", "Alice", "saves", "a.ts", "twice", "(slow)", "and"];
        let sentence: Vec<_> = (2..9).map(|position| words[number * number / position % words.len()]).collect();
        format!("✓ {} {number}", sentence.join(" "))
    };
    for (format_line, rare_line) in [
        (format_merge, "CONFLICT (content): Merge conflict in src/a.ts"),
        (format_merge, " ! [rejected]        main -> main (fetch first)"),
        (format_merge, "Skipping submodule vendor/x"),
        (format_lint, "app/x.py:3:1: F821 undefined name 'y'"),
        (format_lint, "app/x.py:3:1: B006 mutable default argument"),
        (format_log, "WARNING: DATA RACE"),
        (format_log, "12:00:01 CRITICAL GET /api/1 200 in 1ms"),
        (format_log, "12:00:01 INFO GET /api/1 502 Bad Gateway"),
        (format_log, "12:00:01 INFO GET /api/1 429 in 1ms"),
        (format_log, "Speicher voll, Vorgang abgebrochen"),
        (format_prose, "LEAK: 3 handles are still open"),
    ] {
        let mut lines: Vec<_> = (0..600).map(format_line).collect();
        lines[300] = rare_line.into();
        let output = lines.join("\n");
        let actual = Session::default().run_bash("./check", &output);
        assert!(actual.contains(rare_line) && actual.len() < output.len() / 2, "{rare_line}\n{actual}");
    }
}

#[test]
fn never_truncates_a_diff() {
    let added: String = generate_lines("added", 400).lines().map(|line| format!("+{line}\n")).collect();
    let diff = format!("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -0,0 +1,401 @@\n{added}+{}\n", "x ".repeat(4000));
    let word_diff = format!("@@ -1,400 +1,400 @@\n{}", generate_lines("word", 400));
    let normal_diff = format!("0a1,400\n{}", added.replace("+let", "> let"));
    for (command, output) in [
        ("git diff", &diff),
        ("gh pr diff 7", &diff),
        ("./show-patch", &diff),
        ("git diff | grep '^[+-]'", &added),
        ("git diff --word-diff; make", &word_diff),
        ("diff a b; make", &normal_diff),
    ] {
        assert_compressed(command, output, output);
    }

    let colored: String = diff.lines().map(|line| format!("\x1b[32m{line}\x1b[m\n")).collect();
    assert!(Session::default().run_bash("./show-patch", &colored).ends_with(&diff));
    let mixed = format!("{}{diff}{}", generate_lines("before", 400), generate_lines("after", 400));
    let actual = Session::default().run_bash("make; git diff; make check", &mixed);
    assert!(actual.contains(&diff) && actual.contains("[hidden #"));
}

#[test]
fn retains_search_matches_before_context_lines() {
    let formats: [fn(usize, char) -> String; 4] = [
        |number, separator| format!("src/a-1.rs{separator}{number}{separator}"),
        |number, separator| format!("src/a.rs{separator}{number}{separator} "),
        |number, separator| format!("{number}{separator}"),
        |_, separator| format!("src/a.rs{separator}"),
    ];
    for format_location in formats {
        let format_line = |number: usize| match number % 10 {
            0 => "--\n".to_owned(),
            5 => format!("{}call(needle, {number});\n", format_location(number, ':')),
            _ => format!("{}let value: Item = nearby({number});\n", format_location(number, '-')),
        };
        let output: String = (1..600).map(format_line).collect();
        let actual = Session::default().run_bash("grep -rn -C4 needle .", &output);
        assert_eq!(actual.matches("needle").count(), 60, "{actual}");
        assert!(actual.len() < output.len() / 2, "{actual}");

        let output = output.replace("nearby(303)", "error: disk full");
        assert!(Session::default().run_bash("grep -rn -C4 needle .", &output).contains("error: disk full"));

        let output: String = (1..6000).map(format_line).collect();
        let actual = Session::default().run_bash("grep -rn -C4 needle .", &output);
        assert!(actual.contains("needle") && !actual.contains("nearby"), "{actual}");
    }
}

#[test]
fn retains_rare_lines_in_a_search_of_a_log() {
    let format_line = |number: usize| {
        let status = if number == 200 { "502 Bad Gateway" } else { "200 OK" };
        format!("10.0.0.{} GET /api/items/{number} {status} {} bytes\n", number % 250, number * 37)
    };
    let output: String = (1..=400).map(format_line).collect();
    let actual = Session::default().run_bash("grep /api/ access.log", &output);
    assert!(actual.contains("502 Bad Gateway") && actual.contains("[hidden #"), "{actual}");
}
