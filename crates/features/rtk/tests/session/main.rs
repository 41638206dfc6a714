//! Tests of the feature on the fake host, with a scripted rtk.

mod cache;
mod results;
mod rewriting;
mod support;
