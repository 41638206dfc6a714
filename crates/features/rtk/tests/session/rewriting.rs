//! Which calls are rewritten, and what happens when rtk is unusable.

use std::assert_matches;
use std::time::Duration;

use runtime::Host;
use serde_json::{Value, json};

use crate::support::Fixture;

#[test]
fn startup_does_not_wait_for_rtk_and_a_skipped_command_performs_no_io() {
    let mut fixture = Fixture::new();
    fixture.rtk.borrow_mut().latency = Duration::from_secs(4);
    let start_time = fixture.host.now;
    fixture.host.start_session();
    assert_eq!(fixture.host.now, start_time);

    fixture.host.advance_time(Duration::from_secs(5));
    let request_count = fixture.host.requests.len();
    assert_eq!(fixture.rewrite_command("echo hi"), Value::Null);
    assert_eq!(fixture.rewrite_command("git status | wc -l"), Value::Null);
    assert_eq!(fixture.host.requests.len(), request_count);
}

#[test]
fn distinct_candidates_are_requested_concurrently_and_cached_across_sessions() {
    let mut fixture = Fixture::new_started();
    fixture.rewrite_command("git log -1");
    let start_time = fixture.host.now;
    let rewritten = fixture.rewrite_command("ls -la; git status; ls -la");
    assert_eq!(rewritten, "/bin/rtk ls -la; /bin/rtk git status; /bin/rtk ls -la");
    assert_eq!(fixture.host.now, start_time + Duration::from_millis(30));
    assert_eq!(fixture.count_rewrite_requests(), 3);

    fixture.run_background_tasks();
    fixture.host.start_session();
    assert_eq!(fixture.rewrite_command("cd x && git  status"), "cd x && /bin/rtk git  status");
    assert_eq!(fixture.count_rewrite_requests(), 3);
    assert_eq!(fixture.host.run_command("rtk"), ["rtk is on, scope safe · rtk 1.1.0 at /bin/rtk"]);
    assert_eq!(fixture.host.notices().last().unwrap()["details"]["rtkCounts"]["rewrites"], 3);
}

#[test]
fn remote_interactive_and_nested_calls_run_unmodified() {
    let mut fixture = Fixture::new_started();
    for (name, value) in [
        ("pty", json!(true)),
        ("async", json!(true)),
        ("host", json!("build-box")),
        ("cwd", json!("ssh://box/src")),
        ("env", json!({ "PATH": "/x" })),
        ("env", json!({ "RTK_DISABLED": "1" })),
        ("timeout", json!(60)),
    ] {
        assert_eq!(fixture.start_call(json!({ "command": "cargo test", name: value })), Value::Null, "{name}");
    }
    let nested_call = json!({ "callId": "c/1", "isNested": true, "input": { "command": "git status" } });
    assert_eq!(fixture.host.call_hook("rtk.toolCall", nested_call), Value::Null);
    let local_call = json!({ "command": "git status", "timeout": 9, "pty": false, "cwd": "src", "target": "local" });
    assert_eq!(fixture.start_call(local_call), "/bin/rtk git status");
}

#[test]
fn user_commands_are_not_rewritten_on_oh_my_pi() {
    let mut fixture = Fixture::new();
    fixture.host.info.host = Host::OhMyPi;
    fixture.host.start_session();
    let input = json!({ "command": "git status", "cwd": "/work", "isExcludedFromContext": false });
    assert_eq!(fixture.host.call_hook("rtk.userCommand", input), Value::Null);
    assert_eq!(fixture.rewrite_command("git status"), "/bin/rtk git status");
}

#[test]
fn failures_are_reported_and_not_cached() {
    let mut fixture = Fixture::new_started();
    fixture.rtk.borrow_mut().prints_rewrite = false;
    for (exit_code, expected) in [(2, "deny rule"), (0, "empty response"), (101, "exited with 101")] {
        fixture.rtk.borrow_mut().rewrite_exit_code = exit_code;
        assert_eq!(fixture.rewrite_command("git status"), Value::Null);
        assert!(fixture.host.list_summaries().last().unwrap().contains(expected));
    }
    fixture.rtk.borrow_mut().prints_rewrite = true;
    fixture.rtk.borrow_mut().rewrite_exit_code = 0;
    assert_eq!(fixture.rewrite_command("git status"), "/bin/rtk git status");
}

