// Programs that come from the operating system's packages.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { runInstaller, runWithLock } from "./install.ts";
import { installOrSkip } from "./skip.ts";

/** Returns the path of the first executable called `name` on PATH. */
export function findProgram(name: string): string | undefined {
  const fileName = process.platform === "win32" ? `${name}.exe` : name;
  const directories = (process.env.PATH ?? "").split(delimiter);
  return directories.map((directory) => join(directory, fileName)).find((path) => existsSync(path));
}

/** Installs `packageName` with APT. This requires root, or `sudo` without a password prompt. */
export async function installSystemPackage(packageName: string): Promise<void> {
  function runApt(...args: string[]): void {
    const command = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
    if (process.getuid?.() === 0) runInstaller("env", command);
    else runInstaller("sudo", ["--non-interactive", "env", ...command]);
  }

  console.error(`Installing the system package ${packageName}`);
  try {
    await runWithLock("apt", () => {
      runApt("update");
      runApt("install", "--yes", "--no-install-recommends", packageName);
    });
  } catch (cause) {
    throw new Error(`apt-get could not install ${packageName}. Install it with your package manager.`, { cause });
  }
}

/** Returns the path of the program `name`, after installing `packageName` if the program is not on PATH. */
export function installSystemProgram(name: string, packageName: string = name): Promise<string> {
  return installOrSkip(name, async () => {
    if (!findProgram(name)) await installSystemPackage(packageName);
    const path = findProgram(name);
    if (!path) throw new Error(`the package ${packageName} did not add ${name} to PATH.`);
    return path;
  });
}
