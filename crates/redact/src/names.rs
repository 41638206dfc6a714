//! Finds and classifies the words and identifiers that name a credential.

use std::ops::Range;
use std::sync::LazyLock;

use heck::ToSnakeCase;
use regex::Regex;

use crate::compile_regex;

/// The strength of the evidence that a name's value is a secret, in ascending order.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum NameKind {
    /// Related to credentials, but its value is public: `login`, `TOKEN_URL`, `password_length`.
    Related,
    /// Often not a credential: `key`, `sig`, `API_KEY_OPENAI`.
    Ambiguous,
    /// A generated credential, or a word with other meanings: `token`, `api_key`, `pass`.
    Token,
    /// A credential that can be any word: `password`.
    Password,
}

/// An occurrence of a credential name.
pub(crate) struct CredentialName {
    pub(crate) range: Range<usize>,
    pub(crate) kind: NameKind,
}

/// Suffixes are matched, because names such as `PGPASSWORD` and `authtoken` have no word boundary.
const PASSWORD_SUFFIXES: &[&str] =
    &["password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "wachtwoord", "contrasena", "senha"];
const TOKEN_SUFFIXES: &[&str] =
    &["secret", "token", "credential", "credentials", "authorization", "apikey", "secretkey", "accesskey", "sshpass"];
const TOKEN_WORDS: &[&str] = &["pass", "passwords", "pw", "pwd", "pat", "psk", "creds", "bearer"];
const AMBIGUOUS_WORDS: &[&str] = &["auth", "sig", "signature", "salt", "cookie", "secrets", "tokens", "dsn"];
const RELATED_WORDS: &[&str] = &["login", "user", "username", "admin", "root", "identified", "authenticate"];

/// Words before `key` that make it a credential.
const SECRET_KEY_QUALIFIERS: &[&str] = &[
    "api",
    "secret",
    "access",
    "private",
    "auth",
    "encryption",
    "signing",
    "license",
    "master",
    "account",
    "app",
    "client",
    "service",
    "subscription",
    "admin",
];
/// Words before `key` that make it a lookup key or a public key.
const PUBLIC_KEY_QUALIFIERS: &[&str] =
    &["public", "publishable", "primary", "foreign", "cache", "sort", "partition", "idempotency", "object", "host"];

/// Suffixes that select an instance of a credential, as in `DB_PASSWORD_PROD`.
const INSTANCE_SUFFIXES: &[&str] = &[
    "prod",
    "production",
    "staging",
    "stage",
    "dev",
    "development",
    "test",
    "qa",
    "local",
    "live",
    "sandbox",
    "old",
    "new",
    "backup",
    "admin",
    "root",
    "readonly",
    "value",
    "base",
];
/// Suffixes that name a public attribute of a credential, as in `TOKEN_URL`.
const ATTRIBUTE_SUFFIXES: &[&str] = &[
    "id",
    "name",
    "type",
    "url",
    "uri",
    "file",
    "path",
    "dir",
    "sock",
    "header",
    "length",
    "count",
    "commit",
    "sha",
    "version",
    "fingerprint",
    "arn",
    "region",
];

/// Words that introduce a random but public value, without trailing digits.
const IDENTIFIER_LABELS: &[&str] = &[
    "id",
    "ids",
    "uuid",
    "guid",
    "commit",
    "rev",
    "revision",
    "hash",
    "sha",
    "md",
    "digest",
    "checksum",
    "integrity",
    "etag",
    "fingerprint",
    "nonce",
    "trace",
    "request",
    "build",
    "version",
    "base",
    "public",
    "cache",
    "rsa",
    "ed",
];

/// Matches a password term in another language, a token term in another language, or an ASCII identifier that may
/// contain a credential word.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?x)
        (?<password> 密[碼码] | 口令 | パスワード | 暗証番号 | 비밀번호 | 암호 | [Пп]арол[ьяе] | [Cc]ontraseña
            | [Mm]ot\ de\ passe | [Hh]asło | [Şş]ifre | [Mm]ật\ khẩu )
        | (?<token> [密秘私][鑰钥鍵] | 金鑰 | 令牌 | 權杖 | [憑凭][證证據据] | トークン | シークレット | APIキー | 토큰
            | [Тт]окен | [Кк]люч | [Ss]chlüssel | [Cc]lave | [Cc]lé )
        | (?i-u: (?: [a-z0-9][\w-]* )?
            (?: pass | pw | kennwort | wachtwoord | contrasena | senha | secret | token | cred | auth | key | pat | psk
                | bearer | sig | salt | cookie | dsn | login | user | admin | root | identified )
            [\w-]* )",
    )
});

