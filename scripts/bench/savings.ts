// Measures the time and memory of replay, and its savings by recorded usage and under the wire benchmark's assumptions.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { savings } from "../../extension/generated/protocol.ts";
import { createSampleSession } from "../../tests/harness/sample.ts";
import { loadModule } from "../../tests/support/paths.ts";
import { runRpc } from "../../tests/support/pi.ts";
import { createTempDirectory, parseJsonLines, writeFiles } from "../../tests/support/sandbox.ts";
import { PROVIDERS } from "./context/providers.ts";
import { readSegments } from "./context/recording.ts";
import { createCatalogModel, formatBaselineSession } from "./support/baseline-session.ts";
import { computeMedian, dataDirectory } from "./support/measure.ts";

const CHUNK_LENGTH = 512 * 1024;
const SYNTHETIC_SESSION_COUNT = 40;

interface ModuleRun {
  report: savings.SavingsReport;
  cpuMs: number;
  longestCallMs: number;
  memoryBytes: number;
}

const roundToTenth = (value: number): number => Number(value.toFixed(1));

// The bindings do not export their instance. Its memory never shrinks, so the final size is the peak.
let latestMemory: WebAssembly.Memory | undefined;
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(module: WebAssembly.Module, imports?: WebAssembly.Imports) {
    super(module, imports);
    latestMemory = this.exports.memory as WebAssembly.Memory;
  }
};

/** Writes `texts` as session files into a new directory, and returns that directory. */
function writeSessions(texts: string[]): string {
  const directory = createTempDirectory();
  writeFiles(directory, Object.fromEntries(texts.map((text, index) => [`${index}.jsonl`, text])));
  return directory;
}

function createSyntheticSessions(): string {
  console.log("No --data directory was given, so the sessions are synthetic.");
  const indexes = Array.from({ length: SYNTHETIC_SESSION_COUNT }, (_, index) => index);
  return writeSessions(indexes.map((index) => createSampleSession({ seed: index + 1, moduleCount: 4 + (index % 12) })));
}

/** Returns `copyCount` copies of `texts` in different centuries, so that they count as different sessions. */
function copySessions(texts: string[], copyCount: number): string[] {
  const createCopy = (index: number): string[] =>
    texts.map((text) => text.replaceAll('"timestamp":"20', `"timestamp":"2${index}`));
  return Array.from({ length: copyCount }, (_, index) => createCopy(index)).flat();
}

/** Adds a branch of one request at every prompt of `text`. */
function addSideBranches(text: string): string {
  const entries = parseJsonLines(text).flatMap((entry, index, all) => {
    if (entry.message?.role !== "user") return [entry];
    const prompt = { ...entry, id: `${entry.id}-side` };
    return [prompt, { ...all[index + 1], id: `${entry.id}-reply`, parentId: prompt.id }, entry];
  });
  return entries.map((entry) => JSON.stringify(entry)).join("\n");
}

async function replayInModule(texts: string[], catalog: object[] = []): Promise<ModuleRun> {
  const analyzer = new (await loadModule()).ReplayAnalyzer(false);
  analyzer.addModels(JSON.stringify(catalog));
  let longestCallMs = 0;
  const measureCall = <T>(call: () => T): T => {
    const start = performance.now();
    const result = call();
    longestCallMs = Math.max(longestCallMs, performance.now() - start);
    return result;
  };
  const initialUsage = process.threadCpuUsage();
  for (const text of texts) {
    analyzer.openFile(text.length);
    for (let offset = 0; offset < text.length; offset += CHUNK_LENGTH) {
      measureCall(() => analyzer.pushChunk(text.slice(offset, offset + CHUNK_LENGTH)));
    }
    analyzer.closeFile();
    while (measureCall(() => analyzer.replaySlice()));
  }
  const { user, system } = process.threadCpuUsage(initialUsage);
  const memoryBytes = latestMemory?.buffer.byteLength ?? Number.NaN;
  return { report: analyzer.getReport(), cpuMs: (user + system) / 1000, longestCallMs, memoryBytes };
}

async function replayInPi(texts: string[]): Promise<{ report: savings.SavingsReport; elapsedMs: number }> {
  const directory = writeSessions(texts);
  let elapsedMs = 0;
  const { notices } = await runRpc({ timeoutMs: 600_000 }, async (pi) => {
    await pi.send({ type: "get_state" });
    const start = performance.now();
    await pi.prompt(`/optimizer savings ${directory}`);
    elapsedMs = performance.now() - start;
  });
  return { report: notices.at(-1).details.savings, elapsedMs };
}

async function measureSpeed(texts: string[], roundCount: number): Promise<object> {
  const runs: ModuleRun[] = [];
  for (let round = 0; round < roundCount; round++) runs.push(await replayInModule(texts));
  return {
    MB: roundToTenth(Buffer.byteLength(texts.join("")) / 1e6),
    requests: runs[0]?.report.bill.requests,
    "module, CPU ms": Math.round(computeMedian(runs.map((run) => run.cpuMs))),
    "longest call, ms": Math.round(computeMedian(runs.map((run) => run.longestCallMs))),
    "memory, MB": roundToTenth(computeMedian(runs.map((run) => run.memoryBytes)) / 1e6),
    "command in Pi, ms": Math.round((await replayInPi(texts)).elapsedMs),
  };
}

function summarizeSavings({ bill }: savings.SavingsReport): object {
  const getSavedPercent = (values: savings.PerScenario, level: "lean" | "deep"): number =>
    roundToTenth(100 - (100 * values[level]) / values.off);
  return {
    "lean, cost saved, %": getSavedPercent(bill.cost, "lean"),
    "deep, cost saved, %": getSavedPercent(bill.cost, "deep"),
    "deep, tokens saved, %": getSavedPercent(bill.tokens, "deep"),
    "expands per 100": roundToTenth((100 * bill.expands.deep) / bill.requests),
    batches: bill.batches.deep,
  };
}

const sessionDirectory = dataDirectory ? join(dataDirectory, "sessions") : createSyntheticSessions();
const paths = globSync(join(sessionDirectory, "*.jsonl")).sort();
const sessions = paths.map((path) => readFileSync(path, "utf8"));

const savingsRows: Record<string, object> = { "recorded usage": summarizeSavings((await replayInPi(sessions)).report) };
const segments = paths.flatMap(readSegments);
for (const [name, provider] of Object.entries(PROVIDERS)) {
  const texts = segments.map((segment) => formatBaselineSession(segment, provider));
  const { report } = await replayInModule(texts, [createCatalogModel(provider)]);
  savingsRows[`wire assumptions, ${name}`] = summarizeSavings(report);
}
console.table(savingsRows);

const longSession = createSampleSession({ moduleCount: 100 });
const veryLongSession = createSampleSession({ moduleCount: 1000 });
console.table({
  "one small session": await measureSpeed([createSampleSession({ moduleCount: 2 })], 5),
  "all sessions": await measureSpeed(sessions, 3),
  "ten copies of them": await measureSpeed(copySessions(sessions, 10), 1),
  "one long session": await measureSpeed([longSession], 3),
  "ten times as long": await measureSpeed([veryLongSession], 1),
  "long, with branches": await measureSpeed([addSideBranches(longSession)], 3),
  "ten times as long, with branches": await measureSpeed([addSideBranches(veryLongSession)], 1),
});
