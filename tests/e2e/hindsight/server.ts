// A real Hindsight server on 127.0.0.1, with its own PostgreSQL. Its language model is Hindsight's mock, and its
// embeddings are hashed words, so a query matches only the facts that it shares words with.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer, type Server } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { findFreePort, listenOnLoopback } from "../../support/loopback.ts";
import type { Json } from "../../support/sandbox.ts";
import { hashPins, installOnce } from "../../support/tools/install.ts";
import { BIN_DIRECTORY, createVirtualEnvironment } from "../../support/tools/python.ts";
import { installOrSkip } from "../../support/tools/skip.ts";
import { waitUntil } from "../../support/wait.ts";

export const TOKEN = "loopback-test-key";
const EMBEDDING_DIMENSIONS = 384;
const NOBODY_ID = 65534;
const START_TIMEOUT_MS = 300_000;
const REQUIREMENTS = join(import.meta.dirname, "requirements.txt");

export interface Hindsight {
  url: string;
  /** Sends a request to `path` under `/v1/default/banks/`, and returns the parsed response. */
  requestBank(method: string, path: string, body?: object): Promise<Json>;
  /** Kills the API process to simulate a crash. The database keeps running. */
  kill(): Promise<void>;
  restart(): Promise<void>;
  stop(): Promise<void>;
}

const virtualEnvironment = await installOrSkip("Hindsight", () =>
  installOnce(`hindsight-${hashPins(fs.readFileSync(REQUIREMENTS, "utf8"))}`, (directory) =>
    createVirtualEnvironment(directory, ["-r", REQUIREMENTS]),
  ),
);
const python = join(virtualEnvironment, BIN_DIRECTORY, "python");

function embedText(text: string): number[] {
  const vector = new Array<number>(EMBEDDING_DIMENSIONS).fill(0.001);
  for (const word of text.toLowerCase().match(/\p{Script=Han}|\w+/gu) ?? []) {
    const bucket = crc32(word) % EMBEDDING_DIMENSIONS;
    vector[bucket] = (vector[bucket] ?? 0) + 1;
  }
  const norm = Math.hypot(...vector);
  return vector.map((value) => value / norm);
}

function createEmbeddingServer(): Server {
  return createServer(async (request, response) => {
    const { input = [] } = (await json(request).catch(() => ({}))) as { input?: string | string[] };
    const data = [input].flat().map((text, index) => ({ index, embedding: embedText(text) }));
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ data, model: "hash384", usage: { prompt_tokens: 1, total_tokens: 1 } }));
  });
}

/** Starts PostgreSQL with pgvector through pg0, Hindsight's embedded database. Returns a function that stops it. */
function startPostgres(directory: string, port: number): () => void {
  // PostgreSQL refuses to run as root, and the checkout may be inaccessible to another user, so pg0 runs from a copy.
  const user = process.getuid?.() === 0 ? { uid: NOBODY_ID, gid: NOBODY_ID } : {};
  if (user.uid) fs.chownSync(directory, NOBODY_ID, NOBODY_ID);
  const packageDirectory = execFileSync(python, ["-c", "import pg0; print(pg0.__path__[0])"], { encoding: "utf8" });
  const pg0 = join(directory, "pg0");
  fs.copyFileSync(join(packageDirectory.trim(), "bin", "pg0"), pg0);

  const options = { ...user, cwd: directory, env: { HOME: directory, PATH: process.env.PATH, LANG: "C.UTF-8" } };
  const settings = ["listen_addresses=127.0.0.1", "fsync=off"].flatMap((setting) => ["--config", setting]);
  execFileSync(pg0, ["start", "--port", `${port}`, ...settings], options);
  return () => execFileSync(pg0, ["stop"], options);
}

function createApiEnv(
  directory: string,
  ports: { api: number; database: number; embedding: number },
): NodeJS.ProcessEnv {
  return {
    HOME: directory,
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    HINDSIGHT_API_HOST: "127.0.0.1",
    HINDSIGHT_API_PORT: `${ports.api}`,
    HINDSIGHT_API_DATABASE_URL: `postgresql://postgres:postgres@127.0.0.1:${ports.database}/postgres`,
    HINDSIGHT_API_MCP_ENABLED: "false",
    HINDSIGHT_API_LLM_PROVIDER: "mock",
    HINDSIGHT_API_RERANKER_PROVIDER: "rrf",
    HINDSIGHT_API_EMBEDDINGS_PROVIDER: "openai",
    HINDSIGHT_API_EMBEDDINGS_OPENAI_BASE_URL: `http://127.0.0.1:${ports.embedding}/v1`,
    HINDSIGHT_API_EMBEDDINGS_OPENAI_API_KEY: "test",
    HINDSIGHT_API_EMBEDDINGS_OPENAI_MODEL: "hash384",
    HINDSIGHT_API_TENANT_EXTENSION: "hindsight_api.extensions.builtin.tenant:ApiKeyTenantExtension",
    HINDSIGHT_API_TENANT_API_KEY: TOKEN,
  };
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

async function killProcess(child: ChildProcess): Promise<void> {
  if (isRunning(child) && child.kill("SIGKILL")) await once(child, "exit");
}

/** Starts Hindsight's API process in `directory`, and waits until the health check at `url` succeeds. */
async function startApi(directory: string, env: NodeJS.ProcessEnv, url: string): Promise<ChildProcess> {
  const logPath = join(directory, "api.log");
  const log = fs.openSync(logPath, "a");
  const args = ["-c", "from hindsight_api.main import main; main()"];
  const child = spawn(python, args, { cwd: directory, env, stdio: ["ignore", log, log] });
  fs.closeSync(log);
  process.prependListener("exit", () => child.kill("SIGKILL"));

  async function isHealthy(): Promise<boolean> {
    if (!isRunning(child)) throw new Error(`The process exited with code ${child.exitCode}.`);
    const response = await fetch(`${url}/health`).catch(() => undefined);
    return response?.ok ?? false;
  }

  try {
    await waitUntil(isHealthy, START_TIMEOUT_MS);
    return child;
  } catch (cause) {
    await killProcess(child);
    throw new Error(`Hindsight did not start:\n${fs.readFileSync(logPath, "utf8").slice(-4000)}`, { cause });
  }
}

/** Starts the server. Its database and files are removed when this process exits. */
export async function startHindsight(): Promise<Hindsight> {
  const directory = fs.mkdtempSync(join(tmpdir(), "pi-opt-hindsight-"));
  // Hindsight loads the nearest .env file, which would override its environment.
  fs.writeFileSync(join(directory, ".env"), "");
  const embeddingServer = createEmbeddingServer().unref();
  const embeddingPort = await listenOnLoopback(embeddingServer);
  const databasePort = await findFreePort();
  const stopPostgres = startPostgres(directory, databasePort);
  process.on("exit", () => {
    stopPostgres();
    fs.rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  });
  // The default signal handlers do not emit `exit`.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

  const apiPort = await findFreePort();
  const url = `http://127.0.0.1:${apiPort}`;
  const env = createApiEnv(directory, { api: apiPort, database: databasePort, embedding: embeddingPort });
  let api = await startApi(directory, env, url);
  return {
    url,
    async requestBank(method, path, body) {
      const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
      const response = await fetch(`${url}/v1/default/banks/${path}`, { method, headers, body: JSON.stringify(body) });
      return response.json();
    },
    kill: () => killProcess(api),
    async restart() {
      if (!isRunning(api)) api = await startApi(directory, env, url);
    },
    async stop() {
      await killProcess(api);
      embeddingServer.close().closeAllConnections();
    },
  };
}
