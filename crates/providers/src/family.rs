//! Identification of a model's family and version from its id, which gateways prefix and punctuate differently.

/// A major and a minor version number.
pub(crate) type Version = (u32, u32);

/// The version assumed for an alias such as `claude-opus-latest`.
const LATEST_VERSION: Version = (u32::MAX, 0);
/// A longer number in an id is a date or a parameter count.
const MAX_VERSION_DIGITS: usize = 2;

/// A line of models with common cache and reasoning behavior.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Family {
    /// Claude Fable and Mythos, which share version numbers.
    ClaudeFable,
    ClaudeOpus,
    ClaudeSonnet,
    ClaudeHaiku,
    Gpt,
    Gemini,
    DeepSeek,
}

/// Returns the family and version that `name` denotes, or `None` if it denotes no listed family.
pub(crate) fn identify_family(name: &str) -> Option<(Family, Version)> {
    let name = name.to_ascii_lowercase();
    let words: Vec<&str> = name.split(|character: char| !character.is_ascii_alphanumeric()).collect();
    // Open-weight GPT models run on ordinary prefix caches.
    if words.contains(&"oss") {
        return None;
    }
    let (index, family) = words.iter().enumerate().find_map(|(index, word)| Some((index, parse_family(word)?)))?;
    // Claude 3 ids have the version first, as in `claude-3-5-sonnet`.
    let claude_index = words.iter().position(|word| *word == "claude");
    let version = claude_index.and_then(|index| parse_version(&words[index + 1..]));
    let version = version.or_else(|| parse_version(&words[index + 1..]));
    // Without a version, a name is an alias or an unrelated model such as `opus-mt`. DeepSeek's is irrelevant.
    let is_version_optional = words.contains(&"latest") || family == Family::DeepSeek;
    Some((family, version.or(is_version_optional.then_some(LATEST_VERSION))?))
}

fn parse_family(word: &str) -> Option<Family> {
    match word {
        "fable" | "mythos" => Some(Family::ClaudeFable),
        "opus" => Some(Family::ClaudeOpus),
        "sonnet" => Some(Family::ClaudeSonnet),
        "haiku" => Some(Family::ClaudeHaiku),
        "gpt" => Some(Family::Gpt),
        "gemini" => Some(Family::Gemini),
        "deepseek" => Some(Family::DeepSeek),
        _ => None,
    }
}

/// Parses a version at the start of `words`. A letter suffix, as in `4o`, is ignored on the major number.
fn parse_version(words: &[&str]) -> Option<Version> {
    let parse_number = |word: &str| word.parse().ok().filter(|_| word.len() <= MAX_VERSION_DIGITS);
    let major = parse_number(words.first()?.trim_end_matches(|character: char| character.is_ascii_alphabetic()))?;
    let minor = words.get(1).and_then(|word| parse_number(word));
    Some((major, minor.unwrap_or(0)))
}
