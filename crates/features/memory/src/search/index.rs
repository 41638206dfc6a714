//! BM25 ranking.
//!
//! The terms of all facts are stored in one array, which a query scans once. An index is rebuilt whenever its file
//! changes, so its build time matters more than the faster queries of an inverted index.

use super::abbreviations::expand_abbreviations;
use super::term::Term;
use super::tokenizer::{collect_terms, push_terms};
use crate::fact::{Fact, MAX_FACT_BYTES};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use text::truncate_middle;

const BM25_K1: f32 = 1.2;
const BM25_B: f32 = 0.6;
/// Matches that score below this fraction of the best score are dropped.
const MIN_RELATIVE_SCORE: f32 = 0.2;

#[derive(Default)]
pub(crate) struct SearchIndex {
    pub facts: Vec<Fact>,
    terms: Vec<Term>,
    /// The range of `terms` for each fact.
    term_ranges: Vec<Range<usize>>,
}

impl SearchIndex {
    pub(crate) fn new(facts: Vec<Fact>) -> Self {
        let mut terms = Vec::new();
        let mut term_ranges = Vec::with_capacity(facts.len());
        for fact in &facts {
            let start = terms.len();
            push_terms(&fact.text, &mut terms);
            term_ranges.push(start..terms.len());
        }
        Self { facts, terms, term_ranges }
    }
}

/// A fact that contains at least one query term.
struct Candidate<'a> {
    fact: &'a Fact,
    term_count: usize,
    /// The range of [`QueryMatches::frequencies`] for this fact.
    frequency_range: Range<usize>,
}

struct TermFrequency {
    query_index: usize,
    count: f32,
}

#[derive(Default)]
struct QueryMatches<'a> {
    candidates: Vec<Candidate<'a>>,
    frequencies: Vec<TermFrequency>,
    /// The number of facts that contain each query term.
    document_frequencies: Vec<u32>,
}

/// Returns the `limit` best matches for `query`, best first. Of two equal matches, the later fact comes first.
pub(crate) fn search_facts<'a>(indexes: &[&'a SearchIndex], query: &str, limit: usize) -> Vec<&'a Fact> {
    let mut scored = score_candidates(indexes, &find_matches(indexes, query));
    let best_score = scored.iter().map(|&(score, _)| score).fold(0.0, f32::max);
    scored.retain(|&(score, _)| score >= best_score * MIN_RELATIVE_SCORE);
    scored.sort_by(|(left, _), (right, _)| left.total_cmp(right));
    let mut seen_ids = FxHashSet::default();
    scored.into_iter().rev().map(|(_, fact)| fact).filter(|fact| seen_ids.insert(&fact.id)).take(limit).collect()
}

fn find_matches<'a>(indexes: &[&'a SearchIndex], query: &str) -> QueryMatches<'a> {
    let query_terms = expand_abbreviations(&collect_terms(&truncate_middle(query, MAX_FACT_BYTES)));
    let query_indices: FxHashMap<Term, usize> = query_terms.iter().zip(0..).collect();
    let mut matches = QueryMatches { document_frequencies: vec![0; query_terms.len()], ..QueryMatches::default() };
    for index in indexes {
        for (fact, term_range) in index.facts.iter().zip(&index.term_ranges) {
            let start = matches.frequencies.len();
            for &query_index in index.terms[term_range.clone()].iter().filter_map(|term| query_indices.get(term)) {
                match matches.frequencies[start..].iter_mut().find(|frequency| frequency.query_index == query_index) {
                    Some(frequency) => frequency.count += 1.0,
                    None => {
                        matches.frequencies.push(TermFrequency { query_index, count: 1.0 });
                        matches.document_frequencies[query_index] += 1;
                    }
                }
            }
            let frequency_range = start..matches.frequencies.len();
            if !frequency_range.is_empty() {
                matches.candidates.push(Candidate { fact, term_count: term_range.len(), frequency_range });
            }
        }
    }
    matches
}

fn score_candidates<'a>(indexes: &[&SearchIndex], matches: &QueryMatches<'a>) -> Vec<(f32, &'a Fact)> {
    let fact_count = indexes.iter().map(|index| index.facts.len()).sum::<usize>() as f32;
    let average_length = indexes.iter().map(|index| index.terms.len()).sum::<usize>() as f32 / fact_count;
    let compute_idf = |&document_frequency: &u32| ((fact_count + 1.0) / (document_frequency as f32 + 0.5)).ln();
    let idf: Vec<f32> = matches.document_frequencies.iter().map(compute_idf).collect();

    let mut scored = Vec::with_capacity(matches.candidates.len());
    for candidate in &matches.candidates {
        let length_norm = BM25_K1 * (1.0 - BM25_B + BM25_B * candidate.term_count as f32 / average_length);
        let mut score = 0.0;
        for TermFrequency { query_index, count } in &matches.frequencies[candidate.frequency_range.clone()] {
            score += idf[*query_index] * count / (count + length_norm);
        }
        scored.push((score, candidate.fact));
    }
    scored
}

#[cfg(test)]
mod tests {
    use super::*;

    const FACTS: &[&str] = &[
        "The user prefers short commit messages with a name in them",
        "getUserName returns null for guests",
        "Responses are cached by HTTPServer for an hour",
        "Edit src/config/db.ts to change the pool",
        "Node 1.10 is too old",
        "Node 11.0 is fine",
        "测试数据库每天凌晨重建",
        "库存数量由据点汇总",
        "用Redis保存会话",
        "デプロイは火曜日に行う",
        "Сборка ломается без кэша",
        "Dependencies are pinned; running tests needs Docker",
        "Deploys wait for the migration",
        "The auth config needs python3",
        "Production is on k8s",
    ];

    #[test]
    fn ranks_the_expected_fact_first() {
        let index = SearchIndex::new(FACTS.iter().map(|text| Fact::new(text, None, "")).collect());
        for (query, expected_index) in [
            ("get_user_name", Some(1)),
            ("GETUSERNAME", Some(1)),
            ("how does caching work?", Some(2)),
            ("http server", Some(2)),
            ("db.ts", Some(3)),
            ("node 1.10", Some(4)),
            ("node 11.0", Some(5)),
            ("數據庫什麼時候重建？", Some(6)),
            ("ｒｅｄｉｓ", Some(8)),
            ("デプロイ", Some(9)),
            ("сборка", Some(10)),
            ("dependency", Some(11)),
            ("deps", Some(11)),
            ("run", Some(11)),
            ("deployment", Some(12)),
            ("migrate", Some(12)),
            ("authentication", Some(13)),
            ("configuration", Some(13)),
            ("Python", Some(13)),
            ("prod", Some(14)),
            ("Kubernetes", Some(14)),
            ("what is the kafka for", None),
        ] {
            let actual = search_facts(&[&index], query, 5).first().map(|fact| fact.text.as_str());
            assert_eq!(actual, expected_index.map(|index: usize| FACTS[index]), "{query}");
        }
    }
}
