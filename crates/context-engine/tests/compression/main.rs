//! Tests of classification, compression, the marker check and `expand`.

mod classify;
mod expand;
mod formatting;
mod marker_check;
mod references;
mod round_trip;
mod session;
mod terminal_codes;
mod truncation;
