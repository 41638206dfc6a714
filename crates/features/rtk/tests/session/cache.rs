//! The response cache and its file.

use serde_json::Value;

use crate::support::Fixture;

const CACHE_PATH: &str = "/agent/pi-optimizer/rtk-rewrites.json";

fn read_cached_commands(fixture: &Fixture) -> Vec<Value> {
    let file: Value = serde_json::from_str(&fixture.host.files[CACHE_PATH]).unwrap();
    file["decisions"].as_array().unwrap().iter().map(|entry| entry["command"].clone()).collect()
}

#[test]
fn shutdown_merges_new_entries_with_those_of_another_process() {
    let mut fixture = Fixture::new_started();
    fixture.rewrite_command("ls -l");
    fixture.run_background_tasks();
    let modified_file = fixture.host.files[CACHE_PATH].replace("ls -l", "ls -l other");
    fixture.host.files.insert(CACHE_PATH.into(), modified_file);
    fixture.host.locks.insert(CACHE_PATH.into());
    assert_eq!(fixture.rewrite_command("ls -la"), "/bin/rtk ls -la");
    fixture.run_background_tasks();
    fixture.host.locks.clear();
    fixture.host.call_hook("session.shutdown", ());
    assert_eq!(read_cached_commands(&fixture), ["ls -l other", "ls -la"]);
}

#[test]
fn the_file_is_rebuilt_after_an_upgrade_or_corruption() {
    let mut fixture = Fixture::new_started();
    fixture.rewrite_command("ls -la");
    fixture.run_background_tasks();
    fixture.rtk.borrow_mut().version_output = "rtk 1.2.0";
    fixture.host.files.insert("/bin/rtk".into(), "upgraded".into());
    fixture.rewrite_command("git status");
    fixture.run_background_tasks();
    assert_eq!(read_cached_commands(&fixture), ["git status"]);

    fixture.host.files.insert(CACHE_PATH.into(), "{ trunca".into());
    fixture.host.start_session();
    fixture.rewrite_command("ls -l");
    fixture.run_background_tasks();
    assert_eq!(read_cached_commands(&fixture), ["ls -l"]);
}

#[test]
fn an_unknown_version_is_cached_in_memory_only() {
    let mut fixture = Fixture::new();
    fixture.rtk.borrow_mut().version_output = "rtk nightly";
    fixture.host.start_session();
    for _ in 0..2 {
        assert_eq!(fixture.rewrite_command("ls -l"), "/bin/rtk ls -l");
    }
    fixture.run_background_tasks();
    assert_eq!(fixture.count_rewrite_requests(), 1);
    assert_eq!(fixture.host.files.get(CACHE_PATH), None);
}

#[test]
fn a_change_to_a_configuration_file_invalidates_the_entry() {
    let mut fixture = Fixture::new_started();
    fixture.rewrite_command("ls -l");
    for path in ["/home/.config/rtk/config.toml", "/.claude/settings.local.json", "/work/.rtk/filters.toml"] {
        let request_count = fixture.count_rewrite_requests();
        fixture.host.files.insert(path.into(), "x".into());
        fixture.rewrite_command("ls -l");
        assert_eq!(fixture.count_rewrite_requests(), request_count + 1, "{path}");
    }
}
