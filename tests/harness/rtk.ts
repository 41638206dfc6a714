// The RTK tab.
import type { Wasm } from "../../extension/generated/bindings.js";
import { type Html, html } from "../../extension/report/html.ts";
import { renderBadge, renderPreformatted } from "./controls.ts";
import type { TabContext } from "./module.ts";
import { mountPlayground } from "./playground.ts";

type Action = "rewritten" | "unmodified" | "undetermined";

interface Preview {
  rewritten: string | null;
  commands: { command: string; action: Action; rule: string; explanation: string }[];
}

const SCOPE_DESCRIPTIONS = {
  safe: "The default. Only commands that are tested to give the same result through rtk.",
  wide: "Adds more git commands, grep, tsc and curl, and lets rtk decide for other programs. Output can be incomplete.",
};
const ACTION_LABELS: Record<Action, string> = {
  rewritten: "rewritten",
  unmodified: "unmodified",
  undetermined: "rtk decides",
};

function renderScope(wasm: Wasm, line: string, scope: string, description: string): Html {
  const { rewritten, commands }: Preview = wasm.rtkPreview(line, scope);
  const items = commands.map(
    ({ command, action, rule, explanation }) => html`<li>
      ${renderBadge(action === "rewritten" ? "success" : "neutral", ACTION_LABELS[action])}
      <div><code>${command}</code><p class="hint"><b>${rule}</b>: ${explanation}</p></div>
    </li>`,
  );
  return html`<section class="scope" aria-label="${scope} scope">
    <h3>Scope ${scope}</h3>
    <p class="hint">${description}</p>
    ${renderPreformatted(rewritten ?? line)}
    <ul class="reasons">${items}</ul>
  </section>`;
}

export function mountRtkTab(context: TabContext): void {
  mountPlayground(context, {
    title: "RTK rewriting",
    description: html`rtk is a separate program that shortens a command's output. This tab shows which commands each
      scope (<code>/optimizer rtk-scope</code>) allows. In Pi, the project's files and the installed rtk are checked too.
      Nothing is executed here.`,
    fields: [{ label: "Command", rowCount: 4 }],
    examples: {
      "A pipe": ["git status && git log --oneline | wc -l"],
      Tests: ["cargo test"],
      "A redirect": ["git diff > fix.patch"],
      "A search": ["grep -rnI TODO src"],
      "Another program": ["docker ps"],
    },
    renderOutput: (wasm, line) =>
      Object.entries(SCOPE_DESCRIPTIONS).map(([scope, description]) => renderScope(wasm, line, scope, description)),
  });
}
