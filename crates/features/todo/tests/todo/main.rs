//! Tests of the todo feature on the fake host.

mod commands;
mod lifecycle;
mod reminders;
mod support;
mod tool;
