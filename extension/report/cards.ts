// The headline cards. Each takes its percentage and its amount from one total, which it names.
import type { savings } from "../generated/protocol.ts";
import { computeActualSaving, computeFurtherSaving, getMagnitude, renderShare, selectCosts } from "./amounts.ts";
import { formatCompact, formatCount, formatPercent, formatUsd } from "./format.ts";
import { type Content, type Html, html } from "./html.ts";

const LEVELS = {
  lean: { actionKind: "enableLean", description: "Shortens each new tool result before the model reads it." },
  deep: { actionKind: "enableDeep", description: "Does the same, and replaces old steps with a short digest." },
} as const;

function renderCard(className: string, title: string, value: Content, notes: Content[]): Html {
  return html`<section class="card ${className}" aria-label="${title}">
    <h2>${title}</h2>
    <p class="value">${value}</p>
    ${notes.map((note) => note && html`<p class="hint">${note}</p>`)}
  </section>`;
}

function renderSpendingCard({ bill, basis }: savings.SavingsReport): Html {
  const tokens = `${formatCompact(bill.tokens.recorded)} prompt tokens`;
  const requests = formatCount(bill.requests, "request");
  const unpricedRequests = formatCount(bill.requests - bill.pricedRequests, "request");
  if (basis === "cost") {
    return renderCard("recorded", "Sent", `${formatCompact(bill.tokens.recorded)} tokens`, [
      `in ${requests}`,
      `No price is known for ${unpricedRequests}, so this page shows percentages without amounts.`,
    ]);
  }
  const isEstimate = bill.listPricedRequests > 0;
  return renderCard("recorded", isEstimate ? "Spent, estimated" : "Spent", formatUsd(bill.usd.recorded), [
    `${tokens} in ${requests}`,
    isEstimate && `List prices are used for ${formatCount(bill.listPricedRequests, "request")} with no recorded cost.`,
    bill.pricedRequests < bill.requests &&
      `Amounts and their percentages exclude ${unpricedRequests} with no known price.`,
  ]);
}

function renderActualCard(
  basis: savings.CostBasis,
  { bill, sessionCount, repeatedCalls }: savings.ActualSavings,
): Html {
  const costs = selectCosts(basis, bill);
  const saving = computeActualSaving(costs);
  const title = saving.fraction < 0 ? "Added by the engine, estimated" : "Already saved, estimated";
  const base = costs.isUsd ? `the ${formatUsd(costs.off)} that` : "what";
  return renderCard("deep", title, renderShare(getMagnitude(saving)), [
    `of ${base} ${formatCount(sessionCount, "session")} would have cost with the engine off`,
    `In ${formatCount(bill.requests, "request")}, the model retrieved removed text with
      ${formatCount(bill.expands.recorded, "expand call")} and ${formatCount(repeatedCalls, "repeated read")}.`,
  ]);
}

function renderLevelCard(report: savings.SavingsReport, level: keyof typeof LEVELS): Html {
  const { actionKind, description } = LEVELS[level];
  const isRecommended = report.actions.some(({ kind }) => kind === actionKind);
  if (report.actual && !isRecommended) {
    return renderCard(level, level, html`<small>No further saving</small>`, [description]);
  }
  const costs = selectCosts(report.basis, report.bill);
  const saving = computeFurtherSaving(costs, level);
  const effect = saving.fraction < 0 ? "add" : report.actual ? "save another" : "save";
  const showsMedian = report.sessionCount > 1 && !report.actual;
  return renderCard(level, `${level} would ${effect}, estimated`, renderShare(getMagnitude(saving)), [
    costs.isUsd ? `of the ${formatUsd(costs.recorded)} spent` : "of the cost",
    showsMedian && `The median session saves ${formatPercent(report.median[level])}.`,
    description,
  ]);
}

export function renderCards(report: savings.SavingsReport): Html {
  return html`<div class="cards">
    ${renderSpendingCard(report)}
    ${report.actual && renderActualCard(report.basis, report.actual)}
    ${renderLevelCard(report, "lean")}
    ${renderLevelCard(report, "deep")}
  </div>`;
}
