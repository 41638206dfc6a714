//! Registers, dispatches and completes commands.

use super::context::SessionContext;
use crate::commands::{Command, CommandKind, Completion, split_first_word};
use crate::protocol::FeatureResult;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Registers a slash command with Pi.
#[derive(Serialize, TS)]
pub(crate) struct RegisterCommand {
    name: &'static str,
    description: &'static str,
}

#[derive(Deserialize, TS)]
pub(crate) struct CommandInvocation {
    command: String,
    arguments: String,
}

#[derive(Debug, thiserror::Error)]
#[error("/{0} is not available in this session")]
struct UnavailableCommand(String);

/// Returns the text after the words of `name`, or `None` if `arguments` does not start with them.
fn strip_command_name<'a>(arguments: &'a str, name: &str) -> Option<&'a str> {
    let mut remainder = arguments;
    for expected_word in name.split(' ') {
        let (word, tail) = split_first_word(remainder);
        if word != expected_word {
            return None;
        }
        remainder = tail;
    }
    Some(remainder)
}

impl SessionContext {
    /// Returns the commands of every feature.
    pub fn list_commands(&self) -> Vec<Command> {
        self.features().into_iter().flat_map(|feature| feature.commands()).collect()
    }

    /// Returns the subcommands of `/optimizer`.
    pub fn list_subcommands(&self) -> Vec<Command> {
        self.list_commands().into_iter().filter(|command| command.kind == CommandKind::Subcommand).collect()
    }

    /// Returns the subcommand that `arguments` starts with, and its own arguments.
    pub fn find_subcommand<'a>(&self, arguments: &'a str) -> Option<(Command, &'a str)> {
        self.list_subcommands().into_iter().find_map(|command| {
            let remainder = strip_command_name(arguments, command.name)?;
            Some((command, remainder))
        })
    }

    /// Skips names that are taken, because Pi would rename both commands and send the plain name to the model.
    pub(crate) fn register_commands(&self) {
        for Command { kind, name, description, .. } in self.list_commands() {
            if kind != CommandKind::Subcommand && !self.info().other_commands.contains_key(name) {
                self.send(RegisterCommand { name, description });
            }
        }
    }

    fn find_slash_command(&self, name: &str) -> Option<Command> {
        self.list_commands().into_iter().find(|command| command.kind != CommandKind::Subcommand && command.name == name)
    }

    pub(crate) async fn run_slash_command(&self, invocation: CommandInvocation) -> FeatureResult {
        let command = self.find_slash_command(&invocation.command).ok_or(UnavailableCommand(invocation.command))?;
        let _reply_scope = self.enter_reply_scope();
        command.run(&invocation.arguments).await
    }

    pub(crate) fn complete_slash_command(&self, invocation: &CommandInvocation) -> Vec<Completion> {
        let Some(command) = self.find_slash_command(&invocation.command) else { return Vec::new() };
        let arguments = invocation.arguments.trim_start();
        let mut candidates = command.list_completions(arguments);
        // While the list is open, Enter selects an item instead of submitting the input.
        if candidates.iter().any(|candidate| candidate.value.eq_ignore_ascii_case(arguments)) {
            return Vec::new();
        }
        let prefix = arguments.to_ascii_lowercase();
        candidates.retain(|candidate| candidate.value.to_ascii_lowercase().starts_with(&prefix));
        candidates
    }
}
