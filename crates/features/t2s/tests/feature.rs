//! Tests of the feature on the fake host. `tests/e2e/t2s.test.ts` covers the real file system and git.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use runtime::EffectError;
use runtime::testing::{FakeHost, Response};
use serde_json::{Value, json};
use t2s::T2sFeature;
use xxhash_rust::xxh3::xxh3_64;

const PROMPT: &str = "把匯出報表拿掉。其他東西不要動";
const WITH_LABEL_KEPT: &str = "把匯出報表拿掉。其他东西不要动";
const FULLY_CONVERTED: &str = "把汇出报表拿掉。其他东西不要动";
const LABEL_SOURCE: &str = "<button>匯出報表</button>";

type Files = Rc<RefCell<BTreeMap<String, String>>>;

/// A session in `/work`, which is not a git repository.
struct Fixture {
    host: FakeHost,
    files: Files,
}

impl Fixture {
    fn new(files: &[(&str, &str)]) -> Self {
        let mut host = FakeHost::new_started(|session| vec![Rc::new(T2sFeature::new(session.clone()))], json!({}));
        host.script_effect("SpawnProcess", |_| Response::error(EffectError::with_code("ENOENT", "spawn git ENOENT")));
        let mut fixture = Self { host, files: Files::default() };
        fixture.script_file_effects(Duration::ZERO);
        for (path, text) in files {
            fixture.write_file(path, text);
        }
        fixture
    }

    /// Serves the project effects from `self.files`, each after `delay`.
    fn script_file_effects(&mut self, delay: Duration) {
        type Handler = fn(&BTreeMap<String, String>, &str) -> Value;
        let handlers: [(&str, Handler); 3] = [
            ("ReadDirectories", list_directory),
            (
                "ReadFileVersions",
                |files, path| json!({ "size": files[path].len(), "changedMs": xxh3_64(files[path].as_bytes()) as u32 }),
            ),
            ("SearchFiles", |files, path| json!(files[path])),
        ];
        for (effect, handler) in handlers {
            let files = self.files.clone();
            self.host.script_effect(effect, move |input| {
                let paths = input["paths"].as_array().unwrap().iter().map(|path| path.as_str().unwrap());
                Response::ok(Vec::from_iter(paths.map(|path| handler(&files.borrow(), path)))).with_delay(delay)
            });
        }
    }

    fn write_file(&mut self, path: &str, text: &str) {
        self.files.borrow_mut().insert(format!("/work/{path}"), text.into());
        self.host.files.insert(format!("/work/{path}"), text.into());
    }

    fn write_empty_files(&mut self, file_count: usize) {
        self.files.borrow_mut().extend((0..file_count).map(|index| (format!("/work/{index}.txt"), String::new())));
    }

    /// Returns the text that the model receives for `text`.
    fn submit_prompt(&mut self, text: &str) -> String {
        let output = self.host.call_hook("t2s.input", json!({ "text": text, "source": "interactive" }));
        output.as_str().unwrap_or(text).into()
    }

    fn append_tool_result(&mut self, text: &str) {
        let message =
            json!({ "role": "toolResult", "content": [{ "type": "image" }, { "type": "text", "text": text }] });
        self.host.append_entry(json!({ "type": "message", "message": message }));
    }
}

fn list_directory(files: &BTreeMap<String, String>, directory: &str) -> Value {
    let prefix = format!("{directory}/");
    let names: BTreeSet<&str> = files.keys().filter_map(|path| path.strip_prefix(&prefix)?.split('/').next()).collect();
    let create_entry = |name| {
        let is_file = files.contains_key(&format!("{prefix}{name}"));
        json!({ "name": name, "isFile": is_file, "isDirectory": !is_file })
    };
    names.into_iter().map(create_entry).collect()
}

#[test]
fn notice_records_the_original_and_the_kept_text() {
    let mut fixture = Fixture::new(&[("src/Toolbar.tsx", LABEL_SOURCE)]);
    assert_eq!(fixture.submit_prompt(PROMPT), WITH_LABEL_KEPT);
    let kept = "匯出報表 (found in the project)";
    assert_eq!(fixture.host.list_summaries(), [format!("t2s: 2 characters converted to Simplified; kept {kept}")]);
    let expected = json!({ "original": PROMPT, "converted": WITH_LABEL_KEPT, "kept": [kept] });
    assert_eq!(fixture.host.notices()[0]["details"], expected);
}

#[test]
fn prompt_without_convertible_text_requests_no_effect_but_a_notice() {
    let mut fixture = Fixture::new(&[]);
    fixture.host.requests.clear();
    for prompt in ["run the tests", "请检查这个函数", "設計を確認してください", "請翻譯這段", "搜尋訂單編號"]
    {
        assert_eq!(fixture.submit_prompt(prompt), prompt);
    }
    assert!(fixture.host.requests.iter().all(|(effect, _)| *effect == "AppendNotice"));
    let expected = [
        "t2s: sent as typed, because the prompt asks for Chinese text or a translation",
        "t2s: sent as typed; kept 搜尋訂單編號 (text to write, name, show or search for)",
    ];
    assert_eq!(fixture.host.list_summaries(), expected);
}

