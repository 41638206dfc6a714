//! The file effects of the fake host.

use super::FakeHost;
use crate::effects::{FileChunk, FileInfo};
use serde_json::{Value, json};
use std::collections::BTreeSet;

impl FakeHost {
    /// Returns `None` if `effect` is not a file effect.
    pub(super) fn perform_file_effect(&mut self, effect: &str, input: &Value) -> Option<Value> {
        if effect == "StatPaths" {
            let paths = input["paths"].as_array()?.iter().filter_map(Value::as_str);
            return Some(json!(paths.map(|path| self.stat_path(path)).collect::<Vec<_>>()));
        }
        let path = input["path"].as_str()?;
        match effect {
            "ReadFile" => return Some(json!(self.files.get(path))),
            "ReadChunk" => return Some(json!(self.read_chunk(path, input["offset"].as_u64()?))),
            "ListDirectory" => return Some(json!(self.list_directory(path))),
            "TryLock" => return Some(json!(self.locks.insert(path.into()))),
            "Unlock" => {
                self.locks.remove(path);
            }
            "WriteFile" => {
                self.files.insert(path.into(), input["text"].as_str()?.into());
            }
            "AppendFile" => self.files.entry(path.into()).or_default().push_str(input["text"].as_str()?),
            "RemovePath" => self.files.retain(|file, _| file != path && !file.starts_with(&format!("{path}/"))),
            _ => return None,
        }
        Some(Value::Null)
    }

    fn read_chunk(&self, path: &str, offset: u64) -> FileChunk {
        let text = self.files.get(path).and_then(|text| text.get(offset as usize..)).unwrap_or_default();
        FileChunk { text: text.into(), next_offset: offset + text.len() as u64 }
    }

    fn list_directory(&self, path: &str) -> Vec<FileInfo> {
        let prefix = format!("{path}/");
        let names: BTreeSet<&str> =
            self.files.keys().filter_map(|file| file.strip_prefix(&prefix)?.split('/').next()).collect();
        names.iter().filter_map(|name| self.stat_path(&format!("{prefix}{name}"))).collect()
    }

    fn stat_path(&self, path: &str) -> Option<FileInfo> {
        let is_directory = self.files.keys().any(|file| file.starts_with(&format!("{path}/")));
        let size = if is_directory { 0 } else { self.files.get(path)?.len() as u64 };
        Some(FileInfo {
            path: path.into(),
            real_path: path.into(),
            is_directory,
            is_executable: true,
            size,
            modified_ms: 0.0,
        })
    }
}
