//! The state machine of one suggestion.

use std::time::Duration;

use jiff::Timestamp;

use crate::payloads::{Acceptance, Key, ShowSuggestion};

/// An earlier Enter was intended for the empty editor, because the user cannot have read the suggestion yet.
const MIN_DISPLAY_TIME: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) enum SuggestionState {
    #[default]
    Idle,
    /// The model call is in progress.
    Pending,
    Visible {
        suggestion: ShowSuggestion,
        shown_at: Timestamp,
    },
}

/// The effect of a key on the suggestion.
pub(crate) enum KeyAction {
    Ignore,
    Dismiss,
    Accept(Acceptance),
}

impl SuggestionState {
    pub(crate) fn resolve_key(&self, key: Key, now: Timestamp) -> KeyAction {
        if let Self::Visible { suggestion, shown_at } = self {
            let accept = |should_submit| KeyAction::Accept(Acceptance { text: suggestion.text.clone(), should_submit });
            let display_time = now.duration_since(*shown_at).unsigned_abs();
            match key {
                Key::Right => return accept(false),
                Key::Tab if suggestion.accepts_tab => return accept(false),
                Key::Enter if display_time >= MIN_DISPLAY_TIME => return accept(!suggestion.requires_review),
                _ => {}
            }
        }
        match key {
            Key::Right | Key::Enter | Key::Other => KeyAction::Ignore,
            Key::Tab | Key::Escape | Key::Erase | Key::Text => KeyAction::Dismiss,
        }
    }
}
