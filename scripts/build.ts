// npm run build: rebuilds pkg/ and the table in docs/settings.md. With --quick, builds target/pkg instead.
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../tests/support/paths.ts";
import { buildPackage, QUICK_PACKAGE } from "./build/package.ts";
import { renderSettingsPage, SETTINGS_PAGE } from "./build/settings-page.ts";

if (process.argv.includes("--quick")) {
  await buildPackage("quick", QUICK_PACKAGE);
} else {
  await buildPackage("release", join(ROOT, "pkg"));
  writeFileSync(SETTINGS_PAGE, renderSettingsPage());
  console.log(`pkg/optimizer.wasm: ${statSync(join(ROOT, "pkg", "optimizer.wasm")).size} bytes`);
}
