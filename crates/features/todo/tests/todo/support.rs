use std::rc::Rc;

use runtime::testing::FakeHost;
use runtime::{Feature, SessionContext};
use serde_json::{Value, json};
use todo::TodoFeature;

pub(crate) const PLAN: &str =
    "## Build\n- [x] Parse\n- [>] Check types\n- [ ] Emit\n## Ship\n- [!] Tag\n  > no key\n- [ ] Check links\n";

pub(crate) fn create_features(session: &SessionContext) -> Vec<Rc<dyn Feature>> {
    vec![Rc::new(TodoFeature::new(session.clone()))]
}

/// Returns a host with the feature enabled. The session has not started.
pub(crate) fn create_host() -> FakeHost {
    FakeHost::new(create_features, json!({ "todo": { "enabled": true } }))
}

/// Starts a session in which the user has imported `checklist`.
pub(crate) fn start_with_list(checklist: &str) -> FakeHost {
    let mut host = create_host();
    host.start_session();
    import_checklist(&mut host, checklist);
    host
}

/// Imports `checklist`, and returns the summary of the resulting notice.
pub(crate) fn import_checklist(host: &mut FakeHost, checklist: &str) -> String {
    host.files.insert("/work/list.md".into(), checklist.into());
    host.run_command("todo import list.md").concat()
}

pub(crate) fn call_tool(host: &mut FakeHost, arguments: Value) -> Value {
    host.call_hook("tool.run", json!({ "name": "todo", "id": "c1", "arguments": arguments }))
}

/// Returns the whole list as Markdown.
pub(crate) fn get_checklist(host: &mut FakeHost) -> String {
    let output = call_tool(host, json!({ "op": "view" }));
    output["text"].as_str().unwrap().lines().skip(1).map(|line| format!("{line}\n")).collect()
}

/// Returns the checkbox mark of each task, in order.
pub(crate) fn get_marks(host: &mut FakeHost) -> String {
    get_checklist(host).lines().filter_map(|line| line.strip_prefix("- [")?.chars().next()).collect()
}
