// Measures each harness tab in real Chromium, from an input event until the page's layout is updated.
import { globSync } from "node:fs";
import { join } from "node:path";
import { buildHarness } from "../../tests/harness/build.ts";
import { createSampleSession } from "../../tests/harness/sample.ts";
import { PACKAGE } from "../../tests/support/paths.ts";
import { createTempDirectory } from "../../tests/support/sandbox.ts";
import { launchBrowser } from "../../tests/support/tools/browser.ts";
import { computeMedian, dataDirectory } from "./support/measure.ts";

type InputFiles = string[] | { name: string; mimeType: string; buffer: Buffer }[];

const url = await buildHarness(PACKAGE, createTempDirectory());
const browser = await launchBrowser();
const page = await browser.newPage();
const results: Record<string, { ms: number }> = {};

async function recordMedian(name: string, roundCount: number, measureMs: () => Promise<number>): Promise<void> {
  const durationsMs = [];
  for (let round = 0; round < roundCount; round++) durationsMs.push(await measureMs());
  results[name] = { ms: Number(computeMedian(durationsMs).toFixed(1)) };
}

/** The result includes Playwright's round trips, which take some tens of milliseconds. */
async function timeSteps(steps: () => Promise<unknown>): Promise<number> {
  const startTime = performance.now();
  await steps();
  return performance.now() - startTime;
}

async function openPage(): Promise<void> {
  await page.goto("about:blank");
  await page.goto(url);
  await page.getByRole("tablist").waitFor();
}

async function waitForInspector(): Promise<void> {
  await page.locator('[aria-busy="false"]').waitFor();
}

/** Measures from choosing `files` in a new page until the chart is inserted. */
async function timeReplay(files: InputFiles): Promise<number> {
  await openPage();
  const picker = page.locator("[type=file][multiple]");
  await picker.evaluate((input) => {
    input.addEventListener("change", () => performance.mark("start"), { capture: true });
    const observer = new MutationObserver(() => {
      if (!document.querySelector(".chart")) return;
      observer.disconnect();
      performance.measure("replay", "start");
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await picker.setInputFiles(files);
  await waitForInspector();
  return page.evaluate(() => performance.getEntriesByName("replay")[0]?.duration ?? Number.NaN);
}

async function inspectLastRequest(): Promise<void> {
  await page.getByRole("slider").press("End");
  await waitForInspector();
}

function timePaste(text: string): Promise<number> {
  const textField = page.getByRole("textbox").first();
  return textField.evaluate((input: HTMLTextAreaElement, value) => {
    input.value = value;
    // Reading the geometry forces a layout.
    document.body.getBoundingClientRect();
    const startTime = performance.now();
    input.dispatchEvent(new Event("input"));
    document.body.getBoundingClientRect();
    return performance.now() - startTime;
  }, text);
}

function timeClick(selector: string): Promise<number> {
  const control = page.locator(selector).first();
  return control.evaluate((element: HTMLElement) => {
    const startTime = performance.now();
    element.click();
    document.body.getBoundingClientRect();
    return performance.now() - startTime;
  });
}

function createSampleFiles(moduleCount: number): InputFiles {
  return [{ name: "a.jsonl", mimeType: "", buffer: Buffer.from(createSampleSession({ moduleCount })) }];
}

await recordMedian("Open the page", 5, () => timeSteps(openPage));

const sessionInputs = {
  "the sample, 72 requests": createSampleFiles(8),
  "900 requests": createSampleFiles(100),
  ...(dataDirectory && { "all public sessions": globSync(join(dataDirectory, "sessions", "*.jsonl")) }),
};
for (const [name, files] of Object.entries(sessionInputs)) {
  await recordMedian(`Sessions: ${name}`, 3, () => timeReplay(files));
  await recordMedian(`Sessions: last request of ${name}`, 1, () => timeSteps(inspectLastRequest));
}

const sentence = "請幫我檢查 src/報表/匯出.ts 裡的 `計算總額()`，然後說明為什麼會當機。\n";
const textInputs = {
  T2S: { "a sentence": sentence, "100 kB": sentence.repeat(1100) },
  RTK: { "one command": "git status", "200 commands": "git log -3 && cargo test; ".repeat(100) },
  Suggestions: { "a phrase": "run the tests", "100 kB": "run the tests ".repeat(7200) },
};
for (const [tabTitle, texts] of Object.entries(textInputs)) {
  await page.getByRole("tab", { name: tabTitle }).click();
  for (const [name, text] of Object.entries(texts))
    await recordMedian(`${tabTitle}: ${name}`, 5, () => timePaste(text));
}

await page.getByRole("tab", { name: "Prompts" }).click();
await recordMedian("Prompts: another level", 5, () => timeClick("#prompts-panel input:not(:checked)"));
await page.getByRole("tab", { name: "Self-test" }).click();
await recordMedian("Self-test: all vectors", 5, () => timeClick("#self-test-panel button"));

console.log(`Chromium ${browser.version()}`);
console.table(results);
await browser.close();
