// Measures the package's time per turn and its module's memory over a long session in Pi, with every feature on.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Reply } from "../../tests/support/model.ts";
import { PACKAGE } from "../../tests/support/paths.ts";
import { runPrint } from "../../tests/support/pi.ts";
import { installRtk } from "../../tests/support/tools/rtk.ts";
import { createAllFeaturesSettings } from "../../tests/support/work.ts";
import type { TurnSample } from "./long-session/probe.ts";
import { computeMedian } from "./support/measure.ts";

const REQUESTS_PER_PROMPT = 25;
const FILE_COUNT = 90;
/** Each row covers a tenth of the session, and ends at one of these fractions of it. */
const ROW_ENDS = [0.1, 0.2, 0.5, 1];

const { values: options } = parseArgs({
  args: process.argv.slice(3),
  options: { requests: { type: "string", default: "5000" } },
});
const requestCount = Number(options.requests);

function generateSource(name: string, lineCount: number): string {
  return Array.from({ length: lineCount }, (_, index) => `const ${name}_${index} = compute(${index});\n`).join("");
}

/** Cycles through reads, commands and edits of varying size, and ends a run every `REQUESTS_PER_PROMPT` requests. */
function generateReply(turn: number): Reply {
  if (turn % REQUESTS_PER_PROMPT === 0) return { text: "Done." };
  switch (turn % 3) {
    case 0:
      return { tools: [["read", { path: `f${(turn * 7) % FILE_COUNT}.ts`, lineCount: 20 + ((turn * 37) % 200) }]] };
    case 1:
      return { tools: [["bash", { command: `npm test -- ${turn}`, lineCount: turn % 40 === 1 ? 900 : turn % 60 }]] };
    default: {
      const change = { oldText: generateSource(`a${turn}`, 6), newText: generateSource(`b${turn}`, 9) };
      return { tools: [["edit", { path: `f${turn % FILE_COUNT}.ts`, ...change }]] };
    }
  }
}

function formatRow(samples: TurnSample[], start: number, end: number): object {
  const rowSamples = samples.slice(start, end);
  const times = rowSamples.map((sample) => sample.handlerMs);
  return {
    requests: `${start + 1} to ${end}`,
    "median, ms": computeMedian(times).toFixed(2),
    "mean, ms": (times.reduce((total, time) => total + time) / times.length).toFixed(2),
    "maximum, ms": Math.max(...times).toFixed(0),
    "module memory, MB": ((rowSamples.at(-1)?.memoryBytes ?? Number.NaN) / 1e6).toFixed(1),
  };
}

let turnCount = 0;
const prompts = Array.from({ length: requestCount / REQUESTS_PER_PROMPT }, (_, index) => `task ${index}`);
const run = await runPrint(
  {
    optimizer: createAllFeaturesSettings(await installRtk()),
    script: (request) => (request.tools ? generateReply(++turnCount) : "A summary."),
    extensions: [join(import.meta.dirname, "long-session", "probe.ts")],
    env: { PROBE_ENTRY: join(PACKAGE, "pi-optimizer", "index.ts") },
    packages: [],
    recordRequests: false,
    timeoutMs: 3_600_000,
  },
  ...prompts,
);
if (run.code !== 0) throw new Error(`Pi exited with code ${run.code}: ${run.stderr}`);

const samples: TurnSample[] = JSON.parse(readFileSync(join(run.cwd, "samples.json"), "utf8"));
const rowEnds = ROW_ENDS.map((fraction) => Math.round(fraction * requestCount));
console.table(rowEnds.map((end) => formatRow(samples, end - Math.round(requestCount / 10), end)));
console.log(`${run.entries.filter((entry) => entry.type === "compaction").length} compactions.`);
