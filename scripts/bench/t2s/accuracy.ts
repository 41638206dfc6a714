// Counts the test cases that each converter passes, and the text that it should not have changed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadModule } from "../../../tests/support/paths.ts";
import { type Converter, mapByName, OWN_NAME } from "./converters.ts";
import { FENCED_BLOCK, readCorpus, readTestCases, splitParagraphs, type TestCase } from "./corpus.ts";

const OUTPUT_LANGUAGES = new Set(["", "text", "console", "cmd"]);
const LINK_TARGET = /\]\([^)\s]+\)/g;

/** A `text` whose `substring` must not change. */
interface PreservationCase {
  text: string;
  substring: string;
}

function readOpenCcCases(dataDirectory: string): TestCase[] {
  const json = readFileSync(join(dataDirectory, "t2s", "opencc-cases.json"), "utf8");
  const cases: { input: string; expected: { tw2s?: string } }[] = JSON.parse(json).cases;
  return cases.flatMap(({ input, expected }) =>
    expected.tw2s ? [{ kind: "tw2s", input, expected: expected.tw2s }] : [],
  );
}

/** Returns each fenced block of `markdown` as a prompt in which it has no fence. */
function createPastedBlockCases(markdown: string, contentType: "source" | "output"): PreservationCase[] {
  const cases: PreservationCase[] = [];
  for (const [, language = "", substring = ""] of markdown.matchAll(FENCED_BLOCK)) {
    const blockType = OUTPUT_LANGUAGES.has(language) ? "output" : "source";
    if (blockType === contentType) cases.push({ text: `請看這段\n${substring}謝謝`, substring });
  }
  return cases;
}

function createLinkCases(markdown: string): PreservationCase[] {
  const cases: PreservationCase[] = [];
  for (const text of splitParagraphs(markdown)) {
    for (const [substring] of text.matchAll(LINK_TARGET)) cases.push({ text, substring });
  }
  return cases;
}

function createParagraphCases(markdown: string): PreservationCase[] {
  return splitParagraphs(markdown).map((text) => ({ text, substring: text }));
}

function countPassed(cases: TestCase[], convert: Converter["convert"]): number {
  return cases.filter(({ input, expected }) => convert(input) === expected).length;
}

function countChangedCharacters(texts: string[], convert: Converter["convert"]): number {
  let changedCount = 0;
  for (const text of texts) {
    const converted = [...convert(text)];
    changedCount += [...text].filter((character, index) => character !== converted[index]).length;
  }
  return changedCount;
}

/** Sets a failing exit code unless this package's tables pass all of OpenCC's cases. */
export async function reportAccuracy(converters: Converter[], dataDirectory: string): Promise<void> {
  const { t2sConvertBare } = await loadModule();
  const openCcCases = readOpenCcCases(dataDirectory);
  // opencc-js takes exponential time on a run of ideographic description operators.
  const ownCases = readTestCases().filter(({ input }) => !input.includes("⿰⿰"));
  const traditional = readCorpus(dataDirectory, "tw");
  const prose = [...splitParagraphs(traditional), ...readCorpus(dataDirectory, "hk").split("\n")];
  const isConvertible = ({ substring }: PreservationCase): boolean => t2sConvertBare(substring) !== substring;
  const preservationCases = {
    "Japanese paragraphs changed": createParagraphCases(readCorpus(dataDirectory, "ja")),
    "Simplified paragraphs changed": createParagraphCases(readCorpus(dataDirectory, "cn")),
    "unfenced source changed": createPastedBlockCases(traditional, "source").filter(isConvertible),
    "unfenced program output changed": createPastedBlockCases(traditional, "output").filter(isConvertible),
    "link targets changed": createLinkCases(traditional).filter(isConvertible),
  };

  const rows: Record<string, object> = {};
  rows["OpenCC's tw2s cases passed"] = mapByName(converters, ({ name, convert }) => {
    return `${countPassed(openCcCases, name === OWN_NAME ? t2sConvertBare : convert)}/${openCcCases.length}`;
  });
  rows["our cases passed"] = mapByName(
    converters,
    ({ convert }) => `${countPassed(ownCases, convert)}/${ownCases.length}`,
  );
  for (const [label, cases] of Object.entries(preservationCases)) {
    rows[label] = mapByName(converters, ({ convert }) => {
      const failures = cases.filter(({ text, substring }) => !convert(text).includes(substring));
      return `${failures.length}/${cases.length}`;
    });
  }
  rows["Traditional characters converted"] = mapByName(converters, ({ convert }) =>
    countChangedCharacters(prose, convert),
  );
  console.table(rows);
  if (countPassed(openCcCases, t2sConvertBare) < openCcCases.length) process.exitCode = 1;
}
