import { createReadCalls, createSourceFiles, createToolCall } from "../../tests/support/work.ts";
import type { DemoScenario } from "./support/scenario.ts";

const TEST_PROGRAM = `for (let index = 1; index <= 900; index++)
  console.log(index === 412 ? "FAIL cart totals: expected 42, got 41" : "ok case " + index);`;

export default {
  title: "Context statistics",
  createOptions: () => ({
    optimizer: { context: { level: "deep" }, caveman: { level: "lite" } },
    files: {
      ...createSourceFiles(24),
      "work/test.js": TEST_PROGRAM,
      "work/AGENTS.md": "Run the tests before each commit.\n".repeat(60),
    },
    script: [
      ...createReadCalls(0, 24),
      createToolCall("expand", { grep: "f2_77 " }),
      createToolCall("edit", { path: "f23.ts", edits: [{ oldText: "compute(77,", newText: "round(77," }] }),
      {
        ...createToolCall("bash", { command: "node test.js" }),
        reasoning: "The edit may affect the cart totals. ".repeat(40),
      },
      "One test still fails: cart totals.",
    ],
  }),
  async run(pi, printScreen) {
    await pi.submit("Fix the rounding", /One test still fails/);
    await pi.submit("/context", /Esc close/);
    printScreen("/context shows what fills the window, the state of the cache, and what each feature saved.");
    pi.sendKeys("Tab");
    await pi.waitFor(/\[Hidden/);
    printScreen("Tab lists what is hidden. Enter opens an item's original, p protects it, and r restores it.");
  },
} satisfies DemoScenario;
