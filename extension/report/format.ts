// Number and date formats. Percentages and amounts are rounded as in the terminal summary.
//
// The extension imports this file, so it creates no `Intl` formatter at load time, which would slow Pi's startup.

export function formatInteger(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

export function formatCompact(value: number): string {
  return value.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
}

export function formatPercent(fraction: number): string {
  return `${(100 * fraction).toFixed(1).replace("-0.0", "0.0")}%`;
}

/** A nonzero amount below one cent keeps four decimals. */
export function formatUsd(amount: number): string {
  const magnitude = Math.abs(amount);
  if (magnitude < 0.00005) return "$0.00";
  return `${amount < 0 ? "-" : ""}$${magnitude.toFixed(magnitude < 0.01 ? 4 : 2)}`;
}

export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatInteger(count)} ${count === 1 ? singular : plural}`;
}

export function formatDate(epochMs: number): string {
  return epochMs > 0 ? new Date(epochMs).toLocaleDateString("en-GB", { dateStyle: "medium" }) : "undated";
}
