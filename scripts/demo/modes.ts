import type { DemoScenario } from "./support/scenario.ts";

export default {
  title: "The menu, and prompt modes",
  createOptions: () => ({ script: ["Cache key omits locale. Add it in `keyFor`."] }),
  async run(pi, printScreen) {
    await pi.submit("/optimizer", /Caveman/);
    pi.sendKeys("Down", "Down", "Enter", "Down", "Down", "Enter");
    await pi.waitFor(/caveman set to full/);
    printScreen("/optimizer lists every feature. Enter opens the values of a row, and saves the selected one.");
    await pi.pressEscape();
    await pi.submit("Why do French users see English pages?", /keyFor/);
    printScreen("Each turn, a notice shows what was added to the system prompt. Ctrl+O shows the text.");
  },
} satisfies DemoScenario;
