import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { formatRetainPrompt, getToolResults, readMemoryFiles, respondWithToolCall } from "../support/memory.ts";
import { PACKAGE, PI, ROOT } from "../support/paths.ts";
import { getMessageText, runInTerminal, runJson, runRpc } from "../support/pi.ts";
import { createTempDirectory } from "../support/sandbox.ts";
import { installRtk } from "../support/tools/rtk.ts";
import { waitUntil } from "../support/wait.ts";
import {
  createAllFeaturesSettings,
  createReadCalls,
  createSourceFiles,
  createToolCall,
  findRewriteIndexes,
} from "../support/work.ts";

const getExtensionPath = (name) => join(ROOT, "tests", "fixtures", "extensions", name);
const injectWriteFault = (FAULT, FAULT_FILE) => ({
  env: { FAULT, FAULT_FILE },
  extensions: [getExtensionPath("write-faults.js")],
});
const readSettingsText = (run) => fs.readFileSync(join(run.agentDir, "ext_settings.json"), "utf8");
const INITIAL_SETTINGS = '{ "other": [1], "caveman": { "level": "lite" } }';
const listWarnings = (run) => run.notices.filter((notice) => notice.warning).map((notice) => notice.summary);
// Root bypasses file permissions unless it drops CAP_DAC_OVERRIDE.
const PI_WITHOUT_DAC_OVERRIDE = [
  ...(process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] : []),
  ...PI,
];
/** Returns options that make a write fail after `bytes`, as a full disk does. */
const limitFileSize = (bytes) => ({
  pi: ["sh", "-c", `ulimit -f ${bytes / 512}; exec "$0" "$@"`, ...PI],
  extensions: [getExtensionPath("write-faults.js")],
});

for (const [fault, corruptModule] of [
  ["missing", (path) => fs.rmSync(path)],
  ["corrupt", (path) => fs.truncateSync(path, 5000)],
])
  test(`with a ${fault} module Pi starts, warns and runs without the package`, async () => {
    const copy = join(createTempDirectory(), "pkg");
    fs.cpSync(PACKAGE, copy, { recursive: true });
    corruptModule(join(copy, "optimizer.wasm"));
    const script = [{ tools: [["bash", { command: "echo ran" }]] }, "Finished."];
    const run = await runInTerminal({ packages: [copy], script, optimizer: INITIAL_SETTINGS }, async (pi) => {
      await pi.waitFor(/could not start its module/);
      await pi.submit("/optimizer status");
      await pi.submit("請執行", /Finished\./);
    });
    assert.deepEqual(run.requests[1].messages.slice(1).map(getMessageText), ["請執行", "", "ran\n"]);
    assert.equal(run.notices.length, 1);
  });

test("a trap in any call passes the input through, adds one warning, and the next call succeeds", async () => {
  const optimizer = createAllFeaturesSettings(await installRtk());
  const tools = [["bash", { command: "ls -la" }]];
  const getReply = ({ messages }) => (messages.at(-1).role === "tool" ? "Listed." : { tools });
  const options = {
    optimizer,
    script: getReply,
    files: { "work/sample.txt": "" },
    extensions: [getExtensionPath("trap.js")],
  };
  await runRpc({ ...options, timeoutMs: 400_000 }, async (pi) => {
    await pi.prompt("warm up");
    for (let callNumber = 1; ; callNumber++) {
      // A background task of the previous prompt may trigger the trap immediately.
      const firstEventIndex = pi.events.length;
      await pi.prompt(`/trap ${callNumber}`);
      await pi.prompt(`prompt ${callNumber}`);
      await pi.prompt("/trap");
      const { messages } = pi.requests.at(-1);
      assert.ok(messages.some((message) => getMessageText(message) === `prompt ${callNumber}`));
      assert.match(getMessageText(messages.at(-1)), /sample\.txt/, `call ${callNumber}`);
      if (fs.readFileSync(join(pi.cwd, "trapped.txt"), "utf8") === "false") return assert.ok(callNumber > 3);

      await pi.prompt("and after it");
      assert.match(getMessageText(pi.requests.at(-1).messages[0]), /Reply style/);
      const warnings = pi.events.slice(firstEventIndex).filter((event) => event.entry?.data?.warning);
      const summaries = warnings.map((event) => event.entry.data.summary);
      assert.deepEqual(
        summaries,
        ["internal error, so Pi continued without the optimizer: unreachable"],
        `call ${callNumber}`,
      );
    }
  });
});

