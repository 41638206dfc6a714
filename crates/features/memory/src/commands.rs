//! The `/memory` command.

use crate::backend::{Backend, FactPage, ForgetOutcome};
use crate::fact::{Fact, MAX_FACT_BYTES};
use crate::recall_queue::RecallQueue;
use crate::sanitize::format_redacted_fact;
use crate::search::collect_terms;
use runtime::effects::Confirm;
use runtime::{FeatureResult, Notice, SessionContext, UiMode, format_diagnostics, split_first_word};
use settings::MemoryBackend;
use text::{pluralize, truncate_middle};

/// The length of the id prefix that is displayed, and the shortest that `forget` accepts.
const SHORT_ID_LENGTH: usize = 8;
const MAX_LISTED_FACTS: usize = 30;
const MAX_LISTED_FACT_BYTES: usize = 600;

pub(crate) const SUBCOMMANDS: &[(&str, &str)] = &[
    ("view", "List the stored facts"),
    ("search", "Find facts: search <words>"),
    ("forget", "Remove facts permanently: forget <ids or words>"),
    ("stats", "Show what ran, what it cost and what was skipped"),
    ("sync", "Summarize finished sessions or send pending turns now"),
    ("diagnose", "Check the files, the model or the server"),
    ("clear", "Erase this project's memory"),
];

#[derive(Debug, thiserror::Error)]
enum CommandError {
    #[error("use view, search <words>, forget <ids or words>, stats, sync, diagnose or clear")]
    UnknownSubcommand,
    #[error("{0} needs at least one word, as in /memory {0} staging database")]
    MissingQuery(String),
    #[error("nothing was forgotten, because no fact matches")]
    NoMatch,
    #[error("nothing was cleared. {effect} Confirm with /memory clear yes")]
    ConfirmationRequired { effect: String },
}

pub(crate) struct MemoryCommand<'a> {
    pub session: &'a SessionContext,
    pub backend: &'a dyn Backend,
    pub backend_kind: MemoryBackend,
    pub queue: &'a RecallQueue,
}

