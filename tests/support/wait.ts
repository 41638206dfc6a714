// Polling for a condition.
import { setTimeout as sleep } from "node:timers/promises";

const POLL_INTERVAL_MS = 50;

/** Resolves once `condition` returns a truthy value. Throws after `timeoutMs`. */
export async function waitUntil(condition: () => unknown, timeoutMs = 60_000): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Timed out after ${timeoutMs} ms waiting for ${condition}`);
    await sleep(POLL_INTERVAL_MS);
  }
}
