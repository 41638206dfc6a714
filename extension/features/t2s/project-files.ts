// Performs the file I/O of the project index. Files may be deleted or unreadable, which yields an empty result.
import { isUtf8 } from "node:buffer";
import { statSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import type { t2s } from "../../generated/protocol.ts";
import type { EffectHandlers } from "../../runtime/effect-dispatcher.ts";

async function readDirectory(path: string): Promise<t2s.DirectoryEntry[]> {
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  return entries.map((entry) => ({ name: entry.name, isFile: entry.isFile(), isDirectory: entry.isDirectory() }));
}

/** Synchronous, because a thread pool round trip costs several times as much as the system call. */
function readFileVersion(path: string): t2s.FileVersion | null {
  try {
    const { size, ctimeMs } = statSync(path);
    return { size, changedMs: ctimeMs };
  } catch {
    return null;
  }
}

async function searchFile(path: string, pattern: RegExp): Promise<string> {
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes || !isUtf8(bytes)) return "";
  return bytes.toString().match(pattern)?.join("\n") ?? "";
}

export const projectEffectHandlers: EffectHandlers<t2s.Effects> = {
  ReadDirectories: ({ paths }) => Promise.all(paths.map(readDirectory)),
  async ReadFileVersions({ paths }) {
    // Timers and rendering run between batches.
    await setImmediate();
    return paths.map(readFileVersion);
  },
  SearchFiles({ paths, pattern }) {
    const expression = new RegExp(pattern, "g");
    return Promise.all(paths.map((path) => searchFile(path, expression)));
  },
};
