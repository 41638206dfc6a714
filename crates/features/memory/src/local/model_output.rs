//! Parses and validates the replies of the summarization and consolidation calls.

use crate::fact::{Fact, MAX_FACT_BYTES};
use redact::Redactor;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_with::{DefaultOnError, serde_as};
use text::single_line;

const MAX_FACTS_PER_REPLY: usize = 40;

/// The reason why a reply is unusable. It never quotes the reply, which has not been redacted.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ReplyError {
    #[error("the reply was not JSON with a valid \"{field}\" list")]
    InvalidJson { field: &'static str },
    #[error("the reply was truncated at the output token limit")]
    Truncated,
}

#[derive(Deserialize)]
struct SummaryReply {
    facts: Vec<String>,
}

#[serde_as]
#[derive(Deserialize)]
struct ConsolidationReply {
    #[serde_as(as = "Vec<DefaultOnError>")]
    drop: Vec<Option<DropInstruction>>,
}

/// A pair of one-based fact numbers.
#[derive(Deserialize)]
struct DropInstruction {
    #[serde(rename = "fact")]
    obsolete_number: usize,
    #[serde(rename = "for")]
    successor_number: usize,
}

/// A fact that another fact makes obsolete.
pub(crate) struct Replacement<'a> {
    pub obsolete: &'a Fact,
    pub successor: &'a Fact,
}

/// Parses the JSON object in `reply`, ignoring a reasoning block, a code fence or prose around it.
fn extract_json<T: DeserializeOwned>(reply: &str) -> Option<T> {
    let answer = reply.rsplit_once("</think>").map_or(reply, |(_, answer)| answer);
    serde_json::from_str(answer.get(answer.find('{')?..=answer.rfind('}')?)?).ok()
}

/// Returns the redacted text of each valid fact in a summarization `reply`.
pub(crate) fn parse_summary(reply: &str, redactor: &Redactor) -> Result<Vec<String>, ReplyError> {
    let SummaryReply { facts } = extract_json(reply).ok_or(ReplyError::InvalidJson { field: "facts" })?;
    let texts = facts.iter().map(|text| single_line(&redactor.redact(text)));
    let valid_texts = texts.filter(|text| text.contains(char::is_alphanumeric) && text.len() <= MAX_FACT_BYTES);
    Ok(valid_texts.take(MAX_FACTS_PER_REPLY).collect())
}

/// Returns the replacements among `facts` that a consolidation `reply` proposes.
///
/// A replacement is valid only if its successor is not older than the obsolete fact and is not itself replaced.
pub(crate) fn parse_replacements<'a>(reply: &str, facts: &[&'a Fact]) -> Result<Vec<Replacement<'a>>, ReplyError> {
    let reply: ConsolidationReply = extract_json(reply).ok_or(ReplyError::InvalidJson { field: "drop" })?;
    let get_fact = |number: usize| facts.get(number.checked_sub(1)?).copied();
    let mut replacements: Vec<Replacement> = Vec::new();
    for instruction in reply.drop.into_iter().flatten() {
        let Some(obsolete) = get_fact(instruction.obsolete_number) else { continue };
        let Some(successor) = get_fact(instruction.successor_number) else { continue };
        let has_conflict = replacements.iter().any(|accepted| {
            accepted.obsolete == obsolete || accepted.obsolete == successor || accepted.successor == obsolete
        });
        let is_successor_current = successor.date.is_none() || successor.date >= obsolete.date;
        if obsolete != successor && is_successor_current && !has_conflict {
            replacements.push(Replacement { obsolete, successor });
        }
    }
    Ok(replacements)
}
