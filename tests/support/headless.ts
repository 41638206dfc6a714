// Runs Pi without a terminal, in print, JSON or RPC mode.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Json, parseJsonLines, type Sandbox } from "./sandbox.ts";

const POLL_INTERVAL_MS = 5;

export interface RpcClient {
  /** Sends `command` and returns its response. */
  send(command: object): Promise<Json>;
  /** Writes a message that has no response, such as the answer to a dialog. */
  write(message: object): void;
  /** Sends a prompt or slash command, and waits until the agent has settled. */
  prompt(message: string): Promise<void>;
  /** Returns the first event at or after `startIndex` that satisfies `predicate`. Throws if Pi exits first. */
  waitFor(predicate: (event: Json) => unknown, startIndex?: number): Promise<Json>;
  events: Json[];
  pid: number;
}

export interface ProcessResult {
  code: number | null;
  stdout: string;
  stderr: string;
  /** The parsed lines of `stdout` in JSON and RPC mode. */
  events: Json[];
}

/** Starts Pi in `sandbox` with the additional `args`, runs `steps`, closes standard input and waits for the exit. */
export async function runHeadless(
  sandbox: Sandbox,
  args: string[],
  steps?: (client: RpcClient) => Promise<void>,
): Promise<ProcessResult> {
  const { argv, cwd, env, timeoutMs } = sandbox;
  const child = spawn(argv[0], [...argv.slice(1), ...args], { cwd, env, timeout: timeoutMs, killSignal: "SIGKILL" });
  await once(child, "spawn");
  const closed = once(child, "close");

  const events: Json[] = [];
  let stdout = "";
  let stderr = "";
  let unparsedOutput = "";
  let commandCount = 0;
  // An early exit is reported by `waitFor` or by the exit code.
  child.stdin.on("error", () => {});
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    stderr += chunk;
  });
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    stdout += chunk;
    unparsedOutput += chunk;
    if (!chunk.includes("\n")) return;
    const lineEnd = unparsedOutput.lastIndexOf("\n") + 1;
    if (args.includes("--mode")) events.push(...parseJsonLines(unparsedOutput.slice(0, lineEnd)));
    unparsedOutput = unparsedOutput.slice(lineEnd);
  });

  async function waitFor(predicate: (event: Json) => unknown, startIndex = 0): Promise<Json> {
    let index = startIndex;
    while (true) {
      for (; index < events.length; index++) {
        if (predicate(events[index])) return events[index];
      }
      if (child.exitCode !== null || child.signalCode) {
        throw new Error(`Pi exited before an event matched ${predicate}\n${stderr}`);
      }
      await sleep(POLL_INTERVAL_MS);
    }
  }

  function writeMessage(message: object): void {
    child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  function sendCommand(command: object): Promise<Json> {
    const id = `c${++commandCount}`;
    writeMessage({ ...command, id });
    return waitFor((event) => event.type === "response" && event.id === id, events.length);
  }

  async function sendPrompt(message: string): Promise<void> {
    const startIndex = events.length;
    const response = await sendCommand({ type: "prompt", message });
    if (response.data?.disposition === "started") await waitFor((event) => event.type === "agent_settled", startIndex);
  }

  try {
    await steps?.({ send: sendCommand, write: writeMessage, prompt: sendPrompt, waitFor, events, pid: child.pid ?? 0 });
  } finally {
    // Print mode also reads standard input to its end.
    child.stdin.end();
    await closed;
  }
  return { code: child.exitCode, stdout, stderr, events };
}
