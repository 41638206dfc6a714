import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { getMessageText, runInTerminal, runJson, runRpc } from "../support/pi.ts";
import { createTempDirectory } from "../support/sandbox.ts";

const getSettingsPath = (run) => join(run.agentDir, "ext_settings.json");
const readStoredSettings = (run) => JSON.parse(fs.readFileSync(getSettingsPath(run), "utf8"));
const listSummaries = (run) => run.notices.map((notice) => notice.summary);

test("status works headless, starts no turn and writes nothing", async () => {
  const run = await runJson({}, "/optimizer status", "/optimizer");
  assert.equal(run.code, 0, run.stderr);
  assert.equal(run.requests.length, 0);
  const expected = "on: t2s · off: context, caveman, ponytail, rtk, suggestions, todo, memory";
  assert.deepEqual(listSummaries(run), [expected, expected]);
  assert.deepEqual(run.notices[0].details.t2s, { mode: "t2s" });
  assert.equal(fs.existsSync(getSettingsPath(run)), false);
});

test("every form of the command saves to an owner-only file", async () => {
  const forms = ["t2s off", "T2S t2s", "Caveman FULL", "ponytail lite", "rtk-path ~/My Tools/rtk", "rtk off"];
  const run = await runJson({}, ...forms.map((form) => `/optimizer ${form}`), "/optimizer caveman loud");
  assert.deepEqual(readStoredSettings(run), {
    t2s: { mode: "t2s" },
    caveman: { level: "full" },
    ponytail: { level: "lite" },
    rtk: { path: join(run.dir, "home", "My Tools", "rtk"), enabled: false },
  });
  assert.deepEqual(run.notices.at(-1), {
    summary: 'caveman takes off | lite | full | ultra | micro, not "loud"',
    warning: true,
  });
  assert.equal(fs.statSync(getSettingsPath(run)).mode & 0o777, 0o600);
  assert.deepEqual(
    fs.readdirSync(run.agentDir).filter((name) => name.startsWith("ext_")),
    ["ext_settings.json"],
  );
});

test("a file saved on Windows is read, and other groups keep their bytes", async () => {
  const text =
    '{\r\n\t"zebra": {"n": 1.50},\r\n\t"caveman": {"level": "micro"},\r\n\t"ponytail": {"level": 3}\r\n}\r\n';
  const run = await runJson({ optimizer: `\ufeff${text}` }, "hello", "/optimizer caveman lite");
  assert.match(getMessageText(run.requests[0].messages[0]), /Chat tersely/);
  assert.equal(fs.readFileSync(getSettingsPath(run), "utf8"), text.replace("micro", "lite"));
  const warning = 'ext_settings.json: ponytail takes off | lite | full | ultra, not "3"; using the default';
  assert.deepEqual(
    run.notices.filter((notice) => notice.warning),
    [{ summary: warning, warning: true }],
  );
});

test("invalid JSON is reported with its line, and never overwritten", async () => {
  const text = '{\n  "caveman": { "level": "full" },\n}\n';
  const run = await runJson({ optimizer: text }, "/optimizer ponytail full", "hello");
  const error = `${getSettingsPath(run)} is not valid JSON: trailing comma at line 3 column 1`;
  assert.deepEqual(listSummaries(run), [`${error}; using the defaults`, `ponytail was not saved: ${error}`]);
  assert.equal(fs.readFileSync(getSettingsPath(run), "utf8"), text);
  assert.doesNotMatch(JSON.stringify(run.requests), /pi-optimizer>/);
});

test("saving preserves a symbolic link", async () => {
  const dir = createTempDirectory();
  fs.mkdirSync(join(dir, "agent"));
  fs.writeFileSync(join(dir, "dotfiles.json"), "{}");
  fs.symlinkSync(join(dir, "dotfiles.json"), join(dir, "agent", "ext_settings.json"));
  const run = await runJson({ dir }, "/optimizer t2s off");
  assert.ok(fs.lstatSync(getSettingsPath(run)).isSymbolicLink());
  assert.deepEqual(readStoredSettings(run), { t2s: { mode: "off" } });
});

test("concurrent saves by eight Pi processes lose no value", async () => {
  const agentDir = createTempDirectory();
  const sharedPath = join(agentDir, "ext_settings.json");
  const changes = [
    ["caveman.level", "ultra"],
    ["ponytail.level", "lite"],
    ["t2s.mode", "off"],
    ["rtk.scope", "wide"],
    ["rtk.rewriteTimeout", 7],
    ["todo.remindersMax", 8],
    ["suggestions.maxChars", 9],
    ["suggestions.display", "belowEditor"],
  ];
  const allReady = Promise.withResolvers();
  let readyCount = 0;
  const saveRepeatedly = ([id, value]) => {
    const dir = createTempDirectory();
    fs.symlinkSync(agentDir, join(dir, "agent"));
    return runRpc({ dir, timeoutMs: 240_000 }, async (pi) => {
      await pi.send({ type: "get_state" });
      if (++readyCount === changes.length) allReady.resolve();
      await allReady.promise;
      for (let round = 0; round < 5; round++) await pi.prompt(`/optimizer ${id} ${value}`);
    });
  };
  const runs = await Promise.all(changes.map(saveRepeatedly));
  assert.deepEqual(
    runs.flatMap((run) => run.notices.filter((notice) => notice.warning)),
    [],
  );
  const saved = JSON.parse(fs.readFileSync(sharedPath, "utf8"));
  for (const [id, value] of changes) {
    const [group, key] = id.split(".");
    assert.equal(saved[group][key], value);
  }
});

