//! Tests of the memory feature on the fake host.

mod forgetting;
mod hindsight;
mod session;
mod summarization;
mod support;
