//! Decides, from the text of a command line alone, which of its commands may run through rtk.

mod allowlist;
mod arguments;
mod config_check;
mod denylist;
mod eligibility;
mod line;
mod rule;
mod shell_state;
mod skip_reason;
mod validators;
mod wrapper;

pub use allowlist::RULES;
pub use arguments::Flag;
pub use config_check::ConfigCheck;
pub use eligibility::{Candidate, ExecutionContext};
pub use line::{
    CommandCheck, Eligibility, check_line, insert_binary, invokes_rtk, iter_candidates, may_have_candidate,
};
pub use rule::Rule;
pub use skip_reason::SkipReason;
