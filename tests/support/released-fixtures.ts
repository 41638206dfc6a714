// What the recorder of tests/fixtures/released/ and its tests share.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { listenOnLoopback } from "./loopback.ts";
import { PI, ROOT } from "./paths.ts";
import { createTempDirectory, type Json, type PiOptions, writeFiles } from "./sandbox.ts";

export const FIXTURES_DIRECTORY = join(ROOT, "tests", "fixtures", "released");
/** Replaces the sandbox directory in a fixture's files. */
export const SANDBOX_PLACEHOLDER = "{{sandbox}}";

/** Starts Pi in a directory that has the same path on every machine, because memory's directory hashes that path. */
export const FIXED_CWD_COMMAND: PiOptions["pi"] = ["sh", "-c", 'cd /usr && exec "$@"', "sh", ...PI];

/** An outbox's directory is a hash of the server's address, so it must be fixed. `fetch` never connects to port 1. */
const FIXED_HINDSIGHT_URL = "http://127.0.0.1:1";

export interface HindsightStub extends Disposable {
  /** The bodies of the retain requests, with their paths. */
  retainRequests: { path: string; body: Json }[];
  /** Options that enable the Hindsight backend and route its fixed address to this stub. */
  options: PiOptions;
}

/** Returns the contents of the files under `directory` that match `pattern`, by relative path. */
export function readFiles(directory: string, pattern = "**"): Record<string, string> {
  const paths = fs.globSync(pattern, { cwd: directory }).filter((path) => fs.statSync(join(directory, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, fs.readFileSync(join(directory, path), "utf8")]));
}

/** Copies the fixture `name` into a new sandbox directory, and returns that directory. */
export function loadFixture(name: string): string {
  const directory = createTempDirectory();
  for (const [path, content] of Object.entries(readFiles(join(FIXTURES_DIRECTORY, name)))) {
    writeFiles(directory, { [path]: content.replaceAll(SANDBOX_PLACEHOLDER, directory) });
  }
  return directory;
}

/** Makes the sandbox's working directory a git repository. Hindsight's project key is a hash of its fixed origin. */
export function initializeRepository(sandboxDirectory: string): void {
  const directory = join(sandboxDirectory, "work");
  execFileSync("git", ["init", "--quiet", "--initial-branch=main", directory]);
  execFileSync("git", ["-C", directory, "remote", "add", "origin", "git@example.invalid:Acme/Shop.git"]);
}

/** Starts a Hindsight stub that answers retain requests with `retainStatus` and all others with success. */
export async function startHindsightStub(retainStatus: number): Promise<HindsightStub> {
  const retainRequests: HindsightStub["retainRequests"] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    const path = request.url ?? "";
    const isRetain = path.endsWith("/memories") && body !== "";
    if (isRetain) retainRequests.push({ path, body: JSON.parse(body) });
    response.writeHead(isRetain ? retainStatus : 200);
    response.end(JSON.stringify({ success: true, status: "completed", results: [], api_version: "1.1.0" }));
  });
  const port = await listenOnLoopback(server);
  const routingExtension = `export default function routeToStub() {
    const { fetch } = globalThis;
    globalThis.fetch = (url, init) =>
      fetch(String(url).replace("${FIXED_HINDSIGHT_URL}/", "http://127.0.0.1:${port}/"), init);
  }`;
  return {
    retainRequests,
    options: {
      optimizer: { memory: { backend: "hindsight" }, hindsight: { apiUrl: FIXED_HINDSIGHT_URL } },
      files: { "route.js": routingExtension },
      extensions: ["route.js"],
    },
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
