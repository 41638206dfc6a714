// Collects the licenses of the libraries that are compiled into the module or bundled into the extension.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../tests/support/paths.ts";
import { captureOutput } from "../toolchain/process.ts";
import { WASM_TARGET } from "../toolchain/rust.ts";

interface CargoPackage {
  name: string;
  version: string;
  license: string | null;
  source: string | null;
  manifest_path: string;
}

interface Library {
  name: string;
  /** The SPDX expression in the library's manifest. */
  license: string;
  directory: string;
}

function listLinkedCrates(): Library[] {
  const treeArgs = ["-p", "wasm", "--target", WASM_TARGET, "-e", "normal,no-proc-macro", "--prefix", "none"];
  const treeLines = captureOutput("cargo", ["tree", ...treeArgs]).split("\n");
  const linkedIds = new Set(treeLines.map((line) => line.split(" ", 2).join(" ")));
  const metadata = captureOutput("cargo", ["metadata", "--format-version", "1", "--filter-platform", WASM_TARGET]);
  const packages: CargoPackage[] = JSON.parse(metadata).packages;
  return packages
    .filter(({ name, version, source }) => source && linkedIds.has(`${name} v${version}`))
    .map(({ name, license, manifest_path }) => ({ name, license: license ?? "", directory: dirname(manifest_path) }));
}

function listBundledPackages(bundledPaths: string[]): Library[] {
  const directories = new Set(bundledPaths.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  return [...directories].map((path) => {
    const { name, license } = JSON.parse(readFileSync(join(ROOT, path, "package.json"), "utf8"));
    return { name, license, directory: join(ROOT, path) };
  });
}

/** Returns the library's license text, preferring MIT if it offers several. */
function readLicenseText({ license, directory }: Library): string {
  const fileNames = readdirSync(directory).filter((name) => /^licen[cs]e/i.test(name));
  const fileName = fileNames.find((name) => /mit/i.test(name)) ?? fileNames.sort()[0];
  if (!fileName) return `License: ${license}`;
  return readFileSync(join(directory, fileName), "utf8").replaceAll("\r\n", "\n").trim();
}

/** Returns each distinct license text once, under the names of its libraries. `bundledPaths` are esbuild's inputs. */
export function renderLicenses(bundledPaths: string[]): string {
  const namesByText = new Map<string, Set<string>>();
  for (const library of [...listLinkedCrates(), ...listBundledPackages(bundledPaths)]) {
    namesByText.getOrInsert(readLicenseText(library), new Set()).add(library.name);
  }
  return [...namesByText].map(([text, names]) => `==== ${[...names].join(", ")} ====\n\n${text}\n`).join("\n");
}
