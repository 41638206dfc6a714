// Compression, the marker check and `expand` in a real Pi.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { Request } from "../support/model.ts";
import { PACKAGE } from "../support/paths.ts";
import { getMessageText, runInTerminal, runJson, runRpc } from "../support/pi.ts";
import { createTempDirectory } from "../support/sandbox.ts";
import { createSourceText, createToolCall, findRewriteIndexes } from "../support/work.ts";

const optimizer = { context: { level: "lean" } };
const BUILD_LOG = Array.from({ length: 1200 }, (_, index) =>
  index === 600 ? "ERROR disk full\n" : `step ${index} is fine\n`,
).join("");
const files = { "work/build.js": `process.stdout.write(${JSON.stringify(BUILD_LOG)}); process.exitCode = 3;` };
const BUILD_CALL = createToolCall("bash", { command: "node build.js" });
const IMAGE_DATA = "R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=";

/** Registers `query`, which has details, `shot`, which returns an image, and `dump`, which returns one 1.5 MB line. */
const TOOLS_EXTENSION = `export default (pi) => {
  const text = ${JSON.stringify(BUILD_LOG)};
  const parameters = { type: "object", properties: {} };
  const addTool = (name, result) => pi.registerTool({ name, label: name, description: name, parameters, execute: async () => result });
  addTool("query", { content: [{ type: "text", text }], details: { rows: 7 } });
  addTool("shot", { content: [{ type: "text", text }, { type: "image", mimeType: "image/gif", data: "${IMAGE_DATA}" }], details: {} });
  addTool("dump", { content: [{ type: "text", text: Array.from({ length: 150_000 }, (_, index) => "item" + index).join(" ") }] });
};`;
const toolOptions = { optimizer, files: { "tools.js": TOOLS_EXTENSION }, extensions: ["tools.js"] };

function getLastText(request: Request): string {
  return getMessageText(request.messages.at(-1));
}

