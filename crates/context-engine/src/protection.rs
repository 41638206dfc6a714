//! The `context.protect` setting: tool names and path globs that are never compressed or evicted.

use globset::{GlobBuilder, GlobSet};

/// A pattern that is not a valid glob.
#[derive(Debug, thiserror::Error)]
#[error("invalid pattern `{pattern}`: {reason}")]
pub struct PatternError {
    pattern: String,
    reason: globset::ErrorKind,
}

/// Compiled protection patterns. The default matches nothing.
#[derive(Clone, Debug, Default)]
pub struct ProtectionRules {
    globs: GlobSet,
}

impl ProtectionRules {
    /// Compiles `patterns`. A relative pattern matches at any depth, and a directory matches everything in it.
    pub fn compile(patterns: &[String]) -> Result<Self, PatternError> {
        let mut builder = GlobSet::builder();
        let convert_error = |pattern: &str, error: globset::Error| PatternError {
            pattern: pattern.into(),
            reason: error.kind().clone(),
        };
        for pattern in patterns {
            let path = pattern.trim_start_matches("./").trim_end_matches('/');
            let prefix = if path.starts_with('/') { "" } else { "**/" };
            for suffix in ["", "/**"] {
                let glob = GlobBuilder::new(&format!("{prefix}{path}{suffix}")).literal_separator(true).build();
                builder.add(glob.map_err(|error| convert_error(pattern, error))?);
            }
        }
        let globs = builder.build().map_err(|error| convert_error(&patterns.join(","), error))?;
        Ok(Self { globs })
    }

    /// Returns whether a pattern matches `tool` or one of `paths`.
    pub(crate) fn is_match<'a>(&self, tool: &str, mut paths: impl Iterator<Item = &'a str>) -> bool {
        !self.globs.is_empty()
            && (self.globs.is_match(tool) || paths.any(|path| self.globs.is_match(path.replace('\\', "/"))))
    }
}
