//! Parses a command's arguments against lists of allowed flags. Any other flag fails the parse.

use std::slice::Iter;

use shell::Word;

/// An allowed command-line flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// An argument that must match exactly, such as `-q` or `--tb=short`.
    Switch(&'static str),
    /// A flag with a value, written `-k value` or `-k=value`.
    Valued(&'static str),
    /// A prefix followed by digits. `Numeric("-n")` matches `-n5`.
    Numeric(&'static str),
}

impl Flag {
    /// Returns whether `argument` is an occurrence of this flag.
    pub fn matches(self, argument: &str) -> bool {
        match self {
            Self::Switch(text) => argument == text,
            Self::Valued(name) => argument.split('=').next() == Some(name),
            Self::Numeric(prefix) => argument.strip_prefix(prefix).is_some_and(is_unsigned_integer),
        }
    }
}

/// The arguments that a rule allows.
pub(crate) struct Grammar {
    pub subcommand: &'static [&'static str],
    pub global_flags: &'static [Flag],
    pub flags: &'static [Flag],
    pub allows_combined_flags: bool,
    pub trailing_flags: Option<&'static [Flag]>,
}

/// The parsed arguments of a command.
#[derive(Default)]
pub(crate) struct Arguments<'a> {
    /// Each flag in order, with its value. The value is empty unless the flag is [`Flag::Valued`].
    pub flags: Vec<(Flag, &'a str)>,
    pub operands: Vec<&'a Word>,
}

impl<'a> Arguments<'a> {
    /// Parses `words`, the words after the program name. Returns `None` if `grammar` does not allow them.
    pub(crate) fn parse(grammar: &Grammar, words: &'a [Word]) -> Option<Self> {
        let mut arguments = Self::default();
        let mut words = words.iter();
        for expected in grammar.subcommand {
            let mut word = words.next()?;
            while word.text != *expected {
                arguments.parse_flag(grammar.global_flags, &word.text, &mut words)?;
                word = words.next()?;
            }
        }
        let mut allowed_flags = grammar.flags;
        let mut trailing_flags = grammar.trailing_flags;
        while let Some(word) = words.next() {
            match word.text.as_str() {
                "--" => allowed_flags = trailing_flags.take()?,
                // pytest, mypy and ruff read more arguments from `@file`.
                text if text.starts_with('@') => return None,
                text if !text.starts_with('-') => arguments.operands.push(word),
                text if allowed_flags.iter().any(|flag| flag.matches(text)) => {
                    arguments.parse_flag(allowed_flags, text, &mut words)?;
                }
                text if grammar.allows_combined_flags && text.len() > 2 => {
                    arguments.parse_combined_flags(allowed_flags, &text[1..])?;
                }
                _ => return None,
            }
        }
        Some(arguments)
    }

    /// Returns whether any of the switches in `names` is present.
    pub(crate) fn has_any_switch(&self, names: &[&str]) -> bool {
        self.flags.iter().any(|(flag, _)| matches!(flag, Flag::Switch(name) if names.contains(name)))
    }

    /// Parses the flag `text`, and takes its value from `remaining` unless `text` contains it.
    fn parse_flag(&mut self, allowed_flags: &[Flag], text: &'a str, remaining: &mut Iter<'a, Word>) -> Option<()> {
        let flag = *allowed_flags.iter().find(|flag| flag.matches(text))?;
        if !matches!(flag, Flag::Valued(_)) {
            return self.push_unique_flag(flag);
        }
        let value = match text.split_once('=') {
            Some((_, value)) => value,
            None => &remaining.next()?.text,
        };
        // The program may read a value such as `-s` as another flag.
        if value.starts_with('-') {
            return None;
        }
        self.flags.push((flag, value));
        Some(())
    }

    /// Parses each of `letters` as a single-letter switch.
    fn parse_combined_flags(&mut self, allowed_flags: &[Flag], letters: &str) -> Option<()> {
        for letter in letters.chars() {
            let text = format!("-{letter}");
            let flag = allowed_flags.iter().find(|flag| matches!(flag, Flag::Switch(name) if *name == text))?;
            self.push_unique_flag(*flag)?;
        }
        Some(())
    }

    /// Rejects a repeated flag, which can have a different meaning: `pytest -q -q` prints no summary.
    fn push_unique_flag(&mut self, flag: Flag) -> Option<()> {
        if self.flags.iter().any(|(existing, _)| *existing == flag) {
            return None;
        }
        self.flags.push((flag, ""));
        Some(())
    }
}

pub(crate) fn is_unsigned_integer(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
