//! The system prompt of the model call that generates a next-prompt suggestion.

/// Formats the system prompt for a suggestion of at most `max_chars` characters.
pub fn format_system_prompt(max_chars: u32) -> String {
    text!("suggestion").replace("{max_chars}", &max_chars.to_string())
}
