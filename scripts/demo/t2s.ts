import type { DemoScenario } from "./support/scenario.ts";

export default {
  title: "Traditional to Simplified",
  createOptions: () => ({
    files: { "work/Toolbar.tsx": "<button>匯出報表</button>\n" },
    script: ["Done: I removed the button and updated docs/說明.md."],
  }),
  async run(pi, printScreen) {
    await pi.submit("把匯出報表拿掉，然後更新 docs/說明.md 並執行測試", /Done:/);
    pi.sendKeys("C-o");
    await pi.waitFor(/original:|sent as typed/);
    printScreen("The prose is converted. The project's label and the path are kept. Ctrl+O shows the reasons.");
  },
} satisfies DemoScenario;
