// The harness page: a tab list whose selection is the URL's fragment. Each tab is mounted when it is first selected.
import "./harness.css";
import type { Wasm } from "../../extension/generated/bindings.js";
import { addClickListener, getElement, setContent } from "../../extension/report/dom.ts";
import { html } from "../../extension/report/html.ts";
import { getErrorMessage } from "../../extension/runtime/errors.ts";
import { type CompiledModule, compileModule } from "./module.ts";
import { mountPromptsTab } from "./prompts.ts";
import { mountRtkTab } from "./rtk.ts";
import { mountSelfTestTab } from "./self-test.ts";
import { mountSessionsTab } from "./sessions.ts";
import { mountSuggestionsTab } from "./suggestions.ts";
import { mountT2sTab } from "./t2s.ts";

const TABS = [
  { id: "sessions", title: "Sessions", mount: mountSessionsTab },
  { id: "t2s", title: "T2S", mount: mountT2sTab },
  { id: "rtk", title: "RTK", mount: mountRtkTab },
  { id: "prompts", title: "Prompts", mount: mountPromptsTab },
  { id: "suggestions", title: "Suggestions", mount: mountSuggestionsTab },
  { id: "self-test", title: "Self-test", mount: mountSelfTestTab },
];

const main = getElement(document, "main");

/** An unknown fragment selects the first tab. */
function getSelectedIndex(): number {
  const index = TABS.findIndex(({ id }) => location.hash.toLowerCase() === `#${id}`);
  return Math.max(0, index);
}

function showSelectedTab(module: CompiledModule, instances: Wasm[]): void {
  for (const [index, { id, mount }] of TABS.entries()) {
    const isSelected = index === getSelectedIndex();
    const tab = getElement(main, `#${id}-tab`);
    const panel = getElement(main, `#${id}-panel`);
    tab.ariaSelected = String(isSelected);
    tab.tabIndex = isSelected ? 0 : -1;
    panel.hidden = !isSelected;
    const wasm = instances[index];
    if (isSelected && wasm && !panel.hasChildNodes()) mount({ container: panel, module, wasm });
  }
}

async function mountTabs(module: CompiledModule): Promise<void> {
  const instances = await Promise.all(TABS.map(() => module.createInstance()));
  const tabs = TABS.map(
    ({ id, title }, index) =>
      html`<button type="button" role="tab" id="${id}-tab" aria-controls="${id}-panel" data-index="${index}">${title}</button>`,
  );
  const panels = TABS.map(({ id }) => html`<div role="tabpanel" id="${id}-panel" aria-labelledby="${id}-tab"></div>`);
  setContent(main, html`<div role="tablist" aria-label="Features">${tabs}</div>${panels}`);

  /** A negative `index` counts from the end. */
  function selectTab(index: number): void {
    const id = TABS.at(index % TABS.length)?.id;
    location.hash = `#${id}`;
    // `hashchange` is asynchronous, and a drop needs the tab's listeners during the current event.
    showSelectedTab(module, instances);
    getElement(main, `#${id}-tab`).focus();
  }

  const tabList = getElement(main, '[role="tablist"]');
  addClickListener(tabList, "[data-index]", (tab) => selectTab(Number(tab.dataset.index)));
  tabList.onkeydown = (event) => {
    const index = getSelectedIndex();
    const nextIndex = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (nextIndex === undefined || event.altKey) return;
    event.preventDefault();
    selectTab(nextIndex);
  };
  addEventListener("hashchange", () => showSelectedTab(module, instances));
  // Files may be dropped on any tab. By default the browser would navigate to them.
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => event.dataTransfer?.files.length && selectTab(0), { capture: true });
  showSelectedTab(module, instances);
}

compileModule()
  .then(mountTabs)
  .catch((error) => setContent(main, html`<p role="alert">The module could not start: ${getErrorMessage(error)}</p>`));
