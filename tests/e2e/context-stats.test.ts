// `/optimizer stats` and `/context`, headless and in the terminal.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type PiRun, runInTerminal, runJson, runRpc } from "../support/pi.ts";
import type { Json } from "../support/sandbox.ts";
import type { Terminal } from "../support/terminal.ts";
import { createReadCalls, createSourceFiles, createToolCall } from "../support/work.ts";

const optimizer = { context: { level: "deep" }, caveman: { level: "full" } };
const files = {
  ...createSourceFiles(12),
  "work/AGENTS.md": "Run the tests before each commit.\n".repeat(40),
  "work/test.js": 'for (let index = 0; index < 1500; index++) console.log("ok case " + index);',
};
const WORK_SCRIPT = [createToolCall("bash", { command: "node test.js" }), ...createReadCalls(0, 12), "Finished."];

function getReports(run: PiRun): Json[] {
  return run.notices.flatMap((notice) => notice.details?.stats ?? []);
}

function sumValues(record: Record<string, number>): number {
  return Object.values(record).reduce((sum, value) => sum + value, 0);
}

/** Sends `key` and waits until the screen matches `expected`. */
async function pressKey(pi: Terminal, key: string, expected: RegExp): Promise<void> {
  pi.sendKeys(key);
  await pi.waitFor(expected);
}

test("the categories sum to the provider's count, with the engine off and before any request", async () => {
  const searchTool = `export default (pi) => pi.registerTool({ name: "search", label: "search", description: "Searches.",
    parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) });`;
  const script = [
    {
      ...createToolCall("write", { path: "a.txt", content: "text\n".repeat(50) }),
      reasoning: "I will write the file first.",
    },
    ...WORK_SCRIPT,
  ];
  const options = { script, files: { ...files, "web-search.js": searchTool }, extensions: ["web-search.js"] };
  const run = await runJson(options, "/context", "work", "/optimizer stats");
  const [initial, report] = getReports(run);
  assert.equal(initial.cache.state, "unused");
  assert.deepEqual(Object.keys(initial.categories), ["systemPrompt", "toolDefinitions", "instructions"]);

  const { usage } = run.entries.findLast((entry) => entry.message?.role === "assistant").message;
  assert.equal(report.reportedTokens, usage.input + usage.cacheRead + usage.cacheWrite);
  assert.equal(report.usedTokens, report.reportedTokens + usage.output);
  assert.equal(sumValues(report.categories), report.usedTokens);
  assert.equal(report.compactionTokens, report.windowTokens - 16_384);
  assert.equal(report.freeTokens, report.compactionTokens - report.usedTokens);
  for (const category of ["prompts", "replies", "reasoning", "reads", "commandOutput", "edits"])
    assert.ok(report.categories[category] > 0, category);
  assert.deepEqual(
    report.toolDefinitions.map((group) => group.owner),
    ["Pi", "web-search"],
  );
  assert.equal(report.largestItems[0].label, "`node test.js`");
  assert.equal(report.hidden.tokens, 0);
  assert.ok(run.requests.every((request) => !JSON.stringify(request).includes("Tool definitions")));
});

test("reports hidden text, retrievals and each feature's metrics", async () => {
  const script = [...WORK_SCRIPT, createToolCall("expand", { id: "call_2_0" }), ...createReadCalls(0, 1), "Again."];
  const run = await runJson(
    { optimizer, files, script },
    "work",
    "/optimizer context prune",
    "more",
    "/optimizer stats",
  );
  const [report] = getReports(run);
  assert.ok(report.hidden.evictedCount > 0 && report.categories.digests > 0);
  assert.equal(report.hiddenItems[0].label, "`node test.js`");
  assert.deepEqual(report.retrievals, { expandCount: 1, repeatCount: 1 });
  assert.deepEqual(new Set(report.features.map((metric) => metric.feature)), new Set(["context", "promptModes"]));
  assert.ok(report.toolDefinitions.some((group) => group.owner === "pi-optimizer"));
  const { report: lines } = run.notices.at(-1).details;
  assert.ok(lines.every((line) => line.length <= 77));
});

