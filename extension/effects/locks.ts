// File locks that are compatible with those of other extensions.
import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { getErrorCode, ignoreErrors } from "../runtime/errors.ts";
import { resolveLink } from "./atomic-write.ts";

type ReleaseLock = () => void;

/** The library is a separate bundle, loaded on first use: most sessions lock nothing, and it installs exit handlers. */
function loadLockfile(): typeof import("proper-lockfile") {
  return createRequire(import.meta.url)("./lockfile.cjs");
}

export class FileLocks {
  readonly #releasesByPath = new Map<string, ReleaseLock[]>();
  /** Canceled writes, which cannot be interrupted. No lock is released until they finish. */
  readonly #canceledWrites = new Set<Promise<unknown>>();

  /** Locks `path` and, for a link, its target, which other agent directories may share. Returns false if held. */
  tryLock(path: string): boolean {
    mkdirSync(dirname(path), { recursive: true });
    const releases: ReleaseLock[] = [];
    try {
      for (const file of new Set([path, resolveLink(path)])) {
        // The default `onCompromised` throws from a timer, which would crash Pi after the machine sleeps.
        releases.push(loadLockfile().lockSync(file, { realpath: false, onCompromised() {} }));
      }
    } catch (error) {
      releases.forEach(ignoreErrors);
      if (getErrorCode(error) === "ELOCKED") return false;
      throw error;
    }
    this.#releasesByPath.set(path, releases);
    return true;
  }

  unlock(path: string): void {
    void this.#releaseAfterWrites(this.#releasesByPath.get(path) ?? []);
    this.#releasesByPath.delete(path);
  }

  unlockAll(): void {
    for (const path of this.#releasesByPath.keys()) this.unlock(path);
  }

  /** Delays every release until `write` settles. */
  holdUntilSettled(write: Promise<unknown>): void {
    const settled: Promise<unknown> = Promise.allSettled([write]).then(() => this.#canceledWrites.delete(settled));
    this.#canceledWrites.add(settled);
  }

  async #releaseAfterWrites(releases: ReleaseLock[]): Promise<void> {
    while (this.#canceledWrites.size > 0) await Promise.all(this.#canceledWrites);
    releases.forEach(ignoreErrors);
  }
}