#[test]
fn an_unresponsive_rtk_delays_one_call_and_is_used_again_after_it_recovers() {
    let mut fixture = Fixture::new_started();
    fixture.rewrite_command("ls -l");
    fixture.rtk.borrow_mut().latency = Duration::from_secs(1000);
    let start_time = fixture.host.now;
    for command in ["git status", "git status", "ls -l", "ls -la"] {
        assert_eq!(fixture.rewrite_command(command), Value::Null);
    }
    assert_eq!(fixture.host.now, start_time + Duration::from_secs(5));

    fixture.host.advance_time(Duration::from_secs(6));
    fixture.rtk.borrow_mut().latency = Duration::from_millis(30);
    assert_eq!(fixture.rewrite_command("git status"), Value::Null);
    fixture.run_background_tasks();
    assert_eq!(fixture.rewrite_command("git status"), "/bin/rtk git status");
}

#[test]
fn a_missing_program_or_disallowed_configuration_prevents_the_rewrite() {
    let mut fixture = Fixture::new_started();
    fixture.host.files.insert("/work/api/pytest.ini".into(), "[pytest]\naddopts = -q".into());
    assert_eq!(fixture.rewrite_command("pytest web"), "/bin/rtk pytest web");
    for line in ["cd api/tests && pytest", "pytest api/test_a.py::test_b", "bun test"] {
        assert_eq!(fixture.rewrite_command(line), Value::Null, "{line}");
    }
}

#[test]
fn a_directory_with_a_filtered_entry_is_listed_unmodified() {
    let mut fixture = Fixture::new_started();
    for path in ["/work/out/dist/a.js", "/work/out/build/b.o", "/work/src/main.rs", "/home/app/venv/bin/python"] {
        fixture.host.files.insert(path.into(), String::new());
    }
    for line in ["ls -l out", "ls -lh /work/out", "cd out && ls -l", "cd missing; ls -l out", "ls -l ~/app"] {
        assert_eq!(fixture.rewrite_command(line), Value::Null, "{line}");
    }
    for line in ["ls -l", "ls -l src", "ls -l out/dist", "ls -la out", "ls -lA out"] {
        assert_eq!(fixture.rewrite_command(line), format!("/bin/rtk {line}"));
    }
}

#[test]
fn a_missing_rtk_warns_once_and_one_in_the_project_is_ignored() {
    let mut fixture = Fixture::new();
    fixture.host.files.remove("/bin/rtk");
    fixture.host.files.insert("./rtk".into(), String::new());
    fixture.host.start_session();
    assert_eq!(fixture.rewrite_command("ls -l"), Value::Null);
    assert_eq!(fixture.rewrite_command("git status"), Value::Null);
    let summaries = fixture.host.list_summaries();
    assert_matches!(&summaries[..], [warning] if warning.contains("not on PATH") && warning.contains("brew install"));
}

#[test]
fn an_unsupported_version_warns_once_and_rewrites_nothing() {
    let mut fixture = Fixture::new();
    fixture.rtk.borrow_mut().version_output = "rtk 0.51.9";
    fixture.host.start_session();
    assert_eq!(fixture.rewrite_command("git status --ignored"), Value::Null);
    let expected = "rtk 0.51.9 is not supported (0.52.0 or later is required), so commands run unmodified; \
                    upgrade it with `brew upgrade rtk` or from github.com/rtk-ai/rtk";
    assert_eq!(fixture.host.list_summaries(), [expected]);
}

#[test]
fn a_windows_path_is_quoted_for_bash() {
    let mut fixture = Fixture::new();
    fixture.host.info.is_windows = true;
    fixture.set_search_path(r"C:\x;C:\My Tools");
    for path in [r"C:\My Tools\rtk.exe", r"C:\My Tools\git.exe"] {
        fixture.host.files.insert(path.into(), String::new());
    }
    fixture.host.start_session();
    assert_eq!(fixture.rewrite_command("git status"), "'C:/My Tools/rtk.exe' git status");
}
