//! Forgotten facts in the local backend.

use crate::support::*;
use runtime::testing::FakeHost;

fn get_first_digest(host: &FakeHost) -> &str {
    host.get_requests("CallModel")[0]["userMessage"].as_str().unwrap()
}

#[test]
fn a_forgotten_fact_is_not_relearned_but_a_changed_number_is() {
    for is_deleted_manually in [false, true] {
        let mut host = create_learning_host(&[
            "The billing database (staging) is listening on port 6543",
            "Staging billing database: port 7000",
        ]);
        start_after_sessions(&mut host, &[]);
        retain_fact(&mut host, "The staging billing database listens on port 6543");
        if is_deleted_manually {
            get_memory_file(&mut host, SUMMARY_FILE).clear();
        } else {
            assert_eq!(host.run_command("memory forget billing 6543"), ["memory: forgot 1 fact"]);
        }
        assert!(retain_fact(&mut host, "the staging billing database listens on port 6543.").contains("not saved"));
        summarize_prompts(&mut host, &["Hello. Our staging billing database uses port 6543."]);
        assert_eq!(get_first_digest(&host), "[user] Hello. \n[assistant] ok\n");
        assert!(host.files.iter().all(|(path, text)| path.starts_with("/sessions") || !text.contains("port 6543")));
        assert!(get_memory_file(&mut host, SUMMARY_FILE).contains("port 7000"));
    }
}

#[test]
fn only_the_user_can_correct_or_restore_a_forgotten_fact() {
    const FORGOTTEN: &str = "The staging database is hosted on AWS in Frankfurt";
    for (prompt, is_learned) in [
        ("The staging database is hosted on GCP in Frankfurt", true),
        ("The staging database is not hosted on AWS in Frankfurt", true),
        ("The staging database is hosted on AWS in Frankfurt, I think", false),
    ] {
        let mut host = create_learning_host(&[prompt, FORGOTTEN]);
        host.now -= DAY;
        start_after_sessions(&mut host, &[]);
        retain_fact(&mut host, FORGOTTEN);
        host.run_command("memory forget AWS");
        summarize_prompts(&mut host, &[prompt]);
        let summary = get_memory_file(&mut host, SUMMARY_FILE);
        assert_eq!(summary.matches("\n- ").count(), usize::from(is_learned), "{prompt}");
        assert_eq!(summary.contains(prompt), is_learned);
        assert!(retain_with_context(&mut host, FORGOTTEN, "ops").contains("not saved"));
        submit_prompt(&mut host, &format!("Remember: {FORGOTTEN}"));
        assert_eq!(retain_fact(&mut host, FORGOTTEN), "Saved 1 fact.");
    }
}

#[test]
fn a_tombstone_matches_under_any_context_or_heading() {
    for fact in ["Deploys go out on Fridays", "Use pnpm", "週五不要上線"] {
        for context in [Some("release process"), Some("see items[0] of [the release process]"), None] {
            let mut host = create_learning_host(&[fact]);
            start_after_sessions(&mut host, &[]);
            if let Some(context) = context {
                retain_with_context(&mut host, fact, context);
            } else {
                *get_memory_file(&mut host, SUMMARY_FILE) =
                    format!("## How the platform team ships its work\n- {fact}\n");
            }
            assert_eq!(host.run_command(&format!("memory forget {fact}")), ["memory: forgot 1 fact"]);
            for other_context in ["", "schedule", "not to be missed when planning a week"] {
                assert!(
                    retain_with_context(&mut host, fact, other_context).contains("not saved"),
                    "{fact} {other_context}"
                );
            }
            summarize_prompts(&mut host, &[&format!("Hello. {fact}")]);
            assert_eq!(get_first_digest(&host), "[user] Hello. \n[assistant] ok\n");
            assert!(!get_memory_file(&mut host, SUMMARY_FILE).contains(fact));
        }
    }
}

#[test]
fn a_bare_value_is_forgotten_only_under_its_own_heading() {
    for value in ["port 6543", "listens on port 6543", "端口 6543", "disposable"] {
        let mut host = create_learning_host(&[]);
        *get_memory_file(&mut host, SUMMARY_FILE) = format!("## Staging, as the billing team runs it\n- {value}\n");
        start_after_sessions(&mut host, &[]);
        host.run_command(&format!("memory forget {value}"));
        for (context, saved_count) in [("", 0), ("staging", 0), ("production", 1)] {
            let result = retain_with_context(&mut host, value, context);
            assert!(result.starts_with(&format!("Saved {saved_count}")), "{value} {context}");
        }
        assert_eq!(retain_fact(&mut host, &format!("Production: {value}")), "Saved 1 fact.");
    }
}

#[test]
fn a_parent_item_is_forgotten_only_with_its_children() {
    const STAGING: &str = "- Staging\n  - Safe to wipe the database\n";
    let original = format!("{STAGING}- Production, owned by Dana\n  - host is db1.internal\n");
    let mut host = create_learning_host(&[]);
    get_memory_file(&mut host, SUMMARY_FILE).clone_from(&original);
    start_after_sessions(&mut host, &[]);
    let listing = run_report(&mut host, "memory view");
    let ids: Vec<_> = listing.lines().filter(|line| line.contains("Dana")).map(|line| &line[..8]).collect();

    let reply = run_report(&mut host, &format!("memory forget {}", ids[0]));
    assert!(ids.iter().all(|id| reply.contains(id)), "{reply}");
    assert_eq!(*get_memory_file(&mut host, SUMMARY_FILE), original);
    assert!(!get_memory_file(&mut host, "ledger.txt").contains("forgotten"));

    assert_eq!(host.run_command(&format!("memory forget {}", ids.join(" "))), ["memory: forgot 2 facts"]);
    assert_eq!(get_memory_file(&mut host, SUMMARY_FILE), STAGING);
}

#[test]
fn deleting_a_handwritten_line_forgets_it() {
    const FACT: &str = "Deploys go out on Fridays";
    for (line, is_added_mid_session) in [(FACT, false), (FACT, true), (&format!("{FACT} (2027-01-02, edited)"), false)]
    {
        let mut host = create_learning_host(&[FACT, "Staging runs Postgres"]);
        if is_added_mid_session {
            start_after_sessions(&mut host, &[]);
            submit_prompt(&mut host, "hello");
        }
        *get_memory_file(&mut host, SUMMARY_FILE) = format!("- Staging\n- {line}\n");
        if !is_added_mid_session {
            start_after_sessions(&mut host, &[]);
        }
        host.run_command("memory search deploys");
        start_after_sessions(&mut host, &[]);
        submit_prompt(&mut host, "hello");
        assert_eq!(get_memory_file(&mut host, "ledger.txt").matches(" seen ").count(), 2);

        get_memory_file(&mut host, SUMMARY_FILE).clear();
        summarize_prompts(&mut host, &[FACT]);
        let summary = get_memory_file(&mut host, SUMMARY_FILE);
        assert!(!summary.contains(FACT) && summary.contains("Postgres"), "{summary}");
    }
}
