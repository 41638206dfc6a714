//! Pairs the backticks of one paragraph into code spans.

use std::ops::Range;

use crate::line::is_paragraph_break;
use crate::scan::take_prefix;

/// Runs of this length or more are treated as equally long.
const MAX_RUN_LENGTH: usize = 15;

/// Consecutive backticks.
struct BacktickRun {
    range: Range<usize>,
    /// The index of the run that would close this one.
    closer_index: Option<usize>,
}

impl BacktickRun {
    /// Returns whether the run is one backtick that is escaped or surrounded by whitespace in `text`.
    fn is_literal(&self, text: &str) -> bool {
        let previous = text.as_bytes()[..self.range.start].last();
        let next = text.as_bytes().get(self.range.end);
        let is_isolated = previous.is_none_or(u8::is_ascii_whitespace) && next.is_none_or(u8::is_ascii_whitespace);
        self.range.len() == 1 && (is_isolated || previous == Some(&b'\\'))
    }
}

/// The backtick runs of the current paragraph, parsed when the scanner reaches the first one.
#[derive(Default)]
pub(super) struct CodeSpans {
    runs: Vec<BacktickRun>,
    /// The index of the first run that the scanner has not passed.
    next_index: usize,
}

impl CodeSpans {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.next_index = 0;
    }

    /// Returns the code span that contains the backtick at `offset` of `text`. Offsets must increase between calls.
    pub(super) fn find_span(&mut self, text: &str, offset: usize) -> Option<Range<usize>> {
        if self.runs.is_empty() {
            self.parse_paragraph(text, offset);
        }
        while let Some(run) = self.runs.get(self.next_index).filter(|run| run.range.start <= offset) {
            self.next_index = run.closer_index.unwrap_or(self.next_index) + 1;
            if let Some(closer_index) = run.closer_index
                && self.runs[closer_index].range.end > offset
            {
                return Some(run.range.start..self.runs[closer_index].range.end);
            }
        }
        None
    }

    /// Collects and pairs the runs from `offset` to the end of the paragraph.
    #[inline(never)]
    fn parse_paragraph(&mut self, text: &str, mut offset: usize) {
        while let Some(distance) = memchr::memchr3(b'`', b'\n', b'\r', &text.as_bytes()[offset..]) {
            let start = offset + distance;
            let run_length = take_prefix(&text[start..], |byte| byte == b'`').len();
            offset = start + run_length.max(1);
            if run_length > 0 {
                self.runs.push(BacktickRun { range: start..offset, closer_index: None });
            } else if is_paragraph_break(&text[start..]) {
                break;
            }
        }
        // An unpaired backtick would invert every later span. Discard a literal backtick if there is one; otherwise
        // any backtick may be the unpaired one, so protect the whole range.
        let Some(unpaired_index) = self.pair_runs() else { return };
        if let Some(literal_index) = self.runs.iter().position(|run| run.is_literal(text)) {
            let range = &mut self.runs[literal_index].range;
            range.end = range.start;
            self.pair_runs();
        } else if unpaired_index > 0 {
            self.runs[0].closer_index = Some(unpaired_index);
        }
    }

    /// Pairs runs of equal length, as CommonMark does. Returns the index of the last unpaired single backtick.
    fn pair_runs(&mut self) -> Option<usize> {
        let mut next_index_by_length = [None; MAX_RUN_LENGTH + 1];
        for (index, run) in self.runs.iter_mut().enumerate().rev() {
            run.closer_index = next_index_by_length[run.range.len().min(MAX_RUN_LENGTH)].replace(index);
        }
        let mut unpaired_index = None;
        let mut index = 0;
        while let Some(run) = self.runs.get(index) {
            if run.closer_index.is_none() && run.range.len() == 1 {
                unpaired_index = Some(index);
            }
            index = run.closer_index.unwrap_or(index) + 1;
        }
        unpaired_index
    }
}
