// npm test: runs every check. The end-to-end tests use the committed pkg/, which is what users install.
import { existsSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../tests/support/paths.ts";
import { installHost } from "../tests/support/tools/hosts.ts";
import { renderSettingsPage, SETTINGS_PAGE } from "./build/settings-page.ts";
import { createStamp, STAMP_FILE } from "./build/source-hash.ts";
import { runNodeTests } from "./toolchain/node-test.ts";
import { runProgram } from "./toolchain/process.ts";

/** Matches the test files whose results do not depend on Pi's version. */
const HOST_INDEPENDENT_TESTS = /oh-my-pi|harness|rtk-(differential|corpus)/;

function assertUpToDate(path: string, expectedContent: string, displayName: string): void {
  if (!existsSync(path) || readFileSync(path, "utf8") !== expectedContent) {
    throw new Error(`${displayName} is out of date. Run \`npm run build\` and commit the result.`);
  }
}

assertUpToDate(join(ROOT, "pkg", STAMP_FILE), createStamp(), "pkg/");
runProgram(process.execPath, ["scripts/lint.ts"]);
assertUpToDate(SETTINGS_PAGE, renderSettingsPage(), "docs/settings.md");
runProgram("cargo", ["test", "-q", "--locked", "--workspace"]);
runNodeTests([]);

console.log("\nThe same tests on the oldest supported Pi:");
const oldestPiDirectory = join(await installHost("pi-0.99"), "node_modules", "@earendil-works", "pi-coding-agent");
const testFiles = globSync("tests/e2e/*.test.ts", { cwd: ROOT }).filter((file) => !HOST_INDEPENDENT_TESTS.test(file));
runNodeTests(testFiles, { PI_OPTIMIZER_PI: oldestPiDirectory });
