// The table of sessions, and the details of one session.
import type { savings } from "../generated/protocol.ts";
import { computeActualSaving, computeFurtherSaving, renderShare, selectCosts } from "./amounts.ts";
import { renderChart } from "./chart.ts";
import { type Column, renderPanel, renderTable } from "./components.ts";
import { formatCompact, formatCount, formatDate, formatInteger, formatUsd } from "./format.ts";
import { type Content, type Html, html } from "./html.ts";

/** The input's file names by session number. Only the harness has them, and only it can open a largest item. */
export type FileNames = string[] | undefined;

interface SessionRow {
  name: Content;
  model?: string;
  bill: savings.CostSummary;
}

function formatSessionName(session: savings.SessionReport, fileNames: FileNames): string {
  return fileNames?.[session.number] ?? `#${session.number + 1}, ${formatDate(session.startedMs)}`;
}

export function renderSessionTable(report: savings.SavingsReport, fileNames: FileNames): Html {
  const { basis, sessions, sessionCount } = report;
  const renderSpending = ({ bill }: SessionRow): string => {
    if (basis === "cost") return formatCompact(bill.tokens.recorded);
    return bill.pricedRequests > 0 ? formatUsd(bill.usd.recorded) : "no price";
  };
  const columns: Column<SessionRow>[] = [
    { title: "Session", renderCell: ({ name }) => name },
    { title: "Model", className: "optional model", renderCell: ({ model }) => model },
    { title: "Requests", className: "number optional", renderCell: ({ bill }) => formatInteger(bill.requests) },
    { title: basis === "usd" ? "Spent" : "Tokens", className: "number", renderCell: renderSpending },
  ];
  if (report.actual) {
    const renderCell = ({ bill }: SessionRow): Html => renderShare(computeActualSaving(selectCosts(basis, bill)));
    columns.push({ title: "Already saved", className: "number optional", renderCell });
  }
  for (const level of ["lean", "deep"] as const) {
    const renderCell = ({ bill }: SessionRow): Html =>
      renderShare(computeFurtherSaving(selectCosts(basis, bill), level));
    columns.push({ title: `${level} would save`, className: "number", renderCell });
  }
  const rows = sessions.map((session, index) => ({
    name: html`<button type="button" class="link" data-session="${index}" aria-pressed="${String(index === 0)}">${formatSessionName(session, fileNames)}</button>`,
    model: session.model,
    bill: session.bill,
  }));
  const description = [
    sessions.length < sessionCount
      ? `The ${sessions.length} most expensive of ${sessionCount}.`
      : "Most expensive first.",
    report.actual && " The savings of lean and deep are in addition to what was already saved.",
    html`<span class="interactive"> Scroll the list, and select a session to see it below.</span>`,
  ];
  const totalRow = { name: `Total of ${formatCount(sessionCount, "session")}`, bill: report.bill };
  return renderPanel(
    "Sessions",
    description,
    renderTable<SessionRow>(columns, rows, { className: "tall stacked", totalRow }),
  );
}

export function renderContextSize(session: savings.SessionReport, fileNames: FileNames): Html {
  const description = `${formatSessionName(session, fileNames)} · ${session.model}. At an eviction, deep replaces old steps with a digest.`;
  return renderPanel("Context size by request", description, renderChart(session.timeline));
}

export function renderLargestItems(session: savings.SessionReport, fileNames: FileNames): Html {
  const renderName = (item: savings.LargestItem): Content =>
    fileNames
      ? html`<button type="button" class="link" data-entry="${item.entryIndex}">${item.kind}</button><span class="subject">${item.subject}</span>`
      : item.kind;
  const columns: Column<savings.LargestItem>[] = [
    { title: "Item", renderCell: renderName },
    { title: "First request", className: "number optional", renderCell: ({ request }) => formatInteger(request + 1) },
    { title: "Tokens", className: "number", renderCell: ({ tokens }) => formatInteger(tokens) },
    { title: "Times sent", className: "number optional", renderCell: ({ timesSent }) => formatInteger(timesSent) },
    { title: "Total sent", className: "number", renderCell: ({ sent }) => formatCompact(sent.off) },
    { title: "With lean", className: "number optional", renderCell: ({ sent }) => formatCompact(sent.lean) },
    { title: "With deep", className: "number", renderCell: ({ sent }) => formatCompact(sent.deep) },
  ];
  const description = "The largest messages of this session, and their tokens summed over all requests.";
  return renderPanel("Largest items", description, renderTable(columns, session.largest));
}
