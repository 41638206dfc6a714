// Loads this package's converter and its peers.
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE } from "../../../tests/support/paths.ts";
import { installOpenCc } from "../../../tests/support/tools/opencc.ts";

export const OWN_NAME = "pi-optimizer";
export const BASELINE_NAME = "opencc-js";

export interface Converter {
  name: string;
  /** The body of an async function that returns `convert`, so that a child process can load it in the same way. */
  loaderSource: string;
  convert: (text: string) => string;
}

function formatImport(url: string | URL): string {
  return `(await import(${JSON.stringify(url)}))`;
}

const LOADERS: Record<string, () => string | Promise<string>> = {
  [OWN_NAME]: () => `
    const { t2sConvert } = ${formatImport(pathToFileURL(join(PACKAGE, "extension.js")))}.loadModule();
    return (text) => t2sConvert(text) ?? text;`,
  [BASELINE_NAME]: () => `
    return ${formatImport(import.meta.resolve("opencc-js/t2cn"))}.Converter({ from: "tw", to: "cn" });`,
  "simplecc-wasm": () => `
    const { simplecc } = ${formatImport(import.meta.resolve("simplecc-wasm"))};
    return (text) => simplecc(text, "t2s");`,
  async opencc() {
    const entryPath = createRequire(join(await installOpenCc(), "package.json")).resolve("opencc");
    return `
      const opencc = new ${formatImport(pathToFileURL(entryPath))}.default.OpenCC("tw2s.json");
      return (text) => opencc.convertSync(text);`;
  },
};

/** Returns the converters that load. A peer that does not load is reported and omitted. */
export async function loadConverters(): Promise<Converter[]> {
  const converters: Converter[] = [];
  for (const [name, createLoaderSource] of Object.entries(LOADERS)) {
    try {
      const loaderSource = await createLoaderSource();
      const moduleSource = `export default await (async () => { ${loaderSource} })();`;
      const module = await import(`data:text/javascript,${encodeURIComponent(moduleSource)}`);
      converters.push({ name, loaderSource, convert: module.default });
    } catch (error) {
      if (name === OWN_NAME) throw error;
      console.log(`${name} is omitted because it cannot be loaded: ${String(error).split("\n")[0]}`);
    }
  }
  return converters;
}

/** Returns the result of `compute` for each converter, by name. */
export function mapByName<T>(converters: Converter[], compute: (converter: Converter) => T): Record<string, T> {
  return Object.fromEntries(converters.map((converter) => [converter.name, compute(converter)]));
}
