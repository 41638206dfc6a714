// Files and directories.
import { constants, createReadStream, realpathSync, type Stats, statSync } from "node:fs";
import fs from "node:fs/promises";
import { join } from "node:path";
import { getSystemErrorMessage } from "node:util";
import type { core } from "../generated/protocol.ts";
import type { RuntimeClient } from "../runtime/client.ts";
import type { HandlersFor } from "../runtime/effect-dispatcher.ts";
import { appendAtomically, ignoreMissing, writeAtomically } from "./atomic-write.ts";
import { FileLocks } from "./locks.ts";

const EXECUTE_BITS = 0o111;
const CHUNK_BYTES = 512 << 10;

type ReadEffect = "ReadFile" | "ReadChunk" | "ListDirectory" | "StatPaths";
type WriteEffect = "WriteFile" | "AppendFile" | "RemovePath" | "TryLock" | "Unlock";

export function createFileHandlers(client: RuntimeClient): HandlersFor<ReadEffect | WriteEffect> {
  const locks = new FileLocks();
  client.onStop(() => locks.unlockAll());
  let lastAppend = Promise.resolve();

  async function awaitWrite(write: Promise<void>, path: string, signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", () => locks.holdUntilSettled(write));
    try {
      await write;
    } catch (error) {
      throw createWriteError(error as NodeJS.ErrnoException, path);
    }
  }

  return {
    ReadFile: readFile,
    ReadChunk: readChunk,
    ListDirectory: listDirectory,
    StatPaths: ({ paths }) => Promise.all(paths.map(statPath)),
    WriteFile: ({ path, text }, signal) => awaitWrite(writeAtomically(path, text), path, signal),
    AppendFile({ path, text }, signal) {
      lastAppend = Promise.allSettled([lastAppend]).then(() => appendAtomically(path, text));
      return awaitWrite(lastAppend, path, signal);
    },
    RemovePath: ({ path }) => fs.rm(path, { recursive: true, force: true }),
    TryLock: ({ path }) => locks.tryLock(path),
    Unlock: ({ path }) => locks.unlock(path),
  };
}

/** Names `path` in the message, because Node's message names the temporary file or no file. */
function createWriteError({ code, errno, message }: NodeJS.ErrnoException, path: string): Error {
  const cause = errno === undefined ? message : `${code}: ${getSystemErrorMessage(errno)}`;
  return Object.assign(new Error(`${cause}, writing ${path}`), { code });
}

async function readFile({ path, maxBytes }: core.ReadFile): Promise<string | null> {
  const stats = await fs.stat(path).catch(ignoreMissing);
  if (!stats) return null;
  if (!stats.isFile()) throw new Error(`${path} is not a file`);
  if (stats.size > maxBytes) throw new Error(`${path} has ${stats.size} bytes, more than the limit of ${maxBytes}`);
  const bytes = await fs.readFile(path).catch(ignoreMissing);
  try {
    return bytes && new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not UTF-8 text`);
  }
}

async function readChunk({ path, offset }: core.ReadChunk): Promise<core.FileChunk> {
  const buffers: Buffer[] = [];
  const stream: AsyncIterable<Buffer> = createReadStream(path, { start: offset, highWaterMark: CHUNK_BYTES });
  for await (const buffer of stream) {
    const lastLineEnd = buffer.lastIndexOf("\n") + 1;
    buffers.push(lastLineEnd > 0 ? buffer.subarray(0, lastLineEnd) : buffer);
    if (lastLineEnd > 0) break;
  }
  const bytes = Buffer.concat(buffers);
  return { text: bytes.toString(), nextOffset: offset + bytes.length };
}

async function listDirectory({ path }: core.ListDirectory): Promise<core.FileInfo[]> {
  const names = (await fs.readdir(path).catch(ignoreMissing)) ?? [];
  const entries = await Promise.all(names.map((name) => statPath(join(path, name))));
  return entries.filter((entry) => entry !== null);
}

async function statPath(path: string): Promise<core.FileInfo | null> {
  try {
    // Most queried paths are missing, and the asynchronous `stat` would create a slow rejection for each.
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    return {
      path,
      realPath: realpathSync.native(path),
      isDirectory: stats.isDirectory(),
      isExecutable: await isExecutable(path, stats),
      size: stats.size,
      modifiedMs: stats.mtimeMs,
    };
  } catch {
    return null;
  }
}

async function isExecutable(path: string, stats: Stats): Promise<boolean> {
  const hasExecuteBit = stats.isFile() && (stats.mode & EXECUTE_BITS) !== 0;
  if (!hasExecuteBit && process.platform !== "win32") return false;
  try {
    await fs.access(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
