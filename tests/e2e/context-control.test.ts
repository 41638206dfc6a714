// The context window, `context.budget`, and the commands that protect, prune and restore.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Reply, Script } from "../support/model.ts";
import { type PiOptions, type PiRun, runInTerminal, runJson, runRpc } from "../support/pi.ts";
import { getRequestText, isDigest, listRequestItems } from "../support/request-items.ts";
import type { Json } from "../support/sandbox.ts";
import { createReadCalls, createSourceFiles, createSourceText, createToolCall } from "../support/work.ts";

const FILES = createSourceFiles(60);
const LEAN = { optimizer: { context: { level: "lean" } }, files: FILES };
const DEEP = { optimizer: { context: { level: "deep" } }, files: FILES };
/** With this model only a limit causes a batch in a run of under 50,000 tokens. */
const BINDING_MODEL = { id: "claude-opus-5-5", api: "anthropic-messages" };
const PIXEL_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const listReasons = (run: PiRun): string[] => run.notices.flatMap((notice) => notice.details?.reason ?? []);
const listWarnings = (run: PiRun): string[] =>
  run.notices.filter((notice) => notice.warning).map((notice) => notice.summary);
const countCompactions = (run: PiRun): number => run.entries.filter((entry) => entry.type === "compaction").length;
const createResumeOptions = (run: PiRun, options: PiOptions = {}): PiOptions => ({
  dir: run.dir,
  ...options,
  args: ["--continue", ...(options.args ?? [])],
});

/** Returns a script that answers Pi's summarizer, which has no tools, without consuming one of `replies`. */
function createScript(replies: (Reply | string)[]): Script {
  return (request) => (request.tools ? replies.shift() : "Summary.");
}

test("eviction replaces threshold compaction in a long run", async () => {
  const model = { ...BINDING_MODEL, contextWindow: 50_000 };
  const run = await runJson({ ...DEEP, model, script: createScript(createReadCalls(0, 60)) }, "work");
  assert.equal(run.requests.length, 61);
  assert.equal(countCompactions(run), 0);
  assert.deepEqual(new Set(listReasons(run)), new Set(["window"]));
});

test("a resumed session above the threshold is evicted instead of compacted", async () => {
  const first = await runJson({ files: FILES, script: createReadCalls(0, 40) }, "work");
  const run = await runJson(createResumeOptions(first, { ...DEEP, model: { contextWindow: 55_000 } }), "more");
  assert.equal(countCompactions(run), 0);
  assert.deepEqual(listReasons(run), ["window"]);
  assert.equal(run.requests.length, 1);
});

test("the summarizer receives what it would receive with the engine off", async () => {
  const compactSession = (optimizer: object): Promise<PiRun> => {
    const replies = [
      createToolCall("bash", { command: "seq -f 'fact %g' 1500" }),
      ...createReadCalls(0, 15),
      "done",
      ...createReadCalls(15, 45),
    ];
    const settings = { compaction: { keepRecentTokens: 3000 } };
    return runRpc({ files: FILES, optimizer, settings, script: createScript(replies) }, async (pi) => {
      await pi.prompt("first");
      await pi.prompt("second");
      await pi.send({ type: "compact" });
    });
  };
  const listSummarizerInputs = (run: PiRun): string[] => run.requests.filter(({ tools }) => !tools).map(getRequestText);
  const getSummary = (run: PiRun): string => run.entries.find((entry) => entry.type === "compaction").summary;
  const expected = await compactSession({});
  const actual = await compactSession(DEEP.optimizer);
  assert.ok(listReasons(actual).length > 0);
  assert.deepEqual(listSummarizerInputs(actual), listSummarizerInputs(expected));
  assert.equal(getSummary(actual), getSummary(expected));
});

test("a reference whose source is compacted is restored", async () => {
  const replies = [
    ...createReadCalls(0, 6),
    "done",
    createToolCall("bash", { command: "cat f0.ts" }),
    ...createReadCalls(6, 8),
  ];
  const settings = { compaction: { keepRecentTokens: 3000 } };
  const run = await runRpc({ ...LEAN, settings, script: createScript(replies) }, async (pi) => {
    await pi.prompt("first");
    await pi.prompt("second");
    await pi.send({ type: "compact" });
    await pi.prompt("third");
  });
  assert.deepEqual(listReasons(run), ["danglingReference"]);
  assert.ok(getRequestText(run.requests.at(-1)).includes(createSourceText("f0", 120)));
});

