// Generates the tables in crates/chinese/tables from the dictionaries of the `opencc` npm package.
// Usage: node scripts/t2s-tables.ts [--check]
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../tests/support/paths.ts";
import { installOpenCc } from "../tests/support/tools/opencc.ts";

/** The candidate conversions of each key, in order of preference. */
type Dictionary = Map<string, string[]>;
type Mapping = Map<string, string>;

const SUPPLEMENTARY_CHARACTER = /[\u{10000}-\u{10ffff}]/u;
/** Kanji that no Chinese character set has, but that occur in Chinese text. */
const VARIANTS_USED_IN_CHINESE = "菓栢廻妬脇疎讐";
/** Kanji that a Chinese character set has, but that are rare outside Japanese text. */
const KANJI_RARE_IN_CHINESE = "伝豊査";

const openCcDirectory = await installOpenCc();
const openCcVersion: string = JSON.parse(readFileSync(join(openCcDirectory, "package.json"), "utf8")).version;

function readDictionaryLines(name: string): string[] {
  return readFileSync(join(openCcDirectory, "data", "dictionary", `${name}.txt`), "utf8").split(/\r?\n/);
}

function readDictionary(name: string): Dictionary {
  const dictionary: Dictionary = new Map();
  for (const line of readDictionaryLines(name)) {
    const [key, ...candidates] = line.split(/\s/);
    if (key && !key.startsWith("#")) dictionary.set(key, candidates);
  }
  return dictionary;
}

/** Returns the dictionary from a region's variants to OpenCC's standard characters. */
function readReversedDictionary(name: string): Dictionary {
  const reversed: Dictionary = new Map();
  for (const [standard, variants] of readDictionary(name)) {
    for (const variant of variants) reversed.getOrInsert(variant, []).push(standard);
  }
  for (const line of readDictionaryLines(name)) {
    const [, variant, preferred] = /^# @reverse-prefer: (\S+)(?: (\S+))?/.exec(line) ?? [];
    if (variant) reversed.set(variant, [preferred ?? variant]);
  }
  return reversed;
}

/** Returns the first candidate for `key`, or `key` if `dictionary` has none. */
function applyDictionary(dictionary: Dictionary, key: string): string {
  return dictionary.get(key)?.[0] ?? key;
}

/** Returns the Han characters of a double-byte `encoding` whose lead byte is in the inclusive range. */
function decodeCharacterSet(encoding: string, minLead: number, maxLead: number, minTrail: number): Set<string> {
  const decoder = new TextDecoder(encoding);
  const characters = new Set<string>();
  for (let lead = minLead; lead <= maxLead; lead++) {
    for (let trail = minTrail; trail < 0xff; trail++) {
      const text = decoder.decode(Uint8Array.of(lead, trail));
      if (/^[\u4e00-\u9fff]$/.test(text)) characters.add(text);
    }
  }
  return characters;
}

const compatibilityIdeographs = readDictionary("CJK_Compatibility_Ideographs");
const taiwanVariants = readReversedDictionary("TWVariants");
const hongKongVariants = readReversedDictionary("HKVariants");
const standardCharacters = readDictionary("TSCharacters");
const standardPhrases = readDictionary("TSPhrases");
// 么 is far more often the Simplified form of 麼 than Taiwan's variant of 幺.
taiwanVariants.delete("么");

function simplifyCharacter(character: string): string {
  const unified = applyDictionary(compatibilityIdeographs, character);
  let simplified = applyDictionary(standardCharacters, applyDictionary(taiwanVariants, unified));
  if (simplified === unified)
    simplified = applyDictionary(standardCharacters, applyDictionary(hongKongVariants, unified));
  // Many terminals cannot render characters outside the Basic Multilingual Plane.
  if (simplified.length > character.length) return unified.length > character.length ? character : unified;
  return simplified;
}

/** 著 is the only character that Taiwan's variants change and that Simplified Chinese also uses. */
function isAlsoSimplified(character: string): boolean {
  return character === "著" || (standardCharacters.get(character)?.includes(character) ?? false);
}

