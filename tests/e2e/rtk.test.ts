// RTK in a real Pi with a real rtk. The tests assert on the model's requests and on the notices.
import assert from "node:assert/strict";
import fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { getMessageText, type PiOptions, type PiRun, runInTerminal, runJson, runRpc } from "../support/pi.ts";
import { buildFixture } from "../support/rtk-fixture.ts";
import { createTempDirectory, type Json, writeFiles } from "../support/sandbox.ts";
import { installRtk } from "../support/tools/rtk.ts";
import { installSystemProgram } from "../support/tools/system.ts";
import { waitUntil } from "../support/wait.ts";

const RTK = await installRtk();
const fixtureDirectory = buildFixture();

const SHORT_STATUS = /^\* main\.\.\.origin\/main \[ahead 2\]/m;
const LONG_STATUS = /On branch main/;
const PATH_WITHOUT_RTK = (process.env.PATH ?? "")
  .split(delimiter)
  .filter((directory) => !fs.existsSync(join(directory, "rtk")))
  .join(delimiter);

/** Scripts the model to make `calls` in sequence, in a copy of the fixture, with RTK enabled and rtk on PATH. */
function createOptions(calls: (string | object)[] = [], options: PiOptions = {}, rtkSettings: object = {}) {
  const dir = options.dir ?? createTempDirectory();
  if (!options.dir) fs.cpSync(join(fixtureDirectory, "repo"), join(dir, "work"), { recursive: true });
  const script = calls.map((call) => ({
    tools: [["bash", typeof call === "string" ? { command: call } : call] as [string, object]],
  }));
  const env = { PATH: [dirname(RTK), PATH_WITHOUT_RTK].join(delimiter), ...options.env };
  return { script, optimizer: { rtk: { enabled: true, ...rtkSettings } }, ...options, dir, env };
}

