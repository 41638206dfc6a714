import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { RpcClient } from "../support/headless.ts";
import type { Reply, Request } from "../support/model.ts";
import { getMessageText, type RunningPi, runInTerminal, runJson, runPrint, runRpc } from "../support/pi.ts";
import type { Json } from "../support/sandbox.ts";
import { waitUntil } from "../support/wait.ts";

const optimizer = { todo: { enabled: true } };
const WITHOUT_REMINDERS = { todo: { enabled: true, remindersMax: 0 } };
const INIT = callTodo({ op: "init", items: ["Parse", "Check", "Emit"] });
const PROGRESS_REMINDER = /^Automatic note, not from the user/;
const REMINDER = /^Automatic reminder/;

type ToolReply = Required<Pick<Reply, "tools">>;

function callTodo(args: object): ToolReply {
  return { tools: [["todo", args]] };
}

function completeTask(task: string): ToolReply {
  return callTodo({ op: "done", task });
}

function callBash(count: number, command = "true"): ToolReply {
  return { tools: Array.from({ length: count }, () => ["bash", { command }]) };
}

function getLastMessageText(request: Request): string {
  return getMessageText(request.messages.at(-1));
}

function findTodoTool(request: Request): Json {
  return request.tools?.find((tool) => tool.function.name === "todo");
}

function isSummaryRequest(request: Request): boolean {
  return !request.tools?.length;
}

/** Returns the indexes of the requests whose last message matches `pattern`. */
function findRequestsEndingIn({ requests }: RunningPi, pattern: RegExp): number[] {
  return requests.flatMap((request, index) => (pattern.test(getLastMessageText(request)) ? [index] : []));
}

/** Runs `/todo`, and returns its lines without the task numbers. */
async function readList(pi: RpcClient): Promise<string> {
  const startIndex = pi.events.length;
  await pi.prompt("/todo");
  const { entry } = await pi.waitFor((event) => event.entry?.data?.summary?.startsWith("todo"), startIndex);
  return entry.data.details?.report.map((line: string) => line.slice(4)).join(", ") ?? "";
}

test("the setting adds and removes the tool, which costs at most 250 tokens", async () => {
  const run = await runJson({}, "a", "/optimizer todo on", "b", "/optimizer todo off", "c");
  assert.deepEqual(run.requests.map(findTodoTool).map(Boolean), [false, true, false]);
  const [tokensWithout, tokensWith] = run.requests.map(({ tools, messages }) =>
    countTokens(JSON.stringify([tools, messages[0]])),
  );
  assert.ok(tokensWith - tokensWithout <= 250, `${tokensWith - tokensWithout} tokens`);
});

test("another extension's todo tool is not replaced", async () => {
  const other = `export default (pi) => pi.registerTool({ name: "todo", label: "todo", description: "Theirs",
    parameters: { type: "object", properties: {} }, execute: async () => ({ content: [{ type: "text", text: "theirs" }] }) });`;
  const options = { optimizer, files: { "other.ts": other }, extensions: ["other.ts"], script: [INIT, callBash(12)] };
  const run = await runJson(options, "go", "/optimizer doctor");
  assert.equal(run.code, 0, run.stderr);
  assert.deepEqual(
    [findTodoTool(run.requests[0]).function.description, getLastMessageText(run.requests[1])],
    ["Theirs", "theirs"],
  );
  assert.deepEqual([run.requests.length, findRequestsEndingIn(run, PROGRESS_REMINDER)], [3, []]);
  assert.match(run.notices.at(-1).details.report.join("\n"), /✗ a tool named todo already exists, from .*other\.ts/);
  const warnings = run.entries.filter((entry) => entry.data?.warning);
  assert.match(warnings[0].data.summary, /^todo: disabled, because a tool named todo already exists/);
});

