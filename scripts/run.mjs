// Installs the npm dependencies and runs `scripts/<task>.ts`. It is JavaScript so that an older Node can report the
// version requirement.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { installNodeModules } from "../tests/support/tools/node-modules.mjs";

const MIN_NODE_VERSION = 26;

if (Number.parseInt(process.versions.node, 10) < MIN_NODE_VERSION) {
  console.error(`Node ${MIN_NODE_VERSION} or later is required; found ${process.versions.node}.`);
  process.exit(1);
}
installNodeModules(fileURLToPath(new URL("..", import.meta.url)));

const [task, ...args] = process.argv.slice(2);
const script = fileURLToPath(new URL(`${task}.ts`, import.meta.url));
process.exit(spawnSync(process.execPath, [script, ...args], { stdio: "inherit" }).status ?? 1);
