import { createSampleSession } from "../../tests/harness/sample.ts";
import type { DemoScenario } from "./support/scenario.ts";

export default {
  title: "Your own savings",
  createOptions: () => ({ files: { "sessions/sample.jsonl": createSampleSession() } }),
  async run(pi, printScreen) {
    await pi.submit("/optimizer savings", /deep would/);
    printScreen("A synthetic session of 72 requests, replayed. `/optimizer report` writes the same as a page.");
  },
} satisfies DemoScenario;
