// Each installation method works outside the checkout and without Rust on PATH.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { listenOnLoopback } from "../support/loopback.ts";
import { PACKAGE, PI, ROOT } from "../support/paths.ts";
import { getMessageText, type PiOptions, runInTerminal, runJson } from "../support/pi.ts";
import { createSandbox, createTempDirectory } from "../support/sandbox.ts";
import { findProgram } from "../support/tools/system.ts";

/** `pi install` and `pi remove` make no model request. */
const UNUSED_MODEL_URL = "http://127.0.0.1:1";

function runGit(cwd: string, ...args: string[]): string {
  return execFileSync("git", args, { cwd, encoding: "utf8" });
}

/** Runs Pi's package manager in the sandbox `dir`, offline and with only Node, npm, git and a shell on PATH. */
async function runPackageCommand(dir: string, ...args: string[]): Promise<void> {
  const binDirectory = createTempDirectory();
  fs.symlinkSync(process.execPath, join(binDirectory, "node"));
  for (const name of ["npm", "git", "sh"]) {
    fs.symlinkSync(findProgram(name) ?? assert.fail(`${name} is not on PATH`), join(binDirectory, name));
  }
  const packages = fs.existsSync(join(dir, "agent")) ? undefined : [];
  const options = { dir, packages, env: { PATH: binDirectory, npm_config_offline: "true" } };
  const { cwd, env } = createSandbox(options, UNUSED_MODEL_URL);
  await promisify(execFile)(PI[0], [...PI.slice(1), ...args], { cwd, env });
}

/** Runs `pi install` in a new sandbox, and returns the sandbox's directory. */
async function installPackage(...args: string[]): Promise<string> {
  const dir = createTempDirectory();
  await runPackageCommand(dir, "install", ...args);
  return dir;
}

/** Asserts that a setting, a prompt conversion and the report work. The report needs files besides the module. */
async function assertPackageWorks(options: PiOptions): Promise<void> {
  const run = await runInTerminal({ ...options, script: ["Checked."] }, async (pi) => {
    await pi.submit("/optimizer caveman micro", /caveman set to micro/);
    await pi.submit("請檢查 `說明` 這個函式", /Checked\./);
    await pi.submit("/optimizer report ./installed.html");
    await pi.waitFor(() => fs.existsSync(join(pi.cwd, "installed.html")));
  });
  assert.match(getMessageText(run.requests[0]?.messages[0]), /Chat tersely/);
  assert.equal(getMessageText(run.requests[0]?.messages.at(-1)), "请检查 `說明` 这个函式");
}

/** Copies the tracked files to `directory`, with the package under test as pkg/. */
function copyCheckout(directory: string): void {
  for (const path of runGit(ROOT, "ls-files", "-z").split("\0")) {
    const source = join(ROOT, path);
    if (path && !path.startsWith("pkg/") && fs.existsSync(source)) fs.cpSync(source, join(directory, path));
  }
  fs.cpSync(PACKAGE, join(directory, "pkg"), { recursive: true });
}

test("the manifests declare no runtime dependency and no installation script", () => {
  for (const directory of [ROOT, PACKAGE]) {
    const { dependencies, scripts = {} } = JSON.parse(fs.readFileSync(join(directory, "package.json"), "utf8"));
    assert.equal(dependencies, undefined);
    assert.doesNotMatch(Object.keys(scripts).join(), /install|prepare|prepack/);
  }
});

test("the npm lock files record no download address", () => {
  const paths = fs.globSync(["package-lock.json", "tests/fixtures/hosts/*/package-lock.json"], { cwd: ROOT });
  assert.ok(paths.length > 0);
  for (const path of paths) assert.ok(!fs.readFileSync(join(ROOT, path), "utf8").includes('"resolved"'), path);
});

test("the package installs from its npm tarball, and can be removed", async () => {
  const directory = createTempDirectory();
  const fileName = execFileSync("npm", ["pack", "--silent", PACKAGE], { cwd: directory, encoding: "utf8" }).trim();
  const dir = await installPackage(`npm:pi-optimizer@file:${join(directory, fileName)}`);
  await assertPackageWorks({ dir });

  await runPackageCommand(dir, "remove", "npm:pi-optimizer");
  const run = await runJson({ dir }, "這個函式");
  assert.equal(getMessageText(run.requests[0]?.messages.at(-1)), "這個函式");
  assert.deepEqual(run.notices, []);
});

test("the package installs from a git URL", async (context) => {
  const basePath = createTempDirectory();
  const repository = join(basePath, "owner", "pi-optimizer");
  copyCheckout(repository);
  runGit(repository, "init", "-q");
  runGit(repository, "add", "-A");
  runGit(repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Snapshot");
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    const args = ["daemon", "--inetd", "--export-all", "--log-destination=none", `--base-path=${basePath}`];
    spawn("git", args, { stdio: [socket, socket, "ignore"] }).on("exit", () => socket.destroy());
  });
  const port = await listenOnLoopback(server);
  context.after(() => server.close());
  await assertPackageWorks({ dir: await installPackage(`git:git://127.0.0.1:${port}/owner/pi-optimizer`) });
});

test("the package installs from a path with spaces: for the user, for one project and for one run", async () => {
  const directory = join(createTempDirectory(), "my packages", "pi-optimizer");
  copyCheckout(directory);
  await assertPackageWorks({ dir: await installPackage(directory) });
  await assertPackageWorks({ dir: await installPackage("-l", directory), args: ["--approve"] });
  await assertPackageWorks({ packages: [], extensions: [directory] });
});
