import assert from "node:assert/strict";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { loadModule, PACKAGE } from "../support/paths.ts";
import { getMessageText, runInTerminal, runJson, runRpc } from "../support/pi.ts";

const BOTH_MODES = { caveman: { level: "full" }, ponytail: { level: "lite" } };
const getSystemPrompt = (request) => getMessageText(request.messages[0]);
const findSections = (request) => getSystemPrompt(request).match(/<pi-optimizer>[\s\S]*?<\/pi-optimizer>/g) ?? [];

test("default settings leave every request byte-identical to bare Pi's", async () => {
  const script = [
    { tools: [["bash", { command: "git status 2>&1; printf '\\033[31mred\\033[0m'; seq 3000" }]] },
    { tools: [["write", { path: "說明.txt", content: "繁體" }]] },
    "done",
  ];
  const prompts = ["請檢查這個專案", "and again"];
  const bare = await runJson({ script, packages: [] }, ...prompts);
  const withPackage = await runJson({ script, packages: [PACKAGE], dir: bare.dir }, ...prompts, "/optimizer status");
  const serializeRequests = (run) => JSON.stringify(run.requests).replace(/pi-bash-\w+/g, "");
  assert.equal(withPackage.requests.length, 4);
  assert.equal(serializeRequests(withPackage), serializeRequests(bare));
  assert.equal(withPackage.notices.length, 1);
});

test("every level fits its token limit and keeps the safety rules", async () => {
  const prompts = (await loadModule()).modePrompts();
  assert.equal(prompts.length, 7);
  const rules = {
    caveman: [/security warnings/, /irreversible/, /confused/, /negation/, /ordered steps/, /commits/, /exact/],
    ponytail: [
      /trust boundaries/,
      /data loss/,
      /security/,
      /accessibility/,
      /calibration/,
      /runnable check/,
      /commits/,
    ],
  };
  for (const { mode, level, text } of prompts) {
    const tokenLimit = mode === "ponytail" ? 500 : level === "micro" ? 100 : 230;
    assert.ok(countTokens(`<pi-optimizer>\n${text}\n</pi-optimizer>`) <= tokenLimit, `${mode} ${level}`);
    for (const rule of [...rules[mode], /user's language/]) assert.match(text, rule, `${mode} ${level}`);
  }
});

test("the section has the same bytes on every turn, and is stored only when it changes", async () => {
  const first = await runRpc({ optimizer: BOTH_MODES }, async (pi) => {
    await pi.prompt("one");
    await pi.prompt("two");
  });
  const resumed = await runJson({ dir: first.dir, args: ["--continue"] }, "three", "/optimizer caveman off", "four");
  const [one, two, three, four] = [...first.requests, ...resumed.requests];
  assert.equal(findSections(one).length, 1);
  assert.equal(getSystemPrompt(two), getSystemPrompt(one));
  assert.equal(getSystemPrompt(three), getSystemPrompt(one));
  assert.doesNotMatch(getSystemPrompt(four), /Reply style/);
  assert.doesNotMatch(JSON.stringify(four), /prompt: caveman/);
  const injections = [...first.notices, ...resumed.notices].filter((notice) => notice.summary.startsWith("prompt"));
  assert.deepEqual(
    injections.map((notice) => Boolean(notice.details)),
    [true, false, false, true],
  );
  assert.ok(getSystemPrompt(one).includes(injections[0].details.prompt));
});

for (const [order, replacement] of [
  ["before", '"You are a pirate."'],
  ["after", '"You are a pirate."'],
  ["after", 'event.systemPrompt + "You are a pirate."'],
])
  test(`the section survives an extension, loaded ${order} the package, that returns ${replacement}`, async () => {
    const source = `export default (pi) => pi.on("before_agent_start", (event) => ({ systemPrompt: ${replacement} }));`;
    const packages = order === "before" ? ["./pirate.js", PACKAGE] : [PACKAGE, "./pirate.js"];
    const script = [{ tools: [["bash", { command: "true" }]] }];
    const run = await runJson(
      { optimizer: BOTH_MODES, packages, script, files: { "agent/pirate.js": source } },
      "one",
      "two",
    );
    assert.equal(run.requests.length, 3);
    for (const request of run.requests) {
      assert.match(getSystemPrompt(request), /You are a pirate/);
      assert.equal(findSections(request).length, 1);
      assert.equal(getSystemPrompt(request), getSystemPrompt(run.requests[0]));
    }
  });

test("a notice is one line, expands on Ctrl+O, survives a resume and escapes control characters", async () => {
  const first = await runJson({ optimizer: BOTH_MODES }, "hello", "/optimizer \x1b]0;owned\x07");
  await runInTerminal({ dir: first.dir, args: ["--continue"], height: 120 }, async (pi) => {
    await pi.waitFor(/info · optimizer · prompt: caveman full, ponytail lite\n/);
    assert.doesNotMatch(pi.captureScreen(), /Reply style/);
    pi.sendKeys("C-o");
    await pi.waitFor(/prompt:\n +Reply style: brief/);
    assert.match(pi.captureScreen(), /\\u\{1b\}\]0;owned/);
    assert.doesNotMatch(pi.runTmux("display", "-p", "#{pane_title}"), /owned/);
  });
});
