// Runs a command with real programs in a new copy of the rtk fixture, and captures its output and side effects.
import { execFile, execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { cpSync, mkdirSync, mkdtempDisposableSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, relative } from "node:path";
import { createTempDirectory, parseJsonLines } from "./sandbox.ts";
import { installFilteredPrograms } from "./tools/rtk.ts";

export const RTK_DATA_DIRECTORY = join(import.meta.dirname, "..", "fixtures", "data", "rtk");

/** Caches and build output, and git's index, whose timestamps `git status` updates. */
const IGNORED_PATHS = /(^|[\\/])(target|__pycache__|\.\w+_cache|\.git[\\/](index|logs|objects|FETCH_HEAD))([\\/]|$)/;

export interface LabelledCommand {
  command: string;
  verdict: "saving" | "neutral" | "lossy" | "harmful" | "untouched";
  /** The programs that the command requires. */
  needs?: string[];
}

export interface CommandOptions {
  /** The working directory, relative to the fixture. Defaults to `repo`. */
  directory?: string;
  /** A script that runs before the command. */
  setup?: string;
  /** The rtk that runs each `rtk recall` named in the output. */
  rtkPath?: string;
}

export interface CommandResult {
  exitCode: number;
  output: string;
  /** The output of each `rtk recall` that `output` names. */
  recalledOutput: string;
  /** The hash of each file by path, and the contents of git's index under `staged`. */
  sideEffects: Record<string, string>;
}

export type RunCommand = (command: string, options?: CommandOptions) => Promise<CommandResult>;

export function readLabelledCommands(): LabelledCommand[] {
  return parseJsonLines(readFileSync(join(RTK_DATA_DIRECTORY, "commands.jsonl"), "utf8"));
}

/** Creates the fixture's projects in a new directory, and returns its path. */
export function buildFixture(): string {
  const directory = join(createTempDirectory(), "fixture");
  execFileSync("bash", [join(RTK_DATA_DIRECTORY, "fixture.sh"), directory]);
  return directory;
}

export async function createCommandRunner(): Promise<RunCommand> {
  const programDirectory = await installFilteredPrograms();
  const fixtureDirectory = buildFixture();

  return async (command, { directory = "repo", setup, rtkPath } = {}) => {
    using runDirectory = mkdtempDisposableSync(join(dirname(fixtureDirectory), "run-"));
    const root = join(runDirectory.path, "tree");
    const home = join(runDirectory.path, "home");
    cpSync(fixtureDirectory, root, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    mkdirSync(home);
    const env = createEnvironment(programDirectory, home);
    const cwd = join(root, directory);

    if (setup) await runBash(setup, cwd, env);
    const { exitCode, output } = await runBash(command, cwd, env);
    let recalledOutput = "";
    for (const [, id] of output.matchAll(/rtk recall (\w+)/g)) {
      recalledOutput += (await runBash(`"${rtkPath}" recall ${id} --full`, cwd, env)).output;
    }
    const { output: staged } = await runBash("git ls-files --stage", join(root, "repo"), env);
    return {
      exitCode,
      output: output.replaceAll(root, "/tree"),
      recalledOutput,
      sideEffects: { staged, ...hashFiles(root) },
    };
  };
}

function createEnvironment(programDirectory: string, home: string): NodeJS.ProcessEnv {
  return {
    PATH: [programDirectory, process.env.PATH].join(delimiter),
    HOME: home,
    LC_ALL: "C.UTF-8",
    GIT_AUTHOR_DATE: "@1800000000 +0000",
    GIT_COMMITTER_DATE: "@1800000000 +0000",
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    GOCACHE: join(dirname(programDirectory), "go-cache"),
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
    RTK_TELEMETRY_DISABLED: "1",
  };
}

function runBash(line: string, cwd: string, env: NodeJS.ProcessEnv): Promise<{ exitCode: number; output: string }> {
  // Without the final `exit`, bash would exec the last command, and a signal would produce no exit code.
  const script = `exec 2>&1 </dev/null\n${line}\nexit $?`;
  return new Promise((resolve) => {
    execFile("bash", ["-c", script], { cwd, env, maxBuffer: 1 << 26 }, (error, output) =>
      resolve({ exitCode: Number(error?.code ?? 0), output }),
    );
  });
}

function hashFiles(root: string): Record<string, string> {
  const hashes: Record<string, string> = {};
  for (const entry of readdirSync(root, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const relativePath = relative(root, path);
    if (entry.isFile() && !IGNORED_PATHS.test(relativePath)) hashes[relativePath] = hash("sha1", readFileSync(path));
  }
  return hashes;
}
