// Runs a real Pi, offline, with the package installed and a scripted model.
//
//   const { requests, notices } = await runJson({ optimizer: { caveman: { level: "full" } } }, "hello");
//   await runInTerminal({ script: ["Hi."] }, (pi) => pi.submit("hello", /Hi\./));
import { type ProcessResult, type RpcClient, runHeadless } from "./headless.ts";
import { type Request, startModel } from "./model.ts";
import { createSandbox, type Json, type PiOptions, readSavedEntries, type Sandbox } from "./sandbox.ts";
import { runTerminal, type Terminal } from "./terminal.ts";

export { getMessageText } from "./model.ts";
export type { PiOptions };

/** The state that a test can inspect while Pi runs. */
export interface RunningPi extends Sandbox {
  /** The requests that the model has received. */
  requests: Request[];
}

/** The state after Pi has exited. */
export interface PiRun extends RunningPi {
  /** The entries of all saved session files. */
  entries: Json[];
  /** The data of the `optimizer-info` entries: from this run's events in JSON and RPC mode, otherwise from `entries`. */
  notices: Json[];
}

async function runWithModel<T extends object>(
  options: PiOptions,
  run: (pi: RunningPi) => Promise<T>,
): Promise<PiRun & T> {
  const model = await startModel(options.script, options.recordRequests);
  try {
    const pi = { ...createSandbox(options, model.url), requests: model.requests };
    const result: T & { events?: Json[] } = await run(pi);
    const entries = readSavedEntries(pi);
    const appendedEntries = result.events?.length ? result.events.map((event) => event.entry) : entries;
    const notices = appendedEntries.filter((entry) => entry?.customType === "optimizer-info").map(({ data }) => data);
    return { ...pi, ...result, entries, notices };
  } finally {
    model.close();
  }
}

/** Sends `prompts` in JSON mode. */
export function runJson(options: PiOptions, ...prompts: string[]): Promise<PiRun & ProcessResult> {
  return runWithModel(options, (pi) => runHeadless(pi, ["--mode", "json", "--print", ...prompts]));
}

/** Sends `prompts` in print mode. */
export function runPrint(options: PiOptions, ...prompts: string[]): Promise<PiRun & ProcessResult> {
  return runWithModel(options, (pi) => runHeadless(pi, ["--print", ...prompts]));
}

/** Runs `steps` against Pi in RPC mode. */
export function runRpc(
  options: PiOptions,
  steps: (pi: RpcClient & RunningPi) => Promise<void>,
): Promise<PiRun & ProcessResult> {
  return runWithModel(options, (pi) => runHeadless(pi, ["--mode", "rpc"], (client) => steps({ ...pi, ...client })));
}

/** Runs `steps` against Pi's terminal UI. The result's `screen` is the final screen. */
export function runInTerminal(
  options: PiOptions,
  steps: (pi: Terminal & RunningPi) => Promise<void>,
): Promise<PiRun & { screen: string }> {
  return runWithModel(options, async (pi) => ({
    screen: await runTerminal(pi, options, (terminal) => steps({ ...pi, ...terminal })),
  }));
}