test("the progress reminder joins the request after the twelfth mutation, at most twice per prompt", async () => {
  const nonMutatingCalls = { tools: [...callBash(12, "false").tools, ...Array(12).fill(["read", { path: "a.txt" }])] };
  const write = { tools: [["write", { path: "a.txt", content: "b" }]] };
  const withView = { tools: [...callBash(12).tools, ...callTodo({ op: "view" }).tools] };
  const first = [
    INIT,
    callBash(11),
    nonMutatingCalls,
    write,
    callBash(11),
    withView,
    callBash(12),
    callBash(12),
    "Stopping.",
  ];
  const script = [...first, callBash(12), "Stopping."];
  const run = await runJson({ optimizer: WITHOUT_REMINDERS, script, files: { "work/a.txt": "a" } }, "go", "again");
  assert.equal(run.requests.length, script.length);
  assert.deepEqual(findRequestsEndingIn(run, PROGRESS_REMINDER), [4, 7, 10]);
  assert.equal(new Set([4, 7, 10].map((index) => getLastMessageText(run.requests[index]))).size, 1);
  const saved = run.entries.filter((entry) => entry.customType === "mid-run-todo-nudge");
  assert.deepEqual(
    saved.map((entry) => entry.display),
    [false, false, false],
  );
});

test("reminders are limited, and require a tool call and a reply without a question", async () => {
  const working = [INIT, "Stop.", callBash(1), "Stop.", callBash(1), "Stop.", callBash(1), "Stop."];
  const script = [...working, "Stop.", "Still stopping.", callBash(1), "要删除旧表吗？\n\n- 是\n- 否", { status: 400 }];
  const run = await runJson({ optimizer, script }, "budget", "stalled", "asks", "fails");
  assert.equal(run.requests.length, script.length);
  assert.deepEqual(findRequestsEndingIn(run, REMINDER), [2, 4, 6, 9]);
  assert.match(getLastMessageText(run.requests[6]), /3 of 3.*approves nothing[\s\S]*- \[>\] Parse\n- \[ \] Check/);
});

test("print mode prints the answer while a task is open", async () => {
  const run = await runPrint({ optimizer, script: [INIT, "The answer is 42.", "Reply to a reminder."] }, "go");
  assert.equal(run.stdout, "The answer is 42.\n");
  assert.equal(run.requests.length, 2);
});

test("idle cache warming continues after a progress reminder, a reminder, an edit and a compaction", async () => {
  const isWarmingRequest = (request: Json): boolean => request.max_completion_tokens === 1;
  const replies: (Reply | string)[] = [INIT, callBash(12), "Pausing.", "Still pausing.", "filler ".repeat(200)];
  function createReply(request: Request): Reply {
    if (isSummaryRequest(request)) return { text: "SUMMARY" };
    const reply = (isWarmingRequest(request) ? undefined : replies.shift()) ?? "Shall I continue?";
    // Pi warms only a prompt that is large enough for the expected saving to exceed its threshold.
    const tokenUsage = { input: 0, cacheRead: 100_000, cacheWrite: 0, output: 1, reasoning: 0 };
    return { ...(typeof reply === "string" ? { text: reply } : reply), tokenUsage };
  }
  // Pi refreshes 10 s before expiry, so this lifetime gives one refresh every 2 s.
  const model = { promptCache: { short: 12 }, cost: { input: 30, output: 150, cacheRead: 3, cacheWrite: 37.5 } };
  const settings = { cacheWarming: "idle", compaction: { keepRecentTokens: 50 } };

  const run = await runRpc({ optimizer, script: createReply, model, settings }, async (pi) => {
    async function waitForTwoRefreshes(): Promise<void> {
      const startIndex = pi.requests.length;
      await waitUntil(() => pi.requests.slice(startIndex).filter(isWarmingRequest).length >= 2, 30_000);
    }
    await pi.prompt("plan");
    await waitForTwoRefreshes();
    await pi.prompt("/todo done 1");
    await waitForTwoRefreshes();
    await pi.prompt("talk");
    assert.equal((await pi.send({ type: "compact" })).success, true);
    await pi.prompt("continue");
    await waitForTwoRefreshes();
  });
  const messageTypes = run.entries.filter(({ type }) => type === "custom_message").map((entry) => entry.customType);
  assert.deepEqual(messageTypes.slice(0, 3), ["mid-run-todo-nudge", "todo-reminder", "todo-edit"]);
});

