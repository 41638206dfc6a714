//! Keyword search over facts.

mod abbreviations;
mod index;
mod stemmer;
mod term;
mod tokenizer;

pub(crate) use index::{SearchIndex, search_facts};
pub(crate) use term::{Term, TermSet};
pub(crate) use tokenizer::{collect_terms, is_unspaced_script};
