// Aggregates replays into the rows that the benchmark prints.
import { computeMedian } from "../support/measure.ts";
import type { ReplayTotals } from "./simulated-model.ts";
import { sumBy } from "./tokens.ts";

/** The replays of one segment, without and with the package. */
export interface Comparison {
  baseline: ReplayTotals;
  optimized: ReplayTotals;
}

/** The `Saved` fields are percentages of the baseline. */
export interface Summary {
  requests: number;
  costSaved: number;
  tokensSaved: number;
  expandsPer100: number;
  lost: number;
  violations: number;
  rewrites: number;
  midRunRewrites: number;
}

export interface GroupSummary extends Summary {
  sessions: number;
  medianSaved: number;
  worstSaved: number;
  bestSaved: number;
}

const LENGTH_GROUPS = [
  { label: "under 30", minRequests: 0, maxRequests: 29 },
  { label: "30 to 99", minRequests: 30, maxRequests: 99 },
  { label: "100 or more", minRequests: 100, maxRequests: Number.POSITIVE_INFINITY },
];

function roundToTenths(value: number): number {
  return Number(value.toFixed(1));
}

function computeSavedPercent(comparisons: Comparison[], field: "cost" | "promptTokens"): number {
  const baselineTotal = sumBy(comparisons, ({ baseline }) => baseline[field]);
  const optimizedTotal = sumBy(comparisons, ({ optimized }) => optimized[field]);
  return roundToTenths(100 - (100 * optimizedTotal) / baselineTotal);
}

export function summarizeComparisons(comparisons: Comparison[]): Summary {
  const replays = comparisons.map(({ optimized }) => optimized);
  const requests = sumBy(replays, (totals) => totals.replyCount);
  return {
    requests,
    costSaved: computeSavedPercent(comparisons, "cost"),
    tokensSaved: computeSavedPercent(comparisons, "promptTokens"),
    expandsPer100: roundToTenths((100 * sumBy(replays, (totals) => totals.expandCount)) / requests),
    lost: sumBy(replays, (totals) => totals.lostCount),
    violations: sumBy(replays, (totals) => totals.violations.length),
    rewrites: sumBy(replays, (totals) => totals.rewriteCount),
    midRunRewrites: sumBy(replays, (totals) => totals.midRunRewriteCount),
  };
}

/** Returns the totals of `sessions` and the distribution of their cost savings. */
export function summarizeSessions(sessions: Comparison[][]): GroupSummary {
  const savings = sessions.map((comparisons) => computeSavedPercent(comparisons, "cost"));
  return {
    sessions: sessions.length,
    ...summarizeComparisons(sessions.flat()),
    medianSaved: computeMedian(savings),
    worstSaved: Math.min(...savings),
    bestSaved: Math.max(...savings),
  };
}

/** Summarizes `sessions` in groups by their number of requests. Empty groups are omitted. */
export function summarizeByLength(sessions: Comparison[][]): Record<string, GroupSummary> {
  const summaries: Record<string, GroupSummary> = {};
  for (const { label, minRequests, maxRequests } of LENGTH_GROUPS) {
    const group = sessions.filter((comparisons) => {
      const { requests } = summarizeComparisons(comparisons);
      return requests >= minRequests && requests <= maxRequests;
    });
    if (group.length > 0) summaries[label] = summarizeSessions(group);
  }
  return summaries;
}
