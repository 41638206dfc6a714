// The browser harness, in real Chromium.
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Locator, Page } from "playwright-core";
import { buildHarness } from "../harness/build.ts";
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
import { loadModule, PACKAGE } from "../support/paths.ts";
import { runJson } from "../support/pi.ts";
import { createTempDirectory, writeFiles } from "../support/sandbox.ts";

const url = await buildHarness(PACKAGE, createTempDirectory());
const TAB_TITLES = ["Sessions", "T2S", "RTK", "Prompts", "Suggestions", "Self-test"];
const APRIL = "2026-04-01T09:00:00.000Z";

/** Waits until no replay is running and the inspector shows the selected request. */
async function waitForInspector(page: Page): Promise<Locator> {
  await page.getByRole("progressbar").waitFor({ state: "detached" });
  await page.locator('[aria-busy="false"]').waitFor();
  return getRegion(page, "What the model would have seen");
}

async function loadSample(page: Page): Promise<Locator> {
  await page.getByRole("button", { name: "Load the sample" }).click();
  return waitForInspector(page);
}

async function dropFiles(page: Page, textsByName: Record<string, string>): Promise<void> {
  await page.getByRole("tablist").waitFor();
  await page.evaluate((texts) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(texts)) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, textsByName);
}

function chooseFiles(page: Page, paths: string | string[]): Promise<void> {
  return page.locator("[type=file][multiple]").setInputFiles(paths);
}

function listErrors(page: Page): Promise<string[]> {
  return page.getByRole("alert").getByRole("listitem").allInnerTexts();
}

