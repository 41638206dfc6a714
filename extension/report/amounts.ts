// Derives a percentage and its amount from the same total, so that the two always agree.
import type { savings } from "../generated/protocol.ts";
import { formatPercent, formatUsd } from "./format.ts";
import { type Html, html } from "./html.ts";

export type Scenario = keyof savings.PerScenario;

/** The costs of a bill in every scenario. They are weights instead of dollars unless `isUsd` is set. */
export interface Costs extends savings.PerScenario {
  isUsd: boolean;
}

export interface Share {
  fraction: number;
  /** Undefined if the prices are unknown. */
  usd: number | undefined;
}

export function selectCosts(basis: savings.CostBasis, bill: savings.CostSummary): Costs {
  const isUsd = basis === "usd" && bill.pricedRequests > 0;
  return { ...(isUsd ? bill.usd : bill.cost), isUsd };
}

/** Expresses `amount`, in the unit of `costs`, as a share of the cost in `baseScenario`. */
export function computeShare(costs: Costs, amount: number, baseScenario: Scenario = "recorded"): Share {
  const total = costs[baseScenario];
  return { fraction: total > 0 ? amount / total : 0, usd: costs.isUsd ? amount : undefined };
}

/** Like `computeShare` of the whole recorded bill, for an amount that the report gives in both units. */
export function computeBillShare(report: savings.SavingsReport, usd: number, cost: number): Share {
  const costs = selectCosts(report.basis, report.bill);
  return computeShare(costs, costs.isUsd ? usd : cost);
}

/** Returns what `level` would save beyond any saving that the recorded cost already includes. */
export function computeFurtherSaving(costs: Costs, level: "lean" | "deep"): Share {
  return computeShare(costs, costs.recorded - costs[level]);
}

/** Returns what the engine saved in the recorded sessions, as a share of their cost without it. */
export function computeActualSaving(costs: Costs): Share {
  return computeShare(costs, costs.off - costs.recorded, "off");
}

export function getMagnitude({ fraction, usd }: Share): Share {
  return { fraction: Math.abs(fraction), usd: usd && Math.abs(usd) };
}

export function renderShare({ fraction, usd }: Share): Html {
  return html`${formatPercent(fraction)}${usd !== undefined && html` <small>${formatUsd(usd)}</small>`}`;
}
