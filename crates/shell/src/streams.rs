//! The three standard streams, and the effect of a redirect on them.

use crate::command::{Input, Output};
use crate::word::Word;

pub(crate) const STDIN: i32 = 0;
pub(crate) const STDOUT: i32 = 1;
pub(crate) const STDERR: i32 = 2;

pub(crate) enum Redirect {
    Input {
        descriptor: i32,
        source: Input,
    },
    Output {
        descriptor: i32,
        target: Output,
    },
    /// `&>` or `>&file`, which redirect stdout and stderr.
    OutputAndError(Output),
}

#[derive(Clone)]
pub(crate) struct Streams {
    pub stdin: Input,
    pub stdout: Output,
    pub stderr: Output,
}

impl Default for Streams {
    fn default() -> Self {
        Self { stdin: Input::Inherited, stdout: Output::Inherited, stderr: Output::Inherited }
    }
}

impl Streams {
    /// Returns the destination of the file descriptor or device `name`, or `None` if `name` is a regular path.
    pub(crate) fn resolve_descriptor(&self, name: &str) -> Option<Output> {
        match name {
            "1" | "/dev/stdout" => Some(self.stdout.clone()),
            "2" | "/dev/stderr" => Some(self.stderr.clone()),
            "-" | "/dev/null" => Some(Output::Discarded),
            _ => name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-').then_some(Output::Other),
        }
    }

    /// Returns the destination of a redirect to `path`, which may be a device such as `/dev/stderr`.
    pub(crate) fn resolve_path(&self, path: Word, append: bool) -> Output {
        if path.text.starts_with("/dev/")
            && let Some(device) = self.resolve_descriptor(&path.text)
        {
            return device;
        }
        Output::File { path, append }
    }

    pub(crate) fn apply_redirect(&mut self, redirect: &Redirect) {
        match redirect {
            Redirect::Input { descriptor: STDIN, source } => self.stdin = source.clone(),
            Redirect::Output { descriptor: STDOUT, target } => self.stdout = target.clone(),
            Redirect::Output { descriptor: STDERR, target } => self.stderr = target.clone(),
            Redirect::OutputAndError(target) => {
                self.stdout = target.clone();
                self.stderr = target.clone();
            }
            Redirect::Input { .. } | Redirect::Output { .. } => {}
        }
    }

    /// Replaces each inherited output with that of `parent`.
    pub(crate) fn inherit_outputs(&mut self, parent: &Self) {
        if self.stdout == Output::Inherited {
            self.stdout = parent.stdout.clone();
        }
        if self.stderr == Output::Inherited {
            self.stderr = parent.stderr.clone();
        }
    }
}
