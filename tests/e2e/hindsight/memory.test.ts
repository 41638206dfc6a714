// The hindsight backend against a real Hindsight server: `npm run test:hindsight`.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  formatNoticeEvents,
  formatNotices,
  formatQueryPrompt,
  formatRetainPrompt,
  getRecallMessages,
  getToolResults,
  listMemoryFiles,
  readMemoryFiles,
  respondWithToolCall,
} from "../../support/memory.ts";
import { type PiOptions, runJson, runRpc } from "../../support/pi.ts";
import type { Json } from "../../support/sandbox.ts";
import { waitUntil } from "../../support/wait.ts";
import { type Hindsight, startHindsight, TOKEN } from "./server.ts";

let server: Hindsight;
before(async () => {
  server = await startHindsight();
});
after(() => server?.stop());

function createOptions(bankId: string, env: Record<string, string> = {}): PiOptions {
  return {
    optimizer: { memory: { backend: "hindsight" } },
    script: respondWithToolCall,
    env: { HINDSIGHT_API_URL: server.url, HINDSIGHT_API_TOKEN: TOKEN, HINDSIGHT_BANK_ID: bankId, ...env },
    timeoutMs: 600_000,
  };
}

/** Creates a bank that stores text verbatim. The mock model would otherwise store lines of the server's prompt. */
async function createVerbatimBank(bankId: string, env: Record<string, string> = {}): Promise<PiOptions> {
  await server.requestBank("PUT", bankId, { retain_extraction_mode: "chunks", enable_observations: false });
  return createOptions(bankId, env);
}

/** Returns the concatenated text of the bank's documents. */
async function readDocuments(bankId: string): Promise<string> {
  const { items } = await server.requestBank("GET", `${bankId}/documents`);
  const requests = items.map(({ id }: Json) => server.requestBank("GET", `${bankId}/documents/${id}`));
  return (await Promise.all(requests)).map((document) => document.original_text).join("\n");
}

