// The recommended actions.
import type { savings } from "../generated/protocol.ts";
import { computeBillShare, renderShare } from "./amounts.ts";
import { type Column, renderPanel, renderTable } from "./components.ts";
import { type Html, html } from "./html.ts";

export function renderActions(report: savings.SavingsReport): Html {
  const title = "What would save most";
  if (report.actions.length === 0)
    return renderPanel(title, "No further change would have saved 1% of this cost.", null);
  const columns: Column<savings.Action>[] = [
    { title: "Action", renderCell: (action) => action.title },
    { title: "Command", renderCell: ({ command }) => html`<code class="command">${command}</code>` },
    {
      title: "Estimated saving",
      className: "number",
      renderCell: ({ isUpperBound, savedUsd, savedCost }) => [
        isUpperBound && "up to ",
        renderShare(computeBillShare(report, savedUsd, savedCost)),
      ],
    },
  ];
  const description = [
    "Each saving is a share of the recorded cost.",
    report.actions.length > 1 && " The savings overlap, so they cannot be added up.",
  ];
  return renderPanel(title, description, renderTable(columns, report.actions, { className: "stacked" }));
}
