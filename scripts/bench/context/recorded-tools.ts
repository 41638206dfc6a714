// A Pi extension whose tools return recorded results, so that no command of a session is executed.
import { readFileSync, rmSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** The content of recorded.json in Pi's working directory. */
export interface RecordedData {
  toolNames: string[];
  resultsByCallId: Record<string, { text: string; isError: boolean }>;
  /** The time to add to the clock before each prompt. */
  pausesMs: number[];
}

/** Replaces the global `Date`, and returns a function that advances its clock. */
function installAdjustableClock(): (durationMs: number) => void {
  const getSystemTime = Date.now;
  let offsetMs = 0;
  Date.now = () => getSystemTime() + offsetMs;
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
  });
  return (durationMs) => {
    offsetMs += durationMs;
  };
}

export default function registerRecordedTools(pi: ExtensionAPI): void {
  const { toolNames, resultsByCallId, pausesMs }: RecordedData = JSON.parse(readFileSync("recorded.json", "utf8"));
  // The package under test must not be able to read future results.
  rmSync("recorded.json");
  for (const name of toolNames) {
    pi.registerTool({
      name,
      label: name,
      description: name,
      parameters: { type: "object", properties: {}, additionalProperties: true },
      async execute(callId) {
        // For the Responses API, Pi appends `|` and the item id.
        const result = resultsByCallId[callId.replace(/\|.*/, "")];
        if (!result) throw new Error(`No result is recorded for ${callId}.`);
        return { content: [{ type: "text", text: result.text }], details: {}, isError: result.isError };
      },
    });
  }

  const advanceClock = installAdjustableClock();
  pi.on("input", () => advanceClock(pausesMs.shift() ?? 0));
}
