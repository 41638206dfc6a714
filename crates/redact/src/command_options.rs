//! Detects a password that is passed to a program through a short option.

use std::ops::Range;

use crate::logical_lines::LogicalLine;
use crate::randomness::{ValueClass, classify_value, is_digits};
use crate::values::{is_literal, parse_value};

/// The way in which an option carries a password.
#[derive(Clone, Copy)]
enum OptionSyntax {
    /// `-pPASSWORD` or `-p PASSWORD`.
    Value,
    /// `-pPASSWORD`. A separate plain word is the name of a database.
    AttachedValue,
    /// `-u USER:PASSWORD`, with the given separator.
    UserAndPassword(char),
}

/// Words that make a following `login` a subcommand.
const LOGIN_PROGRAMS: &[&str] = &["docker", "podman", "nerdctl", "buildah", "skopeo", "oras", "registry", "az", "oc"];

/// Returns the options that carry a password for `program`, and their syntax.
fn get_password_options(program: &str, previous_word: &str) -> Option<(&'static [&'static str], OptionSyntax)> {
    Some(match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mariadb" => (&["-p"], OptionSyntax::AttachedValue),
        "mongo" | "mongosh" | "mongodump" | "mongorestore" | "sshpass" | "7z" => (&["-p"], OptionSyntax::Value),
        "login" if LOGIN_PROGRAMS.contains(&previous_word) => (&["-p"], OptionSyntax::Value),
        "sqlcmd" | "zip" | "unzip" | "ipmitool" | "mosquitto_pub" | "mosquitto_sub" => (&["-P"], OptionSyntax::Value),
        "ldapsearch" | "ldapadd" | "ldapmodify" => (&["-w"], OptionSyntax::Value),
        "redis-cli" => (&["-a"], OptionSyntax::Value),
        "curl" => (&["-u", "--user"], OptionSyntax::UserAndPassword(':')),
        "smbclient" => (&["-U"], OptionSyntax::UserAndPassword('%')),
        _ => return None,
    })
}

/// Returns the ranges of the passwords in the commands of `line`.
pub(crate) fn find_secrets(text: &str, line: &LogicalLine) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut password_options = None;
    let mut previous_word = "";
    let mut offset = line.range.start;
    for segment in text[line.range.clone()].split_inclusive(char::is_whitespace) {
        let word_start = offset;
        offset += segment.len();
        let word = segment.trim_end();
        if let Some((options, syntax)) = password_options
            && let Some(option) = find_option(word, options)
        {
            secrets.extend(find_option_value(text, word_start + option.len(), syntax));
            // A later `-p` belongs to a nested command, as in `sshpass -p x ssh -p 22`.
            password_options = None;
        } else if word.ends_with([';', '|', '&']) {
            password_options = None;
        } else {
            let program = word.rsplit(['/', '`', '"', '\'', '(']).next().unwrap_or_default();
            password_options = get_password_options(program, previous_word).or(password_options);
            previous_word = program;
        }
    }
    secrets
}

fn find_option(word: &str, options: &[&'static str]) -> Option<&'static str> {
    options.iter().copied().find(|option| word.starts_with(option))
}

/// Returns the range of the password that follows the option ending at offset `option_end`.
fn find_option_value(text: &str, option_end: usize, syntax: OptionSyntax) -> Option<Range<usize>> {
    let is_attached = !text[option_end..].starts_with([' ', '=']);
    let range = parse_value(text, if is_attached { option_end } else { option_end + 1 }).range;
    let value = &text[range.clone()];
    let is_password = match syntax {
        OptionSyntax::UserAndPassword(separator) => {
            let (_, password) = value.split_once(separator)?;
            return is_literal(password).then(|| range.end - password.len()..range.end);
        }
        OptionSyntax::AttachedValue if !is_attached => classify_value(value) >= ValueClass::Weak,
        // A port or a port mapping is a number, but so is a numeric password, which is longer than a port.
        _ if classify_value(value) == ValueClass::Number => is_digits(value) && value.len() > 5,
        _ => true,
    };
    (is_password && is_literal(value) && !value.starts_with('-')).then_some(range)
}
