//! Migration of settings that other packages stored.

use crate::json_object::JsonObject;
use crate::schema::MEMORY_BACKEND;
use serde_json::Value;

/// Returns the `memory.backend` equivalent to `memories.enabled` in `file_text`, unless the file sets a backend.
pub fn find_migrated_memory_backend(file_text: &str) -> Option<Value> {
    let root = JsonObject::parse_file(file_text).ok()?;
    let is_enabled = root.get_group("memories").ok()??.to_map().get("enabled")?.as_bool()?;
    let memory_group = root.get_group(MEMORY_BACKEND.group).ok()?.map_or_default(|group| group.to_map());
    if memory_group.get(MEMORY_BACKEND.key).is_some_and(|backend| !backend.is_null()) {
        return None;
    }
    Some(if is_enabled { "local" } else { "off" }.into())
}
