// npm run bench -- [--data DIRECTORY] [names] [-- arguments]: runs each benchmark in scripts/bench/ in its own process.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { runProgram } from "./toolchain/process.ts";
import { selectScripts } from "./toolchain/select-scripts.ts";

const args = process.argv.slice(2);
const benchmarkArgs = args.includes("--") ? args.splice(args.indexOf("--")).slice(1) : [];
const { values, positionals } = parseArgs({ args, allowPositionals: true, options: { data: { type: "string" } } });
const dataDirectory = values.data ? resolve(process.env.INIT_CWD ?? ".", values.data) : "";
if (dataDirectory && !existsSync(dataDirectory)) throw new Error(`--data ${dataDirectory} does not exist.`);

for (const name of selectScripts("bench", positionals)) {
  console.error(`\n== ${name} ==`);
  runProgram(process.execPath, [`scripts/bench/${name}.ts`, dataDirectory, ...benchmarkArgs]);
}
