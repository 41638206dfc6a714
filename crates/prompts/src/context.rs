//! Prompts for the context engine.

/// Returns the description of the `expand` tool.
pub fn get_expand_description() -> &'static str {
    text!("expand")
}

/// Formats the reason for blocking a call that contains a marker. `is_retrievable` is false for an invented id.
pub fn format_marker_rejection(marker_id: u32, is_retrievable: bool) -> String {
    let reason = text!("marker-blocked").replace("{id}", &marker_id.to_string());
    if is_retrievable { format!("{reason} expand with id {marker_id} shows it.") } else { reason }
}

/// The first line of every digest. The engine also recognizes stored digests by it, so it must not change.
pub const DIGEST_HEADER: &str = text!("digest-header");

/// Precedes the assistant's own text in a digest.
pub const DIGEST_TEXT_PREFIX: &str = "You said: ";

/// Follows the digest line of the call whose result the digest replaces.
pub const DIGEST_CARRIER_LABEL: &str = " (the call above)";
