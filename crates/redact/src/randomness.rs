//! Classifies a value by its own characters, regardless of its context.

/// The resemblance of a value to a secret, in ascending order.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum ValueClass {
    /// A number, quantity, version, date or port mapping: `142/142`, `30min`, `v2.1`.
    Number,
    /// Words, an identifier or a technical term: `swordfish`, `created_at`, `sha256`.
    Words,
    /// Words with digits or symbols, as people choose passwords: `hunter2`.
    Weak,
    /// A UUID, which is usually a public identifier.
    Uuid,
    /// Hexadecimal digits, which can be a hash or a key.
    Hexadecimal,
    /// Generated characters, or a mixture of uppercase letters, digits and symbols.
    Random,
}

const MIN_WEAK_LENGTH: usize = 6;
const MIN_RANDOM_LENGTH: usize = 8;
const MIN_HEXADECIMAL_LENGTH: usize = 12;
/// About 98% of random 16-character alphanumeric strings reach this score.
const MIN_RANDOM_SCORE: i32 = 2;

/// Symbols that occur in passwords but not in identifiers.
pub(crate) const PASSWORD_SYMBOLS: [char; 9] = ['!', '@', '#', '$', '%', '^', '&', '*', '+'];

/// For each letter from `a` to `z`, the letters that commonly follow it in English words and identifiers.
const COMMON_SUCCESSORS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeijlorsuy",
    "acehiklorstuy",
    "adeilorsu",
    "abcdefgilmnopqrstuvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aehimorstu",
    "abcdefglmnoprstvxz",
    "aeosu",
    "aeis",
    "abdeilostuvy",
    "abeimopsu",
    "acdefgiklnopstuv",
    "abcdfgijklmnoprstuvwx",
    "aehiloprstu",
    "lu",
    "acdefgiklmnorstuvy",
    "acefhiklmnopqstuwy",
    "acdehiloprstuwy",
    "abcdefgilmnprst",
    "aeio",
    "aehinor",
    "ceipt",
    "mnps",
    "ae",
];

/// Algorithms, encodings and types whose names contain digits, without the digits.
const TECHNICAL_TERMS: &[&str] = &[
    "aes", "argon", "base", "blake", "chacha", "curve", "ecdsa", "ed", "es", "float", "fido", "hmac", "hs", "int",
    "iso", "md", "oauth", "pbkdf", "pkcs", "rfc", "rs", "rsa", "sha", "tls", "uint", "utf", "x",
];

pub(crate) fn classify_value(value: &str) -> ValueClass {
    if is_uuid(value) {
        return ValueClass::Uuid;
    }
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_hexadecimal = value.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hexadecimal && has_digit && value.len() >= MIN_HEXADECIMAL_LENGTH && !is_digits(value) {
        return ValueClass::Hexadecimal;
    }
    if is_number(value) {
        return ValueClass::Number;
    }
    if is_technical_term(value) || value.len() < MIN_WEAK_LENGTH {
        return ValueClass::Words;
    }
    let has_symbol = value.contains(PASSWORD_SYMBOLS);
    let is_complex = has_digit && has_symbol && value.contains(char::is_uppercase) && !value.contains([' ', '.']);
    if value.len() >= MIN_RANDOM_LENGTH && (is_complex || score_randomness(value) >= MIN_RANDOM_SCORE) {
        return ValueClass::Random;
    }
    let has_inner_symbol = value.trim_matches(PASSWORD_SYMBOLS).contains(PASSWORD_SYMBOLS);
    if has_digit || has_inner_symbol { ValueClass::Weak } else { ValueClass::Words }
}

/// Returns the evidence that `value` is generated: positive for random characters, negative for words.
///
/// Each adjacent pair of characters adds approximately twice its log-likelihood ratio between the two sources.
pub(crate) fn score_randomness(value: &str) -> i32 {
    let has_lowercase = value.contains(|c: char| c.is_ascii_lowercase());
    let mut score = 0;
    for &[first, second] in value.as_bytes().array_windows() {
        score += match (first, second) {
            _ if !first.is_ascii_alphanumeric() || !second.is_ascii_alphanumeric() => 0,
            (b'0'..=b'9', b'0'..=b'9') => -1,
            (b'0'..=b'9', _) => 1,
            (_, b'0'..=b'9') => 3,
            (b'a'..=b'z', b'A'..=b'Z') => 2,
            _ if !is_common_pair(first, second) => 3,
            (_, b'A'..=b'Z') if has_lowercase => 0,
            _ => -3,
        };
    }
    score
}

fn is_common_pair(first: u8, second: u8) -> bool {
    let successors = COMMON_SUCCESSORS[usize::from(first.to_ascii_lowercase() - b'a')];
    successors.as_bytes().contains(&second.to_ascii_lowercase())
}

pub(crate) fn is_digits(value: &str) -> bool {
    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Returns whether `value` is digits and separators, optionally followed by one word, such as a unit.
fn is_number(value: &str) -> bool {
    let number = value.trim_start_matches(['v', '#', '$', '^', '~', '+', '-']);
    let unit = number.trim_start_matches(|c: char| c.is_ascii_digit() || ".,:/-_+%TZ".contains(c));
    let is_word = unit.trim_prefix(|c: char| c.is_ascii_uppercase()).bytes().all(|byte| byte.is_ascii_lowercase());
    number.starts_with(|c: char| c.is_ascii_digit()) && is_word
}

/// Returns whether `value` is a term such as `sha256`, `AES-256-GCM` or `base64-encoded`.
fn is_technical_term(value: &str) -> bool {
    let after_term = value.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let term = value[..value.len() - after_term.len()].to_ascii_lowercase();
    let suffix = after_term.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '.');
    let is_word_suffix = suffix.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-' || byte == b'_')
        && (suffix.len() <= 4 || score_randomness(suffix) < 0);
    TECHNICAL_TERMS.contains(&term.as_str()) && is_word_suffix
}
