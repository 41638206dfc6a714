//! Parsing of session files and entries.

use serde_json::json;
use std::assert_matches;
use transcript::{Block, Entry, EntryKind, Message, ParseError, Reader, Role, Session, estimate_tokens};

const HEADER: &str = r#"{"type":"session","version":3,"id":"s","timestamp":"2026-01-01T00:00:00.000Z","cwd":"/w"}"#;

fn format_user_entry(id: &str, parent: &str, text: &str) -> String {
    format!(r#"{{"type":"message","id":"{id}","parentId":{parent},"message":{{"role":"user","content":"{text}"}}}}"#)
}

fn get_branch_texts(session: &Session) -> Vec<String> {
    session.branch().iter().filter_map(|entry| entry.message()).map(|message| message.text().into()).collect()
}

#[test]
fn parses_the_last_branch_for_any_encoding_and_chunk_size() {
    let unknown = r#"{"type":"from_the_future","id":"u","parentId":"a"}"#;
    let root = format_user_entry("a", "null", "根");
    let abandoned = format_user_entry("b", "\"a\"", "abandoned");
    let leaf = format_user_entry("c", "\"u\"", r"cut \ud83d \\ud83d \ud83d\ude00");
    let file = [HEADER, &root, &abandoned, "", unknown, &leaf, r#"{"type":"mess"#].join("\n");
    for text in [file.clone(), format!("\u{feff}{}", file.replace('\n', "\r\n"))] {
        for size in [1, 7, 10_000] {
            let mut reader = Reader::default();
            for chunk in text.chars().collect::<Vec<_>>().chunks(size) {
                reader.push(&String::from_iter(chunk)).unwrap();
            }
            let session = reader.finish().unwrap();
            assert_eq!(get_branch_texts(&session), ["根", "cut \u{fffd} \\ud83d 😀"]);
            assert_eq!((session.skipped_line_count, session.entries.len(), session.cwd.as_str()), (2, 4, "/w"));
            assert!(session.is_truncated);
        }
    }
}

#[test]
fn links_entries_across_a_malformed_line() {
    let file = [HEADER, &format_user_entry("a", "null", "one"), "{damaged", &format_user_entry("c", "\"b\"", "three")]
        .join("\n");
    assert_eq!(get_branch_texts(&Session::parse(&file).unwrap()), ["one", "three"]);
}

#[test]
fn parses_format_version_1() {
    let lines = [
        r#"{"type":"title","title":"as oh-my-pi writes it"}"#,
        r#"{"type":"session","id":"s"}"#,
        r#"{"type":"message","message":{"role":"user","content":[{"type":"text","text":"old"}]}}"#,
        r#"{"type":"message","message":{"role":"hookMessage","content":"kept"}}"#,
        r#"{"type":"compaction","summary":"so far","firstKeptEntryIndex":2}"#,
    ];
    let session = Session::parse(&lines.join("\n")).unwrap();
    let [_, kept, compaction] = session.branch()[..] else { panic!() };
    assert_eq!(kept.message().unwrap().role, Role::Custom);
    assert_matches!(&compaction.kind, EntryKind::Compaction { first_kept, .. } if *first_kept == kept.id);
}

#[test]
fn rejects_files_without_a_header() {
    assert_eq!(Session::parse(" \n").unwrap_err(), ParseError::Empty);
    assert_eq!(Session::parse("a,b\n1,2").unwrap_err(), ParseError::InvalidJson);
    assert_eq!(Session::parse(r#"{"a":1}"#).unwrap_err(), ParseError::MissingHeader);
}

#[test]
fn parses_timestamps_in_iso_and_numeric_form() {
    let parse = |timestamp| Entry::from_json(json!({ "timestamp": timestamp })).timestamp.as_millisecond();
    for timestamp in [
        json!("2027-01-02T00:00:00.500Z"),
        json!("2027-01-01T18:30:00.500123-0530"),
        json!("2027-01-02 01:00:00.50+01"),
        json!(1_798_848_000_500u64),
        json!("1798848000500"),
    ] {
        assert_eq!(parse(timestamp.clone()), 1_798_848_000_500, "{timestamp}");
    }
    assert_eq!(parse(json!("yesterday")), 0);
}

#[test]
fn parses_numbers_stored_as_strings() {
    let usage = json!({
        "input": "12", "output": 30, "cacheRead": "NaN", "cacheWrite": " 1e3 ", "cacheWrite1h": "400", "reasoning": 99,
        "cost": { "input": "0.25", "output": -1 },
    });
    let usage = Message::from_json(json!({ "role": "assistant", "usage": usage })).usage;
    assert_eq!((usage.tokens.input, usage.tokens.cache_read, usage.tokens.cache_write), (12.0, 0.0, 1000.0));
    assert_eq!((usage.cache_write_1h, usage.reasoning, usage.usd.total()), (400.0, 30.0, 0.25));
}

#[test]
fn the_cost_breakdown_sums_to_the_billed_total() {
    let parse_cost = |cost| {
        let usage = json!({ "input": 500, "output": 100, "cost": cost });
        let usd = Message::from_json(json!({ "usage": usage })).usage.usd;
        [usd.input, usd.output]
    };
    assert_eq!(parse_cost(json!({ "input": 3, "output": 1, "total": 4 })), [3.0, 1.0]);
    assert_eq!(parse_cost(json!({ "input": 3, "output": 1, "total": 2 })), [1.5, 0.5]);
    assert_eq!(parse_cost(json!({ "total": 6 })), [3.0, 3.0]);
}

#[test]
fn substitutes_defaults_for_mistyped_fields() {
    let content = json!([null, { "type": "text", "text": ["a"] }, { "type": "text", "text": "valid" }]);
    let message = Message::from_json(json!({ "role": "user", "content": content, "usage": 3, "model": {} }));
    assert_eq!(message.content, [Block::Opaque, Block::Text(String::new()), Block::Text("valid".into())]);
    assert_eq!(Entry::from_json(json!([1])).kind, EntryKind::Unknown);
}

#[test]
fn token_estimates_approximate_o200k() {
    for (text, expected) in [
        ("The quick brown fox jumps over the lazy dog, and then it goes home to sleep.", 18),
        ("export function add(left: number, right: number): number {\n  return left + right;\n}\n", 20),
    ] {
        assert!(estimate_tokens(text).abs_diff(expected) <= 4, "{} for {text}", estimate_tokens(text));
    }
}
