//! The definition of a slash command or of a subcommand of `/optimizer`.

use crate::protocol::{BoxError, FeatureResult, Task};
use serde::Serialize;
use std::rc::Rc;
use ts_rs::TS;

/// How the user invokes a [`Command`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommandKind {
    /// As `/name`. If another extension has that name, `/optimizer doctor` reports the conflict.
    Slash,
    /// As `/name`, if the name is free.
    OptionalSlash,
    /// As `/optimizer name`. The name may have two words, such as `context prune`.
    Subcommand,
}

/// Returns the candidates for the arguments typed so far.
type CompletionSource = Box<dyn Fn(&str) -> Vec<Completion>>;

/// A command with its handler.
pub struct Command {
    /// How it is invoked.
    pub kind: CommandKind,
    /// The name, in lower case and without a slash.
    pub name: &'static str,
    /// One line for help and completions.
    pub description: &'static str,
    handler: Box<dyn Fn(String) -> Task<FeatureResult>>,
    list_completions: CompletionSource,
}

impl Command {
    /// Creates a command whose `handler` is a method of `feature` that receives the trimmed arguments.
    pub fn new<F: 'static, E: Into<BoxError>, T: Future<Output = Result<(), E>> + 'static>(
        kind: CommandKind,
        name: &'static str,
        description: &'static str,
        feature: &Rc<F>,
        handler: fn(Rc<F>, String) -> T,
    ) -> Self {
        let feature = feature.clone();
        let handler = move |arguments| -> Task<FeatureResult> {
            let task = handler(feature.clone(), arguments);
            Box::pin(async { task.await.map_err(Into::into) })
        };
        Self { kind, name, description, handler: Box::new(handler), list_completions: Box::new(|_| Vec::new()) }
    }

    /// Completes the first argument from `words`, each paired with its description.
    pub fn with_words(self, words: &'static [(&'static str, &'static str)]) -> Self {
        self.with_completions(|_| words.iter().map(|(word, description)| Completion::new(word, description)).collect())
    }

    /// Completes the arguments from the candidates that `list_completions` returns for the text typed so far.
    pub fn with_completions(mut self, list_completions: impl Fn(&str) -> Vec<Completion> + 'static) -> Self {
        self.list_completions = Box::new(list_completions);
        self
    }

    /// Runs the handler.
    pub fn run(&self, arguments: &str) -> Task<FeatureResult> {
        (self.handler)(arguments.trim().into())
    }

    /// Returns the completion candidates for `arguments`, not yet filtered by prefix.
    pub fn list_completions(&self, arguments: &str) -> Vec<Completion> {
        (self.list_completions)(arguments)
    }
}

/// One item of Pi's completion list.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Completion {
    /// Replaces all text after the command's name.
    pub value: String,
    /// The text in the list.
    pub label: String,
    /// The help text beside `label`.
    pub description: String,
}

impl Completion {
    /// Creates a completion that inserts `word`.
    pub fn new(word: &str, description: &str) -> Self {
        Self { value: word.into(), label: word.into(), description: description.into() }
    }

    /// Prepends the already complete arguments in `prefix` to the inserted value.
    pub fn with_prefix(self, prefix: &str) -> Self {
        Self { value: format!("{prefix} {}", self.value), ..self }
    }
}

/// Splits `arguments` into the first word, in lower case, and the trimmed remainder.
pub fn split_first_word(arguments: &str) -> (String, &str) {
    let arguments = arguments.trim();
    let (word, remainder) = arguments.split_once(char::is_whitespace).unwrap_or((arguments, ""));
    (word.to_ascii_lowercase(), remainder.trim_start())
}
