// Python virtual environments, created with uv.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { installOnce, runInstaller } from "./install.ts";
import { installSystemPackage } from "./system.ts";

const UV_VERSION = "0.14.1";

/** The directory of a virtual environment that contains its executables. */
export const BIN_DIRECTORY = process.platform === "win32" ? "Scripts" : "bin";

async function installUv(): Promise<string> {
  const environment = await installOnce(`uv-${UV_VERSION}`, async (directory) => {
    // Debian ships the modules that `venv` needs in a separate package.
    const hasVenv = spawnSync("python3", ["-c", "import ensurepip"]).status === 0;
    if (!hasVenv) await installSystemPackage("python3-venv");
    runInstaller("python3", ["-m", "venv", directory]);
    const pip = join(directory, BIN_DIRECTORY, "pip");
    runInstaller(pip, ["install", "--quiet", "--disable-pip-version-check", `uv==${UV_VERSION}`]);
  });
  return join(environment, BIN_DIRECTORY, "uv");
}

/** Creates a virtual environment in `directory` and runs `uv pip install` there with `installArgs`. */
export async function createVirtualEnvironment(directory: string, installArgs: string[]): Promise<void> {
  const uv = await installUv();
  runInstaller(uv, ["venv", "--quiet", "--no-project", "--allow-existing", "--python", "python3", directory]);
  runInstaller(uv, ["pip", "install", "--quiet", "--python", directory, ...installArgs], directory);
}
