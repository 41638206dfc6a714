// Measures the time and memory that the package adds to a one-prompt Pi run, relative to an empty extension.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE } from "../../tests/support/paths.ts";
import { type PiOptions, runPrint } from "../../tests/support/pi.ts";
import { createTempDirectory, writeFiles } from "../../tests/support/sandbox.ts";
import { installRtk } from "../../tests/support/tools/rtk.ts";
import { createAllFeaturesSettings } from "../../tests/support/work.ts";
import { computeMedian } from "./support/measure.ts";

const ROUND_COUNT = 45;
const PEAK_MEMORY_PROBE = `process.on("exit", () => {
  require("node:fs").writeFileSync("peak-memory.txt", String(process.resourceUsage().maxRSS));
});`;

interface Sample {
  durationMs: number;
  peakMegabytes: number;
}

interface Configuration {
  options: PiOptions;
  /** One sample for each round. */
  samples: Sample[];
}

/** Creates the baseline package. Its path is the same in every round, because Pi's transpiler cache is keyed by path. */
function createEmptyPackage(): string {
  const directory = createTempDirectory();
  writeFiles(directory, {
    "package.json": { type: "module", pi: { extensions: ["./index.ts"] } },
    "index.ts": "export default function (): void {}",
  });
  return directory;
}

async function measureRun(options: PiOptions): Promise<Sample> {
  const probeOptions = { files: { "probe.cjs": PEAK_MEMORY_PROBE }, env: { NODE_OPTIONS: "--require ../probe.cjs" } };
  const start = performance.now();
  const run = await runPrint({ ...options, ...probeOptions }, "hello");
  const durationMs = performance.now() - start;
  if (run.code !== 0 || run.requests.length !== 1) throw new Error(`Pi exited with code ${run.code}: ${run.stderr}`);
  return { durationMs, peakMegabytes: Number(readFileSync(join(run.cwd, "peak-memory.txt"), "utf8")) / 1000 };
}

/** Returns the median difference from `baseline` within a round, which cancels changes in load between rounds. */
function computeMedianDifference({ samples }: Configuration, baseline: Configuration, field: keyof Sample): number {
  return computeMedian(
    samples.map((sample, round) => sample[field] - (baseline.samples[round]?.[field] ?? Number.NaN)),
  );
}

function formatRow(configuration: Configuration, baseline: Configuration, maxRatio: number): object {
  const baselineMs = Math.round(computeMedian(baseline.samples.map((sample) => sample.durationMs)));
  const addedMs = Math.round(computeMedianDifference(configuration, baseline, "durationMs"));
  const ratio = (baselineMs + addedMs) / baselineMs;
  return {
    "empty extension, ms": baselineMs,
    "added, ms": addedMs,
    ratio: Number(ratio.toFixed(3)),
    limit: `${maxRatio}, ${ratio <= maxRatio ? "met" : "EXCEEDED"}`,
    "added memory, MB": Number(computeMedianDifference(configuration, baseline, "peakMegabytes").toFixed(1)),
  };
}

const baseline: Configuration = { options: { packages: [createEmptyPackage()] }, samples: [] };
const defaults: Configuration = { options: {}, samples: [] };
const allFeatures: Configuration = {
  options: { optimizer: createAllFeaturesSettings(await installRtk()) },
  samples: [],
};
const configurations = [baseline, defaults, allFeatures];

// The first run of each fills Pi's transpiler cache.
for (const { options } of configurations) await measureRun(options);
for (let round = 0; round < ROUND_COUNT; round++) {
  // The order rotates, so that no configuration always runs first.
  const offset = round % configurations.length;
  for (const { options, samples } of [...configurations.slice(offset), ...configurations.slice(0, offset)]) {
    samples.push(await measureRun(options));
  }
}

console.table({
  "default settings": formatRow(defaults, baseline, 1.05),
  "every feature on": formatRow(allFeatures, baseline, 1.12),
});
console.log(
  `Medians of ${ROUND_COUNT} rounds. The module has ${statSync(join(PACKAGE, "optimizer.wasm")).size} bytes.`,
);
