// Installs development tools into .toolchain/, once, even if several test processes request them concurrently.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import { ROOT } from "../paths.ts";

const COMPLETION_MARKER = ".installed";
/** Installers block the event loop, so a lock is not refreshed and must outlast the slowest installation. */
const LOCK_TIMEOUT_SECONDS = 1800;

/** Returns the real path of .toolchain/. Installers embed the path, so it must not contain a symbolic link. */
function createToolchainDirectory(): string {
  const directory = join(ROOT, ".toolchain");
  mkdirSync(directory, { recursive: true });
  return realpathSync(directory);
}

/** Runs `action` while holding the cross-process lock `name`. */
export async function runWithLock(name: string, action: () => void | Promise<void>): Promise<void> {
  const release = await lockfile.lock(join(createToolchainDirectory(), name), {
    realpath: false,
    stale: LOCK_TIMEOUT_SECONDS * 1000,
    retries: { retries: LOCK_TIMEOUT_SECONDS, factor: 1, minTimeout: 1000 },
  });
  try {
    await action();
  } finally {
    await release();
  }
}

/** Returns .toolchain/`name`, after calling `install` on the empty directory unless an earlier call completed. */
export async function installOnce(name: string, install: (directory: string) => void | Promise<void>): Promise<string> {
  const directory = join(createToolchainDirectory(), name);
  const marker = join(directory, COMPLETION_MARKER);
  if (existsSync(marker)) return directory;
  await runWithLock(name, async () => {
    if (existsSync(marker)) return;
    console.error(`Installing .toolchain/${name}`);
    rmSync(directory, { recursive: true, force: true });
    mkdirSync(directory);
    await install(directory);
    writeFileSync(marker, "");
  });
  return directory;
}

/** Returns a short hash of `pins`. In a directory name, it makes a version change trigger a new installation. */
export function hashPins(...pins: string[]): string {
  return hash("sha256", pins.join("\n")).slice(0, 8);
}

/** Runs an installer and shows only its standard error. Throws if it fails. */
export function runInstaller(program: string, args: string[], cwd?: string): void {
  execFileSync(program, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });
}