function findMarkerId(request: Request): string {
  return JSON.stringify(request).match(/\[hidden #(\d+)/)[1];
}

function hasExpandTool(request: Request): boolean {
  return request.tools.some((tool) => tool.function.name === "expand");
}

test("truncates output, returns it through expand and a retry, and only appends to the prompt", async () => {
  const replies = [
    () => BUILD_CALL,
    (request) => createToolCall("expand", { id: findMarkerId(request) }),
    () => createToolCall("expand", { id: "call_0_0", lines: "301-302" }),
    () => createToolCall("expand", { grep: "STEP 777 " }),
    () => createToolCall("expand", { id: "1" }),
    () => BUILD_CALL,
  ];
  const run = await runJson({ optimizer, files, script: (request, index) => replies[index]?.(request) }, "build it");
  const [, truncated, whole, lines, matches, unknownIdError, retried] = run.requests.map(getLastText);
  const original = `${BUILD_LOG}\n\nCommand exited with code 3`;
  assert.match(truncated, /^step 0 is.*\[hidden #\d+: output lines \d+-599\].*ERROR disk full.*with code 3$/s);
  assert.ok(truncated.length < BUILD_LOG.length / 5);
  assert.ok(whole.endsWith(`command: node build.js\nresult:\n${original}`));
  assert.match(lines, /lines 301-302 of \d+\nstep 300 is fine\nstep 301 is fine\n$/);
  assert.match(matches, /\n778:step 777 is fine\n/);
  assert.match(unknownIdError, /No call in this session has the id 1\./);
  assert.equal(retried, original);
  assert.deepEqual(findRewriteIndexes(run.requests.map(({ tools, messages }) => [tools, ...messages])), []);
  assert.ok(countTokens(JSON.stringify(run.requests[0].tools.at(-1))) <= 150);
});

test("stores the original once", async () => {
  const run = await runJson({ optimizer, files, script: [BUILD_CALL] }, "build it");
  assert.equal(run.notices.length, 1);
  assert.equal(JSON.stringify(run.entries).split("step 300 is fine").length - 1, 1);
});

test("expand works after a resume with the level off, a fork and a compaction", async () => {
  const first = await runJson(
    { optimizer, files, script: [BUILD_CALL] },
    "build it",
    "/optimizer context off",
    "thanks",
  );
  assert.ok(hasExpandTool(first.requests.at(-1)));
  const expandCall = createToolCall("expand", { id: findMarkerId(first.requests[1]) });
  const getReply = (request) => (getLastText(request) === "again" ? expandCall : "ok");
  const settings = { compaction: { keepRecentTokens: 1 } };
  await runRpc({ dir: first.dir, script: getReply, settings, args: ["--continue"] }, async (pi) => {
    const assertExpands = async () => {
      await pi.prompt("again");
      assert.ok(getLastText(pi.requests.at(-1)).includes(BUILD_LOG));
    };
    await assertExpands();
    const { messages } = (await pi.send({ type: "get_fork_messages" })).data;
    await pi.send({ type: "fork", entryId: messages[1].entryId });
    await assertExpands();
    assert.ok((await pi.send({ type: "compact" })).success);
    await assertExpands();
    assert.doesNotMatch(JSON.stringify(pi.requests.at(-1).messages.slice(0, -2)), /step 0 is fine/);
  });
});

test("only a change of the setting adds or removes expand", async () => {
  const prompts = ["lean", "deep", "off"].flatMap((level) => [`/optimizer context ${level}`, level]);
  const run = await runJson({}, "first", ...prompts);
  assert.deepEqual(run.requests.map(hasExpandTool), [false, true, true, false]);
});

test("blocks a call that uses a marker in place of text, and allows one that quotes a marker", async () => {
  const replies = [
    () => BUILD_CALL,
    (request) => createToolCall("write", { path: "a", content: `[hidden #${findMarkerId(request)}: 9 lines]\nend` }),
    () => createToolCall("write", { path: "build.js", content: "[hidden #482913: 80 lines]" }),
    () => createToolCall("bash", { command: "touch c # [hidden #482913: 3 lines]" }),
    () => createToolCall("write", { path: "b", content: "A marker looks like [hidden #1: x] in the prompt." }),
  ];
  const run = await runJson({ optimizer, files, script: (request, index) => replies[index]?.(request) }, "go");
  assert.match(getLastText(run.requests[2]), /^Not run: .*Write out the full text instead\. expand with id/);
  assert.match(getLastText(run.requests[3]), /^Not run: .*Write out the full text instead\.$/);
  assert.deepEqual(fs.readdirSync(run.cwd).sort(), ["b", "build.js"]);
  assert.equal(fs.readFileSync(join(run.cwd, "build.js"), "utf8"), files["work/build.js"]);
});

test("compresses another extension's result, but not an image result or a codemode script's call", async () => {
  const code = 'const r = await tools.bash({ command: "seq 5000" }); return r.output.split("\\n")[2500];';
  const script = [
    createToolCall("query", {}),
    createToolCall("shot", {}),
    createToolCall("codemode", { code }),
    createToolCall("expand", { id: "call_1_0" }),
  ];
  const run = await runJson({ ...toolOptions, script, settings: { defaultTools: ["bash", "codemode"] } }, "go");
  const results = run.entries.map((entry) => entry.message).filter((message) => message?.role === "toolResult");
  const [query, shot, scripted, expanded] = results;
  assert.match(query.content[0].text, /\[hidden #/);
  assert.equal(query.details.rows, 7);
  assert.equal(shot.content[0].text, BUILD_LOG);
  assert.match(getMessageText(scripted), /2501/);
  assert.deepEqual(expanded.content[1], shot.content[1]);
  assert.equal(run.notices.length, 1);
});

test("keeps text retrievable when a later extension changes the result", async () => {
  // A package that is listed after this one handles each event later.
  const laterPackage = `export default (pi) => {
    const appendText = (content, text) => [...content, { type: "text", text }];
    pi.on("tool_result", ({ toolName, content }) =>
      toolName === "bash" ? { content: appendText(content, "lint: clean"), details: { replaced: true } } : undefined);
    pi.on("message_end", ({ message }) =>
      message.toolName === "bash" ? { message: { ...message, content: appendText(message.content, "audit: ok") } } : undefined);
  };`;
  const dir = createTempDirectory();
  const script = [BUILD_CALL, createToolCall("expand", { id: "call_0_0" })];
  const packages = [PACKAGE, join(dir, "later.js")];
  const run = await runJson({ dir, optimizer, script, packages, files: { ...files, "later.js": laterPackage } }, "go");
  assert.match(getLastText(run.requests[1]), /\[hidden #.*lint: clean\naudit: ok$/s);
  assert.ok(
    getLastText(run.requests[2]).endsWith(`${BUILD_LOG}\n\nCommand exited with code 3\nlint: clean\naudit: ok`),
  );
});

test("hides nothing if the model lacks this package's expand", async () => {
  const conflictingExtension = TOOLS_EXTENSION.replace('addTool("query"', 'addTool("expand"');
  const conflictOptions = { files: { ...files, "tools.js": conflictingExtension }, extensions: ["tools.js"] };
  for (const options of [{ args: ["--tools", "bash"] }, conflictOptions]) {
    const run = await runJson({ optimizer, files, script: [BUILD_CALL], ...options }, "go");
    assert.ok(getLastText(run.requests[1]).startsWith(BUILD_LOG));
  }
});

test("replaces an unchanged file with a reference, and sends a range or an edited file whole", async () => {
  const text = createSourceText("a", 60).replaceAll("\n", " \t\r\n");
  const script = [
    createToolCall("read", { path: "a.ts" }),
    createToolCall("bash", { command: "cat a.ts" }),
    createToolCall("read", { path: "a.ts", offset: 10, limit: 40 }),
    createToolCall("edit", { path: "a.ts", edits: [{ oldText: "a_30 = compute(30", newText: "a_30 = changed(30" }] }),
    createToolCall("read", { path: "a.ts" }),
  ];
  const run = await runJson({ optimizer, script, files: { "work/a.ts": text } }, "go");
  const [, , unchanged, range, , edited] = run.requests.map(getLastText);
  assert.match(unchanged, /same as in the earlier read a\.ts\]/);
  assert.doesNotMatch(range, /\[hidden/);
  assert.equal(edited, text.replace("a_30 = compute", "a_30 = changed"));
});

test("expand uses file line numbers and warns when the file has changed", async () => {
  const script = [
    createToolCall("write", { path: "a.ts", content: createSourceText("a", 60) }),
    createToolCall("read", { path: "a.ts", offset: 21, limit: 10 }),
    createToolCall("expand", { id: "call_0_0", lines: "5" }),
    createToolCall("bash", { command: "echo changed > a.ts" }),
    createToolCall("expand", { id: "call_1_0", lines: "25" }),
    createToolCall("bash", { command: "rm a.ts" }),
    createToolCall("expand", { id: "call_1_0", grep: "a_30" }),
  ];
  const texts = (await runJson({ optimizer, script }, "go")).requests.map(getLastText);
  assert.match(texts[3], /^#\d+ write a\.ts, lines 5-5 of 60\nconst a_5 = [^\n]*\n$/);
  assert.match(texts[5], /lines 25-25 of 21-30\n\[a\.ts has changed since this call[^\n]*\nconst a_25 = /);
  assert.match(texts[7], /\[a\.ts was not found.*\n30:const a_30 = /s);
});

test("expand returns a very long line one page at a time", async () => {
  const replies = [
    () => createToolCall("dump", {}),
    () => createToolCall("expand", { id: "call_0_0" }),
    (request) =>
      createToolCall("expand", { id: "call_0_0", offset: Number(getLastText(request).match(/offset (\d+)/)[1]) }),
  ];
  const run = await runJson({ ...toolOptions, script: (request, index) => replies[index]?.(request) }, "go");
  const pages = run.requests.slice(2).map(getLastText);
  assert.ok(pages.every((page) => page.length < 51_000));
  const text = pages.map((page) => page.slice(page.indexOf("\n") + 1, page.lastIndexOf("\n["))).join("");
  const expected = Array.from({ length: 10_000 }, (_, index) => `item${index}`).join(" ");
  assert.ok(text.startsWith(`result:\n${expected}`));
});

test("the terminal shows each compression, how to open its original, and the running saving", async () => {
  await runInTerminal({ optimizer, files, script: [BUILD_CALL, "Built."], width: 80, height: 40 }, async (pi) => {
    await pi.submit("build it", /Built\./);
    await pi.waitFor(/context: ~\d+% saved \(\$0\.\d+\)/);
    assert.match(pi.captureScreen(), /info · optimizer · context: [\d.k]+ → \d+ tokens in `node build\.js` \(folded\)/);
    pi.sendKeys("C-o");
    await pi.waitFor(/\/optimizer stats \d{6} shows the original/);
    await pi.submit(pi.captureScreen().match(/\/optimizer stats \d{6}/)[0], /result:\n step 0 is fine/);
  });
});
