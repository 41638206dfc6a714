// Opens pages in real Chromium. They must work from disk and make no network request.
import assert from "node:assert/strict";
import { after } from "node:test";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { launchBrowser } from "./tools/browser.ts";

export const PHONE = { viewport: { width: 360, height: 740 } };
/** Text that has a visible effect if it is treated as HTML or as a replacement pattern. */
export const MARKUP = `</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"><!-- $& $'`;

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/** Runs `steps` on the page at `url`. Fails if it logs an error or requests anything outside its own directory. */
export async function withPage(
  url: string,
  steps: (page: Page) => Promise<void>,
  options: BrowserContextOptions = {},
): Promise<void> {
  browser ??= launchBrowser();
  await using context = await (await browser).newContext({ offline: true, ...options });
  const page = await context.newPage();
  const errors: string[] = [];
  const directoryUrl = new URL(".", url).href;
  page.on("request", (request) => request.url().startsWith(directoryUrl) || errors.push(`requested ${request.url()}`));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(url);
  await steps(page);
  assert.deepEqual(errors, []);
}

export function getRegion(page: Page, name: string): Locator {
  return page.getByRole("region", { name });
}

/** Asserts that `MARKUP` created no element and ran no script. */
export async function assertMarkupIsEscaped(page: Page): Promise<void> {
  assert.equal(await page.locator("main :is(img, script)").count(), 0);
  assert.equal(await page.evaluate(() => "ran" in window), false);
}

export async function assertNoHorizontalOverflow(page: Page): Promise<void> {
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `the page is ${overflow} px too wide`);
}

/** Asserts that the chart has a line for each level that spans its width, and that `deep` ends below `off`. */
export async function assertChartIsDrawn(page: Page): Promise<void> {
  const chart = await page.getByRole("img").boundingBox();
  const [off, lean, deep] = await Promise.all(
    ["off", "lean", "deep"].map((level) => page.locator(`polyline.${level}`).boundingBox()),
  );
  assert.ok(chart && off && lean && deep);
  for (const line of [off, lean, deep]) assert.ok(line.width > chart.width * 0.8 && line.height > 10);
  assert.ok(deep.y > off.y);
}
