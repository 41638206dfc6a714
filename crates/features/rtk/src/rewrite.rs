//! Decides which commands of a line are rewritten.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use futures_util::future::join_all;
use runtime::SessionContext;

use crate::cache::CacheEntry;
use crate::cache_store::CacheStore;
use crate::client::{Binary, RtkClient, RtkError};
use crate::environment::{check_candidate, compute_config_fingerprint, read_shell_config};
use crate::policy::{
    CommandCheck, Eligibility, ExecutionContext, SkipReason, check_line, insert_binary, iter_candidates,
};
use crate::response::RewriteResponse;

/// A command line and the arguments of the call that runs it.
#[derive(Default)]
pub(crate) struct RewriteRequest {
    pub line: String,
    pub cwd: String,
    pub has_timeout: bool,
    /// The names of the environment variables that the call sets.
    pub variables: Vec<String>,
}

pub(crate) struct RewriteDecision {
    pub checks: Vec<CommandCheck>,
    pub outcome: RewriteOutcome,
    /// Whether the line had candidates and the cache contained rtk's response for all of them.
    pub is_cached: bool,
}

pub(crate) enum RewriteOutcome {
    /// Every candidate in `checks` runs through the binary at `binary_path`.
    Rewritten { line: String, binary_path: String },
    /// No command passed all checks.
    Passthrough,
    /// The line has a candidate, but rtk is unusable.
    Fallback(RtkError),
}

pub(crate) struct Rewriter {
    session: SessionContext,
    client: Rc<RtkClient>,
    cache_store: Rc<CacheStore>,
}

impl Rewriter {
    pub(crate) fn new(session: SessionContext, client: Rc<RtkClient>, cache_store: Rc<CacheStore>) -> Self {
        Self { session, client, cache_store }
    }

    /// Checks `request`. A line without a static candidate performs no I/O.
    pub(crate) async fn decide_rewrite(&self, request: &RewriteRequest) -> RewriteDecision {
        let info = self.session.info();
        let is_inherited = |name: &str| info.get_env(name).is_some_and(|value| !matches!(value, "" | "0"));
        let execution = ExecutionContext {
            has_timeout: request.has_timeout,
            variables: &request.variables,
            is_inherited: &is_inherited,
            ..ExecutionContext::new(self.session.settings().rtk.scope)
        };
        let checks = check_line(&request.line, &execution);
        let Some(first_command) = iter_candidates(&checks).next().map(|first| first.command_text.clone()) else {
            return RewriteDecision { checks, outcome: RewriteOutcome::Passthrough, is_cached: false };
        };
        self.confirm_candidates(request, execution).await.unwrap_or_else(|error| {
            if error == RtkError::Unresponsive {
                self.client.schedule_retry(first_command);
            }
            RewriteDecision { checks, outcome: RewriteOutcome::Fallback(error), is_cached: false }
        })
    }

    /// Repeats the static checks with rtk's version and the command prefix, and then runs those that require I/O.
    async fn confirm_candidates(
        &self,
        request: &RewriteRequest,
        execution: ExecutionContext<'_>,
    ) -> Result<RewriteDecision, RtkError> {
        self.client.check_health()?;
        let binary = self.client.find_binary().await?;
        let command_prefix = &read_shell_config(&self.session).await.command_prefix;
        let execution = ExecutionContext { version: binary.version.as_ref(), command_prefix, ..execution };
        let mut checks = check_line(&request.line, &execution);
        for check in &mut checks {
            if let Some(candidate) = check.as_candidate()
                && let Err(reason) = check_candidate(&self.session, &request.cwd, candidate).await
            {
                check.eligibility = Eligibility::Skip(reason);
            }
        }
        let has_candidate = iter_candidates(&checks).next().is_some();
        let is_cached = has_candidate && self.apply_responses(&binary, &mut checks).await?;
        let outcome = match insert_binary(&request.line, &binary.path, &checks) {
            Some(line) => RewriteOutcome::Rewritten { line, binary_path: binary.path },
            None => RewriteOutcome::Passthrough,
        };
        Ok(RewriteDecision { checks, outcome, is_cached })
    }

    /// Skips each candidate that rtk does not rewrite. Returns whether all responses came from the cache.
    async fn apply_responses(&self, binary: &Binary, checks: &mut [CommandCheck]) -> Result<bool, RtkError> {
        let config_fingerprint = compute_config_fingerprint(&self.session).await;
        let mut responses = BTreeMap::new();
        let mut uncached_commands = BTreeSet::new();
        for command in iter_candidates(checks).map(|candidate| candidate.command_text.clone()) {
            if let Some(response) = self.cache_store.get(&command, &config_fingerprint) {
                responses.insert(command, response);
            } else {
                uncached_commands.insert(command);
            }
        }
        let is_cached = uncached_commands.is_empty();
        let results =
            join_all(uncached_commands.iter().map(|command| self.client.request_rewrite(binary, command))).await;
        for (command, result) in uncached_commands.into_iter().zip(results) {
            let response = result?;
            responses.insert(command.clone(), response);
            self.cache_store.insert(CacheEntry { command, config_fingerprint: config_fingerprint.clone(), response });
        }
        for check in checks {
            let Some(candidate) = check.as_candidate() else { continue };
            match responses[&candidate.command_text] {
                RewriteResponse::Rewrite => {}
                RewriteResponse::Altered => check.eligibility = Eligibility::Skip(SkipReason::Altered),
                RewriteResponse::Declined => check.eligibility = Eligibility::Skip(SkipReason::Declined),
            }
        }
        Ok(is_cached)
    }
}
