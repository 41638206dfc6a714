import { createReadCalls, createSourceFiles, createToolCall } from "../../tests/support/work.ts";
import type { DemoScenario } from "./support/scenario.ts";

const TEST_SCRIPT = `for (let n = 1; n <= 900; n++) console.log(n === 412 ? "FAIL cart totals: expected 42, got 41" : "ok case " + n);
process.exitCode = 1;`;

export default {
  title: "The context engine",
  createOptions: () => ({
    optimizer: { context: { level: "deep" } },
    files: { ...createSourceFiles(30), "work/test.js": TEST_SCRIPT },
    script: [
      createToolCall("bash", { command: "node test.js" }),
      "One test fails: cart totals.",
      ...createReadCalls(0, 24),
      createToolCall("expand", { grep: "f2_77 " }),
      "The rounding happens in f2.ts, line 77.",
    ],
  }),
  async run(pi, printScreen) {
    await pi.submit("Run the tests", /One test fails/);
    printScreen("A long output is reduced to its first, last and error lines before it is first sent.");
    await pi.submit("Find the cause", /rounding happens/);
    printScreen("Old steps are evicted in a batch once that is cheaper. The model retrieves any line with expand.");
    await pi.submit("/optimizer context prune", /evicted \d+ calls;/);
    await pi.submit("/optimizer context restore", /restored \d+ calls/);
    printScreen("prune evicts immediately, without a model call, and restore reverses every eviction.");
  },
} satisfies DemoScenario;
