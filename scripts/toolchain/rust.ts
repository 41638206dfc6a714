// Checks the Rust toolchain, and installs the WebAssembly tools from crates.io.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, globSync, mkdtempDisposableSync, readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { ROOT } from "../../tests/support/paths.ts";
import { installOnce } from "../../tests/support/tools/install.ts";
import { captureOutput, prependToPath, runProgram } from "./process.ts";

const MIN_RUST_VERSION = "1.100";
const WASM_PACK_VERSION = "0.15.2";
export const WASM_TARGET = "wasm32-unknown-unknown";

/** Returns the version that `program --version` prints, or undefined if the program does not run. */
function getVersion(program: string): string | undefined {
  const { status, stdout } = spawnSync(program, ["--version"], { encoding: "utf8" });
  return status === 0 ? stdout.match(/\d+(\.\d+)+/)?.[0] : undefined;
}

/** Throws if Rust is missing or too old. Adds the WebAssembly target, Clippy and rustfmt through rustup if needed. */
export function setUpRust(): void {
  const version = getVersion("rustc");
  if (!version || version.localeCompare(MIN_RUST_VERSION, "en", { numeric: true }) < 0) {
    throw new Error(`Rust ${MIN_RUST_VERSION} or later is required; found ${version ?? "no rustc on PATH"}.`);
  }
  const hasTarget = existsSync(captureOutput("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]).trim());
  if (hasTarget && getVersion("cargo-clippy") && getVersion("rustfmt")) return;
  runProgram("rustup", ["component", "add", `rust-std-${WASM_TARGET}`, "clippy", "rustfmt"]);
}

/** Returns the directories into which Cargo unpacks downloaded crates, one for each registry. */
export function listRegistryDirectories(): string[] {
  return globSync(join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry", "src", "*"));
}

/**
 * Compiles `program` from `crateName` at `version` into `directory`. `cargo install NAME` fails if the registry lacks
 * any version in the crate's published lock file, so this installs a copy of the source without that file.
 */
function compileCargoProgram(program: string, crateName: string, version: string, directory: string): void {
  captureOutput("cargo", ["info", "--registry", "crates-io", `${crateName}@${version}`]);
  const candidates = listRegistryDirectories().map((registry) => join(registry, `${crateName}-${version}`));
  const source = candidates.find((path) => existsSync(path));
  if (!source) throw new Error(`Cargo did not download ${crateName} ${version}.`);
  using copy = mkdtempDisposableSync(join(tmpdir(), `${crateName}-`));
  cpSync(source, copy.path, { recursive: true, filter: (path) => basename(path) !== "Cargo.lock" });

  // An unoptimized build compiles several times faster, and adds only seconds to a build of the module.
  const args = ["--quiet", "--debug", "--path", copy.path, "--bin", program, "--root", directory];
  const env = { CARGO_PROFILE_DEV_DEBUG: "false", CARGO_TARGET_DIR: join(ROOT, "target", "tools") };
  runProgram("cargo", ["install", ...args], env);
}

/** Puts `program` at exactly `version` on PATH, compiling it from the crate `crateName` if needed. */
async function installCargoProgram(program: string, crateName: string, version: string): Promise<void> {
  if (getVersion(program) === version) return;
  const directory = await installOnce(`${program}-${version}`, (directory) =>
    compileCargoProgram(program, crateName, version, directory),
  );
  prependToPath(join(directory, "bin"));
}

/** Puts wasm-pack and wasm-bindgen on PATH. wasm-opt comes from the npm package `binaryen`. */
export async function installWasmTools(): Promise<void> {
  // The wasm-bindgen executable must have the same version as the crate.
  const bindgenVersion = readFileSync(join(ROOT, "Cargo.lock"), "utf8").match(/"wasm-bindgen"\s+version = "(.+)"/)?.[1];
  if (!bindgenVersion) throw new Error("Cargo.lock does not list wasm-bindgen.");
  await installCargoProgram("wasm-pack", "wasm-pack", WASM_PACK_VERSION);
  await installCargoProgram("wasm-bindgen", "wasm-bindgen-cli", bindgenVersion);
}