impl MemoryCommand<'_> {
    /// Runs the subcommand in `arguments` and returns its reply.
    pub(crate) async fn run_subcommand(&self, arguments: &str) -> FeatureResult<Notice> {
        let (subcommand, operand) = split_first_word(arguments);
        match (subcommand.as_str(), operand) {
            ("" | "view", "") => self.view_facts().await,
            ("search" | "forget", _) if !operand.contains(char::is_alphanumeric) => {
                Err(CommandError::MissingQuery(subcommand).into())
            }
            ("search", query) => {
                let facts = self.backend.search_facts(query).await?;
                Ok(create_reply(&format!("{} found", pluralize(facts.len(), "fact")), self.format_facts(&facts)))
            }
            ("forget", selector) => self.forget_facts(selector).await,
            ("stats", "") => Ok(create_reply(&self.backend_kind.to_string(), self.backend.format_stats().await?)),
            ("sync", "") => {
                let summary = self.backend.run_sync().await?;
                Ok(create_reply(&summary, self.backend.format_stats().await?))
            }
            ("diagnose", "") => Ok(self.run_diagnostics().await),
            ("clear", "") => self.confirm_clear().await,
            ("clear", "yes" | "--yes") => self.clear_facts().await,
            _ => Err(CommandError::UnknownSubcommand.into()),
        }
    }

    async fn view_facts(&self) -> FeatureResult<Notice> {
        let FactPage { facts, total_count } = self.backend.list_facts(MAX_LISTED_FACTS).await?;
        let mut lines = self.format_facts(&facts);
        if total_count > lines.len() {
            lines.push(format!("{} more: use /memory search", total_count - lines.len()));
        }
        lines.push(format!("Stored in {}", self.backend.describe_location()));
        Ok(create_reply(&format!("{} about this project", pluralize(total_count, "fact")), lines))
    }

    /// Forgets the facts whose ids are in `selector`, or the only fact that contains all of its words.
    async fn forget_facts(&self, selector: &str) -> FeatureResult<Notice> {
        let mut facts = match parse_id_prefixes(selector) {
            Some(id_prefixes) => self.backend.find_facts_by_id(&id_prefixes).await?,
            None => Vec::new(),
        };
        if facts.is_empty() {
            let candidates = self.backend.search_facts(selector).await?;
            if candidates.is_empty() {
                return Err(CommandError::NoMatch.into());
            }
            facts = select_full_matches(&candidates, selector);
            if facts.len() != 1 {
                let lines = self.format_facts(if facts.is_empty() { &candidates } else { &facts });
                return Ok(create_reply("nothing was forgotten; choose from these with /memory forget <ids>", lines));
            }
        }
        match self.backend.forget_facts(&facts).await? {
            ForgetOutcome::Forgotten => {
                self.queue.remove_facts(&facts);
                Ok(create_reply(&format!("forgot {}", pluralize(facts.len(), "fact")), self.format_facts(&facts)))
            }
            ForgetOutcome::HasDependents(dependents) => {
                let mut lines = self.format_facts(&[dependents, facts].concat());
                lines.push("Forget all of these with /memory forget <ids>, or edit the file.".into());
                Ok(create_reply("nothing was forgotten, because other facts are nested under it", lines))
            }
        }
    }

    async fn run_diagnostics(&self) -> Notice {
        let diagnostics = self.backend.run_diagnostics().await;
        let error_count = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let summary = format!("memory: {}", pluralize(error_count, "problem"));
        let notice = if error_count > 0 { Notice::warning(summary) } else { Notice::info(summary) };
        notice.with_report(format_diagnostics(&diagnostics))
    }

    async fn confirm_clear(&self) -> FeatureResult<Notice> {
        let effect = self.backend.describe_clear_effect();
        if matches!(self.session.info().mode, UiMode::Json | UiMode::Print) {
            return Err(CommandError::ConfirmationRequired { effect }.into());
        }
        let dialog = Confirm { title: "Clear this project's memory?".into(), message: effect };
        if self.session.request(dialog).await? {
            self.clear_facts().await
        } else {
            Ok(create_reply("nothing was cleared", Vec::new()))
        }
    }

    async fn clear_facts(&self) -> FeatureResult<Notice> {
        self.backend.clear_facts().await?;
        self.queue.take_facts();
        Ok(create_reply("cleared for this project", Vec::new()))
    }

    /// Formats each fact after the short id that `/memory forget` accepts.
    fn format_facts(&self, facts: &[Fact]) -> Vec<String> {
        let format_line = |fact: &Fact| {
            let short_id = fact.id.get(..SHORT_ID_LENGTH).unwrap_or(&fact.id);
            let text = format_redacted_fact(fact, self.session.redactor());
            format!("{short_id}  {}", truncate_middle(&text, MAX_LISTED_FACT_BYTES))
        };
        facts.iter().take(MAX_LISTED_FACTS).map(format_line).collect()
    }
}

fn create_reply(summary: &str, lines: Vec<String>) -> Notice {
    Notice::info(format!("memory: {summary}")).with_report(lines)
}

/// Splits `selector` into id prefixes. Returns `None` if any word cannot be the prefix of a hash or UUID.
fn parse_id_prefixes(selector: &str) -> Option<Vec<&str>> {
    let words: Vec<_> = selector.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let is_id_prefix = |word: &&str| {
        word.len() >= SHORT_ID_LENGTH && word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
    };
    words.iter().all(is_id_prefix).then_some(words)
}

/// Returns the `candidates` that contain every term of `query`.
fn select_full_matches(candidates: &[Fact], query: &str) -> Vec<Fact> {
    let query_terms = collect_terms(&truncate_middle(query, MAX_FACT_BYTES));
    let is_full_match = |fact: &&Fact| !query_terms.is_empty() && query_terms.is_subset(&collect_terms(&fact.text));
    candidates.iter().filter(is_full_match).cloned().collect()
}
