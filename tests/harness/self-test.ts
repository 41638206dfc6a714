// The Self-test tab, which runs the project's test vectors against the module in this browser.
import type { Wasm } from "../../extension/generated/bindings.js";
import { type Column, renderPanel, renderTable } from "../../extension/report/components.ts";
import { getElement, setContent } from "../../extension/report/dom.ts";
import { formatInteger } from "../../extension/report/format.ts";
import { type Html, html } from "../../extension/report/html.ts";
import { renderBadge } from "./controls.ts";
import type { TabContext } from "./module.ts";
import { SUITES, type TestResult } from "./vectors.ts";

const RESULT_COLUMNS: Column<TestResult>[] = [
  { title: "Input", renderCell: ({ input }) => renderValue(input) },
  { title: "Expected", renderCell: ({ expected }) => renderValue(expected) },
  {
    title: "Result",
    renderCell: (result) =>
      hasFailed(result) ? [renderBadge("error", "fail"), renderValue(result.actual)] : renderBadge("success", "pass"),
  },
];

function hasFailed({ actual, expected }: TestResult): boolean {
  return actual !== expected;
}

function renderValue(value: string): Html {
  return html`<code class="clamped">${value}</code>`;
}

function createSuiteElement(name: string, results: TestResult[], durationMs: number): HTMLElement {
  const failures = results.filter(hasFailed);
  const passes = results.filter((result) => !hasFailed(result));
  const score = renderBadge(failures.length > 0 ? "error" : "success", `${passes.length} / ${results.length}`);
  const details = document.createElement("details");
  setContent(
    details,
    html`<summary><span>${name}<span class="subject">${durationMs.toFixed(1)} ms</span></span>${score}</summary>`,
  );
  const appendTable = (): void =>
    details.insertAdjacentHTML(
      "beforeend",
      renderTable(RESULT_COLUMNS, [...failures, ...passes], { className: "tall" }).markup,
    );
  details.addEventListener("toggle", appendTable, { once: true });
  details.open = failures.length > 0;
  return details;
}

function runSuites(container: HTMLElement, wasm: Wasm): void {
  const suiteList = getElement(container, ".details-list");
  suiteList.replaceChildren();
  const allResults = [];
  for (const [name, runSuite] of Object.entries(SUITES)) {
    const startTime = performance.now();
    const results = runSuite(wasm);
    suiteList.append(createSuiteElement(name, results, performance.now() - startTime));
    allResults.push(...results);
  }
  const failureCount = allResults.filter(hasFailed).length;
  const total = formatInteger(allResults.length);
  getElement(container, '[role="status"]').textContent =
    failureCount > 0 ? `${formatInteger(failureCount)} of ${total} failed` : `All ${total} passed`;
}

export function mountSelfTestTab({ container, module, wasm }: TabContext): void {
  const description = "The project's model-labelled test vectors, run against the module in this browser.";
  const body = html`<div class="row spread"><b role="status"></b><button type="button" class="secondary">Run again</button></div>
    <div class="details-list"></div>
    <p class="method">optimizer.wasm: ${formatInteger(module.bytes.length)} bytes <code></code></p>`;
  setContent(container, renderPanel("Self-test", description, body));
  getElement(container, "button").onclick = () => runSuites(container, wasm);
  runSuites(container, wasm);
  // `crypto.subtle` is undefined on a page served over plain HTTP.
  void crypto.subtle?.digest("SHA-256", module.bytes).then((digest) => {
    getElement(container, ".method code").textContent = `SHA-256 ${new Uint8Array(digest).toHex()}`;
  });
}