test("context.budget evicts at a loss, but not on every request", async () => {
  const optimizer = { context: { level: "deep", budget: 5000 } };
  const run = await runJson({ files: FILES, optimizer, model: BINDING_MODEL, script: createReadCalls(0, 20) }, "work");
  assert.deepEqual(listReasons(run), ["budget", "budget", "budget", "budget"]);
});

test("prune evicts without a request, except protected paths, and Pi's context usage drops", async () => {
  const usages: number[] = [];
  const run = await runRpc({ ...LEAN, script: createReadCalls(0, 16) }, async (pi) => {
    const recordUsage = async (): Promise<unknown> =>
      usages.push((await pi.send({ type: "get_session_stats" })).data.contextUsage.tokens);
    await pi.prompt("work");
    await pi.prompt("/optimizer context protect f2.*");
    await pi.prompt("/optimizer context protect f3.ts");
    await pi.prompt("/optimizer context unprotect f3.ts");
    await recordUsage();
    await pi.prompt("/optimizer context prune");
    await recordUsage();
    assert.equal(pi.requests.length, 17);
    await pi.prompt("/optimizer context prune");
    await pi.prompt("more");
  });
  const [pruned, repeated] = run.notices.slice(-2);
  assert.match(pruned.summary, /^context: \S+ → \S+ tokens, evicted 10 calls; the next prompt costs about \$0\.0\d/);
  assert.match(pruned.details.items[0], /^#\d{6} read f0\.ts$/);
  assert.match(repeated.summary, /nothing to evict/);
  assert.ok((usages[1] ?? 0) < (usages[0] ?? 0) * 0.6, `${usages}`);
  assert.match(getRequestText(run.requests.at(-1)), /f2_60 /);
  assert.doesNotMatch(getRequestText(run.requests.at(-1)), /f3_60 /);
});

test("an evicted image and its reasoning come back through expand", async () => {
  const extension = `export default (pi) => pi.registerTool({ name: "screenshot", label: "", description: "Capture",
    parameters: { type: "object", properties: {} },
    execute: async () => ({ content: [{ type: "image", data: "${PIXEL_PNG}", mimeType: "image/png" }], details: {} }) });`;
  const script = [
    createToolCall("screenshot", {}),
    ...createReadCalls(0, 8),
    "done",
    createToolCall("expand", { id: "call_0_0" }),
  ];
  const options = {
    ...LEAN,
    files: { ...FILES, "tool.js": extension },
    extensions: ["tool.js"],
    model: BINDING_MODEL,
    script,
  };
  const run = await runJson(options, "work", "/optimizer context prune", "more");
  const hasImage = (request: Json): boolean => JSON.stringify(request).includes('"type":"image"');
  assert.deepEqual(run.requests.slice(-3).map(hasImage), [true, false, true]);
  assert.match(getRequestText(run.requests.at(-2)), /screenshot: 1 image/);
  assert.match(listRequestItems(run.requests.at(-1)).at(-1)?.text ?? "", /thought 0/);
});

test("after a full restore the session needs nothing from the package", async () => {
  const createReplies = (): Reply[] => [
    createToolCall("bash", { command: "seq -f 'line %g' 1500" }),
    ...createReadCalls(0, 30),
  ];
  const expected = await runJson({ files: FILES, packages: [], script: createReplies() }, "work", "more");
  const first = await runJson({ ...DEEP, script: createReplies() }, "work", "/optimizer context restore");
  assert.match(first.notices.at(-1).summary, /restored \d+ calls/);
  const bare = await runJson(createResumeOptions(first, { packages: [] }), "more");
  assert.deepEqual(listRequestItems(bare.requests[0]), listRequestItems(expected.requests.at(-1)));
});

test("restore brings back one call for good, and refuses what would not fit", async () => {
  const first = await runJson({ ...DEEP, script: createReadCalls(0, 40) }, "work");
  const id = getRequestText(first.requests.at(-1)).match(/(#\d{6}) read f3\.ts/)?.[1];
  const commands = ["restore", "restore 1", `restore ${id}`, "prune now", "protect", "protect a[", "unprotect x"];
  const options = createResumeOptions(first, { model: { contextWindow: 60_000 }, script: createReadCalls(40, 60) });
  const run = await runJson(options, ...commands.map((command) => `/optimizer context ${command}`), "more");
  const expectedWarnings = [
    /only 43616 fit the window/,
    /no call .* `1`/,
    /takes no arguments/,
    /requires a tool name/,
    /invalid pattern `a\[`/,
    /`x` is not in/,
  ];
  assert.equal(listWarnings(run).length, expectedWarnings.length);
  for (const [index, pattern] of expectedWarnings.entries()) assert.match(listWarnings(run)[index] ?? "", pattern);
  assert.ok(listReasons(run).length > 1);
  assert.match(getRequestText(run.requests.at(-1)), /f3_60 /);
  assert.doesNotMatch(getRequestText(run.requests.at(-1)), /f4_60 /);
});

test("a session with hidden text and no expand tool gets a warning that names restore", async () => {
  const first = await runJson({ ...DEEP, script: createReadCalls(0, 30) }, "work");
  const run = await runJson(
    createResumeOptions(first, { args: ["--tools", "read,bash"] }),
    "more",
    "/optimizer context restore",
    "again",
  );
  assert.equal(listWarnings(run).length, 1);
  assert.match(listWarnings(run)[0] ?? "", /no `expand` tool; \/optimizer context restore/);
  assert.deepEqual(
    run.requests.map((request) => listRequestItems(request).some(isDigest)),
    [true, false],
  );
});

test("the footer counts the first cold batch, and Ctrl+O lists its calls", async () => {
  const first = await runJson({ files: FILES, script: createReadCalls(0, 20) }, "work");
  const options = createResumeOptions(first, {
    ...DEEP,
    model: { id: "other" },
    script: ["Resumed."],
    width: 80,
    height: 60,
  });
  const run = await runInTerminal(options, async (pi) => {
    await pi.submit("more", /context: ~[1-9]\d% saved/);
    pi.sendKeys("C-o");
    await pi.waitFor(/#\d{6} read f14\.ts/);
  });
  assert.match(run.screen, /evicted 15 calls \(the cache\s+was cold\)/);
  assert.doesNotMatch(run.screen, /retired|frontier/);
});

test("a batch that only removes reasoning after a compaction leaves the engine working", async () => {
  const replies = [];
  const getReply = (request, index) => {
    const signedReasoning = { text: "consider this ".repeat(20), signature: `s${index}` };
    return request.tools ? (replies.shift() ?? { text: "ok", signedReasoning }) : "Summary.";
  };
  const model = { ...BINDING_MODEL, reasoning: true, contextWindow: 1e6 };
  const settings = { compaction: { keepRecentTokens: 4000 } };
  const run = await runRpc({ ...DEEP, model, settings, script: getReply }, async (pi) => {
    for (let index = 0; index < 4; index++) await pi.prompt(createSourceText(`p${index}`, 200));
    replies.push(...createReadCalls(0, 10));
    for (let index = 0; index < 8; index++) await pi.prompt("question");
    await pi.prompt("/optimizer context prune");
    await pi.send({ type: "compact" });
    for (let index = 0; index < 8; index++) await pi.prompt("question");
    await pi.prompt("/optimizer context prune");
    await pi.prompt("question");
  });
  assert.equal(countCompactions(run), 1);
  assert.deepEqual(listWarnings(run), []);
});

test("an absolute pattern protects a file that is read by its relative path", async () => {
  const run = await runRpc({ ...LEAN, script: createReadCalls(0, 12) }, async (pi) => {
    await pi.prompt("work");
    await pi.prompt(`/optimizer context protect ${pi.cwd}/f3.ts`);
    await pi.prompt("/optimizer context prune");
    await pi.prompt("more");
  });
  assert.match(getRequestText(run.requests.at(-1)), /f3_77 /);
  assert.doesNotMatch(getRequestText(run.requests.at(-1)), /f2_77 /);
});
