//! `/rtk` and `/rtk-status`.

use std::rc::Rc;

use runtime::{Command, CommandKind, Notice, SessionContext, SettingsError, split_first_word};
use serde::Serialize;
use settings::RtkScope;
use settings::schema::RTK_ENABLED;

use crate::client::{RtkClient, RtkError};
use crate::gain::{GainError, GainScope, read_gain};
use crate::policy::insert_binary;
use crate::preview::explain_check;
use crate::rewrite::{RewriteOutcome, RewriteRequest, Rewriter};
use crate::stats::{Counts, SessionStats};

const RTK_ARGUMENTS: &[(&str, &str)] = &[
    ("on", "Rewrite commands through rtk"),
    ("off", "Run every command unmodified"),
    ("explain", "Show how a command would be rewritten, without running it"),
];

#[derive(Debug, thiserror::Error)]
enum CommandError {
    #[error("/rtk explain needs a command, as in /rtk explain git status")]
    MissingCommand,
    #[error("/rtk takes on, off or explain <command>, not \"{0}\"")]
    InvalidSubcommand(String),
    #[error("/rtk-status takes no argument or global, not \"{0}\"")]
    InvalidGainScope(String),
    #[error("{0}; {fix}", fix = .0.format_fix())]
    Rtk(#[from] RtkError),
    #[error(transparent)]
    Gain(#[from] GainError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

#[derive(Serialize)]
struct StatusDetails<'a> {
    enabled: bool,
    scope: RtkScope,
    version: Option<String>,
    path: Option<&'a str>,
}

#[derive(Serialize)]
struct ExplainDetails<'a> {
    original: &'a str,
    rewritten: Option<String>,
    scope: RtkScope,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GainDetails {
    #[serde(rename = "commands")]
    command_count: usize,
    input_tokens: i64,
    output_tokens: i64,
    saved_tokens: i64,
}

pub(crate) struct CommandHandler {
    pub session: SessionContext,
    pub client: Rc<RtkClient>,
    pub rewriter: Rc<Rewriter>,
    pub stats: Rc<SessionStats>,
}

impl CommandHandler {
    pub(crate) fn list_commands(self: &Rc<Self>) -> Vec<Command> {
        let rtk_description = "Show or toggle RTK rewriting, or explain a command";
        let status_description = "Show rtk's own estimate of its savings";
        vec![
            Command::new(CommandKind::Slash, "rtk", rtk_description, self, Self::run_rtk_command)
                .with_words(RTK_ARGUMENTS),
            Command::new(CommandKind::Slash, "rtk-status", status_description, self, Self::show_gain)
                .with_words(&[("global", "Include all projects")]),
        ]
    }

    async fn run_rtk_command(self: Rc<Self>, arguments: String) -> Result<(), CommandError> {
        let (subcommand, remainder) = split_first_word(&arguments);
        match (subcommand.as_str(), remainder) {
            ("" | "status", "") => self.show_status().await,
            ("on" | "off", "") => self.session.save_setting(&RTK_ENABLED, &subcommand).await?,
            ("explain", "") => return Err(CommandError::MissingCommand),
            ("explain", line) => self.explain_line(line).await,
            _ => return Err(CommandError::InvalidSubcommand(arguments)),
        }
        Ok(())
    }

    async fn show_status(&self) {
        let binary = self.client.find_binary().await;
        let Counts { rewrites, passthroughs, fallbacks, errors, cache_hits } = self.stats.counts();
        let mut lines = vec![format!(
            "This session: {rewrites} rewritten, {passthroughs} passed through, {fallbacks} fallbacks, \
             {errors} errors, {cache_hits} cache hits"
        )];
        lines.extend(self.stats.format_savings().map(|savings| format!("Saved: {savings}")));
        let binary_description = match &binary {
            Ok(binary) => binary.to_string(),
            Err(error) => {
                lines.push(format!("Fix: {}", error.format_fix()));
                error.to_string()
            }
        };
        if let Err(error) = self.client.check_health() {
            lines.push(format!("Paused: {error}; {}", error.format_fix()));
        }
        let settings = &self.session.settings().rtk;
        let binary = binary.as_ref().ok();
        let details = StatusDetails {
            enabled: settings.enabled,
            scope: settings.scope,
            version: binary.and_then(|binary| binary.version.as_ref()).map(ToString::to_string),
            path: binary.map(|binary| binary.path.as_str()),
        };
        let state = if settings.enabled { "on" } else { "off" };
        let notice = Notice::info(format!("rtk is {state}, scope {} · {binary_description}", settings.scope))
            .with_details(details)
            .with_details(self.stats.take_snapshot())
            .with_expanded_keys(&["enabled", "scope", "version", "path"]);
        self.session.notify(notice.with_report(lines));
    }

    async fn explain_line(&self, line: &str) {
        let settings = &self.session.settings().rtk;
        let request =
            RewriteRequest { line: line.to_owned(), cwd: self.session.info().cwd.clone(), ..RewriteRequest::default() };
        let decision = self.rewriter.decide_rewrite(&request).await;
        let mut lines: Vec<_> = decision.checks.iter().map(|check| explain_check(check).to_string()).collect();
        let mut summary = format!("would run unchanged: {line}");
        let mut details = ExplainDetails { original: line, rewritten: None, scope: settings.scope };
        match decision.outcome {
            RewriteOutcome::Passthrough => {}
            RewriteOutcome::Fallback(error) => lines.push(format!("However, {error}.")),
            RewriteOutcome::Rewritten { line: rewritten, .. } => {
                // The summary omits the binary's directory, which would push the command out of view.
                let short_line = insert_binary(line, "rtk", &decision.checks).unwrap_or_default();
                let condition = if settings.enabled { "" } else { " once RTK is on" };
                summary = format!("would run{condition}: {short_line}");
                details.rewritten = Some(rewritten);
            }
        }
        self.session.notify(Notice::info(summary).with_details(details).with_report(lines));
    }

    async fn show_gain(self: Rc<Self>, arguments: String) -> Result<(), CommandError> {
        let scope = match arguments.to_ascii_lowercase().as_str() {
            "" | "project" => GainScope::Project,
            "global" => GainScope::Global,
            _ => return Err(CommandError::InvalidGainScope(arguments)),
        };
        let binary = self.client.find_binary().await?;
        let gain = read_gain(&self.session, &binary.path, scope).await?;
        let summary = format!(
            "rtk's estimate for {scope}: {} tokens saved ({}%) over {}",
            gain.saved_tokens,
            gain.compute_saved_percent(),
            text::pluralize(gain.command_count, "command"),
        );
        let explanation = format!(
            "{} tokens became {}. rtk counts bytes ÷ 4 and tends to overstate its savings.",
            gain.input_tokens, gain.output_tokens,
        );
        let details = GainDetails {
            command_count: gain.command_count,
            input_tokens: gain.input_tokens,
            output_tokens: gain.output_tokens,
            saved_tokens: gain.saved_tokens,
        };
        self.session.notify(Notice::info(summary).with_details(details).with_report(vec![explanation]));
        Ok(())
    }
}