test("--optimizer applies to one run and writes no file", async () => {
  const run = await runJson({ args: ["--optimizer", "caveman=micro,todo=on,rtk=loud"] }, "hello", "/optimizer status");
  assert.match(getMessageText(run.requests[0].messages[0]), /Chat tersely/);
  assert.ok(run.requests[0].tools.some((tool) => tool.function.name === "todo"));
  assert.equal(run.notices[0].summary, '--optimizer: rtk takes off | on, not "loud"; ignoring it');
  assert.deepEqual(run.notices.at(-1).details.sources, { "caveman.level": "flag", "todo.enabled": "flag" });
  assert.equal(fs.existsSync(getSettingsPath(run)), false);
});

test("a session override survives a resume, and applies to no other session", async () => {
  const { dir } = await runJson({}, "/optimizer session caveman micro", "hello");
  const resumed = await runJson({ dir, args: ["--continue"] }, "again");
  const other = await runJson({ dir }, "hello");
  assert.match(getMessageText(resumed.requests[0].messages[0]), /Chat tersely/);
  assert.doesNotMatch(getMessageText(other.requests[0].messages[0]), /Chat tersely/);
  assert.equal(fs.existsSync(getSettingsPath(other)), false);
});

test("a project's file applies only when the project is trusted, and cannot enable a model call", async () => {
  const files = {
    "work/.pi/settings.json": {},
    "work/.pi/ext_settings.json": { caveman: { level: "micro" }, memory: { backend: "local" } },
  };
  const trusted = await runJson({ files, args: ["--approve"] }, "/optimizer status");
  const untrusted = await runJson({ files, args: ["--no-approve"] }, "/optimizer status");
  assert.match(trusted.notices[0].summary, /a project cannot set memory\.backend/);
  assert.deepEqual(trusted.notices[1].details.sources, { "caveman.level": "project" });
  assert.deepEqual(untrusted.notices[0].details.sources, {});
});

test("the menu saves only the selected value, and commands have completions", async () => {
  const run = await runInTerminal({ width: 80, otherModels: [{ id: "small" }] }, async (pi) => {
    await pi.submit("/optimizer", /lean shortens tool output/);
    pi.sendKeys("Down", "Down");
    await pi.waitFor(/Asks for shorter prose/);
    pi.sendKeys("Enter", "Down", "Down", "Down", "Enter");
    await pi.waitFor(/Caveman +ultra · global/);
    pi.sendKeys("Down", "Down", "Down", "Enter");
    await pi.waitFor(/RTK scope +wide/);
    pi.sendKeys("Down", "Enter");
    await pi.waitFor(/Enter to save/);
    await pi.submit("/opt/my tools/rtk", /RTK path +\/opt\/my tools\/rtk/);
    pi.sendKeys("Down", "Down", "Enter");
    await pi.waitFor(/→ \(automatic\)\n +mock\/m\n +mock\/small/);
    await pi.submit("sma", /Suggestion model +mock\/small/);
    await pi.pressEscape();
    await pi.waitFor(() => !/Ponytail/.test(pi.captureScreen()));
    pi.type("/optimizer Ponytail u");
    await pi.waitFor(/→ ultra/);
    pi.sendKeys("Tab");
    await pi.submit("", /ponytail set to ultra/);
  });
  assert.deepEqual(readStoredSettings(run), {
    caveman: { level: "ultra" },
    rtk: { scope: "wide", path: "/opt/my tools/rtk" },
    suggestions: { model: "mock/small" },
    ponytail: { level: "ultra" },
  });
  assert.doesNotMatch(run.screen, /caveman set to (lite|full)/);
  assert.equal(run.requests.length, 0);
});

test("Pi's start screen lists the package by its name", async () => {
  await runInTerminal({}, (pi) => pi.waitFor(/\[Extensions\]\n +pi-optimizer\b/));
});

test("the menu reverts a value that cannot be saved", async () => {
  await runInTerminal({ optimizer: "{ broken" }, async (pi) => {
    await pi.submit("/optimizer", /Context engine +off/);
    pi.sendKeys("Enter", "Down", "Enter");
    await pi.waitFor(/context was not saved/);
    await pi.waitFor(/Context engine +off/);
  });
});

test("the notice level warnings hides a notice but records it", async () => {
  const optimizer = { optimizer: { notices: "warnings" }, caveman: { level: "lite" } };
  const run = await runInTerminal({ optimizer, script: ["Finished."] }, async (pi) => {
    await pi.submit("hello", /Finished\./);
    await pi.submit("/optimizer status", /on: t2s, caveman lite/);
  });
  assert.doesNotMatch(run.screen, /prompt: caveman/);
  assert.equal(run.notices[0].summary, "prompt: caveman lite");
});
