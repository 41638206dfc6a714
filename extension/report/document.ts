// Produces the report file.
import type { savings } from "../generated/protocol.ts";
import { html } from "./html.ts";
import { formatPeriod, renderOverview } from "./overview.ts";

/** Fills `template`, the package's report.html, with the rendered `report` and its JSON. */
export function renderReportDocument(template: string, report: savings.SavingsReport): string {
  // An unescaped `<` in a model name could close the script element.
  const json = JSON.stringify(report).replaceAll("<", "\\u003c");
  const replacements: Record<string, string> = {
    "<!-- PERIOD -->": html`${formatPeriod(report)}`.markup,
    "<!-- OVERVIEW -->": renderOverview(report).markup,
    "<!-- FIGURES -->": `<script type="application/json" id="figures">${json}</script>`,
  };
  return template.replace(/<!-- [A-Z]+ -->/g, (placeholder) => replacements[placeholder] ?? placeholder);
}
