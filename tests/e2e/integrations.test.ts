import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE, ROOT } from "../support/paths.ts";
import { runJson } from "../support/pi.ts";
import { installRtk } from "../support/tools/rtk.ts";

const packages = [PACKAGE, join(ROOT, "tests", "fixtures", "extensions", "menus.js")];
const readProbeText = (run) => fs.readFileSync(join(run.cwd, "probe.json"), "utf8");

test("other extensions' menus display and change the settings, and receive no secret", async () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const optimizer = { rtk: { enabled: true, path: await installRtk() }, hindsight: { apiToken: token } };
  const script = ["ls -la", `ls -la && echo ${token}`].map((command) => ({ tools: [["bash", { command }]] }));
  const run = await runJson({ optimizer, packages, script }, "list", "/probe");
  assert.ok(!readProbeText(run).includes(token));

  const { rows, errors, groups, metrics, debugEvents, persistedIds } = JSON.parse(readProbeText(run));
  const findRow = (key) => rows.find(({ field }) => field.key === key);
  assert.deepEqual([findRow("caveman.level").displayValue, findRow("caveman.level").source], ["ultra", "global"]);
  assert.deepEqual([findRow("todo.enabled").field.kind, findRow("todo.enabled").editValue], ["boolean", "off"]);
  assert.deepEqual(
    groups.flatMap(({ id, fields }) => fields.map((field) => `${id}.${field.id}`)),
    rows.map(({ field }) => field.key),
  );
  for (const [index, pattern] of [/takes off \| lite/, /global scope/, /takes off \| lean/].entries())
    assert.match(errors[index], pattern);
  assert.deepEqual(JSON.parse(fs.readFileSync(join(run.agentDir, "ext_settings.json"), "utf8")), {
    ...optimizer,
    rtk: { ...optimizer.rtk, rewriteTimeout: 750 },
    caveman: { level: "ultra" },
  });
  assert.equal(metrics["rtk: rewrites"], "2");
  assert.deepEqual(
    debugEvents.map(({ id, source, level }) => [id, source, level]),
    [[2, "rtk", "debug"]],
  );
  assert.deepEqual(persistedIds, [1, 2]);
});

test("a debug event below SuPi's persistLevel is not saved", async () => {
  const optimizer = { rtk: { enabled: true, path: await installRtk() } };
  const script = [{ tools: [["bash", { command: "ls -la" }]] }];
  const run = await runJson({ optimizer, packages, script, env: { PERSIST_LEVEL: "info" } }, "list", "/probe");
  const { debugEvents, persistedIds } = JSON.parse(readProbeText(run));
  assert.equal(debugEvents.length, 1);
  assert.deepEqual(persistedIds, []);
});

test("pi-settings lists the provider when another package created its registry first", async () => {
  const run = await runJson({ packages, env: { CREATE_REGISTRY_AT_LOAD: "1" } }, "/probe");
  assert.equal(JSON.parse(readProbeText(run)).groups[0].id, "context");
});
