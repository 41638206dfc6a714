import { setTimeout as sleep } from "node:timers/promises";
import type { DemoScenario } from "./support/scenario.ts";

export default {
  title: "Next-prompt suggestions",
  createOptions: () => ({
    optimizer: { suggestions: { enabled: true } },
    script: [
      "The cache key now includes the locale. I have not run the tests.",
      "run the tests",
      "All 48 pass. Shall I delete the old cache directory?",
      "yes",
    ],
  }),
  async run(pi, printScreen) {
    await pi.submit("Fix the cache key", /→ accept/);
    printScreen("After a run, one small model call offers the next prompt as ghost text. Typing dismisses it.");
    await sleep(600);
    pi.sendKeys("Enter");
    await pi.waitFor(/yes +→ accept · enter review/);
    printScreen("Enter sent the first suggestion. The second approves a deletion, so Enter only inserts it.");
  },
} satisfies DemoScenario;
