// Installs npm dependencies. This module has none of its own, because it runs before they exist.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Returns the parsed package.json in `directory`, or an empty manifest if there is none.
 * @param {string} directory
 * @returns {{ version?: string, devDependencies?: Record<string, string> }}
 */
function readManifest(directory) {
  const path = join(directory, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
}

/**
 * Runs `npm ci` in `directory`, unless every pinned development dependency is already installed.
 * @param {string} directory
 * @returns {void}
 */
export function installNodeModules(directory) {
  const dependencies = Object.entries(readManifest(directory).devDependencies ?? {});
  const isUpToDate = dependencies.every(
    ([name, version]) => readManifest(join(directory, "node_modules", name)).version === version,
  );
  if (isUpToDate) return;
  execFileSync("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], {
    cwd: directory,
    stdio: ["ignore", "ignore", "inherit"],
    shell: process.platform === "win32",
  });
}
