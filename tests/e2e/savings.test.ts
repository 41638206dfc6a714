import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createSampleSession } from "../harness/sample.ts";
import { runInTerminal, runJson, runRpc } from "../support/pi.ts";
import { type Json, parseJsonLines } from "../support/sandbox.ts";
import type { Reply } from "../support/wire-formats.ts";

const SAMPLE_SESSION = createSampleSession();
const OTHER_PROJECT_SESSION = createSampleSession({ moduleCount: 1, startTime: "2026-04-01T09:00:00.000Z" });

const sumValues = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const sumRecordedCost = (entries: Json[]): number =>
  sumValues(entries.map(({ message }) => message?.usage?.cost.total ?? 0));

function assertApproximatelyEqual(actual: number, expected: number, relativeTolerance = 1e-9): void {
  assert.ok(Math.abs(actual / expected - 1) <= relativeTolerance, `expected ${expected}, found ${actual}`);
}

test("in JSON mode, the figures are in the notice's details and no request is sent", async () => {
  const files = {
    "sessions/a.jsonl": SAMPLE_SESSION,
    "agent/sessions/--other--/b.jsonl": OTHER_PROJECT_SESSION,
    "agent/sessions/--other--/c.jsonl": '{"name":"billing"}',
    "agent/sessions/--other--/d.jsonl": "",
  };
  const { notices, requests, dir } = await runJson({ files }, "/optimizer savings", "/optimizer savings all");
  assert.deepEqual(requests, []);
  assert.deepEqual(
    notices.map(({ summary }) => summary),
    ["savings in this project: 1 session, 72 requests", "savings in all projects: 2 sessions, 81 requests"],
  );
  const { savings, report } = notices[0].details;
  const { recorded, off, lean, deep } = savings.bill.usd;
  assertApproximatelyEqual(recorded, sumRecordedCost(parseJsonLines(SAMPLE_SESSION)));
  assertApproximatelyEqual(off, recorded);
  assert.ok(deep < lean && deep < off);
  assertApproximatelyEqual(sumValues(savings.kinds.map(({ cost }: Json) => cost.deep)), deep, 0.002);
  assert.match(report.join("\n"), /File reads +\d+\.\d% +\$\d\.\d\d\n.*engine: nothing.*\): \/optimizer context deep/s);
  const otherDirectory = join(dir, "agent/sessions/--other--");
  assert.deepEqual(notices[1].details.skippedFiles, [
    `${otherDirectory}/c.jsonl cannot be read as a Pi session: the first line is not a Pi session header`,
    `${otherDirectory}/d.jsonl cannot be read as a Pi session: the file is empty`,
  ]);
});

test("a byte order mark and CRLF line endings do not change the figures", async () => {
  const text = SAMPLE_SESSION.replaceAll("in minor units", "計算".repeat(60));
  const files = { "work/plain.jsonl": text, "work/my session.txt": `\ufeff${text.replaceAll("\n", "\r\n")}\r\n` };
  const { notices } = await runJson({ files }, "/optimizer savings plain.jsonl", '/optimizer savings "my session.txt"');
  assert.deepEqual(notices[1].details.savings, notices[0].details.savings);
});

test("without recorded costs, prices come from Pi's catalog or amounts are omitted", async () => {
  const unlisted = SAMPLE_SESSION.replace(/,"cost":\{[^}]*\}/g, "");
  const listed = unlisted.replaceAll('"provider":"sample","model":"sample-large"', '"provider":"mock","model":"m"');
  const files = { "work/unlisted.jsonl": unlisted, "work/listed.jsonl": listed };
  const { notices } = await runJson({ files }, "/optimizer savings unlisted.jsonl", "/optimizer savings listed.jsonl");
  assert.match(notices[0].details.report.join("\n"), /^[^$]*deep would save an estimated \d+\.\d%\n[^$]*$/);
  assertApproximatelyEqual(
    notices[1].details.savings.bill.usd.recorded,
    sumRecordedCost(parseJsonLines(SAMPLE_SESSION)),
  );
});

test("invalid input and a foreign output file produce a message", async () => {
  const expectedMessages = {
    savings: /no saved requests yet/,
    "savings nowhere": /nowhere does not exist/,
    "savings notes.html": /is not a JSON object/,
    "report notes.html": /is not a savings report/,
  };
  const commands = Object.keys(expectedMessages).map((command) => `/optimizer ${command}`);
  const { notices, cwd } = await runJson({ files: { "work/notes.html": "mine" } }, ...commands);
  assert.equal(notices.length, commands.length);
  for (const [index, pattern] of Object.values(expectedMessages).entries())
    assert.match(notices[index].summary, pattern);
  assert.equal(readFileSync(join(cwd, "notes.html"), "utf8"), "mine");
});