test("a save fails on a full disk and preserves the file", async () => {
  const optimizer = INITIAL_SETTINGS.replace("[1]", JSON.stringify("x".repeat(200_000)));
  const run = await runJson({ optimizer, ...limitFileSize(51_200) }, "/optimizer caveman ultra", "hello");
  assert.match(run.notices[0].summary, /^caveman was not saved: EFBIG: file too large, writing .*ext_settings\.json$/);
  assert.equal(run.notices[1].summary, "prompt: caveman lite");
  assert.equal(readSettingsText(run), optimizer);
  assert.deepEqual(
    fs.readdirSync(run.agentDir).filter((name) => name.startsWith("ext_")),
    ["ext_settings.json"],
  );
});

test("a save fails immediately in a read-only agent directory, and doctor reports the cause", async () => {
  const run = await runRpc({ optimizer: INITIAL_SETTINGS, pi: PI_WITHOUT_DAC_OVERRIDE }, async (pi) => {
    await pi.send({ type: "get_state" });
    fs.chmodSync(pi.agentDir, 0o500);
    await pi.prompt("/optimizer caveman ultra");
    await pi.prompt("/optimizer doctor");
    fs.chmodSync(pi.agentDir, 0o700);
  });
  assert.match(run.notices[0].summary, /^caveman was not saved: EACCES/);
  assert.match(run.notices[1].details.report.join("\n"), /settings cannot be saved: EACCES.*\n +Fix: make .* writable/);
  assert.equal(readSettingsText(run), INITIAL_SETTINGS);
});

for (const FAULT of ["kill halfway", "kill before the rename"])
  test(`a ${FAULT} loses no setting, and the next save works`, async () => {
    const killed = await runJson(
      { optimizer: INITIAL_SETTINGS, ...injectWriteFault(FAULT, "ext_settings") },
      "/optimizer t2s off",
    );
    assert.equal(killed.code, null);
    assert.equal(readSettingsText(killed), INITIAL_SETTINGS);
    const nearlyStale = new Date(Date.now() - 7000);
    fs.utimesSync(join(killed.agentDir, "ext_settings.json.lock"), nearlyStale, nearlyStale);
    const next = await runJson({ dir: killed.dir }, "/optimizer caveman full");
    assert.equal(readSettingsText(next), INITIAL_SETTINGS.replace("lite", "full"));
  });

test("a rename that fails while the file is open, as on Windows, is retried", async () => {
  const run = await runJson(
    { optimizer: INITIAL_SETTINGS, ...injectWriteFault("file is open", "ext_settings") },
    "/optimizer caveman full",
  );
  assert.equal(readSettingsText(run), INITIAL_SETTINGS.replace("lite", "full"));
});

test("a trap during a batch neither reverts nor repeats it", async () => {
  let replies = [];
  const getReply = ({ tools }) => (tools ? replies.shift() : '{"facts":[]}');
  const optimizer = createAllFeaturesSettings(await installRtk());
  const options = {
    optimizer,
    script: getReply,
    files: createSourceFiles(40),
    extensions: [getExtensionPath("trap.js")],
    timeoutMs: 400_000,
  };
  await runRpc(options, async (pi) => {
    for (let callNumber = 1; callNumber <= 9; callNumber++) {
      await pi.send({ type: "new_session" });
      const firstEventIndex = pi.events.length;
      const firstRequestIndex = pi.requests.length;
      await pi.prompt(`/trap-in-batch ${callNumber}`);
      replies = [...createReadCalls(0, 40), createToolCall("expand", { grep: "f1_77 " })];
      await pi.prompt("read them all");
      const requests = pi.requests.slice(firstRequestIndex).filter(({ tools }) => tools);
      const notices = pi.events.slice(firstEventIndex).flatMap((event) => event.entry?.data ?? []);
      assert.equal(listWarnings({ notices }).length, 1, `call ${callNumber}`);
      const rewrites = findRewriteIndexes(requests.map(({ tools, messages }) => [tools, ...messages]));
      assert.equal(rewrites.length, notices.filter((notice) => notice.details?.retired).length, `call ${callNumber}`);
      assert.match(getMessageText(requests.at(-1).messages.at(-1)), /77:const f1_77 = compute/);
    }
  });
});

