//! Registers tools with Pi, and dispatches their calls.

use super::context::SessionContext;
use crate::protocol::EffectError;
use crate::tools::{Tool, ToolCall, ToolError, ToolOutput};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

/// The reason why a tool could not be enabled.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ToolRegistrationError {
    /// Another extension has a tool of the same name, which stays registered.
    #[error("a tool named {name} already exists, from {owner}")]
    NameTaken {
        /// The tool's name.
        name: &'static str,
        /// The origin of the other extension.
        owner: String,
    },
    /// The host rejected the registration.
    #[error(transparent)]
    Effect(#[from] EffectError),
}

/// Returns the origin of another extension's tool named `name`, if there is one.
#[derive(Serialize, TS)]
pub(crate) struct FindToolOwner {
    name: &'static str,
}

/// Registers a tool if necessary, and activates or deactivates it.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SetTool {
    name: &'static str,
    description: &'static str,
    #[ts(type = "object")]
    parameters: Value,
    is_enabled: bool,
}

impl SessionContext {
    /// Adds the tool `name` to the model's requests, or removes it.
    ///
    /// Either invalidates the provider's cache, so call it only on restore and when a setting changes.
    pub async fn set_tool_enabled(&self, name: &'static str, is_enabled: bool) -> Result<(), ToolRegistrationError> {
        let is_registered = self.0.registered_tools.borrow().contains(name);
        if !is_registered {
            if !is_enabled {
                return Ok(());
            }
            if let Some(owner) = self.request(FindToolOwner { name }).await? {
                return Err(ToolRegistrationError::NameTaken { name, owner });
            }
            self.0.registered_tools.borrow_mut().insert(name);
        }
        let tool = self.find_tool(name).expect("`name` is in the result of `Feature::tools`");
        let parameters = (tool.generate_schema)();
        Ok(self.request(SetTool { name, description: tool.description, parameters, is_enabled }).await?)
    }

    fn find_tool(&self, name: &str) -> Option<Tool> {
        self.features().into_iter().flat_map(|feature| feature.tools()).find(|tool| tool.name == name)
    }

    pub(crate) async fn run_tool(&self, call: ToolCall) -> ToolOutput {
        let is_registered = self.0.registered_tools.borrow().contains(call.name.as_str());
        let result = match self.find_tool(&call.name) {
            Some(tool) if is_registered => (tool.handler)(call).await,
            _ => Err(ToolError::Disabled(call.name).into()),
        };
        result.unwrap_or_else(|error| ToolOutput { is_error: true, ..ToolOutput::from_text(error.to_string()) })
    }
}
