// npm run lint [-- rust|ts]: runs rustfmt and Clippy, and Biome and the type checker. Import cycles fail in both.
import { globSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../tests/support/paths.ts";
import { compileModule, writeProtocolTypes } from "./build/module.ts";
import { runProgram } from "./toolchain/process.ts";
import { setUpRust } from "./toolchain/rust.ts";
import { findImportCycles } from "./toolchain/rust-import-cycles.ts";

function assertNoRustImportCycles(): void {
  const messages = globSync("crates/{*,features/*}/src", { cwd: ROOT }).flatMap((directory) =>
    findImportCycles(join(ROOT, directory)).map((files) => `Import cycle in ${directory}: ${files.join(" -> ")}`),
  );
  if (messages.length > 0) throw new Error(messages.join("\n"));
}

const language = process.argv[2];
setUpRust();
if (language !== "ts") {
  assertNoRustImportCycles();
  runProgram("cargo", ["fmt", "--all", "--check"]);
  runProgram("cargo", ["clippy", "-q", "--workspace", "--all-targets", "--all-features", "--", "-D", "warnings"]);
  // The fuzz targets are a separate workspace.
  const fuzzManifest = ["--manifest-path", "tests/fuzz/Cargo.toml"];
  runProgram("cargo", ["fmt", "--check", ...fuzzManifest]);
  runProgram("cargo", ["check", "-q", "--no-default-features", "--target-dir", "target", ...fuzzManifest]);
}
if (language !== "rust") {
  // The type checker needs the declarations in extension/generated/.
  await compileModule("dev");
  writeProtocolTypes();
  runProgram("biome", ["check", "--error-on-warnings"]);
  for (const project of [".", "extension/report", "tests/harness"]) runProgram("tsc", ["--project", project]);
}
