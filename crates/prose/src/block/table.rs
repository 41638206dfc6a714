//! Recognizes tabular data: CSV, tab-separated or space-aligned columns, and tables with borders.

use crate::line::Line;
use crate::scan::{count_byte, starts_with_byte};
use crate::sentence;

/// Returns whether `line` is a table row or border, regardless of the surrounding lines.
pub(super) fn is_table_row(line: &Line) -> bool {
    let body = line.body;
    let has_ascii_border =
        line.contains_any("|+") && (body.starts_with('|') && body.ends_with('|') || is_horizontal_border(body));
    let has_box_drawing_border = body.starts_with(|character| matches!(character, '│'..='╋' | '║'..='╰'));
    let has_column_gap =
        line.contains_any("\t") && body.contains('\t') || line.contains_tripled(" ") && body.contains("   ");
    has_ascii_border || has_box_drawing_border || has_column_gap && !sentence::is_conversational(body)
}

fn is_horizontal_border(body: &str) -> bool {
    body.bytes().all(|byte| b"-+|:= ".contains(&byte)) && body.contains("--")
}

/// Detects CSV. Prose with ASCII commas is similar, so two consecutive lines must have the same field count.
#[derive(Default)]
pub(super) struct CsvState {
    /// The number of separators in the first row, or 0 if there is no candidate row.
    separator_count: usize,
    first_row_has_ascii_field: bool,
}

impl CsvState {
    /// Advances over `line` and returns whether both it and the previous line are CSV rows.
    pub(super) fn accept_line(&mut self, line: &Line) -> bool {
        if !line.contains_any(",") || line.is_list_item() {
            *self = Self::default();
            return false;
        }
        let body = line.body;
        let unquoted_segments = body.split('"').step_by(2);
        let separator_count = unquoted_segments.map(|segment| count_byte(segment, b',')).sum();
        let has_ascii_field = body.split(',').any(|field| !field.is_empty() && field.is_ascii());
        let is_sentence = sentence::is_sentence(body);
        let is_data =
            has_ascii_field || (self.first_row_has_ascii_field || !is_sentence) && !sentence::is_question(body);
        if is_data && separator_count > 0 && separator_count == self.separator_count {
            return true;
        }
        let may_be_first_row = !is_sentence || starts_with_byte(body, u8::is_ascii_digit);
        self.separator_count = if may_be_first_row { separator_count } else { 0 };
        self.first_row_has_ascii_field = has_ascii_field;
        false
    }
}
