//! Completions for the arguments of `/optimizer`.

use runtime::{Completion, SessionContext, split_first_word};
use settings::{Setting, Source, schema};

/// Returns the candidates for the `arguments` typed after `/optimizer`.
pub(super) fn list_main_completions(session: &SessionContext, arguments: &str) -> Vec<Completion> {
    let subcommands = session.list_subcommands();
    if !arguments.contains(char::is_whitespace) {
        let one_word_commands = subcommands.iter().filter(|command| !command.name.contains(' '));
        let mut completions: Vec<_> =
            one_word_commands.map(|command| Completion::new(command.name, command.description)).collect();
        completions.extend(list_setting_names(arguments, Source::Global));
        return completions;
    }
    if let Some((subcommand, remainder)) = session.find_subcommand(arguments) {
        // The remainder is trimmed, but a trailing space means that its last word is complete.
        let is_word_complete = !remainder.is_empty() && arguments.ends_with(char::is_whitespace);
        let remainder = if is_word_complete { format!("{remainder} ") } else { remainder.to_owned() };
        let is_name_complete = !remainder.is_empty() || arguments.ends_with(char::is_whitespace);
        let completions = if is_name_complete { subcommand.list_completions(&remainder) } else { Vec::new() };
        return completions.into_iter().map(|completion| completion.with_prefix(subcommand.name)).collect();
    }
    let (first_word, _) = split_first_word(arguments);
    let mut completions = list_setting_values(&first_word);
    for subcommand in &subcommands {
        if let Some((prefix, second_word)) = subcommand.name.split_once(' ')
            && prefix == first_word
        {
            completions.push(Completion::new(second_word, subcommand.description).with_prefix(prefix));
        }
    }
    completions
}

/// Returns the candidates for the `arguments` typed after `/optimizer session`.
pub(super) fn list_session_completions(arguments: &str) -> Vec<Completion> {
    if arguments.contains(char::is_whitespace) {
        list_setting_values(&split_first_word(arguments).0)
    } else {
        list_setting_names(arguments, Source::Session)
    }
}

/// Lists the short names, followed by the ids. An id duplicates a short name only once `prefix` contains a dot.
fn list_setting_names(prefix: &str, source: Source) -> Vec<Completion> {
    let settings: Vec<&Setting> = schema::ALL.iter().copied().filter(|setting| source.can_set(setting)).collect();
    let mut completions = Vec::new();
    for setting in &settings {
        completions.extend(setting.short_name.map(|name| Completion::new(name, setting.label)));
    }
    for setting in &settings {
        if setting.short_name.is_none() || prefix.contains('.') {
            completions.push(Completion::new(&setting.id(), setting.label));
        }
    }
    completions
}

fn list_setting_values(name: &str) -> Vec<Completion> {
    let choices = schema::find_setting(name).map_or_default(Setting::choices);
    choices.iter().map(|choice| Completion::new(choice, "").with_prefix(name)).collect()
}
