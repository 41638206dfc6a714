//! Pi's footer and dialogs, and SuPi's debug log.

use crate::protocol::encode_payload;
use crate::session::SessionContext;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

/// Sets or clears one text in the footer.
#[derive(Serialize, TS)]
pub struct SetStatus {
    /// Identifies the text.
    pub key: &'static str,
    /// The text, or `None` to clear it.
    pub text: Option<String>,
}

/// Displays text without saving it in the session. The caller escapes control characters.
#[derive(Serialize, TS)]
pub struct ShowMessage {
    /// The text, which may have several lines.
    pub text: String,
}

/// Asks a yes-or-no question. Returns false in a mode without dialogs.
#[derive(Serialize, TS)]
pub struct Confirm {
    /// The dialog's title.
    pub title: String,
    /// The question.
    pub message: String,
}

/// The severity of a debug event.
#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum DebugLevel {
    /// Normal operation.
    Debug,
    /// A fallback or failure.
    Warning,
}

/// Returns whether SuPi is installed and its debug log is enabled.
#[derive(Serialize, TS)]
pub(crate) struct IsDebugLogEnabled {}

/// Adds an event to SuPi's debug log.
#[derive(Serialize, TS)]
pub(crate) struct EmitDebugEvent {
    source: &'static str,
    category: &'static str,
    level: DebugLevel,
    message: String,
    data: Value,
}

impl SessionContext {
    /// Redacts `message` and `data`, and sends them to SuPi's debug log.
    pub fn emit_debug_event(
        &self,
        source: &'static str,
        category: &'static str,
        level: DebugLevel,
        message: &str,
        data: impl Serialize,
    ) {
        let mut data = encode_payload(data);
        let message = message.to_owned();
        let session = self.clone();
        self.spawn(async move {
            // The first redaction compiles regular expressions, which users without SuPi must not wait for.
            if session.request(IsDebugLogEnabled {}).await? {
                session.redactor().redact_json(&mut data);
                let message = session.redactor().redact(&message).into_owned();
                session.send(EmitDebugEvent { source, category, level, message, data });
            }
            Ok(())
        });
    }
}
