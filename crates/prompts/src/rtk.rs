//! Notes appended to the result of a command that ran through rtk.

/// For a command that was killed while rtk was buffering its output.
pub const BUFFERED_OUTPUT_LOST: &str = text!("rtk-buffered-output-lost");
/// For a shell that could not execute rtk.
pub const UNREACHABLE: &str = text!("rtk-unreachable");
/// What rtk omits from `git status` during a rebase, merge or similar operation.
pub const GIT_OPERATION_OMISSIONS: &str = "the commits and steps of the operation in progress, and how to continue it";

/// Formats the note that rtk removed `omissions` from the output of `command`.
pub fn format_omission_note(command: &str, omissions: &str) -> String {
    text!("rtk-omitted").replace("{omissions}", omissions).replace("{command}", command)
}

/// Formats the note that `rtk recall` requires `binary_path`, because rtk is not on `PATH`.
pub fn format_recall_note(binary_path: &str) -> String {
    text!("rtk-recall").replace("{binary}", binary_path)
}
