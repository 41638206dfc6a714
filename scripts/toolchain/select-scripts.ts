// Resolves the names given to `npm run bench` and `npm run demo`.
import { globSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT } from "../../tests/support/paths.ts";

/** Returns `requestedNames`, or all script names in scripts/`kind`/ if it is empty. Throws on an unknown name. */
export function selectScripts(kind: "bench" | "demo", requestedNames: string[]): string[] {
  const fileNames = globSync("*.ts", { cwd: join(ROOT, "scripts", kind) }).sort();
  const availableNames = fileNames.map((fileName) => basename(fileName, ".ts"));
  const unknownName = requestedNames.find((name) => !availableNames.includes(name));
  if (unknownName) throw new Error(`Unknown name "${unknownName}". Expected one of: ${availableNames.join(", ")}.`);
  return requestedNames.length > 0 ? requestedNames : availableNames;
}
