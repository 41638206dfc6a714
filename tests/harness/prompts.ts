// The Prompts tab.
import type { Wasm } from "../../extension/generated/bindings.js";
import { renderPanel } from "../../extension/report/components.ts";
import { getElement, setContent } from "../../extension/report/dom.ts";
import { formatInteger } from "../../extension/report/format.ts";
import { html } from "../../extension/report/html.ts";
import { getRadioValue, renderRadioGroup } from "./controls.ts";
import type { TabContext } from "./module.ts";

interface ModePrompt {
  mode: string;
  level: string;
  text: string;
}

function createModePanel(wasm: Wasm, mode: string, prompts: ModePrompt[]): HTMLElement {
  const groupLabel = `${mode} level`;
  const levels = prompts.map(({ level }) => level);
  const title = mode.charAt(0).toUpperCase() + mode.slice(1);
  const description = html`The exact text that <code></code> adds to the system prompt.`;
  const body = html`<div class="row spread">${renderRadioGroup(groupLabel, levels)}<p class="hint size"></p></div>
    <pre class="prose" tabindex="0"></pre>`;
  const panel = document.createElement("div");
  setContent(panel, renderPanel(title, description, body));

  function showSelectedLevel(): void {
    const level = getRadioValue(panel, groupLabel);
    const text = prompts.find((prompt) => prompt.level === level)?.text ?? "";
    const byteCount = formatInteger(new TextEncoder().encode(text).length);
    getElement(panel, ".size").textContent =
      `${byteCount} bytes, about ${formatInteger(wasm.estimateTokens(text))} tokens`;
    getElement(panel, "pre").textContent = text;
    getElement(panel, "code").textContent = `/optimizer ${mode} ${level}`;
  }

  panel.onchange = showSelectedLevel;
  showSelectedLevel();
  return panel;
}

export function mountPromptsTab({ container, wasm }: TabContext): void {
  setContent(container, html`<div class="stack"></div>`);
  for (const [mode, prompts] of Map.groupBy<string, ModePrompt>(wasm.modePrompts(), (prompt) => prompt.mode)) {
    getElement(container, ".stack").append(createModePanel(wasm, mode, prompts));
  }
}
