// Small controls that several tabs use.
import { type Content, type Html, html } from "../../extension/report/html.ts";

export function renderBadge(style: "success" | "neutral" | "error", text: string): Html {
  return html`<span class="badge ${style}">${text}</span>`;
}

/** Renders radio buttons as one segmented control. `label` must be unique in the page. */
export function renderRadioGroup(label: string, values: readonly string[], selectedValue = values[0]): Html {
  const buttons = values.map(
    (value) =>
      html`<label><input type="radio" name="${label}" value="${value}" ${value === selectedValue && "checked"}><span>${value}</span></label>`,
  );
  return html`<div class="radio-group" role="radiogroup" aria-label="${label}">${buttons}</div>`;
}

export function getRadioValue(root: ParentNode, label: string): string {
  return root.querySelector<HTMLInputElement>(`input[name="${label}"]:checked`)?.value ?? "";
}

export function renderPreformatted(content: Content, className = ""): Html {
  // The HTML parser discards a newline directly after `<pre>`, which would otherwise be the first one of `content`.
  return html`<pre class="${className}" tabindex="0">\n${content}</pre>`;
}
