// Generates the reference table in docs/settings.md from the schema in Rust.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../tests/support/paths.ts";
import { runGenerator } from "./module.ts";

export const SETTINGS_PAGE = join(ROOT, "docs", "settings.md");
const GENERATED_SECTION = /(?<=<!-- Generated .* -->\n)[\s\S]*(?=<!-- End)/;

/** Returns the content of docs/settings.md with its table regenerated. */
export function renderSettingsPage(): string {
  return readFileSync(SETTINGS_PAGE, "utf8").replace(GENERATED_SECTION, () => `\n${runGenerator("settings")}\n`);
}
