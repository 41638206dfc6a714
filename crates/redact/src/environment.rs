//! Selects the environment variables whose exact values are redacted.

use crate::names::{NameKind, classify_name};
use crate::randomness::{ValueClass, classify_value};
use crate::values::is_literal;

/// A shorter value would also match inside unrelated words and numbers.
const MIN_SECRET_LENGTH: usize = 6;

/// Returns whether the environment variable `name` holds a secret `value`.
pub(crate) fn is_secret_variable(name: &str, value: &str) -> bool {
    let value = value.trim();
    // A default such as `POSTGRES_PASSWORD=postgres` is public, and is a common word in the session.
    let is_default = name.to_lowercase().contains(&value.to_lowercase());
    if name == "PWD" || value.len() < MIN_SECRET_LENGTH || is_default || !is_literal(value) {
        return false;
    }
    match classify_name(name, "") {
        Some(NameKind::Password | NameKind::Token) => true,
        Some(NameKind::Ambiguous) if name.ends_with("_KEY") => classify_value(value) != ValueClass::Number,
        Some(NameKind::Ambiguous) => classify_value(value) >= ValueClass::Weak,
        Some(NameKind::Related) | None => false,
    }
}
