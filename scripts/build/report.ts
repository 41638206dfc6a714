// Builds the report template: one HTML file with inline styles and script, and placeholders for the content.
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { BROWSER_BUILD_OPTIONS } from "../../tests/harness/build.ts";
import { ROOT } from "../../tests/support/paths.ts";

/** Returns the Content Security Policy source that allows an inline element with the content `text`. */
function formatHashSource(text: string): string {
  return `'sha256-${hash("sha256", text, "base64")}'`;
}

/** Writes report.html and the module's browser bindings into `outputDirectory`. */
export async function buildReportPage(outputDirectory: string): Promise<void> {
  const entryPoints = ["extension/report/page.ts", "extension/report/style.css"];
  const { outputFiles } = await build({ ...BROWSER_BUILD_OPTIONS, entryPoints, outdir: outputDirectory, write: false });
  const getOutput = (extension: string): string => outputFiles.find(({ path }) => path.endsWith(extension))?.text ?? "";

  const style = getOutput(".css");
  const script = getOutput(".js");
  const page = readFileSync(join(ROOT, "extension", "report", "page.html"), "utf8")
    .replace("HASHES", `style-src ${formatHashSource(style)}; script-src ${formatHashSource(script)}`)
    .replace("<!-- STYLE -->", () => `<style>${style}</style>`)
    .replace("<!-- SCRIPT -->", () => `<script>${script}</script>`);
  writeFileSync(join(outputDirectory, "report.html"), page);

  // The bindings match only the module that they were generated with, so both are in the package.
  await build({
    ...BROWSER_BUILD_OPTIONS,
    entryPoints: ["extension/generated/bindings.js"],
    outfile: join(outputDirectory, "bindings.js"),
    format: "esm",
  });
}
