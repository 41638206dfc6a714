use crate::session::{Session, assert_compressed, generate_lines};

#[test]
fn collapses_repeated_lines() {
    let output = format!("start\n{}end", "waiting for the database\n".repeat(50));
    assert_compressed(
        "./up",
        &output,
        "start\nwaiting for the database\n[hidden #ID: output lines 3-51, the line above 49 more times]\nend",
    );
}

#[test]
fn minifies_json_without_changing_values() {
    let item = "  {\n    \"n\": 1.50e3,\n    \"s\": \"a \\\" b\\\\\"\n  }";
    let output = format!("[\n{}\n]\ndone", [item; 12].join(",\n"));
    let compact = [r#"{"n":1.50e3,"s":"a \" b\\"}"#; 12].join(",");
    assert_compressed("gh api x", &output, &format!("[#ID is complete; removed only JSON spacing]\n[{compact}]\ndone"));
}

#[test]
fn factors_out_path_prefixes() {
    let matches: String =
        (1..=16).map(|number| format!("packages/app/src/main.ts:{number}:\tx = {number} \r\n")).collect();
    let factored: String = (1..=16).map(|number| format!(" {number}:\tx = {number} \r\n")).collect();
    assert_compressed(
        "grep -rn x",
        &matches,
        &format!("[#ID is complete; removed only repeated path prefixes]\npackages/app/src/main.ts\n{factored}"),
    );
    let paths: String = (1..=16).map(|number| format!("./packages/app/src/f{number}.ts\n")).collect();
    let names: String = (1..=16).map(|number| format!(" f{number}.ts\n")).collect();
    assert_compressed(
        "find .",
        &paths,
        &format!("[#ID is complete; removed only repeated path prefixes]\n./packages/app/src/\n{names}"),
    );
}

#[test]
fn does_not_factor_names_that_resemble_search_matches() {
    for start in ["/var/log/nginx/access.log-2024-01-", "/boot/vmlinuz-6.1.0-18-build", "192.168.100.200:8080:"] {
        let output: String = (10..40).map(|number| format!("{start}{number}\n")).collect();
        assert_compressed("./list", &output, &output);
    }
}

#[test]
fn preserves_file_bytes_for_every_read_command() {
    let file = format!(
        "{{\n{}  \"end\": 0\n}}\n\x1b[31mred\r\n{}{}",
        "  \"key\": 1,\n".repeat(60),
        "a/b/c/d/e.rs\n".repeat(30),
        generate_lines("big", 900)
    );
    assert_eq!(Session::default().read_file("a", &file), file);
    for command in [
        "cat a",
        "sed -n 1,2000p a",
        "head -2000 a | nl",
        "git show HEAD:a",
        "nice cat a",
        "find ~/git -exec cat {} +",
        "bash -c 'cd x && cat a'",
        "ssh box \"sh -c 'cat a'\"",
        "sh <<EOF\ncat a\nEOF",
        "ls | while read f; do cat $f; done",
        "while read -r line; do echo \"$line\"; done < a",
        "echo \"$(cat a)\"",
        "show() { cat $1; }; show a",
        "perl -ne print a",
        "python3 -c 'print(open(\"a\").read())'",
        "uv run python - <<EOF\nprint(Path('a').read_text())\nEOF",
        "node -e 'console.log(fs.readFileSync(\"a\", \"utf8\"))'",
    ] {
        assert_compressed(command, &file, &file);
    }
    let diff = format!("--- a\n+++ b\n@@ -1 +1 @@\n{}", "+\x1b[0m same line again\n".repeat(40));
    assert_compressed("git diff", &diff, &diff);
    assert_compressed("./show-patch", &diff, &diff);
}

#[test]
fn skips_compression_below_minimum_saving() {
    let output = format!("\x1b[1mbold\x1b[0m\n{}", generate_lines("a", 30));
    assert_compressed("./run", &output, &output);
}
