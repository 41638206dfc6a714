//! Tests of the reply filter, the review rule, and the feature on the fake host.

mod config;
mod excerpt;
mod filter;
mod lifecycle;
mod review;
mod support;
