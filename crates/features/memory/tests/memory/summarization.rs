//! Summarization and consolidation in the local backend.

use crate::support::*;
use serde_json::json;
use std::time::Duration;

#[test]
fn a_session_is_sent_only_to_its_own_provider_or_the_configured_model() {
    for (settings, expected_providers, is_waiting) in
        [(json!({}), vec!["other"], true), (json!({ "model": "named/m" }), vec!["named", "named"], false)]
    {
        let mut host = create_local_host(settings, |_, _| format_reply(&[]));
        start_after_sessions(&mut host, &[("signed-out", &["a"]), ("other", &["b"])]);
        host.advance_time(BACKGROUND_DURATION);
        let providers: Vec<_> = host.get_requests("CallModel").iter().map(|call| &call["provider"]).collect();
        assert_eq!(providers, expected_providers);
        let stats = run_report(&mut host, "memory stats");
        assert_eq!(stats.contains("1 session waiting: signed-out/m is unknown or not signed in"), is_waiting);
    }
}

#[test]
fn the_daily_quota_delays_a_long_session_without_losing_turns() {
    let prompts: Vec<_> = (0..100).map(|turn| format!("turn{turn}: {}", "some more words ".repeat(40))).collect();
    let prompts: Vec<_> = prompts.iter().map(String::as_str).collect();
    for (quota, first_day_call_count) in [(json!({ "dailyCalls": 3 }), 3), (json!({ "dailyTokens": 9000 }), 2)] {
        let mut host = create_local_host(quota, |_, _| format_reply(&[]));
        summarize_prompts(&mut host, &prompts);
        summarize_prompts(&mut host, &prompts);
        assert_eq!(host.get_requests("CallModel").len(), first_day_call_count);
        assert!(run_report(&mut host, "memory stats").contains("the daily quota was reached"));
        for _ in 0..4 {
            host.advance_time(DAY);
            summarize_prompts(&mut host, &prompts);
        }
        let calls = host.get_requests("CallModel");
        let sent_text: String = calls.iter().map(|call| call["userMessage"].as_str().unwrap()).collect();
        assert!((0..100).all(|turn| sent_text.matches(&format!("turn{turn}:")).count() == 1));
    }
}

#[test]
fn a_malformed_reply_changes_nothing_and_is_retried_with_backoff() {
    for reply in ["", "Sure!", "{\"facts\": [\"cut", "{\"facts\": \"a\"}", "{\"facts\": [1]}", "} {"] {
        let mut host = create_local_host(json!({}), move |_, _| reply.into());
        *get_memory_file(&mut host, SUMMARY_FILE) = "- Mine\n".into();
        for _ in 0..3 {
            start_after_sessions(&mut host, &[("p", &["a"])]);
            host.advance_time(Duration::from_secs(100));
        }
        assert_eq!(host.get_requests("CallModel").len(), 2, "{reply}");
        assert_eq!(get_memory_file(&mut host, SUMMARY_FILE), "- Mine\n");
        assert!(run_report(&mut host, "memory diagnose").contains("✗ summarizing a session failed"));
    }
}

#[test]
fn consolidation_replaces_generated_facts_and_never_the_users() {
    let mut host = create_local_host(json!({}), |system_prompt, fact_list| {
        if system_prompt == prompts::memory::SUMMARIZE {
            return format!("Here:\n```json\n{}\n```", format_reply(&["Staging runs on port 7000"]));
        }
        let newest_number = fact_list.lines().position(|line| line.contains("7000")).unwrap() + 1;
        let instructions: Vec<_> = (-1..9).map(|number| json!({ "fact": number, "for": newest_number })).collect();
        json!({ "drop": instructions }).to_string()
    });
    start_after_sessions(&mut host, &[("p", &["a"])]);
    retain_fact(&mut host, "Staging runs on port 5000");
    retain_fact(&mut host, "Staging runs on port 6000");
    host.advance_time(Duration::from_secs(1));
    // The user edits the file during the model call.
    let summary = get_memory_file(&mut host, SUMMARY_FILE);
    *summary = summary.replace("6000", "6001 at night").replace('\n', "\r\n") + "## Mine\r\nStaging runs a port scan";
    let retained_lines: String = summary.split_inclusive('\n').filter(|line| !line.contains("5000")).collect();
    host.advance_time(BACKGROUND_DURATION);
    let expected = retained_lines + "\r\n- Staging runs on port 7000 (2027-01-15, session old)\r\n";
    assert_eq!(*get_memory_file(&mut host, SUMMARY_FILE), expected);
    assert!(get_memory_file(&mut host, "replaced.md").contains("port 5000"));
}

#[test]
fn clearing_discards_a_summary_in_progress() {
    let mut host = create_learning_host(&["Late"]);
    start_after_sessions(&mut host, &[("p", &["a"])]);
    host.advance_time(Duration::from_secs(1));
    host.run_command("memory clear yes");
    host.advance_time(BACKGROUND_DURATION);
    assert_eq!(host.get_requests("CallModel").len(), 1);
    assert_eq!(get_memory_file(&mut host, SUMMARY_FILE), "");
}

#[test]
fn an_environment_secret_is_never_stored_or_sent() {
    const SECRET: &str = "correct-horse-battery";
    let mut host = create_learning_host(&[&format!("Staging is reached with {SECRET}")]);
    host.info.env.insert("DEPLOY_TOKEN".into(), SECRET.into());
    summarize_prompts(&mut host, &[&format!("use {SECRET} there")]);
    assert!(retain_with_context(&mut host, "Staging is reached over SSH", SECRET).contains("Secrets are never kept"));
    let writes = [host.get_requests("WriteFile"), host.get_requests("AppendFile")];
    assert!(!json!(writes).to_string().contains(SECRET));

    get_memory_file(&mut host, SUMMARY_FILE).push_str(&format!("- Staging also accepts {SECRET}\n"));
    let outputs = [
        submit_prompt(&mut host, "staging").unwrap(),
        run_tool(&mut host, "recall", json!({ "query": "staging" })),
        run_tool(&mut host, "reflect", json!({ "query": "staging" })),
        run_report(&mut host, "memory view"),
        json!(host.get_requests("CallModel")).to_string(),
    ];
    for output in outputs {
        assert!(output.contains("[redacted]") && !output.contains(SECRET), "{output}");
    }
}
