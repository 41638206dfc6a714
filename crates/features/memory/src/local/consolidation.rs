//! Replaces the facts that newer facts make obsolete.
//!
//! The model receives only similar facts and replies with their numbers, so it cannot reword a fact.

use super::error::SummarizeError;
use super::index_cache::FactIndexes;
use super::model_client::ModelClient;
use super::model_output::parse_replacements;
use super::store::FactStore;
use crate::fact::{Fact, sort_by_date};
use crate::search::collect_terms;
use crate::usage::ModelUsage;
use redact::Redactor;

const MAX_CANDIDATES: usize = 80;
/// The size of a group of similar facts, including the new fact.
const MAX_GROUP_SIZE: usize = 4;

/// Compares `new_facts` with similar stored facts, and returns the facts that were replaced.
pub(super) async fn consolidate_facts(
    store: &FactStore,
    client: &ModelClient,
    new_facts: &[Fact],
    run_usage: &mut ModelUsage,
) -> Result<Vec<Fact>, SummarizeError> {
    let indexes = store.load_indexes().await?;
    let candidates = select_candidates(&indexes, new_facts);
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    // The candidates come from many sessions, so they go only to the model that receives recalled facts anyway.
    let model = client.resolve_model(None).await?;
    let user_message = format_numbered_list(&candidates, store.files.session.redactor());
    let reply = client.call_model(&model, prompts::memory::CONSOLIDATE, user_message, run_usage).await?;
    Ok(store.replace_facts(&parse_replacements(&reply, &candidates)?).await?)
}

/// Returns each of `new_facts` that has similar facts, together with those facts, oldest first.
fn select_candidates<'a>(indexes: &'a FactIndexes, new_facts: &[Fact]) -> Vec<&'a Fact> {
    let mut candidates: Vec<&Fact> = Vec::new();
    for new_fact in new_facts {
        let new_terms = collect_terms(&new_fact.text);
        let mut group = indexes.search_facts(&new_fact.text, MAX_GROUP_SIZE);
        // Two facts are similar if they share a third of the shorter one's terms.
        group.retain(|fact| {
            let terms = collect_terms(&fact.text);
            new_terms.count_shared(&terms) * 3 >= new_terms.len().min(terms.len())
        });
        if group.len() > 1 && candidates.len() < MAX_CANDIDATES {
            group.retain(|fact| !candidates.contains(fact));
            candidates.extend(group);
        }
    }
    // File order determines which of two facts with the same date is newer.
    let mut ordered: Vec<_> = indexes.iter_facts().filter(|fact| candidates.contains(fact)).collect();
    sort_by_date(&mut ordered);
    ordered
}

fn format_numbered_list(facts: &[&Fact], redactor: &Redactor) -> String {
    let mut lines = Vec::new();
    for (fact, number) in facts.iter().zip(1..) {
        let date = fact.date.as_deref().unwrap_or("written by the user");
        lines.push(format!("{number}. [{date}] {}", redactor.redact(&fact.text)));
    }
    lines.join("\n")
}
