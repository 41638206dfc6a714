// Loads the WebAssembly module from the package directory. It is compiled once, and instantiated for each session.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { instantiate, type Wasm } from "../generated/bindings.js";

export const PACKAGE_DIRECTORY = dirname(fileURLToPath(import.meta.url));

let compiledModule: WebAssembly.Module | undefined;

function readModuleBytes(): BufferSource {
  return readFileSync(join(PACKAGE_DIRECTORY, "optimizer.wasm"));
}

/** Compiles the module on another thread while Pi starts. After a failure, `loadModule` throws the error. */
export async function precompileModule(): Promise<void> {
  try {
    compiledModule ??= await WebAssembly.compile(readModuleBytes());
  } catch {}
}

export function loadModule(): Wasm {
  compiledModule ??= new WebAssembly.Module(readModuleBytes());
  return instantiate(compiledModule);
}
