// Writes a file so that a concurrent reader, a kill or a full disk leaves either the old contents or the new.
// write-file-atomic is not used, because it ignores a short write and then renames the truncated file.
import { randomUUID } from "node:crypto";
import { constants, lstatSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import fs from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getErrorCode } from "../runtime/errors.ts";

const OWNER_ONLY_MODE = 0o600;
const PERMISSION_BITS = 0o7777;
/** Windows fails a rename with these codes while a reader or a virus scanner has the target open. */
const RETRYABLE_CODES = ["EPERM", "EBUSY", "EACCES"];
const RETRY_DELAYS_MS = [10, 30, 100, 300, 1000];
/** Keeps a temporary file's name, including its suffix, within the limit of 255 bytes. */
const MAX_NAME_PREFIX_LENGTH = 60;

/** Returns null if `error` reports a missing path, and rethrows any other error. */
export function ignoreMissing(error: unknown): null {
  const code = getErrorCode(error);
  if (code === "ENOENT" || code === "ENOTDIR") return null;
  throw error;
}

/** Returns the target of a symbolic link, even a dangling one, or `path` itself if it is not a link. */
export function resolveLink(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  try {
    return realpathSync(path);
  } catch (error) {
    return ignoreMissing(error) ?? resolveLink(resolve(realpathSync(dirname(path)), readlinkSync(path)));
  }
}

export async function writeAtomically(path: string, text: string): Promise<void> {
  await fs.mkdir(dirname(path), { recursive: true });
  const target = resolveLink(path);
  const existing = await fs.stat(target).catch(ignoreMissing);
  // A rename would also replace a read-only file.
  if (existing) await fs.access(target, constants.W_OK);
  const tempPath = join(dirname(target), `${basename(target).slice(0, MAX_NAME_PREFIX_LENGTH)}.${randomUUID()}.tmp`);
  try {
    await fs.writeFile(tempPath, text, { mode: OWNER_ONLY_MODE, flag: "wx", flush: true });
    if (existing) await copyOwnerAndMode(existing, tempPath);
    await renameWithRetry(tempPath, target);
  } catch (error) {
    await fs.rm(tempPath, { force: true }).catch(() => {});
    throw error;
  }
}

/** Rolls back a partial append, because a truncated UTF-8 sequence would make the whole file unreadable. */
export async function appendAtomically(path: string, text: string): Promise<void> {
  await fs.mkdir(dirname(path), { recursive: true });
  const originalSize = (await fs.stat(path).catch(ignoreMissing))?.size ?? 0;
  try {
    await fs.appendFile(path, text, { mode: OWNER_ONLY_MODE });
  } catch (error) {
    await fs.truncate(path, originalSize).catch(() => {});
    throw error;
  }
}

/** Ignores failures: only root can change an owner, and some file systems have neither owners nor modes. */
async function copyOwnerAndMode(source: Stats, path: string): Promise<void> {
  await fs.chown(path, source.uid, source.gid).catch(() => {});
  await fs.chmod(path, source.mode & PERMISSION_BITS).catch(() => {});
}

async function renameWithRetry(source: string, target: string): Promise<void> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return await fs.rename(source, target);
    } catch (error) {
      if (!RETRYABLE_CODES.includes(getErrorCode(error) ?? "")) throw error;
    }
    await sleep(delayMs);
  }
  await fs.rename(source, target);
}
