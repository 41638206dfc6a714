// The local memory backend in a real Pi.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  expireLocks,
  formatNoticeEvents,
  formatNotices,
  formatQueryPrompt,
  formatRetainPrompt,
  getConversationRequests,
  getRecallMessages,
  getToolResults,
  isSummaryRequest,
  listMemoryFiles,
  readMemoryFiles,
  respondWithToolCall,
} from "../support/memory.ts";
import type { Request, Script } from "../support/model.ts";
import { PI } from "../support/paths.ts";
import { getMessageText, type PiOptions, runInTerminal, runJson, runRpc } from "../support/pi.ts";
import { createTempDirectory } from "../support/sandbox.ts";
import { waitUntil } from "../support/wait.ts";

const LOCAL_OPTIONS = { optimizer: { memory: { backend: "local" } }, script: respondWithToolCall };
const WRITE_FAULTS_EXTENSION = join(import.meta.dirname, "..", "fixtures", "extensions", "write-faults.js");

/** Returns a script whose summary of every session is `facts`. */
function createLearningScript(...facts: string[]): Script {
  return (request) => (isSummaryRequest(request) ? JSON.stringify({ facts }) : respondWithToolCall(request));
}

function getToolNames(request: Request | undefined): string[] {
  return (request?.tools ?? []).map((tool) => tool.function.name);
}

/** Returns the options that start Pi in `directory`. */
function createCwdOptions(directory: string): PiOptions {
  return { pi: ["sh", "-c", 'cd "$0" && exec "$@"', directory, ...PI] };
}

