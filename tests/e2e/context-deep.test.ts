// Eviction in a real Pi: request validity in each wire format, breakpoints, refusals, recovery and cache warming.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addBreakpoints } from "../../extension/features/context/breakpoints.ts";
import type { Reply, Script } from "../support/model.ts";
import { PI_VERSION, ROOT } from "../support/paths.ts";
import { type PiOptions, type PiRun, runJson, runRpc } from "../support/pi.ts";
import { getRequestText, isDigest, listRequestItems } from "../support/request-items.ts";
import type { Json } from "../support/sandbox.ts";
import { installRtk } from "../support/tools/rtk.ts";
import { waitUntil } from "../support/wait.ts";
import {
  createAllFeaturesSettings,
  createReadCalls,
  createSourceFiles,
  createSourceText,
  createToolCall,
  findRewriteIndexes,
} from "../support/work.ts";

const DEEP = { optimizer: { context: { level: "deep" } }, files: createSourceFiles(70) };
const CLAUDE = { id: "claude-opus-5-5", api: "anthropic-messages", reasoning: true, contextWindow: 1e6 };
const GPT = {
  ...CLAUDE,
  id: "gpt-6.2-sol",
  api: "openai-responses",
  compat: { supportsExplicitPromptCacheMode: true },
};
const OAUTH_ARGS = ["--api-key", "sk-ant-oat-scripted"];

interface Route {
  model: { id: string; [field: string]: unknown };
  args?: string[];
  /** Whether the first call of every message must follow that message's reasoning. */
  requiresReasoning: boolean;
}

const ROUTES: Record<string, Route> = {
  "Anthropic Messages": { model: CLAUDE, requiresReasoning: false },
  "Anthropic Messages with OAuth": { model: CLAUDE, args: OAUTH_ARGS, requiresReasoning: false },
  "OpenAI Responses": { model: GPT, requiresReasoning: true },
  "Chat Completions": {
    model: { ...CLAUDE, id: "deepseek-v4-pro", api: "openai-completions" },
    requiresReasoning: true,
  },
  Gemini: { model: { ...CLAUDE, id: "gemini-4-argon", api: "google-generative-ai" }, requiresReasoning: true },
};

const listBatches = (run: PiRun): Json[] => run.notices.filter((notice) => notice.details?.retired);
const listRewrites = (run: PiRun): number[] => findRewriteIndexes(run.requests.map(listRequestItems));
const hasDigest = (request: Json): boolean => listRequestItems(request).some(isDigest);
const countMatches = (request: Json, pattern: RegExp): number => JSON.stringify(request).match(pattern)?.length ?? 0;

function assertRequestIsValid(request: Json, requiresReasoning: boolean): void {
  const items = listRequestItems(request);
  const listIds = (kind: string): unknown[] => items.filter((item) => item.kind === kind).map((item) => item.id);
  assert.deepEqual(listIds("result"), listIds("call"));
  assert.doesNotMatch(getRequestText(request), /No result provided/);
  assert.ok(countMatches(request, /"cache_control"/g) <= 4);
  if (!requiresReasoning) return;
  for (const id of listIds("call"))
    assert.ok(listIds("reasoning").includes(`signature-${`${id}`.split("_")[1]}`), `${id}`);
}

