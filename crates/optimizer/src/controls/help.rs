//! `/optimizer help`.

use runtime::{FeatureResult, Notice, SessionContext};
use settings::schema;

const NAME_COLUMN_WIDTH: usize = 19;

pub(super) fn show_help(session: &SessionContext) -> FeatureResult {
    let mut lines = Vec::new();
    for subcommand in session.list_subcommands() {
        lines.push(format_row(subcommand.name, subcommand.description));
    }
    for setting in schema::ALL {
        lines.extend(setting.short_name.map(|name| format_row(name, &setting.describe_values())));
    }
    lines.push(format_row("group.key", r#"Any other setting; "" is its default"#));
    session.notify(Notice::info("/optimizer opens the menu, or takes one of these").with_report(lines));
    Ok(())
}

fn format_row(name: &str, description: &str) -> String {
    format!("{name:<NAME_COLUMN_WIDTH$}{description}")
}
