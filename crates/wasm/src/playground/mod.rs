//! Direct exports of the features' pure functions, for the browser harness and the benchmarks.

mod prompt_modes;
mod rtk;
mod savings;
mod suggest;
mod t2s;
