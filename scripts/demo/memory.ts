import { isSummaryRequest } from "../../tests/support/memory.ts";
import type { Request } from "../../tests/support/model.ts";
import { runJson } from "../../tests/support/pi.ts";
import type { DemoScenario } from "./support/scenario.ts";

const FACTS = ["Staging's database listens on port 6543, not 5432.", "Migrations must be run with `make migrate`."];

export default {
  title: "Memory across sessions",
  async createOptions() {
    const optimizer = { memory: { backend: "local" } };
    const { dir } = await runJson({ optimizer }, "Staging's database is on 6543. Always migrate with `make migrate`.");
    const script = (request: Request): string =>
      isSummaryRequest(request) ? JSON.stringify({ facts: FACTS }) : "Port 6543, as you said last time.";
    return { dir, script };
  },
  async run(pi, printScreen) {
    await pi.waitFor(/learned 2 facts/);
    await pi.submit("Which port does staging use?", /last time/);
    await pi.submit("/memory", /Stored in/);
    await pi.submit("/memory forget migrations", /forgot 1 fact/);
    await pi.submit("/memory stats", /Never read/);
    printScreen("The previous session was summarized in the background, and its facts were added to the first prompt.");
  },
} satisfies DemoScenario;
