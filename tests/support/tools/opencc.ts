// OpenCC's npm package: its dictionaries and its native addon.
//
// It is not a development dependency. If a registry lacks one of its platform packages, `npm install` writes a lock
// file that `npm ci` rejects.
import { join } from "node:path";
import { installOnce, runInstaller } from "./install.ts";

const OPENCC_VERSION = "1.4.2";

/** Returns the directory of the `opencc` package. */
export async function installOpenCc(): Promise<string> {
  const prefix = await installOnce(`opencc-${OPENCC_VERSION}`, (directory) => {
    const args = ["--prefix", directory, "--no-save", "--ignore-scripts", "--no-audit", "--no-fund"];
    runInstaller("npm", ["install", ...args, `opencc@${OPENCC_VERSION}`]);
  });
  return join(prefix, "node_modules", "opencc");
}