function writeShellScript(path: string, body: string): string {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** Wraps rtk in a script that logs its arguments, and runs the shell code `beforeRewrite` before `rtk rewrite`. */
function createRtkSpy(beforeRewrite = "") {
  const body = `echo "$*" >>"$0.log"\nif [ "$1" = rewrite ]; then :; ${beforeRewrite}\nfi\nexec "${RTK}" "$@"`;
  const path = writeShellScript(join(createTempDirectory(), "it's my tools", "rtk"), body);
  // Pi does not wait for `rtk --version`, so a short run can end before the log exists.
  const readLog = (): string[] =>
    fs.existsSync(`${path}.log`) ? fs.readFileSync(`${path}.log`, "utf8").trim().split("\n") : [];
  return { path, readLog, readRewriteRequests: () => readLog().filter((line) => line.startsWith("rewrite")) };
}

function getToolResults(run: PiRun): string[] {
  return (run.requests.at(-1)?.messages ?? []).filter((message) => message.role === "tool").map(getMessageText);
}

function getRewriteNotices(run: PiRun): Json[] {
  return run.notices.filter((notice) => notice.summary.startsWith("rtk rewrite:"));
}

function getWarnings(run: PiRun): Json[] {
  return run.notices.filter((notice) => notice.warning).map((notice) => notice.summary);
}

function getCachePath(directory: string): string {
  return join(directory, "agent", "pi-optimizer", "rtk-rewrites.json");
}

function readCachedCommands(directory: string): string[] {
  return JSON.parse(fs.readFileSync(getCachePath(directory), "utf8")).decisions.map((entry: Json) => entry.command);
}

test("the model receives rtk's output, and the notice has both commands", async () => {
  const calls = ["git status", "cd data && ls -la", "git status | cat", "RTK_DISABLED=1 git status", "git status"];
  const run = await runJson(createOptions(calls, { files: { "home/.claude/settings.json": {} } }), "go", "/rtk");
  const [status, listing, piped, disabled] = getToolResults(run);
  assert.match(status ?? "", SHORT_STATUS);
  assert.match(listing ?? "", /644 {2}rows\.txt {2}5\.4K[\s\S]*leaving out owners, dates/);
  assert.match(piped ?? "", LONG_STATUS);
  assert.match(disabled ?? "", LONG_STATUS);
  assert.doesNotMatch(JSON.stringify(run.requests), /rtk init|rtk rewrite|rtk git status/);
  const { original, executed } = getRewriteNotices(run)[1].details;
  assert.deepEqual([original, executed], ["cd data && ls -la", `cd data && ${RTK} ls -la`]);
  const report = run.notices.at(-1);
  assert.equal(report.summary, `rtk is on, scope safe · rtk 1.1.0 at ${RTK}`);
  assert.deepEqual(report.details.rtkCounts, { rewrites: 3, passthroughs: 2, fallbacks: 0, errors: 0, cacheHits: 1 });
  assert.deepEqual(getWarnings(run), []);
});

test("parallel calls with empty ids get their own notes and no warning", async () => {
  const tools = ["echo plain", "sleep 0.3; ls -la", "git status"].map((command) => ["bash", { command }, ""]);
  const run = await runJson({ ...createOptions(), script: [{ tools }] }, "go");
  const [plain, listing, status] = getToolResults(run);
  assert.equal(plain, "plain\n");
  assert.match(listing, /leaving out owners, dates/);
  assert.match(status, SHORT_STATUS);
  assert.deepEqual(getWarnings(run), []);
});

test("`rtk rewrite` is not run when the feature is off or RTK_DISABLED is set", async () => {
  const rtk = createRtkSpy();
  const off = await runJson(createOptions(["git status"], {}, { enabled: false, path: rtk.path }), "go");
  assert.ok(!fs.existsSync(`${rtk.path}.log`));
  const disabled = await runJson(
    createOptions(["git status"], { env: { RTK_DISABLED: "1" } }, { path: rtk.path }),
    "go",
  );
  for (const run of [off, disabled]) assert.match(getToolResults(run)[0] ?? "", LONG_STATUS);
  assert.deepEqual(rtk.readRewriteRequests(), []);
});

test("rtk.path is quoted in the rewrite and in the recall note", async () => {
  const rtk = createRtkSpy();
  const options = createOptions(["ls -l many"], { env: { PATH: PATH_WITHOUT_RTK } }, { path: rtk.path });
  for (let index = 100; index < 600; index++) writeFiles(options.dir, { [`work/many/file${index}`]: "" });
  const run = await runRpc(
    {
      ...options,
      script: ({ messages }, index) => {
        const [, id, binary] = getMessageText(messages.at(-1)).match(/rtk recall (\w+)\][\s\S]*, use (.*)\.\]/) ?? [];
        return index === 1
          ? { tools: [["bash", { command: `${binary} recall ${id} --full` }]] }
          : options.script[index];
      },
    },
    (pi) => pi.prompt("go"),
  );
  assert.match(getToolResults(run)[1] ?? "", /file599/);
  assert.deepEqual(rtk.readRewriteRequests(), ["rewrite -- ls -l many"]);
});

test("the cache survives SIGKILL, has mode 0600, and is invalidated by a new exclusion", async () => {
  const rtk = createRtkSpy();
  const first = createOptions(["git status"], {}, { path: rtk.path });
  await runRpc(first, async (pi) => {
    await pi.prompt("go");
    await waitUntil(() => fs.existsSync(getCachePath(pi.dir)) && !fs.existsSync(`${getCachePath(pi.dir)}.lock`));
    process.kill(pi.pid, "SIGKILL");
  });
  assert.equal(fs.statSync(getCachePath(first.dir)).mode & 0o777, 0o600);
  const exclude = `mkdir -p ~/.config/rtk; printf '[hooks]\\nexclude_commands = ["git"]\\n' >~/.config/rtk/config.toml`;
  const run = await runJson(
    createOptions(["git status", exclude, "git status"], { dir: first.dir }, { path: rtk.path }),
    "go",
  );
  assert.match(getToolResults(run)[0] ?? "", SHORT_STATUS);
  assert.match(getToolResults(run)[2] ?? "", LONG_STATUS);
  assert.equal(rtk.readRewriteRequests().length, 2);
});

