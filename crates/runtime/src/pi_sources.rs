//! The packages and extensions in Pi's own settings, for detecting conflicts.

use crate::effects::ReadFile;
use crate::paths;
use crate::session::SessionContext;
use serde::Deserialize;
use serde::de::IgnoredAny;

const MAX_SETTINGS_BYTES: u32 = 16 << 20;

/// A package or extension that Pi's settings enable.
#[derive(Clone, Debug, PartialEq)]
pub struct PiSource {
    /// The package specifier or path.
    pub source: String,
    /// The `settings.json` that lists it.
    pub settings_path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PiSettings {
    packages: Vec<SourceEntry>,
    extensions: Vec<SourceEntry>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum SourceEntry {
    Plain(String),
    Filtered { source: String, extensions: Option<Vec<IgnoredAny>> },
    Unrecognized(IgnoredAny),
}

impl SourceEntry {
    /// Returns `None` for an exclusion pattern, and for a package whose extensions are all filtered out.
    fn into_enabled_source(self) -> Option<String> {
        let source = match self {
            Self::Plain(source) => source,
            Self::Filtered { extensions: Some(extensions), .. } if extensions.is_empty() => return None,
            Self::Filtered { source, .. } => source,
            Self::Unrecognized(_) => return None,
        };
        (!source.starts_with(['!', '-'])).then_some(source)
    }
}

impl SessionContext {
    /// Returns Pi's agent directory, followed by the project's `.pi` directory if the project is trusted.
    pub fn list_pi_directories(&self) -> Vec<String> {
        let info = self.info();
        let mut directories = vec![info.agent_directory.clone()];
        if info.is_project_trusted {
            directories.push(paths::join(&info.cwd, ".pi"));
        }
        directories
    }

    /// Returns the packages and extensions that Pi's settings enable. An unreadable file enables none.
    pub async fn list_pi_sources(&self) -> Vec<PiSource> {
        let mut sources = Vec::new();
        for directory in self.list_pi_directories() {
            let settings_path = paths::join(&directory, "settings.json");
            let request = ReadFile { path: settings_path.clone(), max_bytes: MAX_SETTINGS_BYTES };
            let Ok(Some(text)) = self.request(request).await else { continue };
            let PiSettings { packages, extensions } = serde_json::from_str(&text).unwrap_or_default();
            for source in packages.into_iter().chain(extensions).filter_map(SourceEntry::into_enabled_source) {
                sources.push(PiSource { source, settings_path: settings_path.clone() });
            }
        }
        sources
    }
}
