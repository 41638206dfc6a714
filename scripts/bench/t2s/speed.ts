// Measures the conversion time of prompts, of a large text, of a cold start and of adversarial inputs.
import { execFileSync } from "node:child_process";
import { loadModule } from "../../../tests/support/paths.ts";
import { computeMedian, dataDirectory, measureSideBySide } from "../support/measure.ts";
import { BASELINE_NAME, type Converter, mapByName } from "./converters.ts";
import { HAN_CHARACTER, readCorpus, readFixture, readTestCases, splitParagraphs } from "./corpus.ts";

const MEGABYTE = 1_000_000;
const PROMPT_LENGTH = 100;
const COLD_START_COUNT = 15;
/** Pi has loaded these before it loads an extension. */
const PRELOADED_MODULES =
  "assert child_process crypto events fs fs/promises module os path stream url util worker_threads";
const SYNTAX_TOKENS = [
  ..."`~\"'「“【([{<>/\\.@_=:#-+*|,$著⿰\u0301、→寫陳",
  ...["```", "](", "<a>", "</a>", "/*", "<<EOF", "Error:", "cd", "顯示", "改成", "按鈕", "如下："],
];

/** Milliseconds by converter name. */
type Durations = Record<string, number>;

/** Copies `text` into a flat string, as a prompt is. V8 reads a slice or a rope more slowly. */
function flattenString(text: string, maxBytes?: number): string {
  return Buffer.from(text).toString("utf8", 0, maxBytes);
}

function truncateToPrompts(texts: string[]): string[] {
  const longTexts = texts.filter((text) => text.length >= PROMPT_LENGTH);
  return longTexts.map((text) => flattenString(text.slice(0, PROMPT_LENGTH)));
}

/** Returns the time to convert all of `texts`. */
function measureConversions(converters: Converter[], texts: string[], rounds: number, calls: number): Durations {
  const candidates = mapByName(converters, (converter) => () => texts.map((text) => converter.convert(text)));
  return measureSideBySide(candidates, { rounds, calls });
}

/** Returns the time of the import, the initialization and the first call in a new process. */
function measureColdStart({ loaderSource }: Converter): number {
  const script = `for (const name of "${PRELOADED_MODULES}".split(" ")) await import(name);
    const start = performance.now();
    const convert = await (async () => { ${loaderSource} })();
    convert("請幫我檢查這個函式為什麼會回傳錯誤");
    const durationMs = performance.now() - start;
    console.log(String(durationMs));`;
  return Number(execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" }));
}

/** Formats the duration of the converter `name`, multiplied by `scale`, and its speedup over the baseline. */
function formatDuration(durations: Durations, name: string, scale = 1): string {
  const duration = durations[name] ?? Number.NaN;
  const baseline = durations[BASELINE_NAME];
  const speedup = baseline === undefined ? "" : ` (${(baseline / duration).toFixed(1)}x)`;
  return `${(duration * scale).toFixed(1)}${speedup}`;
}

export function reportSpeed(converters: Converter[]): void {
  const text = dataDirectory ? readCorpus(dataDirectory, "tw") : `${readFixture("t2s-prompts.md")}\n`;
  const prompts = truncateToPrompts(
    splitParagraphs(text).filter((paragraph) => HAN_CHARACTER.test(paragraph.charAt(0))),
  );
  // Short lines of prose that resemble code reach the most rules.
  const codeLikeLines = readTestCases().flatMap(({ kind, input }) => (kind === "ordinary" ? [input] : []));
  const codeLikePrompts = truncateToPrompts(codeLikeLines.map((_, index) => codeLikeLines.slice(index).join("\n")));
  const largeText = flattenString(text.repeat(Math.ceil(MEGABYTE / Buffer.byteLength(text))), MEGABYTE);

  const promptDurations = measureConversions(converters, prompts, 101, Math.ceil(1000 / prompts.length));
  const codeLikeDurations = measureConversions(
    converters,
    codeLikePrompts,
    101,
    Math.ceil(1000 / codeLikePrompts.length),
  );
  const largeDurations = measureConversions(converters, [largeText], 21, 1);
  const coldRounds = Array.from({ length: COLD_START_COUNT }, () => mapByName(converters, measureColdStart));
  const coldDurations = mapByName(converters, ({ name }) =>
    computeMedian(coldRounds.flatMap((round) => round[name] ?? [])),
  );

  console.log(`Medians over ${prompts.length} distinct prompts, with the speedup over ${BASELINE_NAME}:`);
  console.table(
    mapByName(converters, ({ name }) => ({
      "100 characters, µs": formatDuration(promptDurations, name, 1000 / prompts.length),
      "100 code-like characters, µs": formatDuration(codeLikeDurations, name, 1000 / codeLikePrompts.length),
      "1 MB, ms": formatDuration(largeDurations, name),
      "cold start, ms": formatDuration(coldDurations, name),
    })),
  );
}

/** Converts texts that repeat one token. A quadratic scan would take 16 times as long for 4 MB as for 1 MB. */
export async function reportWorstCases(): Promise<void> {
  const { t2sConvert } = await loadModule();
  const measureRepetition = (unit: string, byteCount: number): number => {
    const text = flattenString(`請${unit.repeat(byteCount / Buffer.byteLength(unit))}`);
    return measureSideBySide({ convert: () => t2sConvert(text) }, { rounds: 1 }).convert;
  };
  const units = SYNTAX_TOKENS.flatMap((token) => [
    token,
    `${token}說`,
    `a${token}`,
    ` ${token} 說`,
    `${token}說\n`,
    `${token}\n\n`,
  ]);
  const samples = units.map((unit) => ({ unit, durationMs: measureRepetition(unit, MEGABYTE / 8) }));
  samples.sort((left, right) => right.durationMs - left.durationMs);

  const rows: Record<string, object> = {};
  for (const { unit } of samples.slice(0, 3)) {
    rows[JSON.stringify(unit)] = {
      "1 MB": Math.round(measureRepetition(unit, MEGABYTE)),
      "4 MB": Math.round(measureRepetition(unit, 4 * MEGABYTE)),
    };
  }
  console.log(`The slowest of ${units.length} repeated units, in ms:`);
  console.table(rows);
}
