// Replays recorded sessions through a real Pi, with and without the package, and bills the requests as providers would.
// docs/benchmarks/context.md describes the method, and docs/benchmarks/README.md the options.
import fs from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join, resolve } from "node:path";
import { Readable } from "node:stream";
import { parseArgs } from "node:util";
import "../toolchain/process.ts";
import type { Block } from "./context/blocks.ts";
import { PROVIDERS, type ProviderName } from "./context/providers.ts";
import { readSegments, type Segment } from "./context/recording.ts";
import { replayBaseline, replaySegment } from "./context/replay.ts";
import { type Comparison, summarizeByLength, summarizeComparisons, summarizeSessions } from "./context/summary.ts";
import { dataDirectory } from "./support/measure.ts";

const LEVELS = ["deep", "lean"];

interface Session {
  name: string;
  segments: Segment[];
}

const { values: options } = parseArgs({
  args: process.argv.slice(3),
  options: {
    provider: { type: "string", multiple: true, default: Object.keys(PROVIDERS) },
    level: { type: "string", multiple: true, default: LEVELS },
    settings: { type: "string", default: "{}" },
    sessions: { type: "string", default: "*" },
    jobs: { type: "string", default: `${availableParallelism()}` },
    dump: { type: "string" },
    verbose: { type: "boolean" },
    json: { type: "boolean" },
  },
});

function validateOption(name: string, values: string[], allowedValues: string[]): void {
  const invalidValue = values.find((value) => !allowedValues.includes(value));
  if (invalidValue) throw new Error(`--${name} is "${invalidValue}". Expected one of: ${allowedValues.join(", ")}.`);
}

/** Reads the session files under `directory` that match `--sessions`, and names each one that cannot be replayed. */
function readSessions(directory: string): Session[] {
  const sessions: Session[] = [];
  for (const file of fs.globSync(`**/${options.sessions}.jsonl`, { cwd: directory }).sort()) {
    try {
      const segments = readSegments(join(directory, file));
      if (segments.length === 0) throw new Error("it contains no model reply");
      sessions.push({ name: basename(file, ".jsonl"), segments });
    } catch (error) {
      console.error(`Skipping ${file}: ${(error as Error).message}`);
    }
  }
  if (sessions.length === 0) throw new Error(`No session matches ${options.sessions}.jsonl under ${directory}.`);
  return sessions;
}

function dumpRequest(name: string, blocks: Block[]): void {
  if (!options.dump) return;
  const directory = resolve(process.env.INIT_CWD ?? ".", options.dump);
  fs.mkdirSync(directory, { recursive: true });
  fs.writeFileSync(join(directory, `${name}.txt`), blocks.map(({ kind, text }) => `--- ${kind}\n${text}\n`).join(""));
}

async function compareSession(session: Session, provider: ProviderName, level: string): Promise<Comparison[]> {
  const settings = JSON.parse(options.settings);
  const optimizer = { ...settings, context: { ...settings.context, level } };
  const comparisons: Comparison[] = [];
  for (const [index, segment] of session.segments.entries()) {
    const label = `${provider}-${level}-${session.name}-${index}`;
    try {
      const baseline = await replayBaseline(segment, provider);
      const optimized = await replaySegment(segment, provider, { optimizer }, (blocks, requestIndex) =>
        dumpRequest(`${label}-${requestIndex}`, blocks),
      );
      for (const violation of optimized.violations) console.error(`Violation in ${label}, ${violation}`);
      comparisons.push({ baseline, optimized });
    } catch (cause) {
      throw new Error(`Replaying ${label} failed: ${(cause as Error).message}`, { cause });
    }
  }
  return comparisons;
}

async function runBenchmark(sessions: Session[]): Promise<void> {
  const totalRows: Record<string, object> = {};
  const lengthRows: Record<string, object> = {};
  for (const level of options.level) {
    for (const provider of options.provider as ProviderName[]) {
      const results: Comparison[][] = await Readable.from(sessions)
        .map((session) => compareSession(session, provider, level), { concurrency: Number(options.jobs) })
        .toArray();
      const total = summarizeSessions(results);
      const byLength = summarizeByLength(results);
      const bySession = results.map((result, index) => ({
        name: sessions[index]?.name,
        ...summarizeComparisons(result),
      }));
      if (options.json) console.log(JSON.stringify({ level, provider, total, byLength, bySession }));
      else console.log(`${level}, ${provider}: ${total.costSaved}% of the cost saved`);
      if (options.verbose) console.table(bySession);

      totalRows[`${level}, ${provider}`] = total;
      for (const [length, row] of Object.entries(byLength)) lengthRows[`${level}, ${provider}, ${length}`] = row;
    }
  }
  if (options.json) return;
  console.table(totalRows);
  console.log("By the number of requests in a session:");
  console.table(lengthRows, ["sessions", "costSaved", "medianSaved", "worstSaved", "bestSaved"]);
}

validateOption("provider", options.provider, Object.keys(PROVIDERS));
validateOption("level", options.level, LEVELS);
if (dataDirectory) {
  const sessionsDirectory = join(dataDirectory, "sessions");
  await runBenchmark(readSessions(fs.existsSync(sessionsDirectory) ? sessionsDirectory : dataDirectory));
} else {
  console.log("Skipped: this benchmark needs recorded sessions. Pass --data DIRECTORY.");
}
