//! Detects configuration that has the same effect as a flag that a rule does not allow.

/// The configuration files of a program, and the keys that prevent a rewrite.
#[derive(Debug)]
pub struct ConfigCheck {
    /// Paths relative to the working directory, each operand, and their ancestors.
    pub project_files: &'static [&'static str],
    /// Paths relative to the home directory.
    pub user_files: &'static [&'static str],
    /// The keys that prevent a rewrite when they have any value other than `false`.
    pub keys: &'static [&'static str],
}

impl ConfigCheck {
    /// Returns whether `text` sets one of the keys. Sections are ignored, so a false positive only skips a rewrite.
    pub fn has_disallowed_key(&self, text: &str) -> bool {
        text.lines().filter_map(|line| line.split_once(['=', ':'])).any(|(dotted_key, value)| {
            let key = dotted_key.rsplit('.').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
            self.keys.contains(&key) && !value.trim().eq_ignore_ascii_case("false")
        })
    }

    /// Returns whether `preceding_text`, the part of the line before the command, names one of the files or sets one
    /// of the keys, as `go env -w GOFLAGS=-v` does. The files are read before the line runs, so they would be stale.
    pub(crate) fn may_be_modified_by(&self, preceding_text: &str) -> bool {
        let mut file_names = self.project_files.iter().filter_map(|path| path.rsplit('/').next());
        file_names.any(|name| preceding_text.contains(name))
            || preceding_text.split_ascii_whitespace().any(|word| self.has_disallowed_key(word))
    }
}
