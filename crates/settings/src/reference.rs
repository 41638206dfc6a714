//! Generates the reference table of `docs/settings.md`.

use crate::schema;

/// Formats the schema as a Markdown table.
pub fn format_reference() -> String {
    let mut table = "| Setting | Short name | Values | Default | Meaning |\n|---|---|---|---|---|\n".to_owned();
    for setting in schema::ALL {
        let env_note = setting.env.map_or_default(|name| format!(" `{name}` overrides it."));
        let cells = [
            format_code_span(&setting.id()),
            format_code_span(setting.short_name.unwrap_or_default()),
            setting.describe_values().replace(" | ", ", "),
            format_code_span(setting.default),
            format!("{}{env_note}", setting.description),
        ];
        table += &format!("| {} |\n", cells.join(" | "));
    }
    table
}

fn format_code_span(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("`{text}`") }
}
