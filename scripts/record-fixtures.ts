// node scripts/run.mjs record-fixtures: rewrites tests/fixtures/released/ by running the package in a real Pi.
// PI_OPTIMIZER_PKG must name the pkg/ directory of the release.
import { realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Reply } from "../tests/support/model.ts";
import { PI_DIR } from "../tests/support/paths.ts";
import { runJson, runRpc } from "../tests/support/pi.ts";
import {
  FIXED_CWD_COMMAND,
  FIXTURES_DIRECTORY,
  initializeRepository,
  readFiles,
  SANDBOX_PLACEHOLDER,
  startHindsightStub,
} from "../tests/support/released-fixtures.ts";
import { createTempDirectory, writeFiles } from "../tests/support/sandbox.ts";
import { installRtk } from "../tests/support/tools/rtk.ts";
import { waitUntil } from "../tests/support/wait.ts";

const SOURCE_FILE_COUNT = 20;
const BUILD_SCRIPT = `for (let step = 0; step < 700; step++) {
  console.log(step === 350 ? "ERROR disk full" : "\\x1b[32mstep\\x1b[0m " + step + " is fine");
}`;

/** Saves the files under `sandboxDirectory` that match `pattern` as the fixture `name`, without this machine's paths. */
function saveFixture(name: string, sandboxDirectory: string, pattern: string): void {
  const directory = join(FIXTURES_DIRECTORY, name);
  rmSync(directory, { recursive: true, force: true });
  for (const [path, content] of Object.entries(readFiles(sandboxDirectory, pattern))) {
    const portableContent = content
      .replaceAll(sandboxDirectory, SANDBOX_PLACEHOLDER)
      .replaceAll(realpathSync(PI_DIR), "/opt/pi");
    writeFiles(directory, { [path]: portableContent });
  }
}

function createCall(name: string, args: object): Reply {
  return { tools: [[name, args]] };
}

function generateSource(name: string): string {
  return Array.from({ length: 120 }, (_, line) => `const ${name}_${line} = compute(${line}, "${name}");\n`).join("");
}

/** Records a session with folds, references and stubs before and after a compaction, and the report of it. */
async function recordSession(): Promise<void> {
  const names = Array.from({ length: SOURCE_FILE_COUNT }, (_, index) => `f${index}`);
  const reads = names.map((name) => createCall("read", { path: `${name}.ts` }));
  const build = createCall("bash", { command: "node build.js" });
  const write = createCall("write", { path: "new.ts", content: generateSource("written") });
  let replies: Reply[] = [];
  const options = {
    optimizer: { context: { level: "deep" }, todo: { enabled: true, remindersMax: 0 }, caveman: { level: "lite" } },
    settings: { compaction: { keepRecentTokens: 1 } },
    files: {
      ...Object.fromEntries(names.map((name) => [`work/${name}.ts`, generateSource(name)])),
      "work/build.js": BUILD_SCRIPT,
    },
  };
  const { dir } = await runRpc(
    { ...options, script: (request) => (request.tools?.length ? replies.shift() : "A summary.") },
    async (pi) => {
      const plan = createCall("todo", { op: "init", items: ["Parse", "Check", "Emit"] });
      replies = [plan, build, write, createCall("bash", { command: "cat f0.ts" }), ...reads];
      await pi.prompt("Check this project.");
      await pi.send({ type: "compact" });
      const finish = createCall("todo", { op: "done", task: "Parse" });
      const rebuild = createCall("bash", { command: "node build.js --again" });
      replies = [finish, ...reads, createCall("bash", { command: "cat f19.ts" }), rebuild];
      await pi.prompt("Check it again.");
      await pi.prompt("/todo block Emit: no backend");
      await pi.prompt("/optimizer savings");
      await pi.prompt("/optimizer report report.html");
    },
  );
  saveFixture("session", dir, "sessions/*");
  saveFixture("report", dir, "work/report.html");
}

async function recordLocalMemory(): Promise<void> {
  const facts = [
    "Staging listens on port 6543",
    "Releases are signed on Fridays by the deploying engineer",
    "資料庫每天備份",
  ];
  const options = { dir: createTempDirectory(), pi: FIXED_CWD_COMMAND, optimizer: { memory: { backend: "local" } } };
  const retain = createCall("retain", { items: facts.map((content) => ({ content })) });
  await runJson({ ...options, script: [retain], args: ["--no-session"] }, "Remember our conventions.");
  await runJson(options, "We install packages with pnpm, never with yarn.");
  const script = [JSON.stringify({ facts: ["Packages are installed with pnpm"] }), '{"drop": []}'];
  await runJson({ ...options, script, args: ["--no-session"] }, "/memory sync", "/memory forget releases signed");
  saveFixture("local-memory", options.dir, "{agent/memories,sessions}/**");
}

/** Records an outbox with one undelivered batch and one turn that is not in a batch yet, as a crash leaves it. */
async function recordOutbox(): Promise<void> {
  using stub = await startHindsightStub(503);
  const { dir } = await runRpc({ ...stub.options, pi: FIXED_CWD_COMMAND }, async (pi) => {
    for (const prompt of ["First turn", "Second turn", "Third turn"]) await pi.prompt(prompt);
    await waitUntil(() => stub.retainRequests.length > 0);
    await pi.prompt("Fourth turn");
    await waitUntil(() => Object.values(readFiles(pi.dir, "agent/memories/**/*.json")).join().includes("Fourth turn"));
    process.kill(pi.pid, "SIGKILL");
  });
  saveFixture("outbox", dir, "agent/memories/**/*.json");
}

async function recordRtkCache(): Promise<void> {
  const dir = createTempDirectory();
  initializeRepository(dir);
  const optimizer = { rtk: { enabled: true, path: await installRtk("1.1.0") } };
  await runJson({ dir, optimizer, script: [createCall("bash", { command: "git status" })] }, "Show the status.");
  saveFixture("rtk-cache", dir, "agent/pi-optimizer/*.json");
}

async function recordSettings(): Promise<void> {
  const changes = [
    "context deep",
    "t2s off",
    "caveman micro",
    "ponytail lite",
    "rtk-scope wide",
    "rtk.rewriteTimeout 900",
    "suggestions-model mock/m",
    "suggestions.display belowEditor",
    "todo on",
    "memory local",
    "memory.recallTokens 800",
    "hindsight.recallTypes world, observation",
    "hindsight.scoping per-project",
  ];
  const optimizer = '{\n  "anotherExtension": { "enabled": true }\n}\n';
  const { dir } = await runJson({ optimizer }, ...changes.map((change) => `/optimizer ${change}`));
  saveFixture("settings", dir, "agent/ext_settings.json");
}

await recordSession();
await recordLocalMemory();
await recordOutbox();
await recordRtkCache();
await recordSettings();
