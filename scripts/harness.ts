// npm run harness -- [--no-open]: builds the browser page with the module in pkg/, and opens it.
import { spawn } from "node:child_process";
import { parseArgs } from "node:util";
import { buildHarness } from "../tests/harness/build.ts";
import { PACKAGE } from "../tests/support/paths.ts";
import "./toolchain/process.ts";

const OPEN_COMMANDS: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer.exe" };

const { values } = parseArgs({ allowNegative: true, options: { open: { type: "boolean", default: true } } });
const url = await buildHarness(PACKAGE);
console.log(`The harness needs no server. If no browser opens, open this in one:\n${url}`);
if (values.open)
  spawn(OPEN_COMMANDS[process.platform] ?? "xdg-open", [url], { detached: true, stdio: "ignore" })
    .on("error", () => {})
    .unref();