test("the sample shows its costs, and any request beside its original", () =>
  withPage(url, async (page) => {
    const inspector = await loadSample(page);
    assert.match(await getRegion(page, "Spent").innerText(), /\$\d+\.\d\d\s+.*72 requests/);
    assert.match(await getRegion(page, "deep would save").innerText(), /estimated\s+\d\d\.\d% \$\d/);
    assert.match(await getRegion(page, "Cost by kind").innerText(), /File reads[\s\S]*Total/);
    await assertChartIsDrawn(page);

    const openMessage = inspector.locator("details[open]");
    assert.equal(await openMessage.locator(".badge").innerText(), "digest");
    assert.match(await openMessage.locator("pre").last().innerText(), /#\d{6} read src\/\w+\/amounts\.ts/);
    assert.doesNotMatch(await openMessage.locator("pre").first().innerText(), /#\d{6}/);
    await page.getByRole("slider").press("Home");
    await waitForInspector(page);
    assert.match(await inspector.innerText(), /Request 1\b[\s\S]*deep changes 0 of 1 message/);
    await page.getByRole("radio", { name: "all" }).check();
    await inspector.locator("summary", { hasText: "Your prompts" }).click();
    assert.match(await openMessage.locator("pre").first().innerText(), /^Make the invoice amounts/);

    await page.getByRole("img").click();
    assert.match(await inspector.innerText(), /Request 3[4-7]\b/);
  }));

/** Clicks each largest item, and asserts that the inspector opens the message with the same subject and size. */
async function assertLargestItemsOpen(page: Page): Promise<void> {
  const rows = await getRegion(page, "Largest items").locator("tbody tr").all();
  assert.equal(rows.length, 10);
  for (const row of rows) {
    await row.getByRole("button").click();
    const summary = (await waitForInspector(page)).locator("details[open] summary");
    const [, requestNumber, tokens] = await row.getByRole("cell").allInnerTexts();
    assert.equal(await page.getByRole("slider").inputValue(), requestNumber);
    assert.equal(await summary.locator(".subject").innerText(), await row.locator(".subject").innerText());
    assert.equal((await summary.locator(".number").innerText()).split(" ")[0], tokens);
  }
}

test("a largest item opens in the inspector with the same size, also in a fork", () =>
  withPage(url, async (page) => {
    await loadSample(page);
    await assertLargestItemsOpen(page);

    const fork = createSampleSession({ moduleCount: 5 }).replace('"id":"sample-', '"id":"fork-');
    await dropFiles(page, { "a.jsonl": createSampleSession({ moduleCount: 2 }), "fork.jsonl": fork });
    await page.getByRole("button", { name: "fork.jsonl" }).click();
    await assertLargestItemsOpen(page);
  }));

test("the harness and Pi report the same costs for catalog models with no recorded cost", async () => {
  const files: Record<string, string> = {};
  const models = [
    { api: "anthropic-messages", provider: "anthropic", model: "claude-sonnet-5" },
    { api: "openai-responses", provider: "openai", model: "gpt-5.5" },
  ];
  for (const [index, model] of models.entries()) {
    files[`sessions/${index}.jsonl`] = createSampleSession({
      moduleCount: 12,
      startTime: `2026-0${index + 1}-01T09:00:00.000Z`,
    })
      .replace(/,"cost":\{.*?\}/g, "")
      .replace(/"api":.*?"sample-large"/g, JSON.stringify(model).slice(1, -1));
  }
  const { dir, cwd } = await runJson({ files }, "/optimizer report --output report.html");
  const readCosts = async (page: Page): Promise<unknown[]> => [
    await page.locator(".cards").innerText(),
    await getRegion(page, "What would save most").innerText(),
    await getRegion(page, "Cost by kind").innerText(),
    await page.locator("polyline.deep").getAttribute("points"),
  ];
  let expected: unknown[] = [];
  await withPage(pathToFileURL(join(cwd, "report.html")).href, async (page) => {
    expected = await readCosts(page);
    assert.match(await getRegion(page, "Spent").innerText(), /List prices are used for 216 requests/);
  });
  await withPage(url, async (page) => {
    await chooseFiles(
      page,
      Object.keys(files).map((name) => join(dir, name)),
    );
    await waitForInspector(page);
    assert.deepEqual(await readCosts(page), expected);
  });
});

test("files dropped on any tab are replayed, and each invalid one is named with its cause", () =>
  withPage(`${url}#rtk`, async (page) => {
    const session = createSampleSession({ moduleCount: 3, startTime: APRIL });
    await dropFiles(page, {
      "a.jsonl": `${createSampleSession({ moduleCount: 1 })}{"type":"mess`,
      "b.jsonl": session,
      "copy.jsonl": session,
      "empty.jsonl": "",
      "notes.md": "# Notes",
    });
    await waitForInspector(page);
    const errors = (await listErrors(page)).join("\n");
    assert.match(
      errors,
      /^a\.jsonl is truncated; read 9 requests.*\ncopy\.jsonl duplicates.*\nempty\.jsonl .*empty\.\nnotes\.md .*JSON object\.$/,
    );
    assert.match(await page.locator("main").innerText(), /2 sessions[\s\S]*36 requests/);
    assert.equal(await page.getByRole("slider").getAttribute("max"), "27");
    await page.getByRole("button", { name: "a.jsonl" }).click();
    assert.equal(await page.getByRole("slider").getAttribute("max"), "9");
  }));

test("drops add up, an invalid file keeps the results, and Clear removes them", () =>
  withPage(url, async (page) => {
    await loadSample(page);
    await dropFiles(page, { "a.jsonl": createSampleSession({ moduleCount: 1 }) });
    await page.getByText("in 9 requests").waitFor();
    await dropFiles(page, { "b.jsonl": createSampleSession({ moduleCount: 2, startTime: APRIL }) });
    await page.getByText("in 27 requests").waitFor();
    await chooseFiles(page, join(PACKAGE, "optimizer.wasm"));
    await page.getByText("optimizer.wasm cannot be read").waitFor();
    assert.match(await getRegion(page, "Spent").innerText(), /in 27 requests/);

    await page.getByRole("button", { name: "Clear" }).click();
    assert.equal(await getRegion(page, "Spent").count(), 0);
    assert.deepEqual(await listErrors(page), []);
    await dropFiles(page, { "a.jsonl": createSampleSession({ moduleCount: 1 }) });
    await page.getByText("in 9 requests").waitFor();
  }));

test("a file that grows after it is loaded can be inspected, and loading it again replaces it", () =>
  withPage(url, async (page) => {
    const directory = createTempDirectory();
    const path = join(directory, "live.jsonl");
    const initialText = createSampleSession({ moduleCount: 1 });
    writeFiles(directory, { "live.jsonl": initialText });
    await chooseFiles(page, path);
    await waitForInspector(page);
    appendFileSync(path, createSampleSession({ moduleCount: 2 }).slice(initialText.length));
    await page.getByRole("slider").fill("3");
    assert.match(await (await waitForInspector(page)).innerText(), /Request 3\b[\s\S]*of 5 messages/);

    await chooseFiles(page, path);
    await page.getByText("in 18 requests").waitFor();
    await page.getByText("1 session ·").waitFor();
  }));

test("a dropped or chosen directory is searched recursively for sessions", () =>
  withPage(url, async (page) => {
    const directory = createTempDirectory();
    for (const month of [3, 4]) {
      const text = createSampleSession({ moduleCount: 1, startTime: `2026-0${month}-01T09:00:00.000Z` });
      writeFiles(directory, { [`project-${month}/a.jsonl`]: text, [`project-${month}/notes.txt`]: text });
    }
    await page.getByRole("tablist").waitFor();
    const devTools = await page.context().newCDPSession(page);
    const data = { items: [], files: [directory], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await devTools.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
    }
    await page.getByText("2 sessions ·").waitFor();
    await page.getByRole("button", { name: "Clear" }).click();
    await page.locator("[webkitdirectory]").setInputFiles(join(directory, "project-4"));
    await page.getByText("1 session · 1 Apr 2026").waitFor();
    assert.deepEqual(await listErrors(page), []);
  }));

test("canceling a replay keeps the previous results", () =>
  withPage(url, async (page) => {
    await loadSample(page);
    await dropFiles(page, { "long.jsonl": createSampleSession({ moduleCount: 400 }) });
    await page.getByRole("button", { name: "Cancel" }).dispatchEvent("click");
    await page.getByText("Canceled.").waitFor();
    assert.match(await getRegion(page, "Spent").innerText(), /in 72 requests/);
  }));

test("markup in a session, a file name or a text field stays text", () =>
  withPage(url, async (page) => {
    const jsonMarkup = JSON.stringify(MARKUP).slice(1, -1);
    const text = createSampleSession({ moduleCount: 2 }).replace(/invoice|sample-large/g, () => jsonMarkup);
    await dropFiles(page, { [`${MARKUP}.jsonl`]: text, [MARKUP]: "" });
    await page.getByRole("radio", { name: "all" }).check();
    await waitForInspector(page);
    for (const summary of (await page.locator("summary").all()).slice(0, 6)) await summary.click();
    assert.ok((await page.locator("pre").first().innerText()).includes(MARKUP));
    assert.ok((await getRegion(page, "Context size").innerText()).includes(MARKUP));
    for (const name of ["T2S", "RTK", "Suggestions"]) {
      await page.getByRole("tab", { name }).click();
      await page.getByRole("textbox").first().fill(`請看 ${MARKUP}`);
    }
    await assertMarkupIsEscaped(page);
  }));

test("T2S marks each protected span with its reason, including strings of the project", () =>
  withPage(`${url}#t2s`, async (page) => {
    const prompt = page.getByRole("textbox", { name: "Prompt" });
    await prompt.fill("請打開 docs/說明.md 並呼叫 `儲存()`");
    assert.equal(await page.locator("pre").innerText(), "请打开 docs/說明.md 并呼叫 `儲存()`");
    assert.deepEqual(await page.locator("pre mark").allInnerTexts(), ["docs/說明.md", "`儲存()`"]);
    assert.deepEqual(await page.locator("td + td").allInnerTexts(), ["A path", "Inline code"]);

    await prompt.fill("為什麼匯出報表會當機");
    assert.equal(await page.locator("pre").innerText(), "为什么汇出报表会当机");
    await page.getByRole("textbox", { name: "Project text" }).fill("<button>匯出報表</button>");
    assert.equal(await page.locator("pre").innerText(), "为什么匯出報表会当机");
    assert.deepEqual(await page.locator("td + td").allInnerTexts(), ["A string in the project"]);

    await page.getByRole("button", { name: "Japanese" }).click();
    assert.match(await page.getByRole("status").innerText(), /because it is Japanese/);
  }));

test("RTK explains each scope, and does not report an unknown program as rewritten", () =>
  withPage(`${url}#rtk`, async (page) => {
    await page.getByRole("textbox").fill("git status && frobnicate && grep -rI x .");
    const safe = getRegion(page, "safe scope");
    const wide = getRegion(page, "wide scope");
    assert.match(await safe.innerText(), /tested to give the same result/);
    assert.equal(await safe.locator("pre").innerText(), "rtk git status && frobnicate && grep -rI x .");
    assert.deepEqual(await safe.locator("li b").allInnerTexts(), ["git-status", "no-rule", "wide-only"]);
    assert.equal(await wide.locator("pre").innerText(), "rtk git status && frobnicate && rtk grep -rI x .");
    assert.deepEqual(await wide.locator(".badge").allInnerTexts(), ["rewritten", "rtk decides", "rewritten"]);
  }));

test("Prompts shows each level's exact text and size", () =>
  withPage(`${url}#prompts`, async (page) => {
    const prompts = (await loadModule()).modePrompts();
    assert.ok(prompts.length >= 7);
    for (const { mode, level, text } of prompts) {
      const panel = getRegion(page, mode);
      await panel.getByRole("radio", { name: level }).check();
      assert.equal(await panel.locator("pre").textContent(), text);
      assert.ok((await panel.innerText()).includes(`${Buffer.byteLength(text).toLocaleString("en")} bytes`));
    }
  }));

test("Suggestions shows the filter's result", () =>
  withPage(`${url}#suggestions`, async (page) => {
    await page.getByRole("textbox").fill("run the tests");
    assert.match(await page.getByRole("status").innerText(), /accepted\s+run the tests$/);
    await page.getByRole("button", { name: "Irreversible" }).click();
    assert.match(await page.getByRole("status").innerText(), /a single Enter does not send it/);
    await page.getByRole("textbox").fill("none");
    assert.match(await page.getByRole("status").innerText(), /rejected\s+[\w-]+: /);
  }));

test("Self-test passes on the package's module", () =>
  withPage(`${url}#self-test`, async (page) => {
    assert.match(await page.getByRole("status").innerText(), /^All [\d,]{3,} passed$/);
    await page.getByText(hash("sha256", readFileSync(join(PACKAGE, "optimizer.wasm")))).waitFor();
    await page.getByText("Session files").click();
    await page.getByRole("cell", { name: "error: the file is empty" }).waitFor();
  }));

test("the URL's fragment and the back button select the tab", () =>
  withPage(url, async (page) => {
    await page.getByRole("tab", { name: "T2S" }).click();
    await page.goto(`${url}#rtk`);
    await page.getByRole("tabpanel", { name: "RTK" }).waitFor();
    await page.goBack();
    await page.getByRole("tabpanel", { name: "T2S" }).waitFor();
    assert.equal(await page.getByRole("tab", { selected: true }).innerText(), "T2S");
  }));

test("every tab is reachable by keyboard and fits a phone in dark mode", () =>
  withPage(
    url,
    async (page) => {
      await page.getByRole("tablist").waitFor();
      for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
      await waitForInspector(page);
      await page.getByRole("tab", { name: "Sessions" }).focus();
      for (const name of TAB_TITLES) {
        await page.getByRole("tabpanel", { name }).waitFor();
        await assertNoHorizontalOverflow(page);
        await page.keyboard.press("ArrowRight");
      }
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(14, 17, 22)");
      await assertChartIsDrawn(page);
    },
    { ...PHONE, colorScheme: "dark" },
  ));
