// Assembles the sections of a report. Rendering needs no DOM, so the extension can write a page that needs no script.
import type { savings } from "../generated/protocol.ts";
import { renderActions } from "./actions.ts";
import { renderCards } from "./cards.ts";
import { renderCacheMisses, renderCostByKind } from "./costs.ts";
import { formatCount, formatDate } from "./format.ts";
import { type Html, html } from "./html.ts";
import { type FileNames, renderContextSize, renderLargestItems, renderSessionTable } from "./sessions.ts";

export function formatPeriod({ sessionCount, firstMs, lastMs }: savings.SavingsReport): string {
  const dates = new Set([formatDate(firstMs), formatDate(lastMs)]);
  return `${formatCount(sessionCount, "session")} · ${[...dates].join(" to ")}`;
}

function renderMethod({ skippedLines, refusedFiles, bill }: savings.SavingsReport): Html {
  const skippedInputs = [
    skippedLines > 0 && formatCount(skippedLines, "damaged or unknown line"),
    refusedFiles > 0 && formatCount(refusedFiles, "unreadable file"),
  ].filter(Boolean);
  return html`<p class="method">
    Savings are estimates. Each session is replayed through the context engine with the agent's actions unchanged, and
    priced from its recorded usage and timing. The cost of cache rewrites, of retrieving removed text and of the engine's
    own prompt is included. The effect on the model's answers is not measured.
    ${bill.pricedRequests < bill.requests && "A percentage without an amount assumes typical price ratios."}
    ${skippedInputs.length > 0 && `Skipped: ${skippedInputs.join(" and ")}.`}
  </p>`;
}

/** Renders `report` with the details of its first session. `ReportView` replaces the elements with a `data-slot`. */
export function renderOverview(report: savings.SavingsReport, fileNames?: FileNames): Html {
  const [session] = report.sessions;
  return html`<div class="stack">
    ${renderCards(report)}
    ${renderActions(report)}
    ${renderCostByKind(report)}
    ${renderCacheMisses(report)}
    ${report.sessionCount > 1 && renderSessionTable(report, fileNames)}
    <div data-slot="chart">${session && renderContextSize(session, fileNames)}</div>
    <div data-slot="largest">${session && renderLargestItems(session, fileNames)}</div>
    ${renderMethod(report)}
  </div>`;
}
