// Bundles the browser harness with the WebAssembly module of a built package.
import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { getBuiltinModels, getBuiltinProviders } from "@earendil-works/pi-ai/providers/all";
import { type BuildOptions, build } from "esbuild";
import { ROOT } from "../support/paths.ts";

/** The esbuild options of the harness and the report. */
export const BROWSER_BUILD_OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  preserveSymlinks: true,
} satisfies BuildOptions;

/** Builds the page into `outputDirectory` and returns its URL. */
export async function buildHarness(
  packageDirectory: string,
  outputDirectory: string = join(ROOT, "target", "harness"),
): Promise<string> {
  if (!existsSync(join(packageDirectory, "bindings.js"))) {
    throw new Error(`${packageDirectory} is not built. Run \`npm run build\`.`);
  }
  // Replay needs each model's prices, context window and cache behavior, which in Pi come from the model registry.
  const models = getBuiltinProviders().flatMap((provider) => getBuiltinModels(provider));
  await build({
    ...BROWSER_BUILD_OPTIONS,
    entryPoints: [join(import.meta.dirname, "main.ts")],
    outdir: outputDirectory,
    alias: { package: packageDirectory },
    define: { MODEL_CATALOG_JSON: JSON.stringify(JSON.stringify(models)) },
    loader: { ".wasm": "base64", ".jsonl": "text" },
  });
  const page = join(outputDirectory, "index.html");
  copyFileSync(join(import.meta.dirname, "index.html"), page);
  return pathToFileURL(page).href;
}
