// An isolated environment for one Pi process: directories, files, environment variables and arguments.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { Script } from "./model.ts";
import { PACKAGE, PI } from "./paths.ts";

export interface PiOptions {
  script?: Script;
  /** The contents of ext_settings.json. */
  optimizer?: object | string;
  /** The contents of Pi's settings.json. */
  settings?: object;
  /** Defaults to the package under test. `[]` runs Pi without it. */
  packages?: string[];
  /** Loaded with `-e`, and therefore before `packages`. A key of `files` is resolved against `dir`. */
  extensions?: string[];
  /** Fields of the scripted model `mock/m` in models.json. */
  model?: object;
  /** Additional models of the provider `mock`. */
  otherModels?: object[];
  /** Contents by path relative to `dir`, such as `work/a.txt`. A value that is not a string is written as JSON. */
  files?: Record<string, unknown>;
  env?: Record<string, string>;
  args?: string[];
  /** The host's command line. */
  pi?: [string, ...string[]];
  /** The sandbox directory of an earlier run, to reuse. Add `--continue` to `args` to resume its session. */
  dir?: string;
  /** Whether the model keeps its requests in memory. Defaults to true. */
  recordRequests?: boolean;
  timeoutMs?: number;
  width?: number;
  height?: number;
  /** Matches the screen once the terminal UI accepts input. */
  readyPattern?: RegExp;
}

// biome-ignore lint/suspicious/noExplicitAny: tests read arbitrary fields of Pi's events and entries
export type Json = any;

export interface Sandbox {
  /** The parent of `agentDir`, `cwd` and `sessionDir`. */
  dir: string;
  agentDir: string;
  cwd: string;
  sessionDir: string;
  env: Record<string, string>;
  argv: [string, ...string[]];
  timeoutMs: number;
}

const DEFAULT_TIMEOUT_MS = 90_000;
const DEFAULT_MODEL = {
  id: "m",
  input: ["text", "image"],
  cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
};

let tempRoot: string | undefined;

/** Creates a directory that is removed when this process exits. */
export function createTempDirectory(): string {
  if (!tempRoot) {
    const directory = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "pi-opt-")));
    process.on("exit", () => fs.rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
    tempRoot = directory;
  }
  return fs.mkdtempSync(join(tempRoot, "r"));
}

/** Parses the lines of `text` that contain a JSON object, and ignores the others. */
export function parseJsonLines(text: string): Json[] {
  return text.split("\n").flatMap((line) => (line.startsWith("{") ? [JSON.parse(line)] : []));
}

function createDirectory(...segments: string[]): string {
  const path = join(...segments);
  fs.mkdirSync(path, { recursive: true });
  return path;
}

/** Writes `files` relative to `directory`. A value that is not a string is written as JSON. */
export function writeFiles(directory: string, files: Record<string, unknown>): void {
  for (const [path, content] of Object.entries(files)) {
    createDirectory(dirname(join(directory, path)));
    fs.writeFileSync(join(directory, path), typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** Merges the defaults, the settings that an earlier run left in `agentDir`, and `options`. */
function mergePiSettings(agentDir: string, options: PiOptions): object {
  const path = join(agentDir, "settings.json");
  const previous = fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, "utf8")) : {};
  const packages = options.packages ?? previous.packages ?? [PACKAGE];
  return { retry: { enabled: false }, cacheWarming: "off", ...previous, packages, ...options.settings };
}

/** Writes the sandbox that `options` describes, with the provider `mock` at `modelUrl`. */
export function createSandbox(options: PiOptions, modelUrl: string): Sandbox {
  const dir = options.dir ?? createTempDirectory();
  const agentDir = createDirectory(dir, "agent");
  const cwd = createDirectory(dir, "work");
  const sessionDir = createDirectory(dir, "sessions");

  const model = { ...DEFAULT_MODEL, ...options.model };
  const models = [model, ...(options.otherModels ?? [])];
  const provider = { baseUrl: modelUrl, api: "openai-completions", apiKey: "none", models };
  const files = {
    "agent/models.json": { providers: { mock: provider } },
    "agent/settings.json": mergePiSettings(agentDir, options),
    ...(options.optimizer !== undefined && { "agent/ext_settings.json": options.optimizer }),
    ...options.files,
  };
  writeFiles(dir, files);

  // Only PATH is inherited, so no real provider can be configured by accident.
  const env = {
    PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}`,
    HOME: createDirectory(dir, "home"),
    // Shared between runs, because it contains Pi's transpiler cache.
    TMPDIR: createDirectory(dirname(dir), "tmp"),
    LANG: "C.UTF-8",
    PI_CODING_AGENT_DIR: agentDir,
    PI_OFFLINE: "1",
    PI_TELEMETRY: "0",
    DO_NOT_TRACK: "1",
    RTK_TELEMETRY_DISABLED: "1",
    ...options.env,
  };
  const extensionArgs = (options.extensions ?? []).flatMap((path) => ["-e", path in files ? join(dir, path) : path]);
  const args = ["--model", `mock/${model.id}`, "--session-dir", sessionDir, ...extensionArgs, ...(options.args ?? [])];
  const argv: Sandbox["argv"] = [...(options.pi ?? PI), ...args];
  return { dir, agentDir, cwd, sessionDir, env, argv, timeoutMs: options.timeoutMs ?? DEFAULT_TIMEOUT_MS };
}

/** Returns the entries of every session file in `sessionDir`, oldest file first. */
export function readSavedEntries({ sessionDir }: Sandbox): Json[] {
  const fileNames = fs.readdirSync(sessionDir).filter((name) => name.endsWith(".jsonl"));
  return fileNames.sort().flatMap((name) => parseJsonLines(fs.readFileSync(join(sessionDir, name), "utf8")));
}
