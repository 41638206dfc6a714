//! Tests of the `deep` level against a simulated session and provider.

mod control;
mod digests;
mod limits;
mod planning;
mod properties;
mod session;
