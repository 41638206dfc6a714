// The layout of a tab that shows the module's output beside one or more text fields.
import type { Wasm } from "../../extension/generated/bindings.js";
import { renderPanel } from "../../extension/report/components.ts";
import { addClickListener, getElement, setContent } from "../../extension/report/dom.ts";
import { type Content, html } from "../../extension/report/html.ts";
import { getErrorMessage } from "../../extension/runtime/errors.ts";
import type { TabContext } from "./module.ts";

interface Playground {
  title: string;
  description: Content;
  /** The first field is required. */
  fields: { label: string; rowCount: number }[];
  /** The field values of each example, by button label. The first example is shown initially. */
  examples: Record<string, string[]>;
  renderOutput(wasm: Wasm, ...values: string[]): Content;
}

export function mountPlayground({ container, module, wasm }: TabContext, playground: Playground): void {
  const { title, description, fields, examples, renderOutput } = playground;
  const textFields = fields.map(
    ({ label, rowCount }) => html`<label class="field">
      <h3>${label}</h3><textarea rows="${rowCount}" spellcheck="false" autocapitalize="off"></textarea>
    </label>`,
  );
  const buttons = Object.keys(examples).map((name) => html`<button type="button" class="chip">${name}</button>`);
  const body = html`<div class="columns">
    <div>${textFields}<div class="row" role="group" aria-label="Examples">${buttons}</div></div>
    <div class="output" role="status"></div>
  </div>`;
  setContent(container, renderPanel(title, description, body));
  const inputs = [...container.querySelectorAll("textarea")];
  const output = getElement(container, ".output");

  async function updateOutput(): Promise<void> {
    const values = inputs.map((input) => input.value);
    try {
      setContent(
        output,
        values[0]?.trim() ? renderOutput(wasm, ...values) : html`<p class="hint">Enter some text.</p>`,
      );
    } catch (error) {
      setContent(output, html`<p class="error">The module failed: ${getErrorMessage(error)}</p>`);
      wasm = await module.createInstance();
    }
  }

  function loadExample(values: string[] = []): void {
    for (const [index, input] of inputs.entries()) input.value = values[index] ?? "";
    void updateOutput();
  }

  for (const input of inputs) input.oninput = updateOutput;
  addClickListener(container, ".chip", (button) => loadExample(examples[button.textContent]));
  loadExample(Object.values(examples)[0]);
}
