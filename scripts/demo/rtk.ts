import { renameSync } from "node:fs";
import { join } from "node:path";
import { buildFixture } from "../../tests/support/rtk-fixture.ts";
import { createTempDirectory } from "../../tests/support/sandbox.ts";
import { installRtk } from "../../tests/support/tools/rtk.ts";
import type { DemoScenario } from "./support/scenario.ts";

export default {
  title: "RTK rewriting",
  async createOptions() {
    const dir = createTempDirectory();
    renameSync(join(buildFixture(), "repo"), join(dir, "work"));
    return {
      dir,
      optimizer: { rtk: { path: await installRtk() } },
      script: [
        { tools: [["bash", { command: "git status && git log --oneline | wc -l" }]] },
        "Three files have changed, and there are 64 commits.",
      ],
    };
  },
  async run(pi, printScreen) {
    await pi.submit("/rtk on", /rtk set to on/);
    await pi.submit("What is the state of this repository?", /64 commits/);
    await pi.submit("/rtk explain git log -3; git log | wc -l; npm run lint", /\[no-rule\]/);
    await pi.submit("/rtk", /This session/);
    printScreen(
      "Only `git status` ran through rtk. `git log` writes to a pipe, where shorter output would change the count.",
    );
  },
} satisfies DemoScenario;
