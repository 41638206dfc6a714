//! The model's `todo` tool.

use std::rc::Rc;

use runtime::{FeatureResult, ToolCall, ToolOutput, encode_payload};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::error::ListError;
use crate::feature::TodoFeature;
use crate::history::ChangeRecord;
use crate::list::Status;
use crate::operation::{Operation, OperationKind, TaskArgument};
use crate::view::{format_list_for_model, format_progress};

// Doc comments on these two types would become part of the tool schema, which is billed on every request.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct ToolArguments {
    op: OperationKind,
    items: Option<Vec<String>>,
    list: Option<Vec<PhaseArguments>>,
    task: Option<String>,
    phase: Option<String>,
    reason: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct PhaseArguments {
    phase: Option<String>,
    items: Option<Vec<String>>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolError {
    #[error("todo is turned off")]
    Disabled,
    #[error("Nothing changed: {source}.\n{current_list}")]
    Rejected { source: ListError, current_list: String },
}

/// An empty field is treated as absent, because some models set every field.
impl From<ToolArguments> for Operation {
    fn from(arguments: ToolArguments) -> Self {
        let phase = arguments.phase.as_deref().unwrap_or_default().trim().to_owned();
        let mut groups = arguments.list.unwrap_or_default();
        groups.push(PhaseArguments { phase: arguments.phase, items: arguments.items });

        let mut tasks = Vec::new();
        for group in groups {
            let group_phase = group.phase.unwrap_or_default();
            tasks.extend(group.items.iter().flatten().map(|text| TaskArgument::new(&group_phase, text)));
        }
        tasks.retain(|task| !task.text.trim().is_empty());

        // `items` takes precedence for new tasks, and `task` for existing ones.
        let adds_items = matches!(arguments.op, OperationKind::Init | OperationKind::Append) && !tasks.is_empty();
        if let Some(text) = arguments.task.filter(|text| !text.trim().is_empty() && !adds_items) {
            tasks = vec![TaskArgument::new(&phase, &text)];
        }
        Self { kind: arguments.op, tasks, phase, block_reason: arguments.reason.unwrap_or_default() }
    }
}

impl TodoFeature {
    pub(crate) async fn run_tool(self: Rc<Self>, call: ToolCall<ToolArguments>) -> Result<ToolOutput, ToolError> {
        if !self.state.borrow().is_active {
            return Err(ToolError::Disabled);
        }
        let previous_list = self.clone_list();
        let operation = Operation::from(call.arguments);
        let list = operation.apply_to(&previous_list).map_err(|source| ToolError::Rejected {
            source,
            current_list: format_list_for_model(&previous_list, |_| true),
        })?;
        if operation.kind == OperationKind::View {
            return Ok(ToolOutput::from_text(format_list_for_model(&list, |_| true)));
        }

        let text = format_list_for_model(&list, Status::is_unfinished);
        let summary = format!("todo: {}", format_progress(&list));
        let snapshot = self.set_list(list);
        let details = encode_payload(&snapshot);
        // Pi does not save the result of a call from a script, whose id has the form `<parent>/<n>`.
        if call.id.contains('/') {
            self.store_change(summary, ChangeRecord { snapshot, is_user_edit: false });
        }
        Ok(ToolOutput { details, ..ToolOutput::from_text(text) })
    }

    /// Formats `arguments` for the tool's row. The result is empty while the streamed arguments are incomplete.
    pub(crate) async fn format_tool_call(&self, arguments: Value) -> FeatureResult<String> {
        let arguments = serde_json::from_value::<ToolArguments>(arguments);
        Ok(arguments.map_or_default(|arguments| Operation::from(arguments).format_summary()))
    }
}
