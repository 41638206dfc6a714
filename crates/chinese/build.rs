//! Compiles the text files in `tables/` into static arrays, so that conversion needs no initialization.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

/// A bit set covers the Basic Multilingual Plane (BMP) in blocks of 64 characters.
const BLOCK_COUNT: usize = 1024;

type CharacterMap = BTreeMap<char, char>;

/// Maps the character at `index` in `phrase` to `target`.
struct PhraseRule {
    phrase: Vec<char>,
    index: usize,
    target: char,
}

impl PhraseRule {
    fn source(&self) -> char {
        self.phrase[self.index]
    }
}

/// The parsed content of `overrides.txt`.
#[derive(Default)]
struct Overrides {
    rules: Vec<PhraseRule>,
    /// For each character, the patterns of the OpenCC phrases to ignore.
    dropped_patterns: BTreeMap<char, Vec<String>>,
}

impl Overrides {
    fn is_dropped(&self, source: char, phrase: &str) -> bool {
        let mut patterns = self.dropped_patterns.get(&source).into_iter().flatten();
        patterns.any(|pattern| match pattern.strip_suffix('*') {
            Some(prefix) => phrase.starts_with(prefix),
            None => phrase == pattern,
        })
    }
}

fn main() {
    println!("cargo::rerun-if-changed=tables");
    let characters: CharacterMap =
        read_table("characters").iter().map(|row| (parse_character(&row[0]), parse_character(&row[1]))).collect();
    let rules = build_phrase_rules(&characters);

    let output_directory = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    let output_directory = Path::new(&output_directory);
    let conversion_tables = format_character_map(&characters) + &format_phrase_rules(&rules);
    fs::write(output_directory.join("conversion.rs"), conversion_tables).expect("OUT_DIR is writable");
    fs::write(output_directory.join("sets.rs"), format_script_sets(&characters)).expect("OUT_DIR is writable");
}

/// Returns the whitespace-separated fields of each row of `tables/{name}.txt`.
fn read_table(name: &str) -> Vec<Vec<String>> {
    let path = format!("tables/{name}.txt");
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
    let rows = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|row| row.split_whitespace().map(String::from).collect()).collect()
}

fn read_set(name: &str) -> BTreeSet<char> {
    read_table("sets").iter().filter(|row| row[0] == name).flat_map(|row| row[1].chars()).collect()
}

fn parse_character(text: &str) -> char {
    text.parse().unwrap_or_else(|_| panic!("expected one character, found {text}"))
}

fn to_code_unit(character: char) -> u16 {
    u16::try_from(character).unwrap_or_else(|_| panic!("{character} is outside the Basic Multilingual Plane"))
}

/// Returns every string that `pattern` matches, where `[AB]` is a character class.
fn expand_pattern(pattern: &str) -> Vec<String> {
    let Some((prefix, rest)) = pattern.split_once('[') else { return vec![pattern.into()] };
    let (class, suffix) = rest.split_once(']').unwrap_or_else(|| panic!("unclosed character class in {pattern}"));
    class.chars().flat_map(|member| expand_pattern(&format!("{prefix}{member}{suffix}"))).collect()
}

fn read_overrides() -> Overrides {
    let mut overrides = Overrides::default();
    for row in read_table("overrides") {
        let source = parse_character(&row[0]);
        let patterns = row[2..].iter().flat_map(|pattern| expand_pattern(pattern));
        if row[1] == "drop" {
            overrides.dropped_patterns.entry(source).or_default().extend(patterns);
            continue;
        }
        let target = parse_character(&row[1]);
        for pattern in patterns {
            assert!(pattern.contains(source), "pattern {pattern} does not contain {source}");
            let phrase: Vec<char> = pattern.chars().collect();
            for index in (0..phrase.len()).filter(|&index| phrase[index] == source) {
                overrides.rules.push(PhraseRule { phrase: phrase.clone(), index, target });
            }
        }
    }
    overrides
}

fn read_opencc_rules(overrides: &Overrides) -> Vec<PhraseRule> {
    let mut rules = Vec::new();
    for row in read_table("phrases") {
        for (index, (source, target)) in row[0].chars().zip(row[1].chars()).enumerate() {
            if !overrides.is_dropped(source, &row[0]) {
                rules.push(PhraseRule { phrase: row[0].chars().collect(), index, target });
            }
        }
    }
    // OpenCC scans from the left, so the phrase that starts first has precedence.
    rules.sort_by_key(|rule| Reverse(rule.index));
    rules
}

