// The page that `/optimizer report` writes, in real Chromium.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { createSampleSession } from "../harness/sample.ts";
import {
  assertChartIsDrawn,
  assertMarkupIsEscaped,
  assertNoHorizontalOverflow,
  getRegion,
  MARKUP,
  PHONE,
  withPage,
} from "../support/browser.ts";
import { type PiOptions, runJson } from "../support/pi.ts";

/** Sends `prompts`, and then writes a report of all sessions. */
async function createReport(options: PiOptions, ...prompts: string[]) {
  const { cwd, dir, notices } = await runJson(
    options,
    ...prompts,
    "/optimizer savings",
    "/optimizer report 'my reports/a.html'",
  );
  const path = join(cwd, "my reports", "a.html");
  const terminalText: string = notices.at(-2).details.report.join("\n");
  return { dir, path, url: pathToFileURL(path).href, terminalText };
}

/** Returns the numbers in `text` that follow a dollar sign or precede a percent sign. */
function parseAmounts(text: string): number[] {
  return [...text.matchAll(/(?<=\$)[\d.]*\d|[\d.]+(?=%)/g)].map(([number]) => Number(number));
}

function createSession(day: number, moduleCount: number): string {
  return createSampleSession({ moduleCount, startTime: new Date(Date.UTC(2026, 3, day, 9)).toISOString() });
}

const report = await createReport({
  files: {
    "sessions/private-name.jsonl": createSampleSession().replaceAll("sample-large", "/home/private-user/large.gguf"),
    "sessions/b.jsonl": createSession(1, 2).replaceAll("sample-large", () => JSON.stringify(MARKUP).slice(1, -1)),
    "sessions/private-notes.jsonl": "notes",
  },
});

test("the report contains no conversation text, command, path or file name", () => {
  const page = readFileSync(report.path, "utf8");
  for (const text of ["invoice", "Yen", "vitest", "amounts.ts", "private-", report.dir])
    assert.ok(!page.includes(text), text);
});

for (const javaScriptEnabled of [true, false]) {
  test(`the report shows the terminal's amounts with JavaScript ${javaScriptEnabled ? "on" : "off"}`, () =>
    withPage(
      report.url,
      async (page) => {
        const [, percent, amount] = report.terminalText.match(/deep would save an estimated (\S+) \((\S+)\)/) ?? [];
        const [, total] = report.terminalText.match(/Spent (\S+)/) ?? [];
        assert.ok((await getRegion(page, "deep would save").innerText()).includes(`${percent} ${amount}`));
        assert.ok(
          (await getRegion(page, "What would save most").innerText()).includes(`context deep\t${percent} ${amount}`),
        );
        assert.ok((await getRegion(page, "Cost by kind").innerText()).includes(`100.0% ${total}`));
        assert.ok((await getRegion(page, "Sessions").getByRole("row").last().innerText()).includes(`${total}\t`));
        assert.match(await getRegion(page, "Cache misses").innerText(), /Total\s+1\s.*\d% \$\d/);
        assert.match(
          await page.locator("body").innerText(),
          /2 sessions · 2 Mar 2026 to 1 Apr 2026[\s\S]*1 unreadable file/,
        );
        await assertChartIsDrawn(page);
      },
      { javaScriptEnabled },
    ));
}

test("selecting a session shows its chart, and its model name stays text", () =>
  withPage(report.url, async (page) => {
    await page.getByRole("button", { name: "1 Apr 2026" }).press("Enter");
    assert.match((await page.getByRole("img").getAttribute("aria-label")) ?? "", /^18 requests/);
    assert.ok((await getRegion(page, "Context size").innerText()).includes(MARKUP.split("/").at(-1) ?? ""));
    await page.getByRole("img").hover({ position: { x: 1, y: 50 } });
    assert.match(await page.locator(".legend").innerText(), /at request 1$/);
    await assertMarkupIsEscaped(page);
  }));

test("the report fits a phone", () => withPage(report.url, assertNoHorizontalOverflow, PHONE));

test("with 20 partly priced sessions, each card has one base and printing clips nothing", async () => {
  const files: Record<string, string> = {};
  for (let day = 1; day <= 20; day++) {
    const session = createSession(day, 3);
    files[`sessions/${day}.jsonl`] = day > 3 ? session : session.replace(/,"cost":\{.*?\}/g, "");
  }
  const { url } = await createReport({ files });
  await withPage(url, async (page) => {
    const [spent = 0] = parseAmounts(await getRegion(page, "Spent").innerText());
    assert.match(await getRegion(page, "Spent").innerText(), /exclude 81 requests with no known price/);
    for (const level of ["lean", "deep"]) {
      const [percent = 0, amount = 0, base] = parseAmounts(await getRegion(page, `${level} would`).innerText());
      assert.equal(base, spent);
      assert.ok(Math.abs((percent / 100) * spent - amount) < 0.015, `${percent}% of ${spent} is not ${amount}`);
    }

    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: 690, height: 1000 });
    assert.equal(await getRegion(page, "Sessions").getByRole("button").count(), 20);
    const clippedCount = await page
      .locator(".scroll, .panel")
      .evaluateAll(
        (elements) =>
          elements.filter(
            (element) =>
              element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1,
          ).length,
      );
    assert.equal(clippedCount, 0);
  });
});

test("a saving that the engine has already made is shown once", async () => {
  const script = [{ tools: [["bash", { command: "seq -f 'compiled module %g of the project' 1500" }]] }, "Done."];
  const usage = { cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 } };
  const { url } = await createReport(
    { script, optimizer: { context: { level: "deep" } }, model: usage },
    "build",
    "and then?",
  );
  await withPage(url, async (page) => {
    assert.match(
      await getRegion(page, "Already saved").innerText(),
      /[1-9]\d\.\d%[\s\S]*0 expand calls and 0 repeated reads/,
    );
    for (const level of ["lean", "deep"]) {
      assert.match(await page.getByRole("region", { name: level, exact: true }).innerText(), /No further saving/);
    }
  });
});