function buildCharacterMapping(): Mapping {
  const mapping: Mapping = new Map();
  for (const dictionary of [standardCharacters, taiwanVariants, hongKongVariants, compatibilityIdeographs]) {
    for (const source of dictionary.keys()) {
      const target = simplifyCharacter(source);
      if (target !== source) mapping.set(source, target);
    }
  }
  // Conversion is idempotent only if no target is also a source.
  for (const target of [...mapping.values()]) mapping.delete(target);
  return mapping;
}

/** Applies OpenCC's chain to each phrase: from Taiwan's variants to standard characters, and then to Simplified. */
function mergePhraseDictionaries(): Mapping {
  const phrases: Mapping = new Map();
  for (const source of standardPhrases.keys()) phrases.set(source, applyDictionary(standardPhrases, source));
  for (const [source, [standard = source]] of readDictionary("TWVariantsRevPhrases")) {
    const byCharacter = [...standard].map((character) => applyDictionary(standardCharacters, character)).join("");
    phrases.getOrInsert(source, standardPhrases.get(standard)?.[0] ?? byCharacter);
  }
  return phrases;
}

/** Returns the phrases that contain a character whose conversion depends on its context. */
function buildPhraseMapping(characters: Mapping): Mapping {
  const phrases = mergePhraseDictionaries();
  const contextDependent = new Set<string>();
  for (const [source, target] of phrases) {
    const targetCharacters = [...target];
    const isIdempotent = targetCharacters.every(
      (character) => !characters.has(character) || isAlsoSimplified(character),
    );
    if (!isIdempotent || SUPPLEMENTARY_CHARACTER.test(source + target)) {
      phrases.delete(source);
      continue;
    }
    for (const [index, character] of [...source].entries()) {
      if ((characters.get(character) ?? character) !== targetCharacters[index]) contextDependent.add(character);
    }
  }
  return new Map([...phrases].filter(([source]) => !contextDependent.isDisjointFrom(new Set(source))));
}

function buildCharacterSets(characters: Mapping): Record<string, Set<string>> {
  const big5 = decodeCharacterSet("big5", 0xa4, 0xf9, 0x40);
  const commonBig5 = decodeCharacterSet("big5", 0xa4, 0xc5, 0x40);
  const gb2312 = decodeCharacterSet("gbk", 0xb0, 0xf7, 0xa1);
  const commonKanji = decodeCharacterSet("euc-jp", 0xb0, 0xcf, 0xa1);
  const chinese = new Set([
    ...big5,
    ...gb2312,
    ...standardCharacters.keys(),
    ...hongKongVariants.keys(),
    ...VARIANTS_USED_IN_CHINESE,
  ]);
  return {
    "also-simplified": new Set(characters.keys().filter(isAlsoSimplified)),
    "simplified-only": new Set(characters.values())
      .intersection(gb2312)
      .difference(commonBig5)
      .difference(hongKongVariants),
    "common-kanji": commonKanji,
    "japanese-only": commonKanji.difference(chinese).union(new Set(KANJI_RARE_IN_CHINESE)),
  };
}

function formatMapping(mapping: Mapping): string[] {
  return [...mapping].map((entry) => entry.join(" ")).sort();
}

function formatSet(name: string, members: Set<string>): string[] {
  const sortedMembers = [...members].sort().join("");
  return (sortedMembers.match(/.{1,50}/gu) ?? []).map((chunk) => `${name} ${chunk}`);
}

function writeOrCheckTable(fileName: string, rows: string[]): void {
  const expected = `# Generated by scripts/t2s-tables.ts; do not edit.
# Derived from the dictionaries of OpenCC ${openCcVersion} (Carbo Kuo and contributors, Apache-2.0) and modified.
# See licenses/OpenCC.txt.
${rows.join("\n")}
`;
  const path = join(ROOT, "crates", "chinese", "tables", fileName);
  if (!process.argv.includes("--check")) writeFileSync(path, expected);
  else if (readFileSync(path, "utf8").replaceAll("\r\n", "\n") !== expected) {
    throw new Error(`${path} is out of date: run node scripts/t2s-tables.ts`);
  }
}

const characterMapping = buildCharacterMapping();
const setRows = Object.entries(buildCharacterSets(characterMapping)).flatMap(([name, set]) => formatSet(name, set));
writeOrCheckTable("characters.txt", formatMapping(characterMapping));
writeOrCheckTable("phrases.txt", formatMapping(buildPhraseMapping(characterMapping)));
writeOrCheckTable("sets.txt", setRows);
