// The other hosts that the package supports, at the versions locked in tests/fixtures/hosts/.
import { cpSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../paths.ts";
import { hashPins, installOnce } from "./install.ts";
import { installNodeModules } from "./node-modules.mjs";
import { installOrSkip } from "./skip.ts";

/** Returns the directory that contains the node_modules of the host `name`. */
export function installHost(name: "oh-my-pi" | "pi-0.99"): Promise<string> {
  const source = join(ROOT, "tests", "fixtures", "hosts", name);
  const lockFile = readFileSync(join(source, "package-lock.json"), "utf8");
  return installOrSkip(name, () =>
    installOnce(`${name}-${hashPins(lockFile)}`, (directory) => {
      cpSync(source, directory, { recursive: true });
      installNodeModules(directory);
    }),
  );
}

/** Returns the path of the Bun executable that is installed with oh-my-pi. */
export async function installBun(): Promise<string> {
  const pattern = join(await installHost("oh-my-pi"), "node_modules", "@oven", "bun-*", "bin", "bun*");
  // The shortest name is the platform's default build; variants have a suffix such as `-musl`.
  const [executable] = globSync(pattern).sort((left, right) => left.length - right.length);
  if (!executable) throw new Error(`No Bun executable matches ${pattern}.`);
  return executable;
}
