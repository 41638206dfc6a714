// Measures memory's latency inside a real Pi, and compares `recall` with SQLite's full-text search.
import fs from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { encode } from "gpt-tokenizer";
import { listenOnLoopback } from "../../tests/support/loopback.ts";
import {
  formatNotices,
  formatQueryPrompt,
  formatRetainPrompt,
  getToolResults,
  isSummaryRequest,
  listMemoryFiles,
  respondWithToolCall,
} from "../../tests/support/memory.ts";
import { PACKAGE } from "../../tests/support/paths.ts";
import { getMessageText, type PiOptions, runJson, runRpc } from "../../tests/support/pi.ts";
import { computeMedian, dataDirectory } from "./support/measure.ts";

const FACT_COUNTS = [100, 10_000, 50_000];
const QUERY_COUNT = 41;
const RETAIN_COUNT = 11;
const WORD_VOCABULARY_SIZE = 20_000;
const HAN_VOCABULARY_SIZE = 3000;

/** Durations in milliseconds, in order of occurrence. */
type Durations = Record<"prompt" | "exit" | "recall" | "retain", number[]>;

const TIMER_PRELUDE = `
  import { appendFileSync } from "node:fs";
  const startTimer = () => void (globalThis.timerStart = performance.now());
  const stopTimer = (name) => appendFileSync("durations", name + " " + (performance.now() - timerStart) + "\\n");`;

/** These extensions are loaded before and after the package, so that they time its event handlers and tools. */
const TIMER_EXTENSIONS = {
  "before.js": `${TIMER_PRELUDE}
    export default (pi) => {
      pi.on("before_agent_start", startTimer);
      pi.on("session_shutdown", startTimer);
      pi.on("tool_result", (event) => stopTimer(event.toolName));
    };`,
  "after.js": `${TIMER_PRELUDE}
    export default (pi) => {
      pi.on("before_agent_start", () => stopTimer("prompt"));
      pi.on("session_shutdown", () => stopTimer("exit"));
      pi.on("tool_call", startTimer);
    };`,
};

async function measureSession(options: PiOptions & { dir: string }, prompts: string[]): Promise<Durations> {
  const timedOptions = {
    ...options,
    script: respondWithToolCall,
    files: { ...TIMER_EXTENSIONS, "work/durations": "" },
    extensions: ["before.js"],
    packages: [PACKAGE, join(options.dir, "after.js")],
  };
  const run = await runRpc(timedOptions, async (pi) => {
    for (const prompt of prompts) await pi.prompt(prompt);
  });
  const failedResult = getToolResults(run.requests).find((result) => !/^(- |Saved)/.test(result));
  if (failedResult !== undefined) throw new Error(`A tool call failed: ${failedResult}`);

  const durations: Durations = { prompt: [], exit: [], recall: [], retain: [] };
  for (const line of fs.readFileSync(join(run.cwd, "durations"), "utf8").trim().split("\n")) {
    const [name, milliseconds] = line.split(" ");
    durations[name as keyof Durations].push(Number(milliseconds));
  }
  return durations;
}

let randomState = 1;

/** Returns a seeded random rank below `vocabularySize`, with the log-uniform frequencies of words in prose. */
function sampleRank(vocabularySize: number): number {
  randomState = (randomState * 48271) % 2147483647;
  return Math.floor(vocabularySize ** (randomState / 2147483647));
}

function generateWord(): string {
  const base26 = (sampleRank(WORD_VOCABULARY_SIZE) * 7919 + 50_000).toString(26);
  return base26.replace(/\d/g, (digit) => "qrstuvwxyz".charAt(Number(digit)));
}

function generateHanCharacter(): string {
  return String.fromCodePoint(0x4e00 + sampleRank(HAN_VOCABULARY_SIZE));
}

/** Generates a fact of 18 words, or of 30 Chinese characters for every fifth `index`. */
function generateFact(index: number): string {
  if (index % 5 === 0) return `${Array.from({ length: 30 }, generateHanCharacter).join("")} ${generateWord()}`;
  return `${Array.from({ length: 16 }, generateWord).join(" ")} ${generateWord()}_${generateWord()}`;
}

function measureSqlite(facts: string[], queries: string[]): { buildMs: number; queryMs: number } {
  const buildStart = performance.now();
  const database = new DatabaseSync(":memory:");
  database.exec("create virtual table facts using fts5(text); begin");
  const insert = database.prepare("insert into facts values (?)");
  for (const fact of facts) insert.run(fact);
  database.exec("commit");
  const buildMs = performance.now() - buildStart;

  const select = database.prepare("select text from facts where facts match ? order by rank limit 20");
  const queryDurations = queries.map((query) => {
    const queryStart = performance.now();
    select.all(`"${query.replaceAll(" ", '" OR "')}"`);
    return performance.now() - queryStart;
  });
  return { buildMs, queryMs: computeMedian(queryDurations) };
}

