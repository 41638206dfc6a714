// Every feature on at once: one long session together with Pi's example extensions, and canceled background tasks.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isSummaryRequest } from "../support/memory.ts";
import { PI_DIR, ROOT } from "../support/paths.ts";
import { getMessageText, runInTerminal, runPrint, runRpc } from "../support/pi.ts";
import { createTempDirectory } from "../support/sandbox.ts";
import { installRtk } from "../support/tools/rtk.ts";
import {
  createAllFeaturesSettings,
  createReadCalls,
  createSourceFiles,
  createSourceText,
  createToolCall,
  findRewriteIndexes,
} from "../support/work.ts";

const EXAMPLE_EXTENSIONS = ["permission-gate.ts", "ssh.ts", "modal-editor.ts"].map((name) =>
  join(PI_DIR, "examples", "extensions", name),
);

test("every feature together keeps the invariants on every request", async () => {
  /** The requests of the conversation. `userChange` names the user action that may have changed earlier bytes. */
  const turns = [];
  let replies = [];
  let userChange = "start";
  let prompt = "";
  const getReply = (request) => {
    // A request without tools is a memory summary, a suggestion or a compaction.
    if (!request.tools)
      return getMessageText(request.messages[0]).includes('"facts"') ? '{"facts":[]}' : "run the tests";
    turns.push({ request, userChange, prompt });
    userChange = undefined;
    return replies.shift() ?? `Finished ${prompt}.`;
  };
  const optimizer = createAllFeaturesSettings(await installRtk());
  const options = {
    script: getReply,
    files: createSourceFiles(60),
    extensions: [...EXAMPLE_EXTENSIONS, join(ROOT, "tests", "fixtures", "extensions", "navigate.js")],
    otherModels: [{ id: "other" }],
    settings: { compaction: { keepRecentTokens: 3000 } },
    timeoutMs: 180_000,
  };
  const getLastResults = (count) =>
    turns
      .at(-1)
      .request.messages.filter(({ role }) => role === "tool")
      .slice(-count)
      .map(getMessageText);
  const createActions = (pi) => ({
    async submitPrompt(name, ...scripted) {
      replies = scripted;
      prompt = name;
      await pi.submit(`請處理 ${name}`, new RegExp(`Finished ${name}\\.`));
      await pi.waitFor(() => !/Working/.test(pi.captureScreen()));
    },
    async submitCommand(line, expectedScreen, change) {
      userChange = change;
      await pi.submit(line, expectedScreen);
      pi.sendKeys("C-u");
    },
  });
  const checkExpand = async (submitPrompt, name) => {
    await submitPrompt(name, createToolCall("expand", { grep: "f1_77 " }));
    assert.match(getLastResults(1)[0], /77:const f1_77 = compute/);
  };

  const first = await runInTerminal(
    { ...options, optimizer, dir: join(createTempDirectory(), "我的 專案") },
    async (pi) => {
      const { submitPrompt, submitCommand } = createActions(pi);
      const parallel = [
        ["bash", { command: "ls -la" }],
        ["bash", { command: "seq -f 'line %g of the log' 1500" }],
        ["read", { path: "f0.ts" }],
        ["retain", { items: [{ content: "The staging port is 4417." }] }],
      ];
      await submitPrompt(
        "one",
        createToolCall("todo", { op: "init", items: ["survey"] }),
        createToolCall("todo", { op: "done", task: "survey" }),
        {
          tools: parallel,
        },
      );
      const [listing, log, file] = getLastResults(4);
      assert.doesNotMatch(listing, /-rw-/);
      assert.match(log, /\[hidden #/);
      assert.equal(file, createSourceText("f0", 120));
      await pi.waitFor(/run the tests/);
      await submitPrompt("two", ...createReadCalls(1, 32));

      replies = [createToolCall("bash", { command: "ls -la && rm -rf f0.ts" })];
      prompt = "gated";
      await pi.submit("請處理 gated", /Dangerous command/);
      pi.sendKeys("Down", "Enter");
      await pi.waitFor(/Finished gated/);
      assert.ok(fs.existsSync(join(pi.cwd, "f0.ts")));

      replies = [createToolCall("bash", { command: "echo started$((6*7)); sleep 60" })];
      prompt = "aborted";
      await pi.submit("請處理 aborted", /started42/);
      // The first Escape only exits the modal editor's insert mode.
      pi.sendKeys("Escape");
      await pi.waitFor(/NORMAL/);
      pi.sendKeys("Escape");
      await pi.waitFor(/[Aa]borted\n/);
      await pi.waitFor(() => !/Working/.test(pi.captureScreen()));
      pi.sendKeys("i");

      await submitCommand("/reload", /Reloaded/);
      await checkExpand(submitPrompt, "three");
      await submitCommand("/back-to three", /Navigated/, "tree");
      await checkExpand(submitPrompt, "four");
      await submitCommand("/fork-at four", /Forked/, "fork");
      await checkExpand(submitPrompt, "five");
      await submitCommand("/use other", /Now using other/, "model");
      await submitPrompt("six", ...createReadCalls(32, 40));
      await submitCommand("/compact", /Compacted/, "compaction");
      await checkExpand(submitPrompt, "seven");
      await submitCommand("/optimizer doctor", /doctor: no problems/);
    },
  );

  const resumed = await runInTerminal(
    { ...options, dir: first.dir, model: { id: "other" }, otherModels: [], args: ["--continue"] },
    async (pi) => {
      const { submitPrompt, submitCommand } = createActions(pi);
      await checkExpand(submitPrompt, "eight");
      await submitCommand("/new", /New session/, "new");
      await submitPrompt("nine", createToolCall("recall", { query: "staging port" }));
      assert.match(getLastResults(1)[0], /4417/);
    },
  );

  const warnings = resumed.notices.filter((notice) => notice.warning);
  assert.deepEqual(warnings, []);
  const recorded = JSON.stringify(resumed.entries);
  const findMarkerIds = ({ messages }) => new Set(JSON.stringify(messages).match(/(?<=#)\d{6}\b/g));
  const rewrites = findRewriteIndexes(turns.map(({ request }) => [request.tools, ...request.messages]));
  let batchCount = 0;
  for (const [index, { request, userChange, prompt }] of turns.entries()) {
    const serialized = JSON.stringify(request.messages);
    assert.ok(serialized.includes(`请处理 ${prompt}`), `request ${index} has its prompt, converted`);
    assert.equal(serialized.match(/<pi-optimizer>/g).length, 1);
    assert.doesNotMatch(serialized, /optimizer ·|rtk rewrite:|tokensBefore/, "entries are never sent");
    for (const markerId of findMarkerIds(request)) assert.ok(recorded.includes(markerId), `an entry has #${markerId}`);
    if (!rewrites.includes(index) || userChange) continue;
    assert.ok(
      findMarkerIds(request).size > findMarkerIds(turns[index - 1].request).size,
      `request ${index} changed earlier bytes`,
    );
    batchCount++;
  }
  assert.ok(batchCount > 0 && batchCount <= resumed.notices.filter((notice) => notice.details?.retired).length);
  const origins = new Set(fs.readFileSync(join(first.cwd, "fetched.txt"), "utf8").trim().split("\n"));
  assert.equal(origins.size, 2, "only the two runs' model servers were contacted");
});

test("/reload, /new and exit do not wait for background model calls, and leave no lock", async () => {
  let answerCount = 0;
  const getReply = ({ tools }) => (tools ? `Answer ${++answerCount}.` : new Promise(() => {}));
  const options = { script: getReply, optimizer: createAllFeaturesSettings(await installRtk()) };
  const run = await runInTerminal(options, async (pi) => {
    const countSuggestionRequests = () =>
      pi.requests.filter((request) => !request.tools && !isSummaryRequest(request)).length;
    const hasExited = () => pi.runTmux("display", "-p", "#{pane_dead}").trim() === "1";
    for (const [command, done] of [
      ["/reload", /Reloaded/],
      ["/new", /New session/],
      ["/quit", hasExited],
    ]) {
      const previousCount = countSuggestionRequests();
      await pi.submit("Remember that the staging port is 4417, and that we always deploy on Fridays");
      await pi.waitFor(() => countSuggestionRequests() > previousCount);
      await pi.submit(command);
      await pi.waitFor(done);
    }
  });
  const oneShot = await runPrint({ ...options, dir: run.dir }, "hello");
  assert.ok(oneShot.requests.some(isSummaryRequest));
  assert.deepEqual([oneShot.code, oneShot.stderr], [0, ""]);
  assert.deepEqual(
    oneShot.notices.filter((notice) => notice.warning),
    [],
  );
  assert.deepEqual(fs.globSync(join(run.agentDir, "**", "*.{lock,tmp}")), []);
});

test("a result and a prompt above every size limit reach the model unchanged", async () => {
  const line = "同一行 again\n";
  const count = 600_000;
  const tool = `export default (pi) => pi.registerTool({
    name: "dump", label: "dump", description: "Dumps", parameters: { type: "object", properties: {} },
    execute: async () => ({ content: [{ type: "text", text: ${JSON.stringify(line)}.repeat(${count}) }] }),
  });`;
  const options = { files: { "dump.js": tool }, extensions: ["dump.js"], model: { contextWindow: 1e9 } };
  const huge = line.repeat(count);
  const run = await runRpc(
    { ...options, script: [createToolCall("dump", {})], optimizer: createAllFeaturesSettings(await installRtk()) },
    (pi) => pi.prompt(huge),
  );
  assert.equal(run.requests[1].messages.filter((message) => getMessageText(message) === huge).length, 2);
  assert.deepEqual(
    run.notices.filter((notice) => notice.warning),
    [],
  );
});
