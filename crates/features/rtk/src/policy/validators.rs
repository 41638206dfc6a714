//! Conditions that allowlist rules place on parsed arguments.

use std::collections::HashSet;

use shell::{Expansion, Word};

use super::arguments::{Arguments, Flag, is_unsigned_integer};

/// The extensions of file formats that must be encoded as UTF-8.
const UTF8_EXTENSIONS: &[&str] = &["rs", "go", "ts", "tsx", "mts", "json", "toml", "swift", "dart", "kt"];

pub(super) fn has_no_operands(arguments: &Arguments) -> bool {
    arguments.operands.is_empty()
}

/// Requires exactly one commit count. Without it, rtk silently omits merges and stops after 10 or 50 commits.
pub(super) fn has_one_count(arguments: &Arguments) -> bool {
    let is_count = |flag: &Flag| matches!(flag, Flag::Numeric(_) | Flag::Valued("-n" | "--max-count"));
    let counts: Vec<_> = arguments.flags.iter().filter(|(flag, _)| is_count(flag)).collect();
    match counts.as_slice() {
        [(Flag::Numeric(_), _)] => true,
        [(_, value)] => is_unsigned_integer(value),
        _ => false,
    }
}

/// Requires `-l` and at most one path. rtk merges several directories into one list, and shows a device as a file
/// whose size is the minor number.
pub(super) fn is_single_long_listing(arguments: &Arguments) -> bool {
    arguments.has_any_switch(&["-l"])
        && match arguments.operands.as_slice() {
            [] => true,
            [path] => path.expansion <= Expansion::Tilde && !path.text.starts_with("/dev"),
            _ => false,
        }
}

/// Requires literal file names, because rtk removes names and directories from the output. It also splits each line
/// at whitespace, and treats a name that ends in `total` as the sum.
pub(super) fn has_unambiguous_wc_operands(arguments: &Arguments) -> bool {
    let is_unambiguous = |path: &str| !path.contains(char::is_whitespace) && !path.ends_with("total");
    !arguments.operands.is_empty() && arguments.operands.iter().all(|file| file.literal().is_some_and(is_unambiguous))
}

/// Excludes binary and Latin-1 files, because rtk removes grep's "binary file matches" message.
pub(super) fn searches_only_utf8(arguments: &Arguments) -> bool {
    let files = arguments.operands.get(1..).unwrap_or_default();
    let include_flags = arguments.flags.iter().filter(|(flag, _)| *flag == Flag::Valued("--include"));
    let include_patterns: Vec<_> = include_flags.map(|(_, pattern)| *pattern).collect();
    let includes_only_utf8 = !include_patterns.is_empty() && include_patterns.into_iter().all(has_utf8_extension);
    !files.is_empty()
        && (arguments.has_any_switch(&["-I", "-a"])
            || includes_only_utf8
            || files.iter().all(|file| has_utf8_extension(&file.text)))
}

fn has_utf8_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| UTF8_EXTENSIONS.contains(&extension))
}

/// Requires Python files with distinct names, because rtk removes the directory from each path.
pub(super) fn has_distinct_file_names(arguments: &Arguments) -> bool {
    let mut names = HashSet::new();
    !arguments.operands.is_empty()
        && arguments.operands.iter().all(|file| get_python_file_name(file).is_some_and(|name| names.insert(name)))
}

fn get_python_file_name(path: &Word) -> Option<&str> {
    path.literal()?.rsplit('/').next().filter(|name| name.ends_with(".py"))
}