test("a fact from a one-turn session reaches the model in the next, in this project only", async () => {
  const options = await createVerbatimBank("next");
  const { dir } = await runJson(options, "The staging database listens on port 6543, with DB_PASSWORD=hunter2");
  // Delivery at exit has a timeout. This completes it if necessary, and waits until the server has stored the batch.
  await runJson({ ...options, dir }, "/memory sync");
  // The server's first recall is slow enough to exceed the prompt's timeout.
  await server.requestBank("POST", "next/memories/recall", { query: "staging" });
  const second = await runJson({ ...options, dir }, "Which port has the staging database?", "/memory sync");
  assert.match(
    getRecallMessages(second.requests[0])[0],
    /port 6543, with DB_PASSWORD=\[redacted\].*\(\d{4}-\d\d-\d\d, session /,
  );
  assert.equal((await readDocuments("next")).match(/6543/g).length, 1, "what was recalled is not retained again");
  assert.doesNotMatch(await readDocuments("next"), /hunter2/);
  const otherProjectRun = await runJson(options, formatQueryPrompt("recall", "staging database port"));
  assert.deepEqual(getToolResults(otherProjectRun.requests), ["Nothing in memory matches."]);
});

test("retain, recall, reflect, forget and clear", async () => {
  const options = await createVerbatimBank("tools", {
    HINDSIGHT_AUTO_RETAIN: "off",
    HINDSIGHT_BANK_MISSION: "Help with releases",
  });
  await runJson(options, formatRetainPrompt("Another project ships on Mondays"), "/memory sync");
  await runRpc(options, async (pi) => {
    const runCommand = async (line: string): Promise<string> => {
      const startIndex = pi.events.length;
      await pi.prompt(`/memory ${line}`);
      return formatNoticeEvents(pi.events.slice(startIndex));
    };
    const runTool = async (prompt: string): Promise<string> => {
      await pi.prompt(prompt);
      return getToolResults(pi.requests).at(-1);
    };
    assert.match(
      await runTool(
        formatRetainPrompt("Releases need a signed tag", "Invoices are rounded down", "測試資料庫每天重建"),
      ),
      /Saved 3 facts/,
    );
    assert.match(await runCommand("sync"), /nothing is waiting[\s\S]*has 3 facts for this project/);
    assert.match(await runTool(formatQueryPrompt("recall", "signed releases")), /^- Releases need a signed tag/);
    assert.match(await runTool(formatQueryPrompt("recall", "資料庫")), /測試資料庫/);
    assert.match(await runTool(formatQueryPrompt("reflect", "How are releases made?")), /mock response/);
    assert.match(await runCommand("view"), /3 facts about this project/);
    assert.match(await runCommand("forget signed tag"), /forgot 1 fact/);
    const [, id] = (await runCommand("search invoices rounded")).match(/^(\w{8}) {2}Invoices/m);
    assert.match(await runCommand(`forget ${id}`), /forgot 1 fact/);
    assert.doesNotMatch(await runTool(formatQueryPrompt("recall", "signed releases invoices")), /signed|Invoices/);
    assert.match(await runCommand("diagnose"), /0 problems/);
    assert.match(await runCommand("clear yes"), /cleared/);
  });
  assert.equal(await readDocuments("tools"), "Another project ships on Mondays");
  assert.equal((await server.requestBank("GET", "tools/config")).config.reflect_mission, "Help with releases");
});

test("every memory that /memory view lists can be forgotten, in a bank with observations", async () => {
  await server.requestBank("PUT", "derived", { retain_extraction_mode: "chunks", enable_observations: true });
  const options = createOptions("derived", { HINDSIGHT_AUTO_RETAIN: "off" });
  const { dir } = await runJson(options, formatRetainPrompt("Releases need a signed tag"), "/memory sync");
  await waitUntil(async () => (await server.requestBank("GET", "derived/memories/list?type=observation")).total > 0);

  const listing = formatNotices((await runJson({ ...options, dir }, "/memory view")).notices);
  const ids = listing.match(/^[0-9a-f]{8}(?= {2})/gm) ?? [];
  assert.equal(ids.length, 1, listing);
  const run = await runJson({ ...options, dir }, `/memory forget ${ids.join(" ")}`, "/memory view");
  assert.match(formatNotices(run.notices), /forgot 1 fact[\s\S]*0 facts about this project/);
});

test("a bank that does not exist yet means no memories", async () => {
  const options = createOptions("尚未 made", { HINDSIGHT_AUTO_RETAIN: "off" });
  const run = await runJson(
    options,
    "/memory view",
    "/memory diagnose",
    "/memory clear yes",
    formatQueryPrompt("recall", "anything"),
  );
  assert.deepEqual(getToolResults(run.requests), ["Nothing in memory matches."]);
  assert.deepEqual(
    run.notices.filter((notice) => notice.warning),
    [],
  );
});

test("a wrong token is reported without its value, and no turn is lost", async () => {
  const options = await createVerbatimBank("token");
  const failedRun = await runJson(
    createOptions("token", { HINDSIGHT_API_TOKEN: "not-the-right-one" }),
    "kept meanwhile",
    "/optimizer doctor",
  );
  assert.equal(failedRun.requests.length, 1);
  assert.match(formatNotices(failedRun.notices), /refused the token \(401\)\n {2}Fix: set HINDSIGHT_API_TOKEN/);
  assert.doesNotMatch(failedRun.stdout + failedRun.stderr + readMemoryFiles(failedRun.dir), /not-the-right-one/);
  await runJson({ ...options, dir: failedRun.dir }, "/memory sync");
  assert.equal(await readDocuments("token"), "[user] kept meanwhile\n\n[assistant] Noted.");
});

test("a server killed and restarted mid-session stores every turn exactly once", async () => {
  const options = await createVerbatimBank("outage", { HINDSIGHT_RETAIN_EVERY_N_TURNS: "1" });
  await runRpc(options, async (pi) => {
    await pi.prompt("turn1");
    await waitUntil(() => /memory: sent/.test(formatNoticeEvents(pi.events)));
    await server.kill();
    await pi.prompt("turn2");
    await pi.prompt("turn3");
    await waitUntil(() => /cannot be reached/.test(formatNoticeEvents(pi.events)));
    await server.restart();
    await pi.prompt("turn4");
    await waitUntil(() => listMemoryFiles(pi.dir).length === 0, 300_000);
  });
  assert.deepEqual((await readDocuments("outage")).match(/turn\d/g), ["turn1", "turn2", "turn3", "turn4"]);
});
