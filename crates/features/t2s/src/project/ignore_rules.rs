//! Applies `.gitignore` and `.ignore` files, whether or not the project is a git repository.

use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// The names of ignore files, in increasing order of precedence.
pub(super) const IGNORE_FILE_NAMES: [&str; 2] = [".gitignore", ".ignore"];

/// Version control data, dependencies and caches, which a project without an ignore file may contain.
const EXCLUDED_DIRECTORY_NAMES: [&str; 8] =
    [".git", ".hg", ".svn", ".jj", "node_modules", ".venv", "__pycache__", ".cache"];

struct IgnoreFile {
    /// The directory of the file, relative to the project root: empty, or ending with a slash.
    directory_prefix: String,
    matcher: Gitignore,
}

/// The ignore files that apply in one directory, outermost first.
#[derive(Clone, Default)]
pub(super) struct IgnoreRules(Vec<Rc<IgnoreFile>>);

impl IgnoreRules {
    /// Adds the ignore file with `contents` in `directory_prefix`. Like git, it skips invalid patterns.
    pub(super) fn add_file(&mut self, directory_prefix: &str, contents: &str) {
        let mut builder = GitignoreBuilder::new(".");
        for line in contents.lines() {
            let _ = builder.add_line(None, line);
        }
        if let Ok(matcher) = builder.build() {
            self.0.push(Rc::new(IgnoreFile { directory_prefix: directory_prefix.into(), matcher }));
        }
    }

    /// Returns whether `path`, which is relative to the project root, is ignored.
    pub(super) fn is_ignored(&self, path: &str, is_directory: bool) -> bool {
        if is_directory && path.rsplit('/').next().is_some_and(|name| EXCLUDED_DIRECTORY_NAMES.contains(&name)) {
            return true;
        }
        for file in self.0.iter().rev() {
            let result = file.matcher.matched(&path[file.directory_prefix.len()..], is_directory);
            if !result.is_none() {
                return result.is_ignore();
            }
        }
        false
    }
}