/// Returns the rules of context-dependent characters, sorted by source character and then by precedence.
fn build_phrase_rules(characters: &CharacterMap) -> Vec<PhraseRule> {
    let overrides = read_overrides();
    let opencc_rules = read_opencc_rules(&overrides);
    let mut rules = overrides.rules;
    rules.extend(opencc_rules);

    let mut context_dependent = BTreeSet::new();
    for rule in &rules {
        let default_target = characters.get(&rule.source()).copied().unwrap_or(rule.source());
        if rule.target != default_target {
            context_dependent.insert(rule.source());
        }
    }
    rules.retain(|rule| context_dependent.contains(&rule.source()));
    rules.sort_by_key(|rule| (rule.source(), Reverse(rule.phrase.len())));
    rules
}

fn format_character_map(characters: &CharacterMap) -> String {
    let (bmp, supplementary): (CharacterMap, CharacterMap) =
        characters.iter().partition(|(source, _)| **source <= '\u{ffff}');
    let sources: Vec<char> = bmp.keys().copied().collect();
    let ranks: Vec<usize> =
        (0..BLOCK_COUNT).map(|block| sources.partition_point(|&source| (source as usize) < block * 64)).collect();
    // The branchless lookup reads one element past the last target, so the array has a sentinel.
    let targets: Vec<u16> = bmp.into_values().map(to_code_unit).chain([0]).collect();
    let supplementary = Vec::from_iter(supplementary);
    [
        format_set("MAPPED", sources),
        format!("static RANKS: [u16; {BLOCK_COUNT}] = {ranks:?};\n"),
        format!("static TARGETS: [u16; {}] = {targets:?};\n", targets.len()),
        format!("static SUPPLEMENTARY_PAIRS: &[(char, char)] = &{supplementary:?};\n"),
    ]
    .concat()
}

fn format_phrase_rules(rules: &[PhraseRule]) -> String {
    let mut phrases: Vec<u16> = Vec::new();
    let mut elements = String::new();
    for rule in rules {
        elements += &format!(
            "PhraseRule {{ source: {}, target: {}, phrase_offset: {}, phrase_length: {}, index: {} }},\n",
            to_code_unit(rule.source()),
            to_code_unit(rule.target),
            phrases.len(),
            rule.phrase.len(),
            rule.index,
        );
        phrases.extend(rule.phrase.iter().copied().map(to_code_unit));
    }
    [
        format_set("CONTEXT_DEPENDENT", rules.iter().map(PhraseRule::source)),
        format!("static PHRASE_RULES: &[PhraseRule] = &[{elements}];\n"),
        format!("static PHRASES: &[u16] = &{phrases:?};\n"),
    ]
    .concat()
}

fn format_script_sets(characters: &CharacterMap) -> String {
    let also_simplified = read_set("also-simplified");
    let traditional = characters.keys().copied().filter(|character| !also_simplified.contains(character));
    let simplified = read_set("simplified-only");
    let kana = ['ぁ'..='ゖ', 'ァ'..='ヺ', 'ㇰ'..='ㇿ', 'ｦ'..='ｯ', 'ｱ'..='ﾝ', '々'..='〆'];
    let mut japanese = read_set("japanese-only");
    japanese.extend(kana.into_iter().flatten());
    let hangul = ['가'..='힣', '\u{1100}'..='\u{11ff}', 'ㄱ'..='ㆎ', '\u{ffa1}'..='\u{ffdc}'];
    let hangul: BTreeSet<char> = hangul.into_iter().flatten().collect();
    let other_scripts: Vec<char> = simplified.iter().chain(&japanese).chain(&hangul).copied().collect();
    [
        format_public_set("TRADITIONAL_ONLY", "Characters that Simplified Chinese does not use.", traditional),
        format_public_set("SIMPLIFIED_ONLY", "Simplified forms that Traditional Chinese does not use.", simplified),
        format_public_set("JAPANESE_ONLY", "Kana, and kanji that Chinese does not use.", japanese),
        format_public_set("HANGUL", "Hangul syllables and letters.", hangul),
        format_public_set(
            "OTHER_SCRIPTS",
            "The union of `SIMPLIFIED_ONLY`, `JAPANESE_ONLY` and `HANGUL`.",
            other_scripts,
        ),
        format_public_set("COMMON_KANJI", "The level 1 kanji of JIS X 0208.", read_set("common-kanji")),
    ]
    .concat()
}

fn format_public_set(name: &str, documentation: &str, members: impl IntoIterator<Item = char>) -> String {
    format!("/// {documentation}\npub {}", format_set(name, members))
}

/// Formats a `CharacterSet` static. Members outside the BMP are omitted.
fn format_set(name: &str, members: impl IntoIterator<Item = char>) -> String {
    let mut blocks = [0u64; BLOCK_COUNT];
    for member in members {
        if let Some(block) = blocks.get_mut(member as usize / 64) {
            *block |= 1 << (member as usize % 64);
        }
    }
    format!("static {name}: CharacterSet = CharacterSet {{ blocks: {blocks:?} }};\n")
}
