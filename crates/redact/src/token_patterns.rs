//! Detects secrets that have a documented format.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::compile_regex;
use crate::randomness::{ValueClass, classify_value, is_digits};
use crate::values::is_placeholder;

struct Rule {
    /// A regex in verbose mode. Its first matching group is the secret.
    pattern: &'static str,
    /// Validates the text of that group.
    is_secret: fn(&str) -> bool,
}

const RULES: &[Rule] = &[
    // Vendor keys, after a word boundary or a percent-encoded character.
    Rule {
        pattern: r"(?-u: (?: \b | %[0-9A-F]{2} ) (
            (?: sk[-_] | rk_(?:live|test)_ | whsec_ | gsk_ | csk- | hsk_ | xai- | pplx- | hf_ | r8_ | nvapi- | tvly-
                | gh[pousr]_ | github_pat_ | gl(?:pat|rt|dt)- | glsa_ | npm_ | pypi- | dckr_pat_ | xox[abeprs]- | xapp-
                | AIza | GOCSPX- | dop_v1_ | shp(?:at|ss)_ | lin_api_ | ntn_ | sbp_ | sb_secret_ | sntrys_ | ATATT
                | AGE-SECRET-KEY- | dapi | tskey- | PMAK- | figd_ | ya29\. | hvs\. | SG\.[\w-]+\. ) [\w-]{16,} ))",
        is_secret: has_generated_segment,
    },
    // AWS access key IDs, JWTs, Telegram bot tokens, and webhook paths.
    Rule {
        pattern: r"(?-u: \b ( A[KS]IA[A-Z0-9]{16} \b | eyJ[\w-]{8,} \. [\w-]* (?: \.[\w-]{8,} )+ )
            | [0-9]{6}: ( AA[\w-]{30,} )
            | (?: hooks\.slack\.com/services | discord\.com/api/webhooks ) / ( [\w/-]{20,} ))",
        is_secret: |_| true,
    },
    // A PEM block. The footer is optional, because the text may be truncated.
    Rule {
        pattern: r"(?-u: ( -----BEGIN\ [A-Z0-9\ ]+-----
            (?: (?: [\w\s+/=:,.\\\x22'>\#] | -\w )* -----END\ [A-Z0-9\ ]+----- | (?: \s* [A-Za-z0-9+/=]{16,} )+ )))",
        is_secret: |_| true,
    },
    // A token as the user name of a URL.
    Rule {
        pattern: r"(?-u: :// ( [\w-]{20,} (?: :[\w-]* )? ) @ )",
        is_secret: |user_info| has_generated_segment(user_info.split(':').next().unwrap_or_default()),
    },
    // The password of a URL. It can contain an unescaped `@` or `/`, but the host cannot.
    Rule {
        pattern: r"(?-u: :// [\w.%+@~$-]* : )
            ( [^\s@\x22'`<>]+ (?: @ [^\s@/.:,?\x22'`<>]* (?: / [^\s@/.:,\x22'`<>]+ )? )* ) @",
        is_secret: |password| !is_placeholder(password) && !starts_with_port(password),
    },
    // The password of a Go MySQL DSN, or of a `.pgpass` line.
    Rule {
        pattern: r"(?m-u: : ( [!-9;-?A-~]+ ) @tcp\( | ^ [\w.*-]+ : [0-9]{4,5} : [\w*-]+ : [\w*-]+ : ( [!-~]+ ) \r?$ )",
        is_secret: |password| !is_placeholder(password),
    },
    // The credentials of an `Authorization` header with a standard scheme, and the value of a `Cookie` header.
    Rule {
        pattern: r"(?i-u: authorization [\x22'\\]* \ *[:=]\ * [\x22'\\]* (?: bearer | basic | token | bot | apikey ) \ +
                ( [\w.~+/=-]+ )
            | cookie: \ * ( [\w.-]+ = [\ !\#-&(-\[\]-_a-~]+ ))",
        is_secret: |value| !is_placeholder(value) && !is_uppercase_name(value) && !value.eq_ignore_ascii_case("token"),
    },
    // SQL's `IDENTIFIED BY 'password'`.
    Rule {
        pattern: r"(?i-u: identified \s+ (?: with \s+ \w+ \s+ )? by \s+ ['\x22] ) ( [^'\x22\n]+ )",
        is_secret: |password| !is_placeholder(password),
    },
];

static REGEXES: LazyLock<Vec<Regex>> =
    LazyLock::new(|| RULES.iter().map(|rule| compile_regex(&format!("(?x){}", rule.pattern))).collect());

/// Returns the ranges of `text` that match a rule.
pub(crate) fn find_secrets(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for (rule, regex) in RULES.iter().zip(REGEXES.iter()) {
        for captures in regex.captures_iter(text) {
            let group = captures.iter().skip(1).flatten().next();
            secrets.extend(group.filter(|group| (rule.is_secret)(group.as_str())).map(|group| group.range()));
        }
    }
    secrets
}

/// Distinguishes a key from a name with the same prefix, such as `sk-learn-pipeline-v2`.
fn has_generated_segment(token: &str) -> bool {
    token.split(['-', '_', '.']).any(|segment| {
        segment.len() >= 24 || segment.len() >= 9 && (is_digits(segment) || classify_value(segment) >= ValueClass::Weak)
    })
}

/// Detects `host:8080/@scope`, in which the text between `:` and `@` is a port and a path.
fn starts_with_port(text: &str) -> bool {
    text.split_once(['/', '?']).is_some_and(|(port, _)| port.len() <= 5 && is_digits(port))
}

fn is_uppercase_name(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}