/// Returns the credential names in `text`, in order.
pub(crate) fn find_credential_names(text: &str) -> Vec<CredentialName> {
    let mut names = Vec::new();
    for captures in CANDIDATE.captures_iter(text) {
        let candidate = captures.get_match();
        let kind = if captures.name("password").is_some() {
            Some(NameKind::Password)
        } else if captures.name("token").is_some() {
            Some(NameKind::Token)
        } else {
            classify_name(candidate.as_str(), get_last_word(&text[..candidate.start()]))
        };
        names.extend(kind.map(|kind| CredentialName { range: candidate.range(), kind }));
    }
    names
}

/// Classifies the identifier `name`. `previous_word` qualifies a `key` that is a separate word, as in "API key".
pub(crate) fn classify_name(name: &str, previous_word: &str) -> Option<NameKind> {
    let snake_case = name.to_snake_case();
    let words: Vec<&str> = snake_case
        .split('_')
        .map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()))
        .filter(|word| !word.is_empty())
        .collect();
    let previous_word = previous_word.to_ascii_lowercase();

    let mut has_related_word = false;
    for (index, word) in words.iter().enumerate().rev() {
        has_related_word |= RELATED_WORDS.contains(word);
        let qualifier = if index == 0 { &previous_word } else { words[index - 1] };
        let Some(kind) = classify_word(word, qualifier) else { continue };
        let suffixes = &words[index + 1..];
        return Some(if suffixes.iter().all(|suffix| INSTANCE_SUFFIXES.contains(suffix)) {
            kind
        } else if suffixes.iter().any(|suffix| ATTRIBUTE_SUFFIXES.contains(suffix)) {
            NameKind::Related
        } else {
            NameKind::Ambiguous
        });
    }
    has_related_word.then_some(NameKind::Related)
}

fn classify_word(word: &str, qualifier: &str) -> Option<NameKind> {
    let has_suffix = |suffixes: &[&str]| suffixes.iter().any(|suffix| word.ends_with(suffix));
    match word {
        "key" | "keys" if PUBLIC_KEY_QUALIFIERS.contains(&qualifier) => None,
        "key" | "keys" if SECRET_KEY_QUALIFIERS.contains(&qualifier) => Some(NameKind::Token),
        "key" | "keys" => Some(NameKind::Ambiguous),
        _ if has_suffix(PASSWORD_SUFFIXES) => Some(NameKind::Password),
        _ if has_suffix(TOKEN_SUFFIXES) || TOKEN_WORDS.contains(&word) => Some(NameKind::Token),
        _ => AMBIGUOUS_WORDS.contains(&word).then_some(NameKind::Ambiguous),
    }
}

/// Returns the ASCII word before the final space of `text`, or an empty string.
fn get_last_word(text: &str) -> &str {
    let text = text.strip_suffix(' ').unwrap_or_default();
    &text[text.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..]
}

/// Returns whether the last word of `label` describes a public value, such as a hash or an ID.
pub(crate) fn is_identifier_label(label: &str) -> bool {
    let snake_case = label.to_snake_case();
    let last_word = snake_case.rsplit('_').next().unwrap_or_default();
    IDENTIFIER_LABELS.contains(&last_word.trim_end_matches(|c: char| c.is_ascii_digit()))
}
