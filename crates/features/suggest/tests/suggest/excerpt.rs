use serde_json::{Value, json};

use crate::support::{MODEL_LATENCY, create_assistant_message, create_host, create_user_message};

/// Returns the user message that the model receives for a run, or `None` if it is not called.
fn get_excerpt(messages: &[Value], is_aborted: bool) -> Option<String> {
    let mut host = create_host(json!({ "enabled": true }), "main/large");
    host.info.env.insert("DEPLOY_TOKEN".into(), "swordfish".into());
    host.start_session();
    host.call_hook("suggest.runSettled", json!({ "messages": messages, "isAborted": is_aborted }));
    host.advance_time(MODEL_LATENCY);
    Some(host.get_requests("CallModel").first()?["userMessage"].as_str()?.into())
}

#[test]
fn contains_the_prompts_the_tool_names_and_the_end_of_the_reply() {
    let messages = [
        create_user_message("<skill name=\"fix\" location=\"/s\">\nSKILL BODY\n</skill>\n\nthe login bug"),
        create_assistant_message("Working.", &["read", "edit"], "toolUse"),
        create_user_message("then commit"),
        create_assistant_message("", &["bash", "read"], "toolUse"),
        create_assistant_message(&format!("{}Commit?", "长".repeat(9000)), &[], "stop"),
    ];
    let expected = format!(
        "<user_request>\n(skill fix) the login bug\nthen commit\n</user_request>\n\
         <tools_used>\nedit, bash, read\n</tools_used>\n\
         <assistant_reply>\n[…]{}Commit?\n</assistant_reply>\n",
        "长".repeat(1493)
    );
    assert_eq!(get_excerpt(&messages, false), Some(expected));
}

#[test]
fn keeps_both_ends_of_a_long_prompt() {
    let prompt = create_user_message(&format!("Fix this:{} and add a test", " log".repeat(5000)));
    let excerpt = get_excerpt(&[prompt, create_assistant_message("Done.", &[], "stop")], false).unwrap();
    assert!(excerpt.contains("Fix this:") && excerpt.contains("and add a test") && excerpt.len() < 1600);
}

#[test]
fn requires_a_final_reply() {
    for (text, stop_reason) in [("a", "aborted"), ("a", "error"), ("a", "toolUse"), (" ", "stop")] {
        assert_eq!(get_excerpt(&[create_assistant_message(text, &[], stop_reason)], false), None);
    }
    assert_eq!(get_excerpt(&[create_user_message("hi")], false), None);
    assert_eq!(get_excerpt(&[create_assistant_message("a", &[], "stop")], true), None);
}

#[test]
fn redacts_environment_secrets_and_a_secret_at_the_truncation_offset() {
    let prompt = create_user_message("use postgres://me:s3cretpass@db/app or swordfish");
    let reply = format!("{}DB_PASSWORD=hunter2hunter2zebra{}", "y ".repeat(50_000), " x".repeat(746));
    let excerpt = get_excerpt(&[prompt, create_assistant_message(&reply, &[], "stop")], false).unwrap();
    for secret in ["s3cretpass", "swordfish", "zebra"] {
        assert!(!excerpt.contains(secret), "{secret}");
    }
}
