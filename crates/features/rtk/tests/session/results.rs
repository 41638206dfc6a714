//! Notes, savings and conflict detection after a call has finished.

use crate::support::Fixture;

/// Adds `command_count` commands and `saved_tokens` to rtk's totals.
fn add_to_totals(fixture: &Fixture, command_count: u64, saved_tokens: u64) {
    let mut rtk = fixture.rtk.borrow_mut();
    rtk.total_commands += command_count;
    rtk.total_saved += saved_tokens;
}

fn get_saved_tokens(fixture: &mut Fixture) -> Option<i64> {
    fixture.run_background_tasks();
    fixture.host.session().collect_metrics().iter().find_map(|(_, metric)| metric.saved_tokens)
}

#[test]
fn omissions_are_described_at_first_use_and_after_an_unexplained_failure() {
    let mut fixture = Fixture::new_started();
    assert_eq!(fixture.run_call("git status", "* main\n", false), "");
    assert!(fixture.run_call("pytest", "20 passed", false).contains("warnings"));
    assert_eq!(fixture.run_call("pytest", "20 passed", false), "");
    assert_eq!(fixture.run_call("pytest", "1 failed\n[full output: rtk recall 12ab]", true), "");
    assert!(fixture.run_call("pytest", "20 passed\n\nCommand exited with code 1", true).contains("RTK_DISABLED=1"));
    assert_eq!(fixture.run_call("echo a; pytest", "a\n\nCommand aborted", true), prompts::rtk::BUFFERED_OUTPUT_LOST);

    fixture.host.call_hook("rtk.compacted", ());
    assert!(fixture.run_call("pytest", "20 passed", false).contains("warnings"));
}

#[test]
fn a_git_operation_in_progress_is_noted_every_time() {
    let mut fixture = Fixture::new_started();
    for output in ["rebase in progress\n* HEAD (no branch)\n", "merge in progress. unresolved conflicts\n* main\n"] {
        assert!(fixture.run_call("git status", output, false).contains("steps of the operation in progress"));
    }
    assert_eq!(fixture.run_call("git status", "* main\n?? merge in progress.md\n", false), "");
}

#[test]
fn parallel_calls_with_the_same_id_are_matched_by_command() {
    let mut fixture = Fixture::new_started();
    for command in ["pytest && ls -la", "echo a", "ls -la"] {
        fixture.rewrite_command(command);
    }
    assert_eq!(fixture.finish_call("echo a", "a", false), "");
    assert!(fixture.finish_call("/bin/rtk pytest && /bin/rtk ls -la", "ok", false).contains("`pytest`"));
    assert_eq!(fixture.finish_call("/bin/rtk ls -la", "Command aborted", true), prompts::rtk::BUFFERED_OUTPUT_LOST);
}

#[test]
fn savings_cover_this_session_only_and_survive_a_resume() {
    let mut fixture = Fixture::new_started();
    assert_eq!(get_saved_tokens(&mut fixture), None);
    fixture.rewrite_command("git status");
    fixture.rewrite_command("ls -la");
    add_to_totals(&fixture, 2, 250);
    fixture.finish_call("/bin/rtk git status", "* main\n", false);
    fixture.run_background_tasks();
    fixture.finish_call("/bin/rtk ls -la", "a\n", false);
    assert_eq!(get_saved_tokens(&mut fixture), Some(250));

    // Another session ran three of these four commands.
    add_to_totals(&fixture, 4, 400);
    fixture.run_call("git status", "* main\n", false);
    assert_eq!(get_saved_tokens(&mut fixture), Some(350));

    fixture.host.run_command("rtk");
    fixture.host.start_session();
    assert_eq!(get_saved_tokens(&mut fixture), Some(350));
}

#[test]
fn a_rewrite_by_another_extension_is_a_conflict_but_our_own_after_a_trap_is_not() {
    let mut fixture = Fixture::new_started();
    fixture.rewrite_command("git status");
    fixture.host.simulate_trap();
    fixture.finish_call("/bin/rtk git status", "", false);
    assert_eq!(fixture.host.list_summaries().len(), 1);

    fixture.rewrite_command("git diff");
    fixture.finish_call("rtk git diff", "", false);
    assert!(fixture.host.list_summaries()[1].starts_with("another extension also rewrites"));
}