#[test]
fn index_follows_created_modified_and_deleted_files() {
    let mut fixture = Fixture::new(&[("a.html", "")]);
    assert_eq!(fixture.submit_prompt(PROMPT), FULLY_CONVERTED);
    fixture.write_file("a.html", LABEL_SOURCE);
    assert_eq!(fixture.submit_prompt(PROMPT), WITH_LABEL_KEPT);
    fixture.write_file("b.html", LABEL_SOURCE);
    fixture.write_file("a.html", "");
    assert_eq!(fixture.submit_prompt(PROMPT), WITH_LABEL_KEPT);
    fixture.files.borrow_mut().remove("/work/b.html");
    assert_eq!(fixture.submit_prompt(PROMPT), FULLY_CONVERTED);
    assert_eq!(fixture.host.get_requests("SearchFiles").len(), 3, "unchanged files are not read again");
}

#[test]
fn ignore_files_apply_outside_git() {
    let cases: [(&[(&str, &str)], &str); 7] = [
        (&[(".gitignore", "dist/"), ("dist/a.js", LABEL_SOURCE)], FULLY_CONVERTED),
        (&[(".ignore", "*.log"), ("a/b.log", LABEL_SOURCE)], FULLY_CONVERTED),
        (&[("a/.gitignore", "/b.js"), ("a/b.js", LABEL_SOURCE)], FULLY_CONVERTED),
        (&[("node_modules/a.js", LABEL_SOURCE)], FULLY_CONVERTED),
        (&[("a/.gitignore", "/b.js"), ("a/c/b.js", LABEL_SOURCE)], WITH_LABEL_KEPT),
        (&[(".gitignore", "*.js"), ("a/.gitignore", "!b.js"), ("a/b.js", LABEL_SOURCE)], WITH_LABEL_KEPT),
        (&[(".gitignore", "[z-a]\n\\"), ("匯出報表/a.png", "")], WITH_LABEL_KEPT),
    ];
    for (files, expected) in cases {
        assert_eq!(Fixture::new(files).submit_prompt(PROMPT), expected, "{files:?}");
    }
}

#[test]
fn slow_scan_sends_the_prompt_unmodified_and_continues_in_the_background() {
    let mut fixture = Fixture::new(&[("a.html", LABEL_SOURCE)]);
    fixture.script_file_effects(Duration::from_millis(120));
    let deadline = fixture.host.now + Duration::from_millis(300);
    assert_eq!(fixture.submit_prompt(PROMPT), PROMPT);
    assert!(fixture.host.now <= deadline);
    assert_eq!(fixture.host.list_summaries(), ["t2s: sent as typed, because the project is still being indexed"]);

    fixture.host.advance_time(Duration::from_secs(1));
    assert_eq!(fixture.submit_prompt(PROMPT), WITH_LABEL_KEPT);

    fixture.write_file("b.html", "其他東西");
    assert_eq!(fixture.submit_prompt(PROMPT), PROMPT, "a small project's outdated index is not used");
}

#[test]
fn large_project_uses_the_previous_scan_and_rescans_after_each_run() {
    let mut fixture = Fixture::new(&[]);
    fixture.write_empty_files(5_001);
    assert_eq!(fixture.submit_prompt(PROMPT), FULLY_CONVERTED);
    assert!(fixture.host.subscriptions.contains("t2s.runEnd"));

    fixture.script_file_effects(Duration::from_millis(100));
    fixture.write_file("a.html", LABEL_SOURCE);
    fixture.host.call_hook("t2s.runEnd", ());
    fixture.host.advance_time(Duration::from_secs(5));
    assert_eq!(fixture.submit_prompt(PROMPT), WITH_LABEL_KEPT);
}

#[test]
fn project_over_the_entry_limit_is_scanned_once_and_disables_conversion() {
    let mut fixture = Fixture::new(&[]);
    fixture.write_empty_files(50_001);
    assert_eq!(fixture.submit_prompt(PROMPT), PROMPT);
    assert_eq!(fixture.submit_prompt(PROMPT), PROMPT);
    assert_eq!(fixture.host.get_requests("ReadDirectories").len(), 1);
    assert!(fixture.host.list_summaries()[0].contains("more than 50000 files and directories"));
}

#[test]
fn tool_results_of_the_current_branch_are_indexed() {
    let mut fixture = Fixture::new(&[]);
    for _ in 0..40 {
        fixture.append_tool_result("ok");
    }
    let fork_length = fixture.host.branch.len();
    fixture.append_tool_result("1 | 匯出報表 | 3");
    assert_eq!(fixture.submit_prompt(PROMPT), WITH_LABEL_KEPT);
    assert!(fixture.host.list_summaries()[0].ends_with("匯出報表 (found in a tool result)"));

    fixture.host.branch.truncate(fork_length);
    assert_eq!(fixture.submit_prompt(PROMPT), FULLY_CONVERTED);

    fixture
        .host
        .append_entry(json!({ "type": "message", "message": { "role": "bashExecution", "output": "匯出報表" } }));
    assert_eq!(fixture.submit_prompt(PROMPT), WITH_LABEL_KEPT);
}

#[test]
fn prompt_over_the_size_limit_is_sent_with_a_warning() {
    let mut fixture = Fixture::new(&[]);
    let prompt = "請".repeat(t2s::MAX_PROMPT_BYTES / 3 + 1);
    assert!(fixture.submit_prompt(&prompt) == prompt);
    assert_eq!(fixture.host.list_summaries(), ["t2s: the prompt is over 4 MiB, so it was sent as typed"]);
}
