//! Handling of whole files.

use crate::recorder::*;
use replay::{FileError, FileIssueKind, ReplayAnalyzer};
use transcript::ParseError;

#[test]
fn a_fork_is_billed_only_for_the_requests_that_it_adds() {
    let mut session = Recorder::new("m");
    let parent = session.add_turns(3).to_text();
    let fork = session.add_turns(2).to_text();
    let report = replay_files(&[&parent, &fork]);
    assert_eq!((report.session_count, report.bill.requests, report.file_issues.len()), (2, 5, 0));
    assert_within(report.bill.usd.recorded, session.spent_usd, 0.0);
}

#[test]
fn each_incomplete_file_is_reported_with_what_was_read() {
    let valid = Recorder::new("m").add_turns(2).to_text();
    let truncated = Recorder::new("m").expire_cache(1).add_turns(3).to_text() + "{\"type\":\"mess";
    let unknown_line = Recorder::new("m").expire_cache(2).add_turns(1).to_text() + "{\"type\":\"hologram\"}\n";
    let header_only = Recorder::new("m").to_text();
    let report = replay_files(&[&valid, "", &truncated, &valid, &unknown_line, &header_only]);
    let issues: Vec<_> = report.file_issues.iter().map(|issue| (issue.number, issue.kind, &*issue.message)).collect();
    let expected = [
        (1, FileIssueKind::Rejected, "cannot be read as a Pi session: the file is empty"),
        (2, FileIssueKind::Truncated, "is truncated; read 3 requests before its incomplete last line"),
        (3, FileIssueKind::Duplicate, "duplicates another file; read 2 requests, all counted before"),
        (4, FileIssueKind::SkippedLines, "has 1 malformed or unknown line; read 1 request from the others"),
        (5, FileIssueKind::NoRequests, "contains no requests"),
    ];
    assert_eq!(issues, expected);
    assert_eq!((report.bill.requests, report.skipped_lines, report.refused_files), (6, 2, 1));
}

#[test]
fn oversized_and_binary_files_are_rejected_early() {
    let mut analyzer = ReplayAnalyzer::default();
    assert_eq!(analyzer.open_file(1 << 30), Err(FileError::TooLarge));
    analyzer.open_file(1 << 20).unwrap();
    assert_eq!(analyzer.push_chunk(&"\0".repeat(100_000)), Err(ParseError::InvalidJson.into()));
}

#[test]
fn a_shareable_report_omits_the_path_or_account_in_a_model_id() {
    for (model, expected) in [
        ("/home/me/models/qwen.gguf", "qwen.gguf"),
        (r"C:\Users\me\qwen.gguf", "qwen.gguf"),
        ("arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.claude", "us.claude"),
    ] {
        assert_eq!(Recorder::new(model).add_turns(1).replay_session().sessions[0].model, expected);
    }
}