test("the list and the user's edits are restored on fork, new session and resume", async () => {
  const first = await runRpc(
    { optimizer: WITHOUT_REMINDERS, script: [INIT, "ok", completeTask("Parse"), "ok"] },
    async (pi) => {
      await pi.prompt("plan");
      await pi.prompt("work");
      assert.equal(await readList(pi), "✓ Parse, ▸ Check, ○ Emit");
      const { messages } = (await pi.send({ type: "get_fork_messages" })).data;
      const { sessionFile } = (await pi.send({ type: "get_state" })).data;
      await pi.send({ type: "fork", entryId: messages[1].entryId });
      assert.equal(await readList(pi), "▸ Parse, ○ Check, ○ Emit");
      await pi.send({ type: "new_session" });
      assert.equal(await readList(pi), "");
      await pi.send({ type: "switch_session", sessionPath: sessionFile });
      await pi.prompt("/todo block emit: no backend");
    },
  );
  assert.equal(first.requests.length, 4);
  await runRpc({ dir: first.dir, args: ["--continue"] }, async (pi) => {
    assert.equal(await readList(pi), "✓ Parse, ▸ Check, ! Emit (no backend)");
    await pi.prompt("go on");
    assert.match(
      getMessageText(pi.requests[0].messages.at(-2)),
      /user has edited[\s\S]*- \[!\] Emit\n {2}> no backend/,
    );
  });
});

test("calls from a script are counted, and their changes are restored on resume", async () => {
  const code = `await tools.todo({ op: "init", items: ["Parse", "Emit"] });
    for (let count = 0; count < 12; count++) await tools.bash({ command: "true" });`;
  const script = [{ tools: [["codemode", { code }]] }];
  const run = await runJson({ optimizer: WITHOUT_REMINDERS, script, args: ["--tools", "bash,todo,codemode"] }, "go");
  assert.deepEqual(findRequestsEndingIn(run, PROGRESS_REMINDER), [1]);
  await runRpc({ dir: run.dir, args: ["--continue"] }, async (pi) => {
    assert.equal(await readList(pi), "▸ Parse, ○ Emit");
  });
});

const SUMMARY_WITH_LIST = /SUMMARY[\s\S]*1\/3 done\n- \[x\] Parse\n- \[>\] Check\n- \[ \] Emit/;

test("the compaction summary includes the list, with identical bytes in later requests", async () => {
  const replies = [INIT, completeTask("Parse"), "ok", "filler ".repeat(200), completeTask("Check")];
  const getReply = (request) => (isSummaryRequest(request) ? "SUMMARY" : replies.shift());
  const settings = { compaction: { keepRecentTokens: 50 } };
  const run = await runRpc({ optimizer: WITHOUT_REMINDERS, script: getReply, settings }, async (pi) => {
    await pi.prompt("plan");
    await pi.prompt("talk");
    assert.equal((await pi.send({ type: "compact" })).success, true);
    await pi.prompt("go on");
  });
  const resumed = await runJson({ dir: run.dir, args: ["--continue"] }, "and on");
  const [summary, ...laterSummaries] = [...run.requests.slice(-2), resumed.requests[0]].map(
    ({ messages }) => messages[1],
  );
  assert.match(getMessageText(summary), SUMMARY_WITH_LIST);
  assert.deepEqual(laterSummaries, [summary, summary]);
});

test("the first request after a mid-run compaction includes the list", async () => {
  const largeReply = { ...callBash(1, "seq 400"), usage: { prompt_tokens: 127_000 } };
  const replies = [INIT, completeTask("Parse"), callBash(1, "seq 400"), largeReply];
  const getReply = (request) => (isSummaryRequest(request) ? "SUMMARY" : replies.shift());
  const run = await runJson(
    { optimizer: WITHOUT_REMINDERS, script: getReply, settings: { compaction: { keepRecentTokens: 50 } } },
    "go",
  );
  const next = run.requests[run.requests.findLastIndex(isSummaryRequest) + 1];
  assert.match(getMessageText(next.messages[1]), SUMMARY_WITH_LIST);
});

