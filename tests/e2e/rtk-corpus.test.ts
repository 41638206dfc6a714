// Compares commands with and without rtk, for the rewrites that the package chooses in a real Pi.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { runRpc } from "../support/pi.ts";
import { createCommandRunner, readLabelledCommands } from "../support/rtk-fixture.ts";
import { createTempDirectory } from "../support/sandbox.ts";
import { installFilteredPrograms, installRtk, type RtkVersion } from "../support/tools/rtk.ts";

const labelledCommands = readLabelledCommands();
const runCommand = await createCommandRunner();
const PATH = [await installFilteredPrograms(), process.env.PATH].join(delimiter);

/** Maps each of `commands` that would be rewritten to its rewritten form. */
async function findRewrites(commands: string[], scope: string, version: RtkVersion, searchPath = PATH) {
  const rtk = { enabled: true, scope, path: await installRtk(version) };
  const { notices } = await runRpc({ optimizer: { rtk }, env: { PATH: searchPath } }, async (pi) => {
    for (const command of commands) await pi.prompt(`/rtk explain ${command}`);
  });
  assert.equal(notices.length, commands.length);
  const rewrites = new Map<string, string>();
  for (const [index, command] of commands.entries()) {
    const { rewritten } = notices[index].details;
    if (rewritten) rewrites.set(command, rewritten);
  }
  return rewrites;
}

function isInstalled(program: string): boolean {
  const script = `command -v ${program} || command -v cargo-${program}`;
  return spawnSync("bash", ["-c", script], { env: { PATH } }).status === 0;
}

for (const [scope, version] of [
  ["safe", "1.1.0"],
  ["wide", "0.52.0"],
  ["wide", "1.1.0"],
] as const) {
  test(`${scope} on rtk ${version} rewrites no harmful command and preserves exit codes and files`, async (t) => {
    const commands = labelledCommands.map(({ command }) => command);
    const rewrites = await findRewrites(commands, scope, version);
    const rewrittenCommands = labelledCommands.filter(({ command }) => rewrites.has(command));
    const harmfulCommands = rewrittenCommands.filter(({ verdict }) => verdict === "harmful");
    assert.deepEqual(harmfulCommands, []);
    const savingCount = labelledCommands.filter(({ verdict }) => verdict === "saving").length;
    const coveredCount = rewrittenCommands.filter(({ verdict }) => verdict === "saving").length;
    t.diagnostic(
      `${rewrittenCommands.length} of ${commands.length} rewritten, ${coveredCount} of ${savingCount} saving`,
    );
    assert.ok(coveredCount >= savingCount / 2);

    // The safe scope's rewrites are a subset of the wide scope's.
    if (scope === "safe") return;
    for (const { command, needs = [] } of rewrittenCommands) {
      if (!needs.every(isInstalled)) continue;
      const [expected, actual] = await Promise.all([runCommand(command), runCommand(rewrites.get(command) ?? "")]);
      assert.deepEqual([actual.exitCode, actual.sideEffects], [expected.exitCode, expected.sideEffects], command);
      const lostFinalNewline = expected.output.endsWith("\n") && !/^$|\n$/.test(actual.output);
      assert.ok(!lostFinalNewline || /git status \S/.test(command), `${command} loses its final newline`);
    }
  });
}

/** Returns a matching command for each filter in the rtk binary that limits the number or width of lines. */
function listTruncatedCommands(rtkPath: string): string[] {
  const commands = [];
  for (const filter of readFileSync(rtkPath, "latin1")
    .split(/^\[filters\./m)
    .slice(1)) {
    const definition = filter.split("[[tests.", 1)[0] ?? "";
    const pattern = definition.match(/^match_command = "(.*)"$/m)?.[1];
    if (!pattern || !/^(max_lines|tail_lines|truncate_lines_at) = /m.test(definition)) continue;
    // The filter's name is the program, optionally followed by a subcommand.
    const name = filter.slice(0, filter.indexOf("]"));
    const regex = new RegExp(JSON.parse(`"${pattern}"`));
    commands.push(...[name, name.replace("-", " ")].filter((command) => regex.test(command)).slice(-1));
  }
  return commands;
}

for (const version of ["0.52.0", "1.1.0"] as const) {
  test(`wide on rtk ${version} rewrites no command whose filter truncates the output`, async () => {
    const commands = listTruncatedCommands(await installRtk(version));
    assert.ok(commands.includes("jq") && commands.includes("terraform plan") && commands.length > 40);
    const control = "docker ps";
    const stubDirectory = createTempDirectory();
    for (const command of [control, ...commands]) {
      writeFileSync(join(stubDirectory, command.split(" ")[0] ?? ""), "", { mode: 0o755 });
    }
    const rewrites = await findRewrites([control, ...commands], "wide", version, [PATH, stubDirectory].join(delimiter));
    assert.deepEqual([...rewrites.keys()], [control]);
  });

  test(`ls -l is rewritten on rtk ${version} only for a directory in which rtk hides no entry`, async () => {
    const rtkPath = await installRtk(version);
    const names =
      "__pycache__ bin build coverage deps dist env lib logs node_modules obj out Pods src target Thumbs.db tmp vendor venv x.egg-info";
    const root = createTempDirectory();
    const commands = [];
    const expectedCommands = [];
    for (const [index, name] of names.split(" ").entries()) {
      const command = `ls -l ${root}/${index}`;
      const script = `mkdir -p ${root}/${index}/{${name},kept}; "${rtkPath}" ${command}`;
      const env = { PATH, HOME: root, RTK_TELEMETRY_DISABLED: "1" };
      const { stdout } = spawnSync("bash", ["-c", script], { env, encoding: "utf8" });
      commands.push(command);
      if (stdout.includes(name)) expectedCommands.push(command);
    }
    assert.ok(expectedCommands.length > 0 && expectedCommands.length < commands.length);
    assert.deepEqual([...(await findRewrites(commands, "safe", version)).keys()], expectedCommands);
  });
}
