//! Run-length encodes consecutive identical lines.

use super::line::{CompressionContext, Line};

/// Replaces the repeats of each line with a marker that counts them, and returns whether `lines` changed.
pub(super) fn collapse_runs(lines: &mut Vec<Line>, context: CompressionContext) -> bool {
    let mut output = Vec::with_capacity(lines.len());
    for run in lines.chunk_by(|line, next| line.text == next.text) {
        let repeats = &run[1..];
        let create_marker =
            || Line::create_marker(context, repeats, &format!(", the line above {} more times", repeats.len()));
        if let Some(marker) = (!repeats.is_empty()).then(create_marker).filter(|marker| marker.should_replace(repeats))
        {
            output.push(run[0].clone());
            output.push(marker);
        } else {
            output.extend_from_slice(run);
        }
    }
    let is_changed = output.len() < lines.len();
    *lines = output;
    is_changed
}