test("reports each cache miss with its cause and price", async () => {
  let cachedTokens = 0;
  const getReply = () => ({
    text: "ok",
    usage: { prompt_tokens: 20_000, completion_tokens: 10, prompt_tokens_details: { cached_tokens: cachedTokens } },
  });
  const options = {
    script: getReply,
    otherModels: [{ id: "other" }],
    settings: { compaction: { keepRecentTokens: 1 } },
  };
  const run = await runRpc(options, async (pi) => {
    await pi.prompt("first");
    cachedTokens = 20_000;
    await pi.prompt("hit");
    cachedTokens = 0;
    await pi.prompt("unexplained miss");
    assert.ok((await pi.send({ type: "compact" })).success);
    await pi.prompt("after the compaction");
    await pi.send({ type: "prompt", message: "/optimizer stats" });
    await pi.send({ type: "set_model", provider: "mock", modelId: "other" });
    await pi.send({ type: "prompt", message: "/optimizer stats" });
    await pi.prompt("after the switch");
    await pi.send({ type: "prompt", message: "/optimizer stats" });
  });
  const caches = getReports(run).map((report) => report.cache);
  assert.deepEqual(
    caches.map((cache) => cache.state),
    ["warm", "cold", "warm"],
  );
  const { misses } = caches[2];
  assert.deepEqual(
    misses.map((miss) => [miss.request, miss.cause, miss.tokens]),
    [
      [3, "unknown", 20_000],
      [4, "compaction", 20_000],
      [5, "modelSwitch", 20_000],
    ],
  );
  // 20,000 tokens at $3.00 instead of $0.30 per million.
  assert.equal(misses[0].usd.toFixed(4), "0.0540");
});

test("prints an original by id, and rejects an unknown id", async () => {
  const run = await runJson({ optimizer, files, script: WORK_SCRIPT }, "work", "/context call_0_0", "/context 42");
  const [original, error] = run.notices.slice(-2);
  assert.ok(original.details.report.includes("ok case 750"));
  assert.equal(error.summary, "stats: no call in this session has the id 42");
});

test("leaves /context to another extension that registers it", async () => {
  const extension = `import { writeFileSync } from "node:fs";
    export default (pi) => pi.registerCommand("context", { handler: async () => writeFileSync("theirs", "") });`;
  const run = await runJson(
    { files: { "other.js": extension }, extensions: ["other.js"] },
    "/context",
    "/optimizer stats",
  );
  assert.ok(fs.existsSync(join(run.cwd, "theirs")));
  assert.equal(getReports(run).length, 1);
});

for (const [width, height, theme] of [
  [80, 24, "dark"],
  [80, 40, "light"],
  [120, 24, "light"],
  [120, 40, "dark"],
] as const) {
  test(`fits a ${width}x${height} terminal with the ${theme} theme`, async () => {
    await runInTerminal({ optimizer, files, script: WORK_SCRIPT, width, height, settings: { theme } }, async (pi) => {
      await pi.submit("work", /Finished\./);
      await pi.submit("/context", /Esc close/);
      const screen = pi.captureScreen();
      assert.match(screen, /Context [\d.]+k of 128k tokens \(\d+%\) · last request [\d.]+k · compacts at 112k/);
      assert.match(screen, new RegExp(`^ ■[■·░]{${width - 3}}$`, "m"));
      for (const text of ["Instructions", "Reads", "Free", "Cache ", "Prompt modes", "[Largest ("])
        assert.ok(screen.includes(text), `${text}\n${screen}`);
      const legend = pi.captureScreen({ colors: true }).matchAll(/\[38;([\d;]+)m■\S* [A-Z]/g);
      const colors = [...legend].map((match) => match[1]);
      assert.ok(colors.length >= 6 && new Set(colors).size === colors.length, colors.join(" "));
    });
  });
}

test("shows the fields and then the list in a terminal that is too short for both", async () => {
  await runInTerminal({ optimizer, files, script: WORK_SCRIPT, width: 80, height: 20 }, async (pi) => {
    await pi.submit("work", /Finished\./);
    await pi.submit("/context", /Prompt modes[\s\S]*Tab lists · Esc close/);
    await pressKey(pi, "Tab", /\[Largest[\s\S]*→[\s\S]*Esc close\n─{80}/);
  });
});

test("opens, protects and restores items from the list", async () => {
  await runInTerminal({ optimizer, files, script: WORK_SCRIPT, width: 80, height: 40 }, async (pi) => {
    const readPatterns = () =>
      JSON.parse(fs.readFileSync(join(pi.agentDir, "ext_settings.json"), "utf8")).context.protect;
    await pi.submit("work", /Finished\./);
    await pi.submit("/optimizer context prune", /context: .*evict/i);
    await pi.submit("/optimizer stats", /→.*read f\d+\.ts/);
    await pressKey(pi, "r", /already in the context in full/);
    await pressKey(pi, "p", /→.*read f\d+\.ts +protected/);
    assert.match(readPatterns()[0], /^f\d+\.ts$/);
    await pressKey(pi, "p", /→.*read f\d+\.ts +#/);
    assert.deepEqual(readPatterns(), []);

    await pressKey(pi, "Tab", /→.*`node test\.js` +evicted/);
    await pressKey(pi, "Enter", /result:\n ok case 0/);
    await pressKey(pi, "End", /ok case 1499/);
    await pressKey(pi, "q", /→.*`node test\.js` +evicted/);
    await pressKey(pi, "r", /→.*read f\d+\.ts +evicted/);
    await pi.pressEscape();
    await pi.submit("next");
    await pi.waitFor(() => JSON.stringify(pi.requests.at(-1)).includes("ok case 750"));
  });
});
