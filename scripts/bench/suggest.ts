// Measures the time that suggestions add to a key press and to the end of a run, with Pi's editor as the baseline.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Editor, type EditorTheme, type TUI } from "@earendil-works/pi-tui";
import type { core, suggest } from "../../extension/generated/protocol.ts";
import { EffectDispatcher, type EffectHandlers } from "../../extension/runtime/effect-dispatcher.ts";
import { loadModule, ROOT } from "../../tests/support/paths.ts";
import { parseJsonLines } from "../../tests/support/sandbox.ts";
import { measureSideBySide } from "./support/measure.ts";

const SENTENCE = "The cache key in src/cache.ts omits the locale, so I added it. ";
const SESSION_INFO: core.SessionInfo = {
  host: "pi",
  mode: "tui",
  isWindows: false,
  agentDirectory: "/agent",
  homeDirectory: "/home",
  cwd: "/work",
  sessionId: "benchmark",
  sessionFile: null,
  sessionDirectory: "/sessions",
  isProjectTrusted: false,
  canAppendUsage: true,
  env: {},
  otherCommands: {},
  settingsFlag: "suggestions=on",
  processStartMs: 0,
};

let modelCallCount = 0;
// The model never responds, so a measurement ends when its request has been built.
const handlers: Partial<EffectHandlers> = {
  Sleep() {},
  ReadFile: () => null,
  ReadBranch: () => ({ isFromStart: true, entries: [] }),
  FindModel: () => ({ provider: "mock", id: "m", isSignedIn: true, contextWindow: 1 }),
  WatchEditor: () => true,
  CallModel() {
    modelCallCount++;
    return new Promise(() => {});
  },
};

const wasm = await loadModule();
const dispatcher = new EffectDispatcher(wasm, handlers as EffectHandlers, assert.ifError);

function callHook(hook: string, input: unknown): void {
  dispatcher.callHook(hook, input, () => {});
}

/** Returns a run whose prompt and reply have about `byteCount` bytes in total. */
function createRun(byteCount: number): suggest.Run {
  const text = SENTENCE.repeat(byteCount / SENTENCE.length / 2);
  const messages: suggest.RunMessage[] = [
    { role: "user", text },
    { role: "assistant", text, toolNames: [], stopReason: "stop" },
  ];
  return { messages, isAborted: false };
}

const screen = { terminal: { rows: 50 }, requestRender() {} } as TUI;
const editor = new Editor(screen, { borderColor: (text) => text } as EditorTheme);
const cases = parseJsonLines(readFileSync(join(ROOT, "tests", "fixtures", "data", "suggestion-cases.jsonl"), "utf8"));
const acceptedCases = cases.filter((testCase) => testCase.text);
const smallRun = createRun(4096);
const largeRun = createRun(1 << 20);
let callIndex = 0;

callHook("session.start", SESSION_INFO);
const coldStart = performance.now();
callHook("suggest.runSettled", smallRun);
wasm.filterSuggestion("yes", undefined, SENTENCE);
const firstUseMs = performance.now() - coldStart;
assert.equal(modelCallCount, 1, "the run must reach the model call");

const perKeyTimes = measureSideBySide(
  {
    "Pi's editor: one key and a render": () => {
      editor.handleInput(callIndex++ % 2 ? "\x7f" : "a");
      editor.render(120);
    },
    "Handling one key": () => callHook("suggest.key", "other"),
    "Filtering an accepted reply": () => wasm.filterSuggestion(acceptedCases[callIndex++ % acceptedCases.length].reply),
  },
  { calls: 500 },
);
const perRunTimes = measureSideBySide(
  {
    "Building the request for a 4 kB run": () => callHook("suggest.runSettled", smallRun),
    "Building the request for a 1 MB run": () => callHook("suggest.runSettled", largeRun),
  },
  { calls: 5 },
);
const times = { ...perKeyTimes, ...perRunTimes, "First suggestion of a process": firstUseMs };
for (const [name, milliseconds] of Object.entries(times))
  console.log(`${name.padEnd(40)}${milliseconds.toFixed(3)} ms`);
