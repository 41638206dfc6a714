//! Determines when the model would have had to call `expand`.
//!
//! A response that quotes a line in an edit, or names a file, must have seen that string. Such a string is a reference.
//! If a scenario has hidden every occurrence of one, it is charged for retrieving it. All references of a session are
//! collected first, so that each text is searched once regardless of the number of requests.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use context_engine::{find_file_names, get_path, visit_strings};
use rustc_hash::FxHashMap;
use transcript::{Entry, Message};

/// A model can reproduce a shorter line, such as `return;`, without seeing it.
const MIN_LINE_BYTES: usize = 12;

/// Identifies a reference within one session.
pub(crate) type ReferenceId = usize;

/// The references of one session.
pub(crate) struct ReferenceIndex {
    id_by_text: FxHashMap<String, ReferenceId>,
    automaton: AhoCorasick,
}

impl ReferenceIndex {
    pub(crate) fn new(entries: &[Entry]) -> Self {
        let mut texts: Vec<&str> = entries.iter().filter_map(Entry::message).flat_map(list_references).collect();
        texts.sort_unstable();
        texts.dedup();
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&texts);
        Self {
            automaton: automaton.expect("the file size limit keeps the automaton within its limits"),
            id_by_text: texts.into_iter().map(str::to_owned).zip(0..).collect(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.id_by_text.len()
    }

    /// Returns the references that the tool calls of `response` depend on.
    pub(crate) fn find_required(&self, response: &Message) -> Vec<ReferenceId> {
        list_references(response).into_iter().filter_map(|text| self.id_by_text.get(text).copied()).collect()
    }

    /// Returns the references that occur in `text`, once for each occurrence.
    pub(crate) fn find_occurrences(&self, text: &str) -> impl Iterator<Item = ReferenceId> {
        self.automaton.find_overlapping_iter(text).map(|occurrence| occurrence.pattern().as_usize())
    }
}

fn list_references(response: &Message) -> Vec<&str> {
    let mut references = Vec::new();
    for (_, _, arguments) in response.calls() {
        visit_strings("", arguments, &mut |key, text| {
            if key == "oldText" {
                references.extend(text.lines().map(str::trim).filter(|line| line.len() >= MIN_LINE_BYTES));
            }
        });
        let texts = get_path(arguments).into_iter().chain(arguments["command"].as_str());
        references.extend(texts.flat_map(find_file_names));
    }
    references
}