test("a fact from one session reaches the model in the next, once, with no secret stored or sent", async () => {
  const first = await runJson(LOCAL_OPTIONS, "Staging is on port 6543, with DB_PASSWORD=hunter2.");
  assert.deepEqual(getToolNames(first.requests[0]).slice(-3), ["retain", "recall", "reflect"]);
  const { dir } = first;
  const script = createLearningScript("Staging listens on port 6543, with API_TOKEN=abc123def456");
  const second = await runRpc({ dir, script }, async (pi) => {
    await pi.prompt("/memory sync");
    await pi.prompt("Which port?");
    await pi.prompt("Thanks");
    await pi.prompt("/memory stats");
  });
  const [summary] = second.requests.filter(isSummaryRequest);
  assert.equal(
    getMessageText(summary.messages[1]),
    "[user] Staging is on port 6543, with DB_PASSWORD=[redacted].\n[assistant] Noted.\n",
  );
  const [firstTurn, secondTurn] = getConversationRequests(second.requests);
  assert.match(
    getRecallMessages(firstTurn)[0],
    /outrank[\s\S]*- Staging listens on port 6543, with API_TOKEN=\[redacted\] \(\d{4}-\d\d-\d\d, session \S+\)/,
  );
  assert.deepEqual(secondTurn.messages.slice(0, firstTurn.messages.length), firstTurn.messages);
  assert.equal(getRecallMessages(secondTurn).length, 1);
  assert.doesNotMatch(readMemoryFiles(dir), /hunter2|abc123/);
  assert.match(
    formatNotices(second.notices),
    /1 fact learned in 1 call, [\d.k]+ tokens, \$0\.00\d+[\s\S]*1 of 30 calls[\s\S]*1 session summarized/,
  );
  const hasUsageEntry = second.entries.some((entry) => entry.type === "usage" && entry.kind === "memory");
  assert.equal(hasUsageEntry, !/not included in this Pi's totals/.test(formatNotices(second.notices)));

  const resumed = await runJson({ dir, script, args: ["--continue"] }, "And again?");
  assert.deepEqual(resumed.requests[0].messages.slice(0, secondTurn.messages.length), secondTurn.messages);
  assert.equal(getRecallMessages(resumed.requests[0]).length, 1);

  const third = await runJson({ dir, script }, "/memory sync");
  assert.equal(third.requests.filter(isSummaryRequest).length, 1);
  assert.doesNotMatch(getMessageText(third.requests[0].messages[1]), /6543/, "what was recalled is not retained again");
});

test("a slow summary does not block the prompt, and its facts are added to the next prompt", async () => {
  const { dir } = await runJson(LOCAL_OPTIONS, "We deploy on Tuesdays.");
  const gate = Promise.withResolvers();
  const script = (request) => (isSummaryRequest(request) ? gate.promise : "ok");
  await runRpc({ dir, script }, async (pi) => {
    await pi.prompt("first");
    assert.deepEqual(getRecallMessages(getConversationRequests(pi.requests)[0]), []);
    gate.resolve('{"facts": ["Deploys happen on Tuesdays"]}');
    await pi.waitFor((event) => /learned 1 fact/.test(event.entry?.data?.summary));
    await pi.prompt("second");
    assert.match(getRecallMessages(getConversationRequests(pi.requests)[1])[0], /Tuesdays/);
  });
});

test("Pi's idle cache warming continues while a summary is pending", async () => {
  const { dir } = await runJson(LOCAL_OPTIONS, formatRetainPrompt("Use pnpm"));
  // Pi refreshes only an expensive prompt, and does so 10 s before the cache expires.
  const model = { promptCache: { short: 12 }, contextWindow: 1_000_000 };
  const tokenUsage = { input: 500_000, cacheRead: 0, cacheWrite: 0, output: 1, reasoning: 0 };
  const script: Script = (request) => (isSummaryRequest(request) ? new Promise(() => {}) : { text: "ok", tokenUsage });
  await runRpc({ dir, script, model, settings: { cacheWarming: "idle" } }, async (pi) => {
    await pi.prompt("one");
    await pi.prompt("two");
    assert.equal(getRecallMessages(getConversationRequests(pi.requests).at(-1)).length, 1);
    const requestCount = getConversationRequests(pi.requests).length;
    await waitUntil(() => getConversationRequests(pi.requests).length >= requestCount + 2, 30_000);
  });
});

test("memory creates no files while off, and follows a backend saved in the settings file", async () => {
  await runRpc({ script: respondWithToolCall }, async (pi) => {
    await pi.prompt("one");
    await pi.prompt("/memory");
    assert.ok(!getToolNames(pi.requests[0]).includes("retain"));
    assert.ok(!fs.existsSync(join(pi.agentDir, "memories")));
    assert.match(formatNoticeEvents(pi.events), /memory is off/);
    await pi.prompt("/optimizer memory local");
    await pi.prompt(formatRetainPrompt("Use pnpm"));
    assert.deepEqual(getToolResults(pi.requests), ["Saved 1 fact."]);
    fs.writeFileSync(join(pi.agentDir, "ext_settings.json"), '{"memory": {"backend": "off"}}');
    await pi.prompt("three");
    assert.ok(!getToolNames(pi.requests.at(-1)).includes("retain"));
    fs.writeFileSync(join(pi.agentDir, "ext_settings.json"), '{"memory": {"backend": "local"}}');
    await pi.prompt("four");
    assert.ok(!getToolNames(pi.requests.at(-1)).includes("retain"), "a prompt does not read settings while off");
    await pi.prompt("/memory");
    await pi.prompt(formatRetainPrompt("The password is hunter2"));
    assert.ok(getToolNames(pi.requests.at(-2)).includes("retain"));
    assert.match(getRecallMessages(pi.requests.at(-2))[0], /Use pnpm/);
    assert.match(getToolResults(pi.requests).at(-1), /^Saved 1 fact\. Secrets are never kept/);
  });
});

test("the exchange that retained a forgotten fact is not summarized", async () => {
  const call = { tools: [["retain", { items: [{ content: "No deploys on Fridays" }] }]] };
  const script = ["Fine.", call, "I will hold releases before weekends.", "Done."];
  const { dir } = await runJson(
    { ...LOCAL_OPTIONS, script },
    "before",
    "記住：週五不要上線",
    "after",
    "/memory forget Fridays",
  );
  const next = await runJson({ dir, script: respondWithToolCall }, "/memory sync");
  assert.equal(
    getMessageText(next.requests[0].messages[1]),
    "[user] before\n[assistant] Fine.\n[user] after\n[assistant] Done.\n",
  );
});

test("the tools and commands work headless, in Chinese and on identifiers", async () => {
  const facts = [
    "測試資料庫每天凌晨重建",
    "getUserName() returns null for guests",
    "Releases need a signed tag",
    "Releases are cut on Fridays",
  ];
  const run = await runJson(
    LOCAL_OPTIONS,
    formatRetainPrompt(...facts),
    formatQueryPrompt("recall", "资料库"),
    formatQueryPrompt("recall", "get_user_name"),
    formatQueryPrompt("reflect", "release"),
    formatQueryPrompt("recall", "kafka"),
  );
  const [saved, chinese, identifier, reflected, nothing] = getToolResults(run.requests);
  assert.equal(saved, "Saved 4 facts.");
  assert.match(chinese, /^- 測試資料庫每天凌晨重建 \(.*retained in session .*\)$/);
  assert.match(identifier, /^- getUserName[^\n]*$/);
  assert.match(reflected, /signed tag/);
  assert.match(reflected, /Fridays/);
  assert.equal(nothing, "Nothing in memory matches.");
  assert.equal(run.requests.length, getConversationRequests(run.requests).length);

  const { dir } = run;
  const runCommands = async (...lines: string[]): Promise<string> =>
    formatNotices((await runJson({ dir }, ...lines.map((line) => `/memory ${line}`))).notices);
  const first = await runCommands(
    "view",
    "forget releases",
    "forget signed tag",
    "diagnose",
    "clear",
    "nonsense",
    "search guests",
  );
  assert.match(
    first,
    /4 facts about this project[\s\S]*nothing was forgotten[\s\S]*forgot 1 fact[\s\S]*0 problems[\s\S]*nothing was cleared[\s\S]*use view/,
  );
  const id = first.split("\n").at(-1).slice(0, 8);
  assert.match(
    await runCommands(`forget ${id}`, "view", "clear yes", "view"),
    /forgot 1 fact\n.*getUserName.*\n.*2 facts[\s\S]*cleared[\s\S]*0 facts/,
  );
  const after = await runJson(
    { dir, script: createLearningScript("Releases are cut on Fridays") },
    "/memory sync",
    "hello",
  );
  assert.equal(after.requests.length, 1, "sessions from before the clearing are not summarized");
  assert.doesNotMatch(readMemoryFiles(dir), /Fridays/);
});

test("worktrees and subdirectories share memory, and another repository of the same name does not", async () => {
  const dir = createTempDirectory();
  const runGit = (...args: string[]): Buffer =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd: dir, stdio: "pipe" });
  runGit("init", "work");
  runGit("-C", "work", "commit", "--allow-empty", "-m", "start");
  runGit("-C", "work", "worktree", "add", "--detach", "../my tree");
  runGit("init", "other/work");
  fs.mkdirSync(join(dir, "my tree", "sub"));
  await runJson(
    { ...LOCAL_OPTIONS, dir, ...createCwdOptions(join(dir, "my tree", "sub")) },
    formatRetainPrompt("Use pnpm"),
  );
  const otherRun = await runJson(
    { dir, script: respondWithToolCall, ...createCwdOptions(join(dir, "other", "work")) },
    "hello",
    "/memory sync",
    "/memory clear yes",
  );
  assert.deepEqual(otherRun.requests.map(getRecallMessages), [[]]);
  assert.match(formatNotices(otherRun.notices), /1 session skipped: from another project/);
  runGit("-C", "work", "worktree", "remove", "--force", "../my tree");
  const main = await runJson({ dir, script: respondWithToolCall }, "/memory sync", "hello");
  assert.match(getRecallMessages(main.requests.at(-1))[0], /Use pnpm/);
  assert.match(formatNotices(main.notices), /summarized 1 session/);
});