test("a trap during a write holds the lock until the write completes", async () => {
  const stalled = injectWriteFault("stall until go.txt", "ext_settings");
  const extensions = [...stalled.extensions, getExtensionPath("trap.js")];
  const run = await runRpc({ ...stalled, optimizer: INITIAL_SETTINGS, extensions }, async (pi) => {
    const lock = join(pi.agentDir, "ext_settings.json.lock");
    const saving = pi.prompt("/optimizer caveman full");
    await waitUntil(() => fs.readdirSync(pi.agentDir).some((name) => name.endsWith(".tmp")));
    await pi.prompt("/trap 1");
    await pi.prompt("/optimizer status");
    await saving;
    const wasLocked = fs.existsSync(lock);
    fs.writeFileSync(join(pi.cwd, "go.txt"), "");
    assert.ok(wasLocked);
    await pi.prompt("/optimizer t2s off");
  });
  assert.deepEqual(JSON.parse(readSettingsText(run)), { other: [1], caveman: { level: "full" }, t2s: { mode: "off" } });
});

test("a host that throws while the session starts does not hang the first prompt", async () => {
  const throwsOnce = `export default (pi) => pi.on("session_start", (_, { sessionManager }) => {
    sessionManager.getSessionDir = () => { delete sessionManager.getSessionDir; throw new Error("not now"); };
  });`;
  const run = await runJson(
    { optimizer: INITIAL_SETTINGS, files: { "x.js": throwsOnce }, extensions: ["x.js"] },
    "hello",
  );
  assert.deepEqual(listWarnings(run), ["internal error, so Pi continued without the optimizer: not now"]);
  assert.match(getMessageText(run.requests[0].messages[0]), /<pi-optimizer>/);
});

test("an append on a full disk leaves no partial UTF-8 sequence", async () => {
  const optimizer = { memory: { backend: "local", dailyCalls: 0 } };
  const { dir, agentDir } = await runJson(
    { optimizer, script: respondWithToolCall },
    formatRetainPrompt("The port is 4417"),
  );
  const [listPath] = fs.globSync(join(agentDir, "memories", "*", "folders.txt"));
  const sessions = join(dir, "會話");
  const freeBytes = Buffer.byteLength(`\n1 sessions ${dir}/`) + 1;
  fs.writeFileSync(listPath, fs.readFileSync(listPath, "utf8").padEnd(512_000 - freeBytes, "\n"));
  const full = await runJson({ dir, args: ["--session-dir", sessions], ...limitFileSize(512_000) }, "hello");
  assert.match(listWarnings(full).join(), /EFBIG.*folders\.txt/);
  assert.equal(fs.statSync(listPath).size, 512_000 - freeBytes);
  assert.deepEqual(listWarnings(await runJson({ dir }, "hello")), []);
});

test("with every feature on, each failed write to a read-only directory names its path, and the session continues", async () => {
  const getReply = (request) =>
    getMessageText(request.messages.at(-1)) === "list"
      ? createToolCall("bash", { command: "ls -la" })
      : respondWithToolCall(request);
  const optimizer = createAllFeaturesSettings(await installRtk());
  const { dir, agentDir, cwd } = await runJson({ optimizer, script: getReply }, formatRetainPrompt("The port is 4417"));
  const directories = [cwd, join(agentDir, "pi-optimizer"), ...fs.globSync(join(agentDir, "memories", "*/"))];
  fs.mkdirSync(directories[1], { recursive: true });
  for (const directory of directories) fs.chmodSync(directory, 0o500);
  const prompts = [
    "/todo append survey",
    "/todo export",
    "/optimizer report",
    "again",
    "list",
    formatRetainPrompt("Ship on Fridays"),
  ];
  const run = await runJson({ dir, script: getReply, pi: PI_WITHOUT_DAC_OVERRIDE }, ...prompts);
  for (const directory of directories) fs.chmodSync(directory, 0o700);
  const warnings = listWarnings(run).join("\n");
  for (const name of [/writing .*TODO\.md$/m, /report could not be written/, /rtk-rewrites\.json cannot be written/])
    assert.match(warnings, name);
  assert.doesNotMatch(warnings, /\.tmp|internal error/);
  assert.match(getToolResults(run.requests).at(-1), /EACCES/);
  assert.match(readMemoryFiles(dir, "*.md"), /4417/);
  assert.equal(run.code, 0);
});

