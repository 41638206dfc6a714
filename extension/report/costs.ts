// The bill by category, and its cache misses by cause.
import type { savings } from "../generated/protocol.ts";
import { computeBillShare, getMagnitude, renderShare, type Scenario, type Share } from "./amounts.ts";
import { type Column, renderPanel, renderTable } from "./components.ts";
import { formatCompact, formatCount, formatInteger } from "./format.ts";
import { type Html, html } from "./html.ts";

const SCENARIO_TITLES: Record<Scenario, string> = {
  off: "Engine off",
  recorded: "Recorded",
  lean: "With lean",
  deep: "With deep",
};
const BAR_PITCH_PX = 7;

export function renderCostByKind(report: savings.SavingsReport): Html {
  // Unless the engine was enabled, `off` equals `recorded`.
  const scenarios: Scenario[] = report.actual ? ["off", "recorded", "lean", "deep"] : ["recorded", "lean", "deep"];
  const getShare = ({ usd, cost }: savings.CategoryCost, scenario: Scenario): Share =>
    computeBillShare(report, usd[scenario], cost[scenario]);
  const fractions = report.kinds.flatMap((row) => scenarios.map((scenario) => getShare(row, scenario).fraction));
  const maxFraction = Math.max(Number.EPSILON, ...fractions);
  const getRecordedFraction = (row: savings.CategoryCost): number => getShare(row, "recorded").fraction;
  const rows = report.kinds.toSorted((left, right) => getRecordedFraction(right) - getRecordedFraction(left));
  const totalRow = { kind: "Total", usd: report.bill.usd, cost: report.bill.cost };

  function renderBars(row: savings.CategoryCost): Html {
    const bars = scenarios.map((scenario, index) => {
      const widthPercent = Math.max(0, (100 * getShare(row, scenario).fraction) / maxFraction).toFixed(1);
      return html`<rect class="${scenario}" y="${index * BAR_PITCH_PX}" width="${widthPercent}%" height="5" rx="2"/>`;
    });
    return html`<svg width="100%" height="${scenarios.length * BAR_PITCH_PX}" aria-hidden="true">${bars}</svg>`;
  }

  const columns: Column<savings.CategoryCost>[] = [
    { title: "Kind", renderCell: ({ kind }) => kind },
    { title: "", className: "bars optional", renderCell: (row) => row !== totalRow && renderBars(row) },
    ...scenarios.map((scenario) => ({
      title: SCENARIO_TITLES[scenario],
      className: `number ${scenario}`,
      renderCell: (row: savings.CategoryCost) => renderShare(getShare(row, scenario)),
    })),
  ];
  return renderPanel(
    "Cost by kind",
    "Estimated, as shares of the recorded cost. Every request resends the whole conversation, so old text is billed again each time.",
    renderTable(columns, rows, { totalRow }),
  );
}

export function renderCacheMisses(report: savings.SavingsReport): Html | false {
  const { cacheMisses, oneHourCache } = report;
  if (cacheMisses.length === 0) return false;
  const sumField = (field: "count" | "tokens" | "usd" | "cost"): number =>
    cacheMisses.reduce((sum, misses) => sum + misses[field], 0);
  const totalRow = {
    label: "Total",
    count: sumField("count"),
    tokens: sumField("tokens"),
    usd: sumField("usd"),
    cost: sumField("cost"),
  };
  const columns: Column<typeof totalRow>[] = [
    { title: "Cause", renderCell: ({ label }) => label },
    { title: "Requests", className: "number", renderCell: ({ count }) => formatInteger(count) },
    { title: "Tokens billed again", className: "number optional", renderCell: ({ tokens }) => formatCompact(tokens) },
    {
      title: "Extra cost",
      className: "number",
      renderCell: ({ usd, cost }) => renderShare(computeBillShare(report, usd, cost)),
    },
  ];
  return renderPanel(
    "Cache misses by cause",
    "Providers discount text that they have cached from a recent request. After a cache miss, that text is billed in full again.",
    [renderTable(columns, cacheMisses, { totalRow }), oneHourCache && renderOneHourCache(report, oneHourCache)],
  );
}

function renderOneHourCache(report: savings.SavingsReport, summary: savings.OneHourCacheSummary): Html {
  const saving = computeBillShare(report, summary.savedUsd, summary.savedCost);
  return html`<p class="hint footnote">
    A one-hour cache would avoid ${formatCount(summary.avoidedMisses, "miss", "misses")}. Net of its higher price,
    it would ${saving.fraction < 0 ? "increase" : "reduce"} the cost by an estimated <b>${renderShare(getMagnitude(saving))}</b>
  </p>`;
}
