// Assembles the installable package.
import { cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Format } from "esbuild";
import { ROOT } from "../../tests/support/paths.ts";
import { renderLicenses } from "./licenses.ts";
import { compileModule, type Profile } from "./module.ts";
import { buildReportPage } from "./report.ts";
import { createStamp, STAMP_FILE } from "./source-hash.ts";

export const QUICK_PACKAGE = join(ROOT, "target", "pkg");

/** Bundles `entryPoint` for Node into `outfile`, and returns the paths of the bundled source files. */
async function bundleForNode(entryPoint: string, outfile: string, format: Format, profile: Profile): Promise<string[]> {
  const { metafile } = await build({
    metafile: true,
    absWorkingDir: ROOT,
    entryPoints: [entryPoint],
    outfile,
    bundle: true,
    format,
    platform: "node",
    target: "node26",
    minify: profile === "release",
    preserveSymlinks: true,
  });
  return Object.keys(metafile.inputs);
}

/** Builds the package with `profile`. `outputDirectory` is replaced only after every step has succeeded. */
export async function buildPackage(profile: Profile, outputDirectory: string): Promise<void> {
  const staging = join(ROOT, "target", `staging-${profile}`);
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });

  cpSync(await compileModule(profile), join(staging, "optimizer.wasm"));
  const bundledPaths = [
    ...(await bundleForNode("extension/main.ts", join(staging, "extension.js"), "esm", profile)),
    ...(await bundleForNode("proper-lockfile", join(staging, "lockfile.cjs"), "cjs", profile)),
  ];
  await buildReportPage(staging);
  cpSync(join(ROOT, "pkg-template"), staging, { recursive: true, filter: (path) => !path.endsWith(".d.ts") });
  for (const name of ["LICENSE", "README.md", "CHANGELOG.md"]) cpSync(join(ROOT, name), join(staging, name));
  if (profile === "release") {
    writeFileSync(join(staging, "licenses", "libraries.txt"), renderLicenses(bundledPaths));
    writeFileSync(join(staging, STAMP_FILE), createStamp());
  }

  rmSync(outputDirectory, { recursive: true, force: true });
  renameSync(staging, outputDirectory);
}
