//! Converts a stored notice to display text. Session files are shared, so every string is escaped.

use super::record::{Bar, Notice, REPORT_KEY};
use serde::Serialize;
use serde_json::{Map, Value};
use text::escape_control_characters;
use ts_rs::TS;

/// The display text of a notice.
#[derive(Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NoticeView {
    /// The first line.
    pub headline: String,
    /// Whether the headline may be truncated to one line, because Ctrl+O reveals the rest.
    pub is_collapsible: bool,
    /// The lines that are always displayed.
    pub report: Vec<String>,
    /// The bars that follow lines of `report`.
    pub bars: Vec<Bar>,
    /// The lines that Ctrl+O displays.
    pub details: Vec<String>,
    /// Whether it is a warning.
    pub is_warning: bool,
}

/// Returns the view of an entry's `data`, or `None` if it is hidden or malformed.
pub fn render_notice(data: Value) -> Option<NoticeView> {
    let notice = serde_json::from_value::<Notice>(data).ok().filter(|notice| !notice.is_hidden)?;
    let severity = if notice.is_warning { "warning" } else { "info" };
    let report_lines = notice.details[REPORT_KEY].as_array().into_iter().flatten().filter_map(Value::as_str);
    let details = format_details(&notice);
    Some(NoticeView {
        headline: format!("{severity} · optimizer · {}", escape_control_characters(&notice.summary)),
        is_collapsible: !notice.is_warning && !details.is_empty() && !notice.has_report(),
        report: report_lines.map(escape_control_characters).collect(),
        bars: notice.bars.iter().map(|bar| Bar { text: escape_control_characters(&bar.text), ..*bar }).collect(),
        details,
        is_warning: notice.is_warning,
    })
}

fn format_details(notice: &Notice) -> Vec<String> {
    let mut lines: Vec<String> =
        notice.expanded_lines.iter().flatten().map(|line| escape_control_characters(line)).collect();
    let shows_all_keys = notice.expanded_lines.is_none() && notice.expanded_keys.is_empty();
    match &notice.details {
        Value::Null => {}
        Value::Object(fields) => {
            for (key, value) in fields {
                if key != REPORT_KEY && (shows_all_keys || notice.expanded_keys.contains(key)) {
                    append_outline(&mut lines, "", &format_label(key), value);
                }
            }
        }
        other => append_outline(&mut lines, "", "details:", other),
    }
    lines
}

/// Appends `value` as indented lines rather than JSON, so that prompts and commands appear unescaped.
fn append_outline(lines: &mut Vec<String>, indent: &str, label: &str, value: &Value) {
    let child_indent = format!("{indent}  ");
    match value {
        Value::String(text) if text.contains('\n') => {
            lines.push(format!("{indent}{label}"));
            lines.extend(text.lines().map(|line| format!("{child_indent}{}", escape_control_characters(line))));
        }
        Value::String(text) if !text.is_empty() => {
            lines.push(format!("{indent}{label} {}", escape_control_characters(text)));
        }
        Value::Object(fields) if !fields.is_empty() && fields.values().all(Value::is_number) => {
            lines.push(format!("{indent}{label} {}", format_number_fields(fields)));
        }
        Value::Object(fields) if !fields.is_empty() => {
            lines.push(format!("{indent}{label}"));
            for (key, field) in fields {
                append_outline(lines, &child_indent, &format_label(key), field);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            lines.push(format!("{indent}{label}"));
            for item in items {
                append_outline(lines, &child_indent, "-", item);
            }
        }
        scalar => lines.push(format!("{indent}{label} {}", round_number(scalar))),
    }
}

fn format_label(key: &str) -> String {
    format!("{}:", escape_control_characters(key))
}

fn format_number_fields(fields: &Map<String, Value>) -> String {
    let pairs = fields.iter().map(|(key, value)| format!("{} {}", escape_control_characters(key), round_number(value)));
    pairs.collect::<Vec<_>>().join(", ")
}

/// Rounds a fraction to two decimals, or to four if its magnitude is below 1. Other values are unchanged.
fn round_number(value: &Value) -> Value {
    let Some(number) = value.as_f64().filter(|number| number.fract() != 0.0) else { return value.clone() };
    let scale = if number.abs() < 1.0 { 1e4 } else { 1e2 };
    ((number * scale).round() / scale).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::encode_payload;
    use serde_json::json;

    fn render(notice: Notice) -> NoticeView {
        render_notice(encode_payload(notice)).unwrap()
    }

    #[test]
    fn escapes_control_characters_in_every_part() {
        let details = json!({"k\u{7}": "a\r\n\u{1b}]0;title\u{7}", "report": ["\u{9b}2J"], "n": {"list": [1, ""]}});
        let view = render(Notice::info("one\ntwo\u{1b}[2J\u{202e}").with_details(details));
        assert_eq!(view.headline, r"info · optimizer · one⏎two␛[2J\u{202e}");
        assert_eq!(view.report, [r"\u{9b}2J"]);
        assert_eq!(view.details, ["k␇:", "  a", "  ␛]0;title␇", "n:", "  list:", "    - 1", "    - \"\""]);
    }

    #[test]
    fn rounds_numbers_and_joins_them_on_one_line() {
        let details = json!({"usd": {"off": 414.1049999, "lean": 0.012345678, "deep": 0}, "share": 0.1 + 0.2});
        let view = render(Notice::info("").with_details(details));
        assert_eq!(view.details, ["usd: off 414.1, lean 0.0123, deep 0", "share: 0.3"]);
    }

    #[test]
    fn expanded_lines_replace_the_outline() {
        let notice =
            Notice::info("").with_details(json!({"ids": ["a1"], "text": "b"})).with_expanded_lines(vec!["c".into()]);
        assert_eq!(render(notice.clone()).details, ["c"]);
        assert_eq!(render(notice.with_expanded_keys(&["text"])).details, ["c", "text: b"]);
    }

    #[test]
    fn replies_and_warnings_are_not_collapsible() {
        let details = json!({"a": 1});
        assert!(render(Notice::info("").with_details(&details)).is_collapsible);
        assert!(!render(Notice::warning("").with_details(&details)).is_collapsible);
        assert!(!render(Notice::info("").with_details(&details).with_report(Vec::new())).is_collapsible);
        assert!(!render(Notice::info("")).is_collapsible);
    }

    #[test]
    fn hidden_or_malformed_data_has_no_view() {
        for data in
            [json!(null), json!("text"), json!({"summary": 1}), json!([]), json!({"summary": "", "hidden": true})]
        {
            assert_eq!(render_notice(data), None);
        }
    }
}
