// The paths of the package and the host under test.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Wasm } from "../../extension/generated/bindings.js";

export const ROOT = join(import.meta.dirname, "..", "..");
/** The package directory: PI_OPTIMIZER_PKG, or the committed pkg/. */
export const PACKAGE = process.env.PI_OPTIMIZER_PKG ?? join(ROOT, "pkg");
/** Pi's package directory: PI_OPTIMIZER_PI, or the pinned development dependency. */
export const PI_DIR = process.env.PI_OPTIMIZER_PI ?? join(ROOT, "node_modules", "@earendil-works", "pi-coding-agent");
export const PI_VERSION: string = JSON.parse(readFileSync(join(PI_DIR, "package.json"), "utf8")).version;
/** The command line that starts Pi. */
export const PI: [string, ...string[]] = [process.execPath, join(PI_DIR, "dist", "bundle", "cli.js")];

/** Instantiates the package's WebAssembly module without starting Pi. */
export async function loadModule(): Promise<Wasm> {
  const extension = await import(pathToFileURL(join(PACKAGE, "extension.js")).href);
  return extension.loadModule();
}