test("Pi processes share the cache file, and rebuild a corrupt one", async () => {
  const { dir } = createOptions();
  fs.mkdirSync(dirname(getCachePath(dir)), { recursive: true });
  fs.writeFileSync(getCachePath(dir), "{ cut sho", { mode: 0o644 });
  const commands = [1, 2].map((tens) => [1, 2, 3, 4, 5].map((units) => `git log -${tens}${units}`));
  const agent = { env: { PI_CODING_AGENT_DIR: join(dir, "agent") } };
  // Each process has its own model server, so the second starts after the first has read models.json.
  const firstStarted = Promise.withResolvers<void>();
  const bothStarted = Promise.withResolvers<void>();
  await Promise.all([
    runRpc(createOptions(commands[0], { dir, ...agent }), async (pi) => {
      await pi.prompt("/rtk");
      firstStarted.resolve();
      await bothStarted.promise;
      await pi.prompt("go");
    }),
    firstStarted.promise.then(() =>
      runRpc(createOptions(commands[1], { dir, ...agent }), async (pi) => {
        await pi.prompt("/rtk");
        bothStarted.resolve();
        await pi.prompt("go");
      }),
    ),
  ]);
  assert.deepEqual(readCachedCommands(dir).sort(), commands.flat());
  assert.equal(fs.statSync(getCachePath(dir)).mode & 0o777, 0o600);
});

test("a missing rtk warns once, with installation instructions, and commands run unmodified", async () => {
  const run = await runJson(createOptions(["git status", "ls -l"], { env: { PATH: PATH_WITHOUT_RTK } }), "go");
  assert.match(getToolResults(run)[0] ?? "", LONG_STATUS);
  assert.equal(getWarnings(run).length, 1);
  assert.match(getWarnings(run)[0], /not on PATH.*brew install rtk/);
});

test("an rtk older than 0.52 rewrites nothing and is reported as unsupported", async () => {
  const options = createOptions(["git status --ignored"], {}, { path: await installRtk("0.40.0") });
  const run = await runJson(options, "go", "/optimizer doctor");
  assert.deepEqual(getRewriteNotices(run), []);
  assert.match(getWarnings(run)[0], /^rtk 0\.40\.0 is not supported \(0\.52\.0 or later is required\).*brew upgrade/);
  assert.match(run.notices.at(-1).details.report.join("\n"), /✗ rtk 0\.40\.0 is not supported.*\n {2}Fix: upgrade/);
});

test("a listing that rtk would report as empty, and jq in the wide scope, run unmodified", async () => {
  const calls = ["mkdir -p out/dist out/build && ls -l out", "ls -l out", "jq -n '[range(100)]'"];
  await installSystemProgram("jq", "jq");
  const run = await runJson(createOptions(calls, {}, { scope: "wide" }), "go");
  const [chainedListing, listing, json] = getToolResults(run);
  for (const output of [chainedListing, listing]) assert.match(output ?? "", / build\n.* dist\n/);
  assert.equal(JSON.parse(json ?? "").length, 100);
});

test("the session's savings exclude earlier sessions in the same project", async () => {
  const { dir } = await runJson(createOptions(["ls -la src", "ls -la data"]), "go");
  const run = await runRpc(createOptions(["ls -la"], { dir }), async (pi) => {
    await pi.prompt("/rtk-status");
    await pi.prompt("go");
    await waitUntil(async () => {
      await pi.prompt("/rtk");
      return pi.events.findLast((event) => event.entry)?.entry.data.details.rtkSavedTokens > 0;
    });
    await pi.prompt("/rtk-status");
  });
  const totalIncrease = run.notices.at(-1).details.savedTokens - run.notices[0].details.savedTokens;
  assert.ok(run.notices[0].details.savedTokens > 0);
  assert.equal(run.notices.at(-2).details.rtkSavedTokens, totalIncrease);
});

test("a deny rule, an empty response and a crash are reported before the original command runs once", async () => {
  const rtk = createRtkSpy(`case "$3" in *-1) exit 0;; *-2) kill -SEGV $$;; esac`);
  const files = { "home/.claude/settings.json": { permissions: { deny: ["Bash(git status)"] } } };
  const calls = ["git status", "git log -1", "git log -2"].map((command) => `echo ran >>runs.txt; ${command}`);
  const run = await runJson(createOptions(calls, { files }, { path: rtk.path }), "go");
  assert.match(getWarnings(run).join("\n"), /deny rule.*\n.*empty response.*\n.*signal/);
  const order = run.events.flatMap(({ type }) =>
    ["entry_appended", "tool_execution_end"].includes(type) ? type[0] : [],
  );
  assert.equal(order.join(""), "etetet");
  assert.match(getToolResults(run)[2] ?? "", /^commit \w{40}/);
  assert.equal(fs.readFileSync(join(run.cwd, "runs.txt"), "utf8"), "ran\nran\nran\n");
  assert.ok(!fs.existsSync(getCachePath(run.dir)));
});