test("a replaced file keeps its mode and owner, and a read-only file is not replaced", async () => {
  const { dir, agentDir } = await runJson({ optimizer: INITIAL_SETTINGS }, "/optimizer status");
  const file = join(agentDir, "ext_settings.json");
  fs.chmodSync(file, 0o444);
  const refused = await runJson({ dir, pi: PI_WITHOUT_DAC_OVERRIDE }, "/optimizer caveman full");
  assert.deepEqual(listWarnings(refused), [`caveman was not saved: EACCES: permission denied, writing ${file}`]);
  fs.chmodSync(file, 0o666);
  const owner = process.getuid() || 1234;
  fs.chownSync(file, owner, process.getgid());
  assert.equal(
    readSettingsText(await runJson({ dir }, "/optimizer caveman full")),
    INITIAL_SETTINGS.replace("lite", "full"),
  );
  assert.deepEqual([fs.statSync(file).mode & 0o777, fs.statSync(file).uid], [0o666, owner]);
});

test("a file with a name of the maximum length can be written", async () => {
  const name = `${"計".repeat(84)}.md`;
  const run = await runJson({ optimizer: { todo: { enabled: true } } }, "/todo append survey", `/todo export ${name}`);
  assert.match(fs.readFileSync(join(run.cwd, name), "utf8"), /survey/);
});

test("agent directories that link to one missing settings file keep their links and share its lock", async () => {
  const shared = join(createTempDirectory(), "我的 設定");
  const dirs = ["work", "home"].map((profile) => {
    const dir = createTempDirectory();
    fs.mkdirSync(join(shared, profile), { recursive: true });
    fs.symlinkSync(join(shared, profile), join(dir, "agent"));
    fs.symlinkSync("../shared.json", join(shared, profile, "ext_settings.json"));
    return dir;
  });
  await runRpc({ dir: dirs[0], ...injectWriteFault("stall until go.txt", "shared.json") }, async (pi) => {
    const first = pi.prompt("/optimizer caveman full");
    await waitUntil(() => fs.readdirSync(shared).some((name) => name.endsWith(".tmp")));
    const wasLocked = fs.existsSync(join(shared, "shared.json.lock"));
    fs.writeFileSync(join(pi.cwd, "go.txt"), "");
    await Promise.all([first, runJson({ dir: dirs[1] }, "/optimizer t2s off")]);
    assert.ok(wasLocked);
  });
  const saved = JSON.parse(fs.readFileSync(join(shared, "shared.json"), "utf8"));
  assert.deepEqual(saved, { caveman: { level: "full" }, t2s: { mode: "off" } });
  for (const dir of dirs) assert.ok(fs.lstatSync(join(dir, "agent", "ext_settings.json")).isSymbolicLink());
});

test("of two copies of the package the first runs, in every session, and one warning names both", async () => {
  const copy = join(createTempDirectory(), "pkg");
  fs.cpSync(PACKAGE, copy, { recursive: true });
  const optimizer = { caveman: { level: "lite" }, todo: { enabled: true } };
  const run = await runRpc({ optimizer, packages: [PACKAGE, copy] }, async (pi) => {
    await pi.prompt("/optimizer caveman off");
    await pi.prompt("hello");
    await pi.send({ type: "new_session" });
    await pi.prompt("/optimizer caveman micro");
    await pi.prompt("hello");
  });
  const warning = `pi-optimizer is loaded twice: the copy in ${PACKAGE} runs, and the one in ${copy} is idle`;
  assert.deepEqual(listWarnings(run), [warning, warning]);
  assert.doesNotMatch(getMessageText(run.requests[0].messages[0]), /<pi-optimizer>/);
  assert.match(getMessageText(run.requests[1].messages[0]), /Chat tersely/);
});