for (const [name, { model, args = [], requiresReasoning }] of Object.entries(ROUTES)) {
  test(`${name}: requests stay valid through /tree, fork, resume, a model switch and compaction`, async () => {
    let replies: Reply[] = [];
    let requestCount = 0;
    const script: Script = (request) => {
      const index = requestCount++;
      const reply = "tools" in request ? (replies.shift() ?? { text: "Finished." }) : { text: "Summary." };
      const tools = reply.tools?.map(([tool, input], position): [string, object, string] => [
        tool,
        input,
        `call_${index}_${position}`,
      ]);
      return { ...reply, tools, reasoning: `signature-${index}` };
    };
    const options: PiOptions = {
      ...DEEP,
      script,
      model,
      args,
      otherModels: [{ ...model, id: `${model.id}-other` }],
      settings: { compaction: { keepRecentTokens: 3000 } },
      extensions: [join(ROOT, "tests", "fixtures", "extensions", "navigate.js")],
    };
    const content = createSourceText("new", 60);
    const write: Reply = {
      text: "Adding a file.",
      tools: [
        ["write", { path: "new.ts", content }],
        ["read", { path: "f69.ts" }],
      ],
    };
    const first = await runRpc(options, async (pi) => {
      replies = [write, ...createReadCalls(0, 20)];
      await pi.prompt("first");
      replies = createReadCalls(20, 40);
      await pi.prompt("second");
      await pi.prompt("third");
      await pi.prompt("/back-to third");
      await pi.prompt("fourth");
      await pi.prompt("/fork-at fourth");
      replies = [createToolCall("expand", { id: "call_0_0" })];
      await pi.prompt("fifth");
    });
    for (const request of first.requests) assertRequestIsValid(request, requiresReasoning);
    assert.deepEqual(
      first.notices.filter((notice) => notice.warning),
      [],
    );
    const finalItems = listRequestItems(first.requests.at(-1));
    assert.ok(finalItems.filter(isDigest).length >= 2);
    assert.ok(finalItems.at(-1)?.text.includes(content));
    assert.match(getRequestText(first.requests.at(-1)), /Adding a file\.[\s\S]*#\d{6} write new\.ts: 60 lines/);

    const second = await runRpc({ ...options, dir: first.dir, args: [...args, "--continue"] }, async (pi) => {
      await pi.prompt("sixth");
      await pi.prompt(`/use ${model.id}-other`);
      await pi.prompt("seventh");
      assert.ok((await pi.send({ type: "compact" })).success);
      await pi.prompt("eighth");
    });
    for (const request of second.requests) assertRequestIsValid(request, false);
    assert.deepEqual(listRequestItems(second.requests[0]).find(isDigest), finalItems.find(isDigest));
    assert.doesNotMatch(getRequestText(second.requests[1]), /f3_20 /);
    assert.ok(second.requests.slice(2, -1).some((request) => getRequestText(request).includes("f3_20 ")));
    assert.deepEqual(
      second.notices.filter((notice) => notice.warning),
      [],
    );
  });
}

/** Three runs, so that a model that binds reasoning gets a batch before the second and the third. */
function runTwoBatches(options: PiOptions): Promise<PiRun> {
  const script = [...createReadCalls(0, 20), "done", ...createReadCalls(20, 40), "done", ...createReadCalls(40, 41)];
  return runJson({ ...DEEP, script, ...options }, "first", "second", "third");
}

const OPENROUTER_CLAUDE = { ...CLAUDE, api: "openai-completions", compat: { cacheControlFormat: "anthropic" } };
for (const [name, options, key] of [
  ["Anthropic Messages", { model: CLAUDE }, "cache_control"],
  ["Anthropic Messages with OAuth", { model: CLAUDE, args: OAUTH_ARGS }, "cache_control"],
  ["Claude over Chat Completions", { model: OPENROUTER_CLAUDE }, "cache_control"],
  ["OpenAI Responses", { model: GPT }, "prompt_cache_breakpoint"],
] as [string, PiOptions, string][]) {
  test(`${name}: a batch keeps the old frontier and marks both frontiers`, async () => {
    const run = await runTwoBatches(options);
    assert.deepEqual(listRewrites(run), [21, 42]);
    assert.match(listBatches(run)[0].summary, /^context: \S+ → \S+ tokens, evicted 15 calls/);
    const [before, after] = [41, 42].map((index) => listRequestItems(run.requests[index]));
    const frontier = before?.findLastIndex(isDigest) ?? 0;
    assert.deepEqual(after?.slice(0, frontier + 1), before?.slice(0, frontier + 1));

    const request: Json = run.requests[42];
    const digests = (request.input ?? request.messages)
      .map(JSON.stringify)
      .filter((json: string) => json.includes("[Earlier steps"));
    assert.deepEqual(
      digests
        .slice(0, 1)
        .concat(digests.at(-1))
        .map((json: string) => json.includes(key)),
      [true, true],
    );
    assert.equal(countMatches(request, new RegExp(key, "g")), key === "cache_control" ? 4 : 2);
  });
}

test("Bedrock Converse: breakpoints are cache points with Pi's lifetime", () => {
  const cachePoint = { cachePoint: { type: "default", ttl: "1h" } };
  const createResult = (id: string): Json => ({ role: "user", content: [{ toolResult: { toolUseId: id } }] });
  const messages = [{ role: "user", content: [{ text: "prompt" }] }, ...["a", "b", "c"].map(createResult)];
  messages.at(-1).content.push(cachePoint);
  const breakpoints = [true, false].map((isOnPrompt) => ({ callId: "a", isOnPrompt }));
  addBreakpoints(
    { system: [{ text: "system" }, cachePoint], messages },
    { format: "bedrockConverse", breakpoints, maxCount: 4 },
  );
  assert.deepEqual(
    messages.map(({ content }) => content[1]),
    [cachePoint, cachePoint, undefined, cachePoint],
  );
});

test("a route that is not known to accept breakpoints gets none", async () => {
  const run = await runTwoBatches({ model: { ...GPT, compat: {} } });
  assert.ok(hasDigest(run.requests.at(-1)));
  assert.equal(countMatches(run.requests, /prompt_cache_breakpoint/g), 0);
});

const threadSupport = { skip: PI_VERSION.startsWith("0.") && "Pi added message threads in 1.5.1" };
test("a message thread restarts only for a batch", threadSupport, async () => {
  const run = await runTwoBatches({ model: { ...CLAUDE, compat: { supportsMessageThreads: true } } });
  const restarts = run.requests.flatMap((request: Json, index) => (request.thread.type === "create" ? [index] : []));
  assert.deepEqual(restarts, [0, 21, 42]);
});

test("a batch remains after a resume without the package", async () => {
  const first = await runJson({ ...DEEP, script: createReadCalls(0, 30) }, "work");
  const bare = await runJson({ dir: first.dir, packages: [], args: ["--continue"] }, "more");
  assert.ok(hasDigest(bare.requests[0]));
  assert.deepEqual(findRewriteIndexes([first.requests.at(-1), bare.requests[0]].map(listRequestItems)), []);
});

/** Returns a script of `replies` that answers the first request matching `predicate` with `failure`. */
function failOnce(replies: (Reply | string)[], predicate: (request: Json) => boolean, failure: Reply): Script {
  let hasFailed = false;
  return (request) => {
    if (hasFailed || !predicate(request)) return replies.shift();
    hasFailed = true;
    return failure;
  };
}

test("a refused batch is reverted and retried once, and the session stays at lean after a resume", async () => {
  const script = failOnce(createReadCalls(0, 45), hasDigest, {
    status: 400,
    text: "Invalid signature in thinking block",
  });
  const run = await runJson({ ...DEEP, script }, "work");
  const [batchIndex = 0, ...laterRewrites] = listRewrites(run);
  assert.deepEqual(laterRewrites, [batchIndex + 1]);
  assert.deepEqual(
    findRewriteIndexes([batchIndex - 1, batchIndex + 1].map((index) => listRequestItems(run.requests[index]))),
    [],
  );
  assert.equal(run.requests.length, 47);
  assert.equal(run.notices.filter((notice) => notice.warning && /stays at lean/.test(notice.summary)).length, 1);

  const resumed = await runJson({ ...DEEP, dir: run.dir, args: ["--continue"] }, "more", "/optimizer status");
  assert.deepEqual(listBatches(resumed), []);
  assert.match(resumed.notices.at(-1).details.report.join("\n"), /lean for the rest of this session/);
});

test("a refused breakpoint is retried without it, and the batch stays", async () => {
  const hasBreakpoint = (request: Json): boolean => countMatches(request, /prompt_cache_breakpoint/g) > 0;
  const failure = { status: 400, text: "prompt_cache_breakpoint is not supported on this model" };
  const script = failOnce(
    [...createReadCalls(0, 20), "done", ...createReadCalls(20, 40), "done"],
    hasBreakpoint,
    failure,
  );
  const run = await runTwoBatches({ model: GPT, script });
  assert.equal(run.requests.filter(hasBreakpoint).length, 1);
  assert.deepEqual(listRequestItems(run.requests[22]), listRequestItems(run.requests[21]));
  assert.equal(listBatches(run).length, 2);
});

test("a usage limit after a batch is not a refusal", async () => {
  const failure = { status: 400, text: "You have reached your specified API usage limits." };
  const run = await runJson({ ...DEEP, script: failOnce(createReadCalls(0, 45), hasDigest, failure) }, "work", "again");
  assert.ok(listBatches(run).length >= 2);
  assert.deepEqual(
    run.notices.filter((notice) => notice.warning),
    [],
  );
});

test("a session that is killed during a batch is evicted after a resume", async () => {
  const replies = createReadCalls(0, 40);
  let pid = 0;
  const script: Script = (request) => {
    if (hasDigest(request)) process.kill(pid, "SIGKILL");
    return replies.shift();
  };
  const killed = await runRpc({ ...DEEP, script }, async (pi) => {
    pid = pi.pid;
    await assert.rejects(pi.prompt("work"), /Pi exited/);
  });
  // Dropping the last edits simulates a kill between two writes.
  const path = join(killed.sessionDir, fs.readdirSync(killed.sessionDir)[0] ?? "");
  const lines = fs.readFileSync(path, "utf8").trimEnd().split("\n");
  assert.match(lines.at(-6) ?? "", /"context_edit"/);
  fs.writeFileSync(path, `${lines.slice(0, -5).join("\n")}\n`);

  const resumed = await runJson({ ...DEEP, dir: killed.dir, args: ["--continue"] }, "more");
  assertRequestIsValid(resumed.requests[0], false);
  assert.deepEqual(listRequestItems(resumed.requests[0]).slice(0, -1), listRequestItems(killed.requests.at(-1)));
});

test("parallel calls without ids are never hidden", async () => {
  const createListCall = (name: string): [string, object, string] => [
    "bash",
    { command: `seq -f '${name} %g' 1500` },
    "",
  ];
  const run = await runJson(
    { ...DEEP, script: [{ tools: [createListCall("alpha"), createListCall("beta")] }, ...createReadCalls(0, 40)] },
    "work",
  );
  assert.ok(hasDigest(run.requests.at(-1)));
  assert.match(getRequestText(run.requests.at(-1)), /^alpha 700$[\s\S]*^beta 700$/m);
});

for (const [name, createSettings] of [
  ["deep", async () => DEEP.optimizer],
  ["every feature", async () => createAllFeaturesSettings(await installRtk())],
] as const) {
  test(`idle cache warming continues after a batch and a compaction, with ${name} on`, async () => {
    const replies = createReadCalls(0, 20);
    let refreshCount = 0;
    const script: Script = (request: Json) => {
      if (request.max_tokens === 1) refreshCount++;
      return request.tools && request.max_tokens !== 1 ? replies.shift() : "ok";
    };
    const options: PiOptions = {
      ...DEEP,
      script,
      optimizer: await createSettings(),
      // Pi refreshes ten seconds before the cache expires, if the expected saving is at least five cents.
      model: {
        ...CLAUDE,
        reasoning: false,
        promptCache: { short: 11 },
        cost: { input: 300, output: 1500, cacheRead: 30, cacheWrite: 375 },
      },
      settings: { cacheWarming: "idle", compaction: { keepRecentTokens: 3000 } },
    };
    const run = await runRpc(options, async (pi) => {
      const promptAndWaitForRefreshes = async (prompt: string): Promise<void> => {
        await pi.prompt(prompt);
        refreshCount = 0;
        await waitUntil(() => refreshCount >= 2);
      };
      await pi.prompt("first");
      await promptAndWaitForRefreshes("second");
      assert.ok(hasDigest(pi.requests.findLast((request: Json) => request.max_tokens === 1)));
      assert.ok((await pi.send({ type: "compact" })).success);
      await promptAndWaitForRefreshes("third");
    });
    assert.ok(run.entries.filter((entry) => entry.kind === "cache_warm").length >= 2);
  });
}
