// The context size of each request, as an SVG that needs no script and scales to the screen or the printed page.
import type { savings } from "../generated/protocol.ts";
import { formatCompact, formatCount, formatInteger } from "./format.ts";
import { type Html, html } from "./html.ts";

const LEVELS = ["off", "lean", "deep"] as const;
const MAX_TICK_COUNT = 7;
/** Leaves space above the highest point. */
const Y_HEADROOM = 1.06;

/** Returns the multiples of 1, 2 or 5 times a power of ten that lie in `[0, maxValue]`. */
function computeTicks(maxValue: number): number[] {
  const minStep = Math.max(1, maxValue / MAX_TICK_COUNT);
  const magnitude = 10 ** Math.floor(Math.log10(minStep));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= minStep) ?? 10);
  return Array.from({ length: Math.floor(maxValue / step) + 1 }, (_, index) => index * step);
}

function findMaximum(values: number[]): number {
  return values.reduce((maximum, value) => Math.max(maximum, value), 0);
}

/** Returns the horizontal position of `requestIndex`, in percent of the chart's width. */
export function getRequestPosition(timeline: savings.Timeline, requestIndex: number): string {
  const lastIndex = timeline.off.length - 1;
  return (lastIndex > 0 ? (100 * requestIndex) / lastIndex : 50).toFixed(2);
}

/** Returns the index of the request nearest to `fraction` of the chart's width. */
export function findNearestRequest(timeline: savings.Timeline, fraction: number): number {
  return Math.round(Math.min(1, Math.max(0, fraction)) * (timeline.off.length - 1));
}

export function renderLegend(timeline: savings.Timeline, requestIndex: number): Html {
  const sizes = LEVELS.map(
    (level) => html`<span class="${level}">${level} <b>${formatCompact(timeline[level][requestIndex] ?? 0)}</b></span>`,
  );
  return html`${sizes}<span class="batch">eviction</span><em>tokens at request ${formatInteger(requestIndex + 1)}</em>`;
}

export function renderChart(timeline: savings.Timeline): Html {
  const requestCount = timeline.off.length;
  const maxTokens = Math.max(1, ...LEVELS.map((level) => findMaximum(timeline[level]))) * Y_HEADROOM;
  const getX = (requestIndex: number): string => getRequestPosition(timeline, requestIndex);
  const getY = (tokens: number): string => (100 - (100 * tokens) / maxTokens).toFixed(2);

  const yAxis = computeTicks(maxTokens).map(
    (tokens) => html`<line class="grid" x2="100%" y1="${getY(tokens)}%" y2="${getY(tokens)}%"/>
      <text x="-8" y="${getY(tokens)}%" dy="4" text-anchor="end">${formatCompact(tokens)}</text>`,
  );
  const xAxis = computeTicks(requestCount)
    .slice(1)
    .map((number) => html`<text x="${getX(number - 1)}%" y="100%" dy="18" text-anchor="middle">${number}</text>`);
  const lines = LEVELS.map((level) => {
    const points = timeline[level].map((tokens, index) => `${getX(index)},${getY(tokens)}`);
    // Repeating the last point makes the line of a single request visible as a dot.
    return html`<polyline class="${level}" points="${points.join(" ")} ${points.at(-1)}"/>`;
  });
  const batchMarkers = timeline.batches.map(
    (index) => html`<circle class="batch" cx="${getX(index)}%" cy="${getY(timeline.deep[index] ?? 0)}%" r="4"/>`,
  );
  const peaks = LEVELS.map((level) => `${formatInteger(findMaximum(timeline[level]))} for ${level}`);
  const counts = `${formatCount(requestCount, "request")}, ${formatCount(timeline.batches.length, "eviction")}`;
  return html`<p class="legend">${renderLegend(timeline, requestCount - 1)}</p>
    <div class="chart">
      <svg role="img" aria-label="${counts}. Peak tokens: ${peaks.join(", ")}.">
        ${yAxis}${xAxis}
        <svg aria-hidden="true" viewBox="0 0 100 100" preserveAspectRatio="none">${lines}</svg>
        ${batchMarkers}
        <line class="cursor" y2="100%" visibility="hidden"/>
      </svg>
    </div>`;
}
