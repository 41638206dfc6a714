// The package's WebAssembly module. It is embedded in the script, because a `file:` page cannot fetch files.
import { instantiateAsync } from "package/bindings.js";
import base64 from "package/optimizer.wasm";
import type { Wasm } from "../../extension/generated/bindings.js";

export interface CompiledModule {
  bytes: Uint8Array<ArrayBuffer>;
  /** Asynchronous, because Chromium limits the size of a module that the main thread instantiates synchronously. */
  createInstance(): Promise<Wasm>;
}

/** The argument of each tab's mount function. */
export interface TabContext {
  container: HTMLElement;
  module: CompiledModule;
  /** The tab's own instance, so that a trap in one tab does not affect the others. */
  wasm: Wasm;
}

export async function compileModule(): Promise<CompiledModule> {
  const bytes = Uint8Array.fromBase64(base64);
  const module = await WebAssembly.compile(bytes);
  return { bytes, createInstance: () => instantiateAsync(module) };
}
