//! Measures the part of the prompt that precedes the messages.

use super::report::ToolGroup;
use context_engine::{ContextBreakdown, ContextCategory};
use runtime::PromptPart;
use runtime::paths::{get_file_name, get_parent};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::cmp::Reverse;
use transcript::estimate_tokens;
use ts_rs::TS;

/// The sections of Pi's system prompt that hold the user's context files, skills and additions.
const INSTRUCTION_SECTIONS: [&str; 3] = ["project_context", "skills", "addendum"];
/// Path components that do not identify an extension.
const GENERIC_COMPONENTS: [&str; 7] = ["index", "main", "src", "dist", "lib", "pkg", "extension"];

/// Returns the current system prompt, the active tools, and whether Pi compacts automatically.
#[derive(Serialize, TS)]
pub(crate) struct ReadPromptHead {}

/// The response to [`ReadPromptHead`].
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PromptHead {
    system_prompt: String,
    tools: Vec<ActiveTool>,
    pub(super) is_compaction_enabled: bool,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct ActiveTool {
    /// The name, description and parameters.
    #[ts(type = "object")]
    definition: Value,
    /// The namespace, such as that of an MCP server.
    namespace: Option<String>,
    /// The file of the extension that registered it, or a name such as `builtin:read`.
    source_path: String,
}

impl PromptHead {
    /// Adds the system prompt and tools to `breakdown`, and returns the tools grouped by owner, largest first.
    ///
    /// Pi adds `own_parts` to the system prompt only during a run, so they are counted separately if absent.
    pub(super) fn add_to_breakdown(
        &self,
        own_parts: &[PromptPart],
        breakdown: &mut ContextBreakdown,
    ) -> Vec<ToolGroup> {
        let sections = INSTRUCTION_SECTIONS.iter().filter_map(|name| find_section(&self.system_prompt, name));
        let instruction_tokens: usize = sections.map(estimate_tokens).sum();
        let base_tokens = estimate_tokens(&self.system_prompt).saturating_sub(instruction_tokens);
        breakdown.add_tokens(ContextCategory::SystemPrompt, base_tokens);
        breakdown.add_tokens(ContextCategory::Instructions, instruction_tokens);
        for part in own_parts.iter().filter(|part| !self.system_prompt.contains(&part.text)) {
            breakdown.add_tokens(ContextCategory::SystemPrompt, estimate_tokens(&part.text));
        }

        let mut groups: Vec<ToolGroup> = Vec::new();
        for tool in &self.tools {
            let owner = tool.namespace.clone().unwrap_or_else(|| get_extension_name(&tool.source_path).into());
            let tokens = estimate_tokens(&tool.definition.to_string());
            breakdown.add_tokens(ContextCategory::ToolDefinitions, tokens);
            match groups.iter_mut().find(|group| group.owner == owner) {
                Some(group) => {
                    group.tool_count += 1;
                    group.tokens += tokens;
                }
                None => groups.push(ToolGroup { owner, tool_count: 1, tokens }),
            }
        }
        groups.sort_by_key(|group| Reverse(group.tokens));
        groups
    }
}

fn find_section<'a>(prompt: &'a str, name: &str) -> Option<&'a str> {
    let (_, remainder) = prompt.split_once(&format!("<{name}>\n"))?;
    Some(remainder.split_once(&format!("\n</{name}>"))?.0)
}

/// Returns the last component of `source_path` that identifies an extension, without a file extension.
fn get_extension_name(source_path: &str) -> &str {
    if source_path.trim_start_matches('<').starts_with("builtin:") {
        return "Pi";
    }
    let file_name = get_file_name(source_path);
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
    let directories = std::iter::successors(get_parent(source_path), |path| get_parent(path)).map(get_file_name);
    std::iter::once(stem).chain(directories).find(|name| !GENERIC_COMPONENTS.contains(name)).unwrap_or(stem)
}