test("an unresponsive rtk times out once", async () => {
  const rtk = createRtkSpy("exec sleep 60");
  const calls = ["git status", "git status", "git log -1", "ls -l"];
  const run = await runJson(createOptions(calls, {}, { path: rtk.path, rewriteTimeout: 1500 }), "go");
  assert.deepEqual(getWarnings(run), ["rtk timed out after 1500 ms; commands run unmodified until rtk responds"]);
  assert.match(getToolResults(run)[1] ?? "", LONG_STATUS);
  assert.equal(getToolResults(run).length, 4);
});

test("a build with a timeout runs unmodified, and an aborted one notes the lost output", async () => {
  const calls = [{ command: "cargo build", timeout: 1 }, "cargo build"];
  const options = createOptions(calls);
  const cargo = writeShellScript(
    join(options.dir, "bin", "cargo"),
    "echo Compiling slow; echo >>started; exec sleep 30",
  );
  options.env.PATH = [dirname(cargo), options.env.PATH].join(delimiter);
  const run = await runRpc(options, async (pi) => {
    await pi.send({ type: "prompt", message: "go" });
    const started = join(pi.cwd, "started");
    await waitUntil(() => fs.existsSync(started) && fs.statSync(started).size === 2);
    await pi.send({ type: "abort" });
    await pi.prompt("what happened?");
  });
  assert.match(getToolResults(run)[0] ?? "", /Compiling slow[\s\S]*timed out/);
  assert.match(getToolResults(run)[1] ?? "", /^Command aborted\s+\[.*rtk, which held back.*RTK_DISABLED=1/);
});

const REMOTE_BASH = `
import { createBashTool, createLocalBashOperations } from "@earendil-works/pi-coding-agent";
export default (pi) => {
  const local = createLocalBashOperations();
  // The "remote" machine lacks rtk's directory.
  const exec = (command, cwd, options) => local.exec(command.replaceAll(process.env.RTK, "/nowhere" + process.env.RTK), cwd, options);
  pi.registerTool(createBashTool(process.cwd(), { operations: { exec } }));
};`;

test("another extension's bash tool without rtk stops rewriting, and !commands run unmodified", async () => {
  const options = { files: { "remote.ts": REMOTE_BASH }, extensions: ["remote.ts"], env: { RTK } };
  const run = await runRpc(createOptions(["git status", "git status"], options), async (pi) => {
    assert.match((await pi.send({ type: "bash", command: "git status" })).data.output, LONG_STATUS);
    await pi.prompt("go");
  });
  assert.match(getToolResults(run)[0] ?? "", /No such file[\s\S]*that part did not run/);
  assert.match(getToolResults(run)[1] ?? "", LONG_STATUS);
  assert.deepEqual(getWarnings(run), [`rtk rewriting has stopped: the bash tool cannot start ${RTK}`]);
});

test("a codemode script receives unmodified output", async () => {
  const code = `return (await tools.bash({ command: "git status" })).output`;
  const script = [{ tools: [["codemode", { code }] as [string, object]] }];
  const run = await runJson(createOptions([], { script, args: ["--tools", "bash,codemode"] }), "go");
  assert.match(getToolResults(run)[0] ?? "", LONG_STATUS);
});

test("shellCommandPrefix runs, and its functions are respected", async () => {
  const settings = { shellCommandPrefix: "ls() { echo mine; }; MARK=set" };
  const run = await runRpc(createOptions(["ls -l"], { settings }), async (pi) => {
    const { output } = (await pi.send({ type: "bash", command: "echo $MARK; git status" })).data;
    assert.match(output, /^set\n\* main/);
    await pi.prompt("go");
  });
  assert.equal(getToolResults(run)[0]?.trim(), "mine");
});

test("another rtk extension is reported once, detected by file name or by its rewrite", async () => {
  const extensionSource = `export default (pi) => pi.on("tool_call", ({ input }) => {
    if (input.command.startsWith("git diff")) input.command = "rtk " + input.command; })`;
  const calls = ["git diff", "git diff --stat"];
  const detectedByName = await runJson(
    createOptions(calls, { files: { "agent/extensions/rtk.ts": extensionSource } }),
    "go",
  );
  const detectedByRewrite = await runJson(
    createOptions(calls, { files: { "other.ts": extensionSource }, extensions: ["other.ts"] }),
    "go",
  );
  assert.match(getWarnings(detectedByName).join("\n"), /^\S+extensions.rtk\.ts also rewrites [^\n]+$/);
  assert.match(getWarnings(detectedByRewrite).join("\n"), /^another extension also rewrites [^\n]+$/);
});

test("the commands work headless and start no model turn", async () => {
  const first = await runJson(createOptions(["ls -la"]), "go");
  const run = await runJson(
    createOptions([], { dir: first.dir, args: ["--continue"] }),
    ...["/rtk OFF", "/rtk explain touch made; git status; git log", "/rtk on", "/rtk", "/rtk-status"],
    ...["/rtk-status global", "/rtk maybe", "/optimizer rtk-path /no/such/rtk", "/optimizer doctor"],
  );
  const [off, explained, on, status, local, global, invalid] = run.notices;
  assert.deepEqual([off.summary, on.summary], ["rtk set to off", "rtk set to on"]);
  assert.equal(explained.summary, "would run once RTK is on: touch made; rtk git status; git log");
  assert.equal(explained.details.rewritten, `touch made; ${RTK} git status; git log`);
  assert.match(
    explained.details.report.join("\n"),
    /^unmodified.*\nrewritten +git status {2}\[git-status\].*\nunmodified.*\[no-rule\]/,
  );
  assert.ok(!fs.existsSync(join(run.cwd, "made")));
  assert.equal(status.details.rtkCounts.rewrites, 1);
  assert.match(local.summary, /^rtk's estimate for this project: [1-9]\d* tokens saved \(\d+%\) over 1 command$/);
  assert.match(global.summary, /^rtk's estimate for all projects/);
  assert.match(invalid.summary, /takes on, off or explain/);
  assert.match(run.notices.at(-1).details.report.join("\n"), /✗ rtk.path names \/no\/such\/rtk.*\n {2}Fix: correct it/);
  assert.equal(run.requests.length, 0);
});

test("in the terminal: /rtk on, a rewrite, !command and !!command", async () => {
  const run = await runInTerminal(createOptions(["git log -2"], { height: 90 }, { enabled: false }), async (pi) => {
    await pi.submit("/rtk on", /rtk set to on/);
    await pi.submit("!git status", /\* main\.\.\.origin/);
    await pi.submit("!!git status -uno", /On branch main/);
    await pi.submit("go", /info · optimizer · rtk rewrite: git log -2 → rtk git log -2/);
    await pi.waitFor(() => pi.requests.length === 2);
    pi.sendKeys("C-o");
    await pi.waitFor(/executed: \S+rtk git log -2/);
  });
  const sent = run.requests[0]?.messages.map(getMessageText).join("\n") ?? "";
  assert.match(sent, SHORT_STATUS);
  assert.doesNotMatch(sent, LONG_STATUS);
  assert.deepEqual(
    getRewriteNotices(run).map((notice) => notice.details.original),
    ["git status", "git log -2"],
  );
});

test("a status during a rebase notes that the steps are omitted", async () => {
  const startRebase = "git reset -q --hard; git checkout -q clash; git -c user.name=a -c user.email=a@b rebase main";
  const [clean, , rebasing] = getToolResults(
    await runJson(createOptions(["git status", startRebase, "git status"]), "go"),
  );
  assert.doesNotMatch(clean ?? "", /leaving out/);
  assert.match(rebasing ?? "", /^rebase in progress[\s\S]*steps of the operation in progress.*RTK_DISABLED=1/);
});

test("the wide scope adds one note for a program that has no rule", async () => {
  const options = createOptions(["npm run build", "npm run build"], {}, { scope: "wide" });
  writeFiles(options.dir, { "work/package.json": { scripts: { build: "echo compiled" } } });
  const [first, second] = getToolResults(await runJson(options, "go"));
  assert.match(first ?? "", /compiled[\s\S]*rtk shortens `npm`/);
  assert.doesNotMatch(second ?? "", /rtk shortens/);
});