test("concurrent processes lose no retained fact, and an open session is not summarized", async () => {
  const { dir } = await runJson(LOCAL_OPTIONS, "/memory");
  await runRpc({ dir, script: respondWithToolCall }, async (pi) => {
    await pi.prompt("still working");
    const createPrompts = (name: string): string[] =>
      Array.from({ length: 6 }, (_, index) => formatRetainPrompt(`Service ${name} owns queue ${index}`));
    // Each process needs its own agent directory for its model's URL. A symbolic link shares the memory files.
    const createProcessOptions = (): PiOptions => {
      const sandboxDirectory = createTempDirectory();
      fs.mkdirSync(join(sandboxDirectory, "agent"));
      fs.symlinkSync(join(dir, "agent", "memories"), join(sandboxDirectory, "agent", "memories"));
      return { ...LOCAL_OPTIONS, dir: sandboxDirectory, ...createCwdOptions(pi.cwd) };
    };
    const runs = await Promise.all(
      ["a", "b", "c"].map((name) => runJson(createProcessOptions(), ...createPrompts(name))),
    );
    assert.equal(readMemoryFiles(dir, "*.md").match(/owns queue/g).length, 18);
    const summaryRequests = runs.flatMap((run) => run.requests.filter(isSummaryRequest));
    assert.doesNotMatch(JSON.stringify(summaryRequests), /still working/);
  });
});

for (const FAULT of ["kill halfway", "kill before the rename"])
  test(`${FAULT} of a memory file loses nothing`, async () => {
    const optimizer = { memory: { backend: "local", recallTokens: 200, dailyCalls: 0 } };
    const facts = Array.from({ length: 12 }, (_, index) => `Module ${index} is owned by team ${index}`);
    const { dir } = await runJson({ optimizer, script: respondWithToolCall }, formatRetainPrompt(...facts.slice(0, 2)));
    for (const FAULT_FILE of ["memory_summary.md", "MEMORY.md"]) {
      const killed = await runJson(
        { dir, script: respondWithToolCall, extensions: [WRITE_FAULTS_EXTENSION], env: { FAULT, FAULT_FILE } },
        formatRetainPrompt(...facts),
      );
      assert.equal(killed.code, null);
      expireLocks(dir);
    }
    await runJson({ dir, script: respondWithToolCall }, formatRetainPrompt("One more"));
    const lines = readMemoryFiles(dir, "*.md").match(/^- Module \d+/gm);
    assert.deepEqual(lines.toSorted(), facts.map((_, index) => `- Module ${index}`).toSorted());
    assert.equal(listMemoryFiles(dir, "MEMORY.md").length, 1);
  });

test("in the terminal, clear requires confirmation", async () => {
  await runInTerminal(LOCAL_OPTIONS, async (pi) => {
    await pi.submit(formatRetainPrompt("Use pnpm"), /Noted/);
    await pi.submit("/memory", /[0-9a-f]{8} {2}Use pnpm/);
    await pi.submit("/memory clear", /Clear this project's memory\?/);
    await pi.pressEscape();
    await pi.waitFor(/nothing was cleared/);
    assert.match(readMemoryFiles(pi.dir), /Use pnpm/);
    await pi.submit("/memory clear", /Clear this project's memory\?/);
    pi.sendKeys("Enter");
    await pi.waitFor(/cleared for this project/);
    await waitUntil(() => !/pnpm/.test(readMemoryFiles(pi.dir)));
  });
});
