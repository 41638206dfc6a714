import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createSampleSession } from "../harness/sample.ts";
import { createOhMyPiOptions } from "../support/oh-my-pi.ts";
import { PACKAGE } from "../support/paths.ts";
import { getMessageText, runInTerminal, runPrint } from "../support/pi.ts";
import { createTempDirectory } from "../support/sandbox.ts";
import { installRtk } from "../support/tools/rtk.ts";

const UNSUPPORTED_FEATURES = {
  context: { level: "deep" },
  suggestions: { enabled: true },
  todo: { enabled: true },
};
const serializeMessages = (request) => JSON.stringify(request.messages);

test("T2S, prompt modes and the commands work in the terminal, with notifications", async () => {
  const run = await runInTerminal(createOhMyPiOptions({ script: ["First.", "Second."] }), async (pi) => {
    pi.type("/optimizer cave");
    await pi.waitFor(/Caveman/);
    pi.type("man micro");
    // While the completion list is open, Enter selects an item instead of submitting.
    await pi.waitFor(() => /caveman micro/.test(pi.captureScreen()) && !/Caveman/.test(pi.captureScreen()));
    pi.sendKeys("Enter");
    await pi.waitFor(/info · optimizer · caveman set to micro/);
    await pi.submit("請檢查 `說明` 這個函式", /First\./);
    await pi.submit("!echo 繁體$((6*7))", /繁體42/);
    await pi.submit("/optimizer", /Context engine/);
    pi.sendKeys("Down", "Down", "Down", "Enter");
    await pi.waitFor(/ultra +│/);
    pi.sendKeys("Down", "Enter");
    await pi.waitFor(/ponytail set to lite[\s\S]*Ponytail +lite/);
    pi.sendKeys("Down", "Down", "Down", "Enter");
    await pi.waitFor(/RTK path · empty for automatic/);
    await pi.submit("/opt/rtk", /RTK path +\/opt\/rtk/);
    pi.sendKeys("Enter");
    await pi.waitFor(/empty for automatic[\s\S]*\/opt\/rtk/);
    await pi.pressEscape();
    await pi.waitFor(/RTK path +\/opt\/rtk/);
    await pi.pressEscape();
    await pi.waitFor(() => !/Context engine/.test(pi.captureScreen()));
    await pi.submit("/new");
    await pi.waitFor(() => !/First\./.test(pi.captureScreen()));
    await pi.submit("還有問題嗎", /Second\./);
  });
  const [first, second] = run.requests;
  assert.match(serializeMessages(first), /请检查 `說明` 这个函式/);
  assert.equal(serializeMessages(first).match(/<pi-optimizer>\\nChat tersely/g).length, 1);
  assert.match(serializeMessages(second), /还有问题吗/);
  assert.match(serializeMessages(second), /Build the least/);
  assert.deepEqual(
    run.notices.filter((notice) => notice.warning),
    [],
  );
});

test("a savings replay is canceled by Escape, and the next one completes", async () => {
  const files = {
    "work/huge.jsonl": createSampleSession({ moduleCount: 1000 }),
    "work/small.jsonl": createSampleSession(),
  };
  await runInTerminal(createOhMyPiOptions({ files }), async (pi) => {
    await pi.submit("/optimizer savings huge.jsonl ", /Replaying 1 session file: \d+% \(Esc to cancel\)/);
    await pi.pressEscape();
    await pi.waitFor(/savings cancell?ed/);
    await pi.submit("/optimizer savings small.jsonl ", /deep would save/);
  });
});

test("RTK rewrites a plain call and does not rewrite a pty call", async () => {
  const script = [{}, { pty: true }].map((extra) => ({
    tools: [["bash", { i: "List", command: "ls -la", ...extra }]],
  }));
  const optimizer = { rtk: { enabled: true, path: await installRtk() } };
  const run = await runPrint(createOhMyPiOptions({ script, optimizer, files: { "work/a.txt": "hello" } }), "list");
  const [rewritten, unmodified] = run.requests[2].messages.filter(({ role }) => role === "tool").map(getMessageText);
  assert.match(rewritten, /a\.txt/);
  assert.doesNotMatch(rewritten, /-rw-/);
  assert.match(unmodified, /-rw-.*a\.txt/);
  assert.match(run.stderr, /info · optimizer · rtk/);
});

test("features that the host provides or cannot support are disabled, and status reports it", async () => {
  const optimizer = { ...UNSUPPORTED_FEATURES, memory: { backend: "local" } };
  const bare = await runPrint(createOhMyPiOptions({ extensions: [] }), "hello");
  const run = await runPrint(createOhMyPiOptions({ optimizer }), "/optimizer status", "hello");
  for (const name of ["context", "suggestions", "todo", "memory"])
    assert.match(run.stderr, new RegExp(`^${name}: .*oh-my-pi`, "m"));
  const listToolNames = (request) =>
    request.tools.map((tool) => tool.function.name).filter((name) => name !== "expand");
  assert.deepEqual(listToolNames(run.requests[0]), listToolNames(bare.requests[0]));
});

test("of two copies of the package only the first runs", async () => {
  const copy = join(createTempDirectory(), "pkg");
  fs.cpSync(PACKAGE, copy, { recursive: true });
  const options = { optimizer: { caveman: { level: "full" } }, extensions: [PACKAGE, copy] };
  const run = await runPrint(createOhMyPiOptions(options), "/optimizer caveman micro", "hello");
  assert.match(run.stderr, /loaded twice/);
  assert.deepEqual(serializeMessages(run.requests[0]).match(/<pi-optimizer>\\n\w+ \w+/g), [
    "<pi-optimizer>\\nChat tersely",
  ]);
});
