// node scripts/run.mjs screenshots: regenerates docs/images/ from sample sessions, in Pi and Chromium.
import { join } from "node:path";
import type { Page } from "playwright-core";
import { html } from "../extension/report/html.ts";
import { ansiToHtml } from "../node_modules/@earendil-works/pi-coding-agent/dist/core/export-html/ansi-to-html.js";
import { buildHarness } from "../tests/harness/build.ts";
import { createSampleSession } from "../tests/harness/sample.ts";
import { PACKAGE, ROOT } from "../tests/support/paths.ts";
import { runInTerminal } from "../tests/support/pi.ts";
import { createTempDirectory } from "../tests/support/sandbox.ts";
import { launchBrowser } from "../tests/support/tools/browser.ts";
import statsScenario from "./demo/stats.ts";

const IMAGE_DIRECTORY = join(ROOT, "docs", "images");
const VIEWPORT = { width: 1120, height: 800 };
const TERMINAL_STYLE =
  "display: inline-block; margin: 0; padding: 14px 18px; background: #14171c; color: #dde1e8; font: 14px/1.4 monospace";

/** Captures the Sessions tab down to the chart. */
async function captureHarness(page: Page): Promise<void> {
  await page.goto(await buildHarness(PACKAGE, createTempDirectory()));
  await page.getByRole("button", { name: "Load the sample" }).click();
  await page.locator('[aria-busy="false"]').waitFor();
  const chart = await page.getByRole("region", { name: "Context size" }).boundingBox();
  if (!chart) throw new Error("The chart is not visible");
  const clip = { x: 0, y: 0, width: VIEWPORT.width, height: chart.y + chart.height + 14 };
  await page.screenshot({ path: join(IMAGE_DIRECTORY, "savings-page.png"), fullPage: true, clip });
}

async function captureTerminal(page: Page): Promise<void> {
  // With the sandbox as the home directory, Pi's footer shows `~/work`.
  const dir = createTempDirectory();
  // The empty files suppress Pi's warning about missing fd and ripgrep, which are not run here.
  const files = { "sessions/sample.jsonl": createSampleSession(), "agent/bin/fd": "", "agent/bin/rg": "" };
  const options = { dir, files, env: { HOME: dir }, settings: { quietStartup: true }, width: 84, height: 60 };
  const { screen } = await runInTerminal(options, (pi) => pi.submit("/optimizer savings", /not measured/));
  const text = screen
    .slice(screen.indexOf(" info ·"))
    .replace(/\n{3,}/g, "\n\n")
    .trimEnd();
  await page.goto("about:blank");
  await page.setContent(html`<pre style="${TERMINAL_STYLE}">${text}</pre>`.markup);
  await page.locator("pre").screenshot({ path: join(IMAGE_DIRECTORY, "savings-terminal.png") });
}

/** Captures the first screen of the `stats` demo scenario, in color. */
async function captureStats(page: Page): Promise<void> {
  const terminalOptions = { env: { COLORTERM: "truecolor" }, settings: { theme: "dark" }, width: 84, height: 37 };
  const screens: string[] = [];
  await runInTerminal({ ...statsScenario.createOptions(), ...terminalOptions }, (pi) =>
    statsScenario.run(pi, () => screens.push(pi.captureScreen({ colors: true }))),
  );
  const lines = screens[0]?.split("\n") ?? [];
  const isBorder = (line: string): boolean => line.includes("────");
  const text = lines.slice(lines.findIndex(isBorder) + 1, lines.findLastIndex(isBorder)).join("\n");
  await page.goto("about:blank");
  await page.setContent(`<pre style="${TERMINAL_STYLE}">${ansiToHtml(text)}</pre>`);
  await page.locator("pre").screenshot({ path: join(IMAGE_DIRECTORY, "stats.png") });
}

await using browser = await launchBrowser();
const page = await browser.newPage({ viewport: VIEWPORT, deviceScaleFactor: 1.5 });
await captureHarness(page);
await captureTerminal(page);
await captureStats(page);
