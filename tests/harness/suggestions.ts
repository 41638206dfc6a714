// The Suggestions tab.
import type { Wasm } from "../../extension/generated/bindings.js";
import { type Html, html } from "../../extension/report/html.ts";
import { renderBadge, renderPreformatted } from "./controls.ts";
import type { TabContext } from "./module.ts";
import { mountPlayground } from "./playground.ts";

type FilterResult =
  { accepted: true; text: string; requiresReview: boolean } | { accepted: false; reason: string; explanation: string };

function renderFilterResult(wasm: Wasm, candidate: string): Html {
  const result: FilterResult = wasm.filterSuggestion(candidate);
  if (!result.accepted) {
    return html`<h3>Result ${renderBadge("error", "rejected")}</h3><p><b>${result.reason}</b>: ${result.explanation}</p>`;
  }
  return html`<h3>Result ${renderBadge("success", "accepted")}</h3>
    ${renderPreformatted(result.text)}
    ${result.requiresReview && html`<p class="hint">This may be irreversible, so a single Enter does not send it.</p>`}`;
}

export function mountSuggestionsTab(context: TabContext): void {
  mountPlayground(context, {
    title: "Suggestion filter",
    description: "A model proposes your next prompt. It is shown only if it passes this filter.",
    fields: [{ label: "Candidate", rowCount: 4 }],
    examples: {
      "A next step": ['"run the tests again."'],
      Praise: ["Looks good, thanks!"],
      "The assistant's voice": ["I'll update the changelog next"],
      "A shell escape": ["!git push"],
      Irreversible: ["yes, force push to main"],
    },
    renderOutput: renderFilterResult,
  });
}
