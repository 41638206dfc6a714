//! A file parses to the same result whole and in two chunks, and the engine can observe its branch.
#![no_main]

use context_engine::Engine;
use transcript::{ParseError, Reader, Session};

fn parse_in_two_chunks(text: &str) -> Result<Session, ParseError> {
    let (head, tail) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let mut reader = Reader::default();
    reader.push(head)?;
    reader.push(tail)?;
    reader.finish()
}

fn get_structure(session: &Session) -> (&[Option<usize>], usize) {
    (&session.parents, session.skipped_line_count)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed = Session::parse(text);
    assert_eq!(parsed.as_ref().map(get_structure), parse_in_two_chunks(text).as_ref().map(get_structure));

    let Ok(session) = parsed else { return };
    assert!(session.branch().len() <= session.entries.len());
    let mut engine = Engine::default();
    for entry in session.branch() {
        engine.observe_entry(entry);
    }
    assert!(engine.list_hidden_calls().count() <= text.len());
});
