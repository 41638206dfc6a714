// npm run demo [-- names]: shows each feature in Pi's terminal UI, with a scripted model. It needs no account.
import { type DemoScenario, runScenario } from "./demo/support/scenario.ts";
import "./toolchain/process.ts";
import { selectScripts } from "./toolchain/select-scripts.ts";

for (const name of selectScripts("demo", process.argv.slice(2))) {
  const module: { default: DemoScenario } = await import(`./demo/${name}.ts`);
  await runScenario(module.default);
}
console.log("\nTo use it yourself: `npm start`, then /optimizer.");
