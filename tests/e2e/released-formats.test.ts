// Files that the released package wrote (tests/fixtures/released/) are read completely by the package under test.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Reply, Request } from "../support/model.ts";
import { getMessageText, type PiOptions, type PiRun, runJson } from "../support/pi.ts";
import {
  FIXED_CWD_COMMAND,
  initializeRepository,
  loadFixture,
  readFiles,
  startHindsightStub,
} from "../support/released-fixtures.ts";
import { createTempDirectory, type Json, parseJsonLines } from "../support/sandbox.ts";
import { installRtk } from "../support/tools/rtk.ts";

const MARKER = /\[hidden #(\d+)/g;

function readSingleFile(directory: string, pattern: string): { path: string; content: string } {
  const [file, ...otherFiles] = Object.entries(readFiles(directory, pattern));
  assert.ok(file && otherFiles.length === 0, `expected one file that matches ${pattern}`);
  return { path: join(directory, file[0]), content: file[1] };
}

function listWarnings({ notices }: PiRun): string[] {
  return notices.filter((notice) => notice.warning).map((notice) => notice.summary);
}

function formatNotices({ notices }: PiRun): string {
  return notices.flatMap((notice) => [notice.summary, ...(notice.details?.report ?? [])]).join("\n");
}

function formatRequest(request: Request | undefined): string {
  return (request?.messages ?? []).map(getMessageText).join("\n");
}

/** Returns the options that resume the released session, and its entries. */
function loadSession(optimizer: object): { options: PiOptions; entries: Json[] } {
  const dir = loadFixture("session");
  const { path, content } = readSingleFile(dir, "sessions/*");
  return { options: { dir, optimizer, args: ["--session", path] }, entries: parseJsonLines(content) };
}

/** Returns the complete text of the message `entry`: a tool's original output, or the content of a written file. */
function getOriginalText({ message }: Json): string {
  if (message.role === "assistant") return message.content[0].arguments.content;
  return message.details?.optimizer?.original ?? getMessageText(message);
}

/** Maps the id of each marker in `entries` to the text that it replaces. */
function mapMarkersToOriginals(entries: Json[]): Map<string, string[]> {
  const originals = new Map<string, string[]>();
  for (const entry of entries) {
    const content = JSON.stringify(entry.replacement ?? entry.message?.content ?? "");
    const source = entry.targetId ? entries.find(({ id }) => id === entry.targetId) : entry;
    for (const [, id = ""] of content.matchAll(MARKER)) originals.getOrInsert(id, []).push(getOriginalText(source));
  }
  return originals;
}

for (const level of ["deep", "off"]) {
  test(`every fold, reference and stub of a session expands exactly, with the context level ${level}`, async () => {
    const { options, entries } = loadSession({ context: { level } });
    const originals = mapMarkersToOriginals(entries);
    assert.ok(originals.size > 25);
    const expandAll: Reply = { tools: [...originals.keys()].map((id) => ["expand", { id }, `expand_${id}`]) };
    const run = await runJson({ ...options, script: [expandAll] }, "Show everything.");

    for (const [id, texts] of originals) {
      const result = run.entries.find((entry) => entry.message?.toolCallId === `expand_${id}`);
      for (const text of texts) assert.ok(getMessageText(result.message).includes(text), `marker ${id} is incomplete`);
    }
    assert.deepEqual(listWarnings(run), []);
  });
}

test("a resumed session keeps its summary, its stubs and its todo list", async () => {
  // At `deep`, the cold cache would cause a batch that replaces the stubs with a digest.
  const { options, entries } = loadSession({ context: { level: "lean" }, todo: { enabled: true, remindersMax: 0 } });
  const run = await runJson(options, "Continue.", "/todo");

  const sentText = formatRequest(run.requests[0]);
  assert.match(sentText, /A summary\./);
  const editsAfterCompaction = entries
    .slice(entries.findIndex(({ type }) => type === "compaction"))
    .filter(({ type }) => type === "context_edit");
  assert.ok(editsAfterCompaction.length > 0);
  for (const { replacement } of editsAfterCompaction) assert.ok(sentText.includes(getMessageText(replacement)));
  assert.match(formatNotices(run), /✓ Parse\n.*▸ Check\n.*! Emit \(no backend\)/);
  assert.deepEqual(listWarnings(run), []);
});

test("the savings replay reads every request of a session, and a report replaces a released one", async () => {
  const { options, entries } = loadSession({});
  const report = readSingleFile(loadFixture("report"), "work/*.html");
  const run = await runJson(options, "/optimizer savings", `/optimizer report ${report.path}`);

  const requestCount = entries.filter((entry) => entry.message?.role === "assistant").length;
  assert.match(formatNotices(run), new RegExp(`1 session, ${requestCount} requests`));
  assert.deepEqual(listWarnings(run), []);
  assert.notEqual(fs.readFileSync(report.path, "utf8"), report.content);
  assert.match(fs.readFileSync(report.path, "utf8"), /id="figures"/);
});

test("local memory recalls its facts, and a forgotten fact stays forgotten", async () => {
  const dir = loadFixture("local-memory");
  const originalLedger = readSingleFile(dir, "agent/memories/*/ledger.txt").content;
  const facts = [
    "Releases are signed on Fridays by the deploying engineer",
    "The deploy engineers sign a release on Friday",
    "The queue is RabbitMQ",
  ];
  const retainCalls: Reply[] = facts.map((content) => ({ tools: [["retain", { items: [{ content }] }]] }));
  const options = { dir, pi: FIXED_CWD_COMMAND, optimizer: { memory: { backend: "local" } }, script: retainCalls };
  const run = await runJson(options, "/memory sync", "Take notes.", "/memory search 资料库");

  assert.ok(run.requests[0]?.tools, "the summarized session must not be summarized again");
  const sentText = formatRequest(run.requests[0]);
  for (const fact of ["port 6543", "資料庫每天備份", "installed with pnpm"]) assert.ok(sentText.includes(fact), fact);
  assert.match(formatNotices(run).split("\n").at(-1) ?? "", /資料庫每天備份/);

  const storedFacts = Object.values(readFiles(dir, "agent/memories/**/*.md")).join("\n");
  assert.match(storedFacts, /RabbitMQ/);
  assert.doesNotMatch(storedFacts, /Friday/);
  // A fact whose id changed would be recorded as forgotten by the user and seen again.
  const ledger = readSingleFile(dir, "agent/memories/*/ledger.txt").content;
  assert.ok(ledger.startsWith(originalLedger));
  assert.deepEqual(ledger.slice(originalLedger.length).match(/written|seen|replaced|forgotten/g), ["written"]);
});

test("a Hindsight outbox is delivered with its operation id, and then deleted", async () => {
  using stub = await startHindsightStub(200);
  const dir = loadFixture("outbox");
  const [batch] = JSON.parse(readSingleFile(dir, "agent/memories/**/*.json").content).batches;
  await runJson({ ...stub.options, dir, pi: FIXED_CWD_COMMAND }, "/memory sync");

  const [first, second, ...otherRequests] = stub.retainRequests;
  assert.equal(first?.path, "/v1/default/banks/pi/memories");
  assert.equal(first?.body.operation_id, batch.operation);
  assert.deepEqual(first?.body.items, batch.items);
  assert.match(second?.body.items[0].content, /^\[user\] Fourth turn/);
  assert.equal(second?.body.items[0].document_id, batch.items[0].document_id);
  assert.deepEqual(otherRequests, []);
  assert.deepEqual(readFiles(dir, "agent/memories/*/outbox/**/*.json"), {});
});

test("a repository keeps the Hindsight tag under which its memories are stored", async () => {
  using stub = await startHindsightStub(200);
  const dir = createTempDirectory();
  initializeRepository(dir);
  await runJson({ ...stub.options, dir }, "One turn", "/memory sync");
  assert.deepEqual(stub.retainRequests[0]?.body.items[0].tags, ["project:shop-b10842e0"]);
});

test("a cached RTK decision rewrites its command without a call to `rtk rewrite`", async () => {
  const dir = loadFixture("rtk-cache");
  initializeRepository(dir);
  const path = join(dir, "rtk");
  fs.writeFileSync(path, `#!/bin/sh\necho "$*" >>"$0.log"\nexec "${await installRtk("1.1.0")}" "$@"\n`, {
    mode: 0o755,
  });
  const script: Reply[] = [{ tools: [["bash", { command: "git status" }]] }];
  await runJson({ dir, optimizer: { rtk: { enabled: true, path } }, script }, "Show the status.");

  const invocations = fs.readFileSync(`${path}.log`, "utf8").trim().split("\n");
  assert.ok(invocations.includes("git status"));
  assert.doesNotMatch(invocations.join("\n"), /^rewrite/m);
});

test("every saved setting is accepted, and a change rewrites no other byte", async () => {
  const dir = loadFixture("settings");
  const { path, content } = readSingleFile(dir, "agent/ext_settings.json");
  const run = await runJson({ dir }, "這個函式", "/optimizer status", "/optimizer ponytail full");

  assert.deepEqual(listWarnings(run), []);
  const [request] = run.requests;
  const toolNames = request?.tools?.map((tool) => tool.function.name);
  for (const name of ["expand", "todo", "retain"]) assert.ok(toolNames?.includes(name), name);
  assert.match(formatRequest(request), /這個函式/);
  assert.match(formatNotices(run), /caveman micro.*ponytail lite/);
  assert.equal(fs.readFileSync(path, "utf8"), content.replace('"lite"', '"full"'));
});
