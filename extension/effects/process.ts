// Child processes and timers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { core } from "../generated/protocol.ts";

export async function spawnProcess(
  { program, args, cwd, env }: core.SpawnProcess,
  signal: AbortSignal,
): Promise<core.ProcessOutput> {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env },
    signal,
    killSignal: "SIGKILL",
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  try {
    const [[exitCode], stdout, stderr] = await Promise.all([
      once(child, "close"),
      text(child.stdout),
      text(child.stderr),
    ]);
    return { exitCode, stdout, stderr };
  } finally {
    // A grandchild that survives the kill would keep the pipes open, which prevents Pi from exiting.
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

export function sleep({ durationMs }: core.Sleep, signal: AbortSignal): Promise<unknown> {
  return durationMs === 0 ? setImmediate() : setTimeout(durationMs, null, { signal });
}
