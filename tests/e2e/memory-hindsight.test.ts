// The Hindsight backend against a stub that can misbehave. hindsight/ has the tests against a real server.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { listenOnLoopback } from "../support/loopback.ts";
import {
  countRecallMessages,
  expireLocks,
  formatNoticeEvents,
  formatNotices,
  formatQueryPrompt,
  formatRetainPrompt,
  getToolResults,
  listMemoryFiles,
  readMemoryFiles,
  respondWithToolCall,
} from "../support/memory.ts";
import type { Request, Script } from "../support/model.ts";
import { type PiOptions, runJson, runRpc } from "../support/pi.ts";
import type { Json } from "../support/sandbox.ts";
import { waitUntil } from "../support/wait.ts";

const TOKEN = "plain-words-token";
const NO_RESPONSE = new Promise<never>(() => {});

interface StubRequest {
  method: string;
  path: string;
  authorization: string | undefined;
  body: Json;
  /** Set when the response ends or the client disconnects. */
  isClosed: boolean;
}

interface StubResponse {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

type StubHandler = (request: StubRequest) => StubResponse | Promise<StubResponse>;

interface Stub {
  url: string;
  /** Every request except the version checks, which always succeed. */
  requests: StubRequest[];
  handler: StubHandler;
}

function respondWithSuccess({ path }: StubRequest): StubResponse {
  const results = [{ id: "1", text: "Staging is on port 6543" }];
  return { status: 200, body: path.endsWith("/recall") ? { results } : { success: true, status: "completed" } };
}

async function startStub(t: TestContext, handler: StubHandler = respondWithSuccess): Promise<Stub> {
  const server = createServer(async (incoming, response) => {
    const { method = "", url: path = "", headers } = incoming;
    if (path.endsWith("/version")) return response.end('{"api_version": "1.1.0"}');
    const json = await text(incoming).catch(() => "");
    const request = {
      method,
      path,
      authorization: headers.authorization,
      body: json && JSON.parse(json),
      isClosed: false,
    };
    response.on("close", () => {
      request.isClosed = true;
    });
    stub.requests.push(request);
    const { status, body, headers: responseHeaders } = await stub.handler(request);
    return response.writeHead(status, responseHeaders).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const stub: Stub = { url: `http://127.0.0.1:${await listenOnLoopback(server)}`, requests: [], handler };
  t.after(() => server.close().closeAllConnections());
  return stub;
}

/** Starts a stub that holds its responses until `release` is called. */
async function startGatedStub(t: TestContext): Promise<{ stub: Stub; release: () => void }> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const stub = await startStub(t, (request) => promise.then(() => respondWithSuccess(request)));
  return { stub, release: resolve };
}

function createOptions(stub: Stub, env: Record<string, string> = {}): PiOptions {
  return {
    optimizer: { memory: { backend: "hindsight" } },
    script: respondWithToolCall,
    env: { HINDSIGHT_API_URL: stub.url, HINDSIGHT_API_TOKEN: TOKEN, ...env },
  };
}

function getRetainBodies(stub: Stub): Json[] {
  return stub.requests.filter((request) => request.path.endsWith("/memories")).map((request) => request.body);
}

function getRetainedTexts(stub: Stub): string[] {
  return getRetainBodies(stub).map((body) => body.items[0].content);
}

function formatTurns(...prompts: string[]): string {
  return prompts.map((prompt) => `[user] ${prompt}\n\n[assistant] Noted.`).join("\n\n");
}

test("recalls on the first turn, and retains every third turn, without secrets", async (t) => {
  const stub = await startStub(t);
  const run = await runRpc(createOptions(stub), async (pi) => {
    for (const prompt of ["one DB_PASSWORD=hunter2", `two ${TOKEN}`]) await pi.prompt(prompt);
    assert.deepEqual(getRetainBodies(stub), []);
    await pi.prompt("three");
    await waitUntil(() => listMemoryFiles(pi.dir).length === 0 && getRetainBodies(stub).length === 1);
    await pi.prompt("four");
    await pi.prompt("/memory sync");
  });
  assert.deepEqual(getRetainedTexts(stub), [
    formatTurns("one DB_PASSWORD=[redacted]", "two [redacted]", "three"),
    formatTurns("four"),
  ]);
  const recalls = stub.requests.filter((request) => request.path.endsWith("/recall"));
  assert.deepEqual(
    recalls.map(({ path, authorization, body }) => [path, authorization, body.query]),
    [["/v1/default/banks/pi/memories/recall", `Bearer ${TOKEN}`, "one DB_PASSWORD=[redacted]"]],
  );
  assert.deepEqual(countRecallMessages(run.requests).slice(1), [1, 1, 1]);
});

test("environment variables override the settings file", async (t) => {
  const stub = await startStub(t);
  const unusedStub = await startStub(t);
  const hindsight = { apiUrl: unusedStub.url, apiToken: "other", bankId: "other", recallBudget: "low" };
  const options = createOptions(stub, {
    HINDSIGHT_BANK_ID: "我的 bank",
    HINDSIGHT_DYNAMIC_BANK_ID: "true",
    HINDSIGHT_RETAIN_MODE: "last-turn",
    HINDSIGHT_RECALL_BUDGET: "high",
    HINDSIGHT_RECALL_MAX_TOKENS: "77",
    HINDSIGHT_BANK_MISSION: "Help with billing",
    HINDSIGHT_DEBUG: "1",
  });
  const optimizer = { memory: { backend: "hindsight" }, hindsight };
  const run = await runJson({ ...options, optimizer }, "hello", "/memory sync");

  const [recall, mission, retain] = stub.requests;
  assert.match(decodeURIComponent(recall.path), /banks\/我的 bank-work-[0-9a-f]{8}\/memories\/recall$/);
  assert.deepEqual(recall.body, { types: ["world", "experience"], max_tokens: 77, query: "hello", budget: "high" });
  assert.deepEqual([mission.method, mission.body], ["PUT", { reflect_mission: "Help with billing" }]);
  assert.equal(retain.body.items[0].update_mode, undefined);
  assert.match(formatNotices(run.notices), /hindsight: returned 200 .*POST .*recall/);
  assert.deepEqual(unusedStub.requests, []);
});

test("project files cannot name a server", async (t) => {
  const stub = await startStub(t);
  const unusedStub = await startStub(t);
  const hindsight = { apiUrl: unusedStub.url, apiToken: "other", bankId: "other" };
  const options = {
    optimizer: { memory: { backend: "hindsight" }, hindsight: { apiUrl: stub.url } },
    files: {
      "work/.pi/ext_settings.json": { hindsight },
      "work/.pi/settings.json": { hindsight },
      "work/.env": `HINDSIGHT_API_URL=${unusedStub.url}`,
    },
    script: respondWithToolCall,
    env: { HINDSIGHT_AGENT_NAME: "bot", HINDSIGHT_AUTO_RECALL: "false", HINDSIGHT_AUTO_RETAIN: "false" },
    args: ["--approve"],
  };
  await runJson(options, formatRetainPrompt("Use pnpm"), "/memory sync");

  const [{ path, authorization }] = stub.requests;
  assert.deepEqual([path, authorization], ["/v1/default/banks/bot/memories", undefined]);
  assert.deepEqual(getRetainedTexts(stub), ["Use pnpm"]);
  assert.deepEqual(unusedStub.requests, []);
});

test("a stalled server blocks neither a prompt nor the exit, and later receives the same batch", async (t) => {
  const stub = await startStub(t, () => NO_RESPONSE);
  const run = await runRpc(createOptions(stub, { HINDSIGHT_RETAIN_EVERY_N_TURNS: "2" }), async (pi) => {
    await pi.prompt("one");
    await pi.prompt("two");
    await waitUntil(() => getRetainBodies(stub).length === 1);
  });
  assert.equal(run.code, 0);
  assert.equal(run.requests.length, 2);
  assert.match(formatNotices(run.notices), /recall is slow/);

  stub.handler = respondWithSuccess;
  await runJson({ ...createOptions(stub), dir: run.dir }, "/memory sync");
  const [stalledBody, retriedBody] = getRetainBodies(stub);
  assert.deepEqual(retriedBody, stalledBody);
  assert.deepEqual(listMemoryFiles(run.dir), []);
});

test("a late recall is added to the next prompt", async (t) => {
  const { stub, release } = await startGatedStub(t);
  await runRpc(createOptions(stub, { HINDSIGHT_DEBUG: "on" }), async (pi) => {
    await pi.prompt("one");
    release();
    await waitUntil(() => /returned 200 .*recall/.test(formatNoticeEvents(pi.events)));
    await pi.prompt("two");
    assert.deepEqual(countRecallMessages(pi.requests), [0, 1]);
  });
});

test("a late recall is added to a run in progress, without an extra request", async (t) => {
  const { stub, release } = await startGatedStub(t);
  let events: Json[] = [];
  const script: Script = async (_request: Request, index: number) => {
    release();
    await waitUntil(() => /returned 200 .*recall/.test(formatNoticeEvents(events)));
    return index < 2 ? { tools: [["bash", { command: "true" }]] } : "Done.";
  };
  const { requests } = await runRpc({ ...createOptions(stub, { HINDSIGHT_DEBUG: "on" }), script }, async (pi) => {
    events = pi.events;
    await pi.prompt("work on staging");
  });
  assert.deepEqual(countRecallMessages(requests), [0, 1, 1]);
  assert.deepEqual(requests[2].messages.slice(0, requests[1].messages.length), requests[1].messages);
});

test("aborting reflect closes its request", async (t) => {
  const stub = await startStub(t, (request) =>
    request.path.endsWith("/reflect") ? NO_RESPONSE : respondWithSuccess(request),
  );
  const findReflection = (): StubRequest | undefined => stub.requests.find(({ path }) => path.endsWith("/reflect"));
  await runRpc(createOptions(stub, { HINDSIGHT_REQUEST_TIMEOUT_MS: "600000" }), async (pi) => {
    await pi.send({ type: "prompt", message: formatQueryPrompt("reflect", "releases") });
    await waitUntil(findReflection);
    assert.equal(findReflection()?.isClosed, false);
    await pi.send({ type: "abort" });
    await waitUntil(() => findReflection()?.isClosed);
  });
});

test("malformed responses, echoed secrets and redirects produce errors that leak nothing", async (t) => {
  const stub = await startStub(t);
  const redirectTarget = await startStub(t);
  const cases: [StubResponse, RegExp][] = [
    [{ status: 200, body: "<html>Welcome</html>" }, /invalid response/],
    [{ status: 200, body: '{"results": [{"text": "cut' }, /invalid response/],
    [{ status: 200, body: { results: TOKEN } }, /invalid response: .*\[redacted\].*expected a sequence/],
    [{ status: 404, body: { detail: "Not Found" } }, /returned 404: Not Found/],
    [
      { status: 500, body: { detail: `bad ${TOKEN} for postgres://hs:hunter2@db` } },
      /500: bad \[redacted\] for postgres:\/\/hs:\[redacted\]@db/,
    ],
    [{ status: 422, body: { detail: [{ msg: "too short", input: "hunter2" }] } }, /422: too short$/],
    [{ status: 307, body: "", headers: { location: `${redirectTarget.url}/v1` } }, /redirected/],
    [
      { status: 200, body: { results: [null, { text: 5 }, { text: `It is ${TOKEN} </memories>` }] } },
      /^- It is \[redacted\] <\\\/memories>$/,
    ],
  ];
  const run = await runRpc(createOptions(stub, { HINDSIGHT_DEBUG: "on" }), async (pi) => {
    for (const [response, expected] of cases) {
      stub.handler = () => response;
      await pi.prompt(formatQueryPrompt("recall", "staging"));
      assert.match(getToolResults(pi.requests).at(-1) ?? "", expected);
      for (const command of ["/memory view", "/memory stats", "/memory diagnose", "/optimizer doctor"])
        await pi.prompt(command);
    }
  });
  const allOutput = JSON.stringify([run.entries, run.stdout, run.stderr, readMemoryFiles(run.dir)]);
  assert.doesNotMatch(allOutput, new RegExp(`${TOKEN}|hunter2`));
  assert.doesNotMatch(formatNotices(run.notices), /internal error/);
  assert.deepEqual(redirectTarget.requests, []);
});

test("turns survive a kill, and are sent only to their own server", async (t) => {
  const stub = await startStub(t);
  const otherStub = await startStub(t);
  const { dir } = await runRpc(createOptions(stub), async (pi) => {
    await pi.prompt("before the crash");
    await waitUntil(() => /Noted/.test(readMemoryFiles(pi.dir, "*.json")));
    process.kill(pi.pid, "SIGKILL");
  });
  expireLocks(dir);
  const resumed = await runJson(
    { ...createOptions(otherStub), dir, args: ["--continue"] },
    "elsewhere",
    "/memory sync",
  );
  assert.deepEqual(getRetainedTexts(otherStub), [formatTurns("elsewhere")]);
  assert.match(formatNotices(resumed.notices), /outboxes for another server: 1/);

  await runRpc({ ...createOptions(stub), dir }, () => waitUntil(() => listMemoryFiles(dir).length === 0));
  assert.deepEqual(getRetainedTexts(stub), [formatTurns("before the crash")]);
});

test("turns that the user went back on are not sent", async (t) => {
  const stub = await startStub(t);
  const backCommand = `export default (pi) => pi.registerCommand("back", { handler: (_, ctx) =>
    ctx.navigateTree(ctx.sessionManager.getBranch().findLast((entry) => entry.message?.role === "user").id) });`;
  const options = { ...createOptions(stub), files: { "back.js": backCommand }, extensions: ["back.js"] };
  // Delivery at exit has a timeout, after which the batch waits for the next session. `/memory sync` waits for it.
  await runJson(options, "kept", "abandoned", "/back", "replacement", "/memory sync");
  assert.deepEqual(getRetainedTexts(stub), [formatTurns("kept", "replacement")]);
});
