// Replays one segment of a session through a real Pi.
import { hash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import type { Reply } from "../../../tests/support/model.ts";
import { PI_DIR, ROOT } from "../../../tests/support/paths.ts";
import { type PiOptions, runPrint } from "../../../tests/support/pi.ts";
import type { Json } from "../../../tests/support/sandbox.ts";
import type { Block } from "./blocks.ts";
import { PROVIDERS, type Provider, type ProviderName } from "./providers.ts";
import type { RecordedData } from "./recorded-tools.ts";
import { BUILT_IN_TOOLS, CACHE_LIFETIME_SECONDS, type Segment } from "./recording.ts";
import { type ReplayTotals, SimulatedModel } from "./simulated-model.ts";

const TIMEOUT_MS = 900_000;
const BASELINE_CACHE_DIRECTORY = join(ROOT, "node_modules", ".cache", "context-benchmark");
/** Besides the segment and the provider, these files determine the result of a replay without the package. */
const BASELINE_INPUT_FILES = [
  ...fs.globSync(join(import.meta.dirname, "*.ts")).sort(),
  join(ROOT, "tests", "support", "wire-formats.ts"),
  join(PI_DIR, "package.json"),
];

function createRecordedData({ replies }: Segment): RecordedData {
  const calls = replies.flatMap((reply) => reply.calls);
  return {
    toolNames: [...new Set([...BUILT_IN_TOOLS, ...calls.map((call) => call.name)])],
    resultsByCallId: Object.fromEntries(calls.map((call) => [call.id, call.result])),
    pausesMs: replies.filter((reply) => reply.prompt).map((reply) => reply.coldPauseMs),
  };
}

function createModelConfig({ model, prices }: Provider): object {
  return {
    ...model,
    contextWindow: 10_000_000,
    promptCache: { short: CACHE_LIFETIME_SECONDS, long: 3600 },
    // In Pi's catalog, a provider without a surcharge for cache writes has the price 0.
    cost: { input: 1, ...prices, cacheWrite: prices.cacheWrite > 1 ? prices.cacheWrite : 0 },
  };
}

/** Replays `segment` with the additional `piOptions`, and passes each parsed request to `onRequest`. */
export async function replaySegment(
  segment: Segment,
  providerName: ProviderName,
  piOptions: PiOptions,
  onRequest?: (blocks: Block[], requestIndex: number) => void,
): Promise<ReplayTotals> {
  const provider = PROVIDERS[providerName];
  const model = new SimulatedModel(segment, provider);
  let firstError: unknown;

  function handleRequest(body: Json, requestIndex: number): Reply {
    try {
      const blocks = provider.parseRequest(body);
      onRequest?.(blocks, requestIndex);
      return model.respond(blocks, requestIndex);
    } catch (error) {
      firstError ??= error;
      return { status: 400, text: String(error) };
    }
  }

  const options = {
    ...piOptions,
    script: handleRequest,
    recordRequests: false,
    timeoutMs: TIMEOUT_MS,
    args: ["--no-builtin-tools"],
    extensions: [join(import.meta.dirname, "recorded-tools.ts")],
    model: createModelConfig(provider),
    settings: { compaction: { enabled: false } },
    files: { "work/recorded.json": createRecordedData(segment) },
  };
  const run = await runPrint(options, ...segment.replies.flatMap((reply) => reply.prompt ?? []));
  fs.rmSync(run.dir, { recursive: true });
  if (firstError) throw firstError;
  const { replyCount } = model.totals;
  if (run.code !== 0 || replyCount !== segment.replies.length) {
    throw new Error(
      `Pi exited with code ${run.code} after ${replyCount} of ${segment.replies.length} replies.\n${run.stderr}`,
    );
  }
  return model.totals;
}

/** Replays `segment` without the package. The totals are cached on disk, by a hash of everything they depend on. */
export async function replayBaseline(segment: Segment, providerName: ProviderName): Promise<ReplayTotals> {
  const inputTexts = BASELINE_INPUT_FILES.map((path) => fs.readFileSync(path, "utf8"));
  const key = hash("sha256", JSON.stringify([inputTexts, providerName, segment]));
  const path = join(BASELINE_CACHE_DIRECTORY, `${key}.json`);
  if (fs.existsSync(path)) return JSON.parse(fs.readFileSync(path, "utf8"));

  const totals = await replaySegment(segment, providerName, { packages: [] });
  fs.mkdirSync(BASELINE_CACHE_DIRECTORY, { recursive: true });
  fs.writeFileSync(path, JSON.stringify(totals));
  return totals;
}
