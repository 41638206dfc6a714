//! Removes terminal escape sequences and the overwritten frames of progress bars.

use super::line::Line;
use super::progress::find_superseded_frames;
use crate::error_lines::is_error_line;
use std::borrow::Cow;
use std::mem;

/// Limits the overwritten error frames that are retained. A bar that counts failures has one in every frame.
const MAX_ERROR_FRAME_BYTES: usize = 2000;
const ESCAPE: u8 = 0x1b;
const BACKSPACE: u8 = 0x08;

/// The changes made by [`strip_terminal_codes`].
#[derive(Default)]
pub(super) struct TerminalChanges {
    pub has_removed_codes: bool,
    pub removed_frame_count: usize,
}

/// Reduces each line to the text that a terminal would display.
pub(super) fn strip_terminal_codes(lines: &mut [Line]) -> TerminalChanges {
    let mut changes = TerminalChanges::default();
    for line in lines {
        let content = line.text.trim_end_matches('\r');
        if memchr::memchr2(ESCAPE, b'\r', content.as_bytes()).is_some() {
            let mut terminal_line = TerminalLine::parse(content);
            changes.removed_frame_count += terminal_line.remove_overwritten_frames();
            let text = terminal_line.into_text();
            if text != content {
                changes.has_removed_codes = true;
                line.text = text.into();
            }
        }
    }
    changes
}

/// Returns `line` without escape sequences. Text before a carriage return is retained.
pub fn strip_escape_sequences(line: &str) -> Cow<'_, str> {
    if line.as_bytes().contains(&ESCAPE) { TerminalLine::parse(line).into_text().into() } else { line.into() }
}

/// One terminal line. A frame is the text printed between two returns to column 1.
#[derive(Default)]
struct TerminalLine {
    frames: Vec<String>,
    current_frame: String,
    is_at_line_start: bool,
    is_after_color: bool,
    has_erase_sequence: bool,
}

impl TerminalLine {
    fn parse(text: &str) -> Self {
        let mut line = Self::default();
        vte::Parser::new().advance(&mut line, text.as_bytes());
        line.frames.push(mem::take(&mut line.current_frame));
        line
    }

    /// Removes the frames that were erased or superseded by a progress update, and returns their count.
    fn remove_overwritten_frames(&mut self) -> usize {
        let frame_count = self.frames.len();
        if frame_count == 1 {
            return 0;
        }
        let is_superseded = find_superseded_frames(&self.frames);
        let mut error_bytes = 0;
        for (index, frame) in mem::take(&mut self.frames).into_iter().enumerate() {
            let is_overwritten = is_superseded[index] || self.has_erase_sequence && index + 1 < frame_count;
            if !is_overwritten {
                self.frames.push(frame);
            } else if error_bytes < MAX_ERROR_FRAME_BYTES && is_error_line(&frame) && !self.frames.contains(&frame) {
                error_bytes += frame.len();
                self.frames.push(frame);
            }
        }
        frame_count - self.frames.len()
    }

    fn into_text(self) -> String {
        self.frames.join("\r")
    }
}

impl vte::Perform for TerminalLine {
    fn print(&mut self, character: char) {
        if mem::take(&mut self.is_at_line_start) && !self.current_frame.is_empty() {
            self.frames.push(mem::take(&mut self.current_frame));
        }
        self.current_frame.push(character);
        self.is_after_color = false;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => {
                self.is_at_line_start = true;
                self.is_after_color = false;
            }
            BACKSPACE => drop(self.current_frame.pop()),
            b'\t' | 0 => self.print(byte.into()),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &vte::Params, _intermediates: &[u8], _ignore: bool, action: char) {
        match action {
            'G' if parameters.iter().all(|column| column[0] <= 1) => self.is_at_line_start = true,
            // A cursor movement to the right separates two words.
            'G' | 'C' if !self.is_at_line_start => self.print(' '),
            // `grep --color` follows every color with an erase, which only paints the background.
            'K' | 'J' if !self.is_after_color => self.has_erase_sequence = true,
            _ => {}
        }
        self.is_after_color = action == 'm';
    }
}
