//! The system prompt section and its notices.

use prompt_modes::{PromptModesFeature, list_mode_prompts};
use runtime::testing::FakeHost;
use serde_json::{Value, json};
use std::rc::Rc;

fn start_host(settings: Value) -> FakeHost {
    FakeHost::new_started(|session| vec![Rc::new(PromptModesFeature::new(session.clone()))], settings)
}

#[test]
fn section_text_is_stored_only_when_it_changes() {
    let mut host = start_host(json!({ "caveman": { "level": "micro" } }));
    let first_section = host.call_hook("promptModes.buildSection", ());
    host.start_session();
    assert_eq!(host.call_hook("promptModes.buildSection", ()), first_section);
    host.save_setting("ponytail", "lite");
    host.call_hook("promptModes.buildSection", ());
    let has_text: Vec<_> = host.notices().iter().map(|notice| notice["details"]["prompt"].is_string()).collect();
    assert_eq!(has_text, [true, false, false, true]);
    assert_eq!(host.list_summaries()[3], "prompt: caveman micro, ponytail lite");
}

#[test]
fn default_settings_add_no_section() {
    assert_eq!(start_host(json!({})).call_hook("promptModes.buildSection", ()), Value::Null);
}

#[test]
fn no_rule_is_nested_in_a_list_item() {
    for prompt in list_mode_prompts() {
        let lines: Vec<&str> = prompt.text.lines().collect();
        let is_list_item = |line: &str| line.starts_with(|first: char| first.is_ascii_digit() || first == '-');
        for [previous, line] in lines.array_windows() {
            assert!(!line.starts_with(' '), "{line:?} is indented");
            assert!(!is_list_item(previous) || is_list_item(line) || line.is_empty(), "{line:?} continues an item");
        }
    }
}