function roundToTenth(value = Number.NaN): number {
  return Number(value.toFixed(1));
}

async function measureLocalBackend(factCount: number): Promise<Record<string, number>> {
  const optimizer = { memory: { backend: "local", dailyCalls: 0 } };
  const setupOptions = { optimizer, script: respondWithToolCall, args: ["--no-session"] };
  const { dir } = await runJson(setupOptions, formatRetainPrompt("The first fact"));
  const [summaryPath = ""] = listMemoryFiles(dir, "memory_summary.md");
  const facts = Array.from({ length: factCount }, (_, index) => generateFact(index));
  const lines = facts.map((fact) => `- ${fact} (2027-01-02, session 0123)\n`);
  fs.writeFileSync(join(dirname(summaryPath), "MEMORY.md"), lines.join(""));

  const queries = Array.from({ length: QUERY_COUNT }, (_, index) => {
    const words = (facts[(index * 37) % factCount] ?? "").split(" ");
    return words.slice(0, 5).join(" ").slice(0, 30);
  });
  const recallPrompts = queries.map((query) => formatQueryPrompt("recall", query));
  const retainPrompts = Array.from({ length: RETAIN_COUNT }, (_, index) => formatRetainPrompt(generateFact(index)));
  const durations = await measureSession({ dir }, ["hello", ...recallPrompts, ...retainPrompts]);
  const sqlite = measureSqlite(facts, queries);
  return {
    facts: factCount,
    "first prompt": roundToTenth(durations.prompt[0]),
    "later prompt": roundToTenth(computeMedian(durations.prompt)),
    recall: roundToTenth(computeMedian(durations.recall)),
    "slowest recall": roundToTenth(Math.max(...durations.recall)),
    retain: roundToTenth(computeMedian(durations.retain)),
    "FTS5 build": roundToTenth(sqlite.buildMs),
    "FTS5 query": roundToTenth(sqlite.queryMs),
  };
}

async function measureStalledServer(): Promise<Record<string, number>> {
  const server = createServer(() => {});
  const apiUrl = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  const { dir } = await runJson({}, "/memory");
  const optimizer = { memory: { backend: "hindsight" }, hindsight: { apiUrl } };
  const durations = await measureSession({ dir, optimizer }, ["one", "two"]);
  server.close().closeAllConnections();
  return {
    "first prompt": roundToTenth(durations.prompt[0]),
    "later prompt": roundToTenth(durations.prompt[1]),
    exit: roundToTenth(durations.exit[0]),
  };
}

/** Summarizes the recorded sessions in `sourceDirectory` with a scripted model, and prints the input sizes. */
async function printSummaryInputSizes(sourceDirectory: string): Promise<void> {
  const memory = { backend: "local", model: "mock/m", dailyCalls: 10_000, dailyTokens: 100_000_000 };
  const { dir, cwd, sessionDir } = await runJson({ optimizer: { memory } }, "/memory");
  const fileNames = fs.globSync("*.jsonl", { cwd: sourceDirectory });
  let byteCount = 0;
  for (const fileName of fileNames) {
    const [header = "", ...entries] = fs.readFileSync(join(sourceDirectory, fileName), "utf8").split("\n");
    const text = [JSON.stringify({ ...JSON.parse(header), cwd }), ...entries].join("\n");
    fs.writeFileSync(join(sessionDir, fileName), text);
    byteCount += Buffer.byteLength(text);
  }
  const run = await runJson({ dir, script: respondWithToolCall, timeoutMs: 600_000 }, "/memory sync");
  const digests = run.requests.filter(isSummaryRequest).map((request) => getMessageText(request.messages[1]));
  const tokenCounts = digests.map((digest) => encode(digest).length);
  const summary = formatNotices(run.notices).match(/summarized \d+/);
  console.log(`${summary} of ${fileNames.length} recorded sessions (${roundToTenth(byteCount / 1e6)} MB)`);
  console.table([
    { calls: digests.length, "median tokens": computeMedian(tokenCounts), "max tokens": Math.max(...tokenCounts) },
  ]);
}

const localRows = [];
for (const factCount of FACT_COUNTS) localRows.push(await measureLocalBackend(factCount));
console.log("local, in milliseconds");
console.table(localRows);

console.log("hindsight with a server that never responds, in milliseconds");
console.table([await measureStalledServer()]);

if (dataDirectory) await printSummaryInputSizes(join(dataDirectory, "sessions"));