test("the default report is outside the working directory and replaces an earlier one", async () => {
  const files = { "sessions/a.jsonl": SAMPLE_SESSION, "other.jsonl": OTHER_PROJECT_SESSION };
  const { notices, cwd, dir } = await runJson({ files }, "/optimizer report", "/optimizer report ../other.jsonl");
  assert.equal(notices[1].summary, "savings report of 1 session written");
  assert.equal(notices[1].details.path, join(dir, "agent/pi-optimizer/pi-optimizer-report.html"));
  assert.match(readFileSync(notices[1].details.path, "utf8"), /"bill":\{"requests":9,/);
  assert.deepEqual(readdirSync(cwd), []);
});

test("in the terminal, the figures of all projects are displayed but not saved", async () => {
  const files = { "sessions/a.jsonl": SAMPLE_SESSION, "agent/sessions/--other--/b.jsonl": OTHER_PROJECT_SESSION };
  const { entries } = await runInTerminal({ files, script: [{ text: "Ready." }] }, async (pi) => {
    await pi.submit("Hello.", /Ready\./);
    await pi.submit("/optimizer savings all", /deep would save/);
    await pi.submit("/optimizer report", /\d {2}b\.jsonl/);
  });
  const savedText = JSON.stringify(entries);
  assert.match(savedText, /"savingsOf":"all"/);
  assert.doesNotMatch(savedText, /Spent|"bill"|--other--/);
});

test("a narrow terminal omits the bars and keeps the columns aligned", async () => {
  await runInTerminal({ files: { "sessions/a.jsonl": SAMPLE_SESSION }, width: 80 }, async (pi) => {
    await pi.submit("/optimizer savings", /File reads +\S+% +\S+ +█+/);
    pi.runTmux("resize-window", "-x", "44", "-y", "70");
    await pi.waitFor(/File reads +\S+% +\S+\n +\w/);
  });
});

test("a long replay displays progress, accepts keys, and stops on Escape", async () => {
  const files = { "work/long.jsonl": createSampleSession({ moduleCount: 1000 }), "sessions/a.jsonl": SAMPLE_SESSION };
  const { screen } = await runInTerminal({ files }, async (pi) => {
    await pi.submit("/optimizer savings long.jsonl", /Replaying 1 session file: \d+% \(Esc to cancel\)/);
    pi.type("hello");
    await pi.waitFor(/Replaying.*hello/s);
    await pi.pressEscape();
    await pi.waitFor(/savings cancelled/);
    pi.sendKeys("C-u");
    await pi.submit("/optimizer savings", /deep would save/);
  });
  assert.doesNotMatch(screen, /Replaying/);
});

test("in RPC mode, a command cancels the replay", async () => {
  const { notices } = await runRpc({}, async (pi) => {
    writeFileSync(join(pi.cwd, "long.jsonl"), createSampleSession({ moduleCount: 1000 }));
    const replay = pi.prompt("/optimizer savings long.jsonl");
    await pi.waitFor((event) => event.widgetLines?.[0].startsWith("Replaying"));
    await pi.prompt("/optimizer savings cancel");
    await replay;
  });
  assert.deepEqual(notices, [{ summary: "savings cancelled" }]);
});

/** Runs five reads and 45 commands at `level` against a prefix cache, and then replays that session. */
async function runAndReplay(level: string): Promise<{ recordedCost: number; details: Json }> {
  const generateSource = (name: string): string =>
    Array.from({ length: 300 }, (_, line) => `export const ${name}${line} = load(${line});\n`).join("");
  const names = ["alpha", "beta", "gamma", "delta"];
  const replies: Reply[] = [
    ...[...names, "delta"].map((name): Reply => ({ tools: [["read", { path: `${name}.ts` }]] })),
    ...Array.from({ length: 45 }, (_, step): Reply => ({ tools: [["bash", { command: `echo step ${step}` }]] })),
  ];
  let previousText = "";
  const getReply = (request: Json, requestIndex: number): Reply => {
    const text = JSON.stringify([request.tools, request.messages]);
    let commonLength = 0;
    while (commonLength < previousText.length && text[commonLength] === previousText[commonLength]) commonLength++;
    previousText = text;
    const cacheRead = Math.floor(commonLength / 4);
    const tokenUsage = {
      input: Math.ceil(text.length / 4) - cacheRead,
      cacheRead,
      cacheWrite: 0,
      output: 20,
      reasoning: 0,
    };
    return { ...(replies[requestIndex] ?? { text: "Done." }), tokenUsage };
  };
  const files = Object.fromEntries(names.map((name) => [`work/${name}.ts`, generateSource(name)]));
  const options = { files, script: getReply, optimizer: { context: { level } } };
  const { notices, entries } = await runJson(options, "Read these.", "/optimizer savings");
  return { recordedCost: sumRecordedCost(entries), details: notices.at(-1).details };
}

test("replay predicts the cost of a live run at deep, and recovers the cost of a run without the engine", async () => {
  const off = await runAndReplay("off");
  const deep = await runAndReplay("deep");
  assert.ok(deep.recordedCost < off.recordedCost * 0.8);
  assertApproximatelyEqual(off.details.savings.bill.usd.deep, deep.recordedCost, 0.05);
  assertApproximatelyEqual(deep.details.savings.bill.usd.off, off.recordedCost, 0.05);
  assertApproximatelyEqual(deep.details.savings.bill.usd.recorded, deep.recordedCost);
  assert.match(deep.details.report.join("\n"), /Already saved by the context engine: an estimated \d\d.*deep is on/s);
});
