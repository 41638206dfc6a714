// Compiles the Rust workspace to WebAssembly, and writes its bindings and types into extension/generated/.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../tests/support/paths.ts";
import { captureOutput, runProgram } from "../toolchain/process.ts";
import { installWasmTools, listRegistryDirectories, setUpRust } from "../toolchain/rust.ts";

const GENERATED_DIRECTORY = join(ROOT, "extension", "generated");
const PROFILE_ARGS = {
  release: ["--release"],
  quick: ["--profile", "quick", "--no-opt"],
  dev: ["--dev"],
};

export type Profile = keyof typeof PROFILE_ARGS;

/** Returns the compiler flags of a release: SIMD, and panic locations without the build machine's directories. */
function createReleaseEnv(): Record<string, string> {
  const sysroot = captureOutput("rustc", ["--print", "sysroot"]).trim();
  const prefixes = [ROOT, sysroot, ...listRegistryDirectories()];
  const flags = ["-Ctarget-feature=+simd128", ...prefixes.map((prefix) => `--remap-path-prefix=${prefix}=`)];
  return { CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
}

/** Wraps wasm-bindgen's glue code in a function, so that each call has its own instance and glue state. */
function writeBindings(bindgenDirectory: string): void {
  const glue = readFileSync(join(bindgenDirectory, "wasm.js"), "utf8");
  const declarations = readFileSync(join(bindgenDirectory, "wasm.d.ts"), "utf8");
  mkdirSync(GENERATED_DIRECTORY, { recursive: true });
  writeFileSync(
    join(GENERATED_DIRECTORY, "bindings.js"),
    `function createBindings() {
${glue}
return wasm_bindgen;
}
export function instantiate(module) {
  const bindings = createBindings();
  bindings.initSync({ module });
  return bindings;
}
export async function instantiateAsync(module) {
  const bindings = createBindings();
  await bindings({ module_or_path: module });
  return bindings;
}
`,
  );
  writeFileSync(
    join(GENERATED_DIRECTORY, "bindings.d.ts"),
    `${declarations}
export type Wasm = typeof wasm_bindgen;
export function instantiate(module: WebAssembly.Module): Wasm;
export function instantiateAsync(module: WebAssembly.Module): Promise<Wasm>;
`,
  );
}

/** Compiles the module with `profile`, writes its bindings, and returns the path of the .wasm file. */
export async function compileModule(profile: Profile): Promise<string> {
  setUpRust();
  await installWasmTools();
  const outputDirectory = join(ROOT, "target", `wasm-${profile}`);
  const args = ["--target", "no-modules", "--mode", "no-install", "--no-pack", "--out-dir", outputDirectory];
  runProgram(
    "wasm-pack",
    ["--log-level", "error", "build", "crates/wasm", ...args, ...PROFILE_ARGS[profile], "--", "--quiet"],
    profile === "release" ? createReleaseEnv() : {},
  );
  writeBindings(outputDirectory);
  return join(outputDirectory, "wasm_bg.wasm");
}

/** Returns text generated from the Rust source: the TypeScript protocol types, or the table of settings. */
export function runGenerator(output: "protocol" | "settings"): string {
  return captureOutput("cargo", ["run", "-q", "-p", "optimizer", "--example", "generate", output]);
}

export function writeProtocolTypes(): void {
  mkdirSync(GENERATED_DIRECTORY, { recursive: true });
  writeFileSync(join(GENERATED_DIRECTORY, "protocol.ts"), runGenerator("protocol"));
}
