// Measures how long a bash call waits for the rewrite decision, compared with spawning `rtk rewrite` for every call.
// No command is executed.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { loadModule, PACKAGE, ROOT } from "../../tests/support/paths.ts";
import { runRpc } from "../../tests/support/pi.ts";
import { readLabelledCommands } from "../../tests/support/rtk-fixture.ts";
import { createTempDirectory, type Json, parseJsonLines } from "../../tests/support/sandbox.ts";
import { installFilteredPrograms, installRtk } from "../../tests/support/tools/rtk.ts";
import { computeMedian, dataDirectory } from "./support/measure.ts";

interface BashInput {
  command: string;
  timeout?: number;
}

interface Timing {
  durationMs: number;
  isRewritten: boolean;
}

const OVERSIZED_COMMANDS = {
  "1 MB, ms": `git status ${"x".repeat(1 << 20)}`,
  "5,000 deep, ms": `git status ${"$(".repeat(5000)}`,
};

const inputs: BashInput[] = dataDirectory
  ? readRecordedCalls(join(dataDirectory, "sessions"))
  : readLabelledCommands().map(({ command }) => ({ command }));
const rtkPath = await installRtk();
const PATH = [dirname(rtkPath), await installFilteredPrograms(), process.env.PATH].join(delimiter);

function readRecordedCalls(directory: string): BashInput[] {
  const paths = fs.globSync(join(directory, "*.jsonl")).sort();
  const entries = paths.flatMap((path) => parseJsonLines(fs.readFileSync(path, "utf8")));
  const blocks: Json[] = entries.flatMap(({ message }) => (message?.role === "assistant" ? message.content : []));
  const calls = blocks.filter((block) => block.type === "toolCall" && block.name === "bash");
  return calls.map((call) => call.arguments).filter((input) => typeof input.command === "string");
}

/** Returns the timings of `inputs`, followed by those of `OVERSIZED_COMMANDS`. */
async function timePackage(scope: string): Promise<Timing[]> {
  const calls = [...inputs, ...Object.values(OVERSIZED_COMMANDS).map((command) => ({ command }))];
  const options = {
    files: { "calls.json": calls },
    extensions: [join(ROOT, "tests", "fixtures", "extensions", "time-tool-calls.js")],
    packages: [],
    env: { PATH, PACKAGE_ENTRY: join(PACKAGE, "pi-optimizer", "index.ts") },
    optimizer: { rtk: { enabled: true, scope } },
    timeoutMs: 600_000,
  };
  const { dir } = await runRpc(options, async (pi) => {
    await pi.prompt("/rtk");
    await pi.prompt(`/time-calls ${join(pi.dir, "calls.json")}`);
  });
  return JSON.parse(fs.readFileSync(join(dir, "calls.json"), "utf8"));
}

async function timeSpawns(): Promise<Timing[]> {
  const home = createTempDirectory();
  const options = { cwd: home, env: { PATH, HOME: home, RTK_TELEMETRY_DISABLED: "1" } };
  const timings = [];
  for (const { command } of inputs) {
    const startTime = performance.now();
    const stdout = await new Promise((resolve) =>
      execFile(rtkPath, ["rewrite", "--", command], options, (_error, output) => resolve(output)),
    );
    timings.push({ durationMs: performance.now() - startTime, isRewritten: stdout !== "" && stdout !== command });
  }
  return timings;
}

function computeMeanDuration(timings: Timing[]): number {
  return timings.reduce((sum, { durationMs }) => sum + durationMs, 0) / timings.length;
}

function formatRow(allTimings: Timing[], baseline: Timing[]): Record<string, number> {
  const timings = allTimings.slice(0, inputs.length);
  const rewriteCount = timings.filter(({ isRewritten }) => isRewritten).length;
  const row: Record<string, number> = {
    "mean ms": Number(computeMeanDuration(timings).toFixed(3)),
    "times shorter": Number((computeMeanDuration(baseline) / computeMeanDuration(timings)).toFixed(1)),
    "median µs": Math.round(computeMedian(timings.map(({ durationMs }) => durationMs)) * 1000),
    "% rewritten": Number(((100 * rewriteCount) / timings.length).toFixed(1)),
  };
  for (const [index, label] of Object.keys(OVERSIZED_COMMANDS).entries()) {
    const timing = allTimings[inputs.length + index];
    if (timing) row[label] = Number(timing.durationMs.toFixed(2));
  }
  return row;
}

const baseline = await timeSpawns();
console.log(
  `${inputs.length} ${dataDirectory ? "recorded" : "test"} commands, rtk 1.1.0, starting with an empty cache`,
);
console.table({
  "rtk rewrite for each": formatRow(baseline, baseline),
  safe: formatRow(await timePackage("safe"), baseline),
  wide: formatRow(await timePackage("wide"), baseline),
});

const wasm = await loadModule();
for (const scope of ["safe", "wide"]) {
  const durationsMs = inputs.map(({ command }) => {
    const startTime = performance.now();
    wasm.rtkPreview(command, scope);
    return performance.now() - startTime;
  });
  console.log(
    `${scope}: parsing and checking a command takes ${Math.round(computeMedian(durationsMs) * 1000)} µs (median)`,
  );
}