test("an edit during a run is sent to the model, is restored on resume, and adds no request", async () => {
  const batch = {
    tools: [...completeTask("Parse").tools, ...callBash(1, "until [ -e go ]; do sleep 0.05; done").tools],
  };
  const first = await runRpc({ optimizer: WITHOUT_REMINDERS, script: [INIT, batch] }, async (pi) => {
    const running = pi.prompt("plan");
    await pi.waitFor((event) => event.type === "tool_execution_end" && event.toolCallId === "call_1_0");
    await pi.prompt("/todo rm emit");
    fs.writeFileSync(join(pi.cwd, "go"), "");
    await running;
  });
  assert.equal(first.requests.length, 3);
  assert.match(getLastMessageText(first.requests[2]), /user has edited/);
  await runRpc({ dir: first.dir, args: ["--continue"] }, async (pi) => {
    assert.equal(await readList(pi), "✓ Parse, ▸ Check");
  });
});

test("the terminal hides the progress reminder and shows a one-line reminder, but none after an abort", async () => {
  const script = [
    INIT,
    callBash(12),
    "Pausing.",
    callBash(1, "echo begun_$((1+1)); sleep 600"),
    callBash(1),
    { delayMs: 600_000 },
  ];
  await runInTerminal({ optimizer, script, height: 150 }, async (pi) => {
    await pi.submit("go", /begun_2/);
    assert.match(pi.captureScreen(), /Pausing\.\s+todo: 3 tasks still open · reminder 1 of 3 sent to the model\n/);
    assert.match(pi.captureScreen(), /Todo 0\/3 done ┄{10}\n ▸ Parse\n ○ Check\n ○ Emit/);
    assert.deepEqual(findRequestsEndingIn(pi, PROGRESS_REMINDER), [2]);
    assert.doesNotMatch(pi.captureScreen(), /Automatic|nudge/);
    pi.sendKeys("C-o");
    await pi.waitFor(/Automatic reminder 1 of 3/);
    await pi.pressEscape();
    await sleep(800);
    await pi.submit("again");
    await pi.waitFor(() => pi.requests.length === 6);
    await pi.pressEscape();
    await sleep(800);
    assert.deepEqual([pi.requests.length, findRequestsEndingIn(pi, REMINDER)], [6, [3]]);
  });
});

test("the widget updates on /todo, /tree and a setting change in a narrow window", async () => {
  const navigator = `export default (pi) => pi.registerCommand("back", { handler: (_, ctx) =>
    ctx.navigateTree(ctx.sessionManager.getBranch().find((entry) => entry.message?.role === "toolResult").id) });`;
  const wideTask = "把登录页面的错误提示全部改成中文并补上测试";
  const script = [callTodo({ op: "init", items: [wideTask, "Clear\u001b[2J it"] }), "Planned."];
  const options = {
    optimizer: WITHOUT_REMINDERS,
    script,
    files: { "navigator.ts": navigator },
    extensions: ["navigator.ts"],
    width: 32,
  };
  await runInTerminal(options, async (pi) => {
    await pi.submit("go", /Planned/);
    await pi.waitFor(/ ▸ 把登录页面的错误提示全部改成…\n ○ Clear \[2J it/);
    await pi.submit("/todo done", /takes a task's/);
    await pi.submit("/todo done 1", /Todo 1\/2 done/);
    await pi.submit("/todo edit", /\[>\] Clear/);
    pi.type("- Ship");
    pi.sendKeys("Enter");
    await pi.waitFor(/Todo 1\/3 done/);
    await pi.submit("/todo expand", / ✓ 把登录.*\n ▸ Clear.*\n ○ Ship/);
    await pi.submit("/back", /Todo 0\/2 done/);
    await pi.submit("/optimizer todo off", /todo set to/);
    await pi.waitFor(() => !/Todo \d/.test(pi.captureScreen()));
  });
});
