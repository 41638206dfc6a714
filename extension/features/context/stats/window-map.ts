// Renders the context window as a grid of colored cells, with its legend.
import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import type { context } from "../../../generated/protocol.ts";

const LEGEND_LABEL_WIDTH = 18;
const LEGEND_AMOUNT_WIDTH = 6;
/** A glyph and a space, the label, and the amount. */
const LEGEND_ITEM_WIDTH = 2 + LEGEND_LABEL_WIDTH + LEGEND_AMOUNT_WIDTH;

/** Theme colors, so that the map is legible on any background. Adjacent categories differ in hue. */
const COLORS: Record<context.SegmentKind, ThemeColor> = {
  systemPrompt: "muted",
  toolDefinitions: "accent",
  instructions: "syntaxString",
  prompts: "thinkingMedium",
  replies: "text",
  reasoning: "thinkingXhigh",
  reads: "mdLink",
  commandOutput: "warning",
  edits: "success",
  images: "error",
  digests: "syntaxVariable",
  free: "dim",
  reserve: "dim",
};

function renderCells(theme: Theme, kind: context.SegmentKind, cellCount: number): string {
  const glyphs: Partial<Record<context.SegmentKind, string>> = { free: "·", reserve: "░" };
  return theme.fg(COLORS[kind], (glyphs[kind] ?? "■").repeat(cellCount));
}

/** Gives each non-empty segment one cell, and distributes the remaining cells in proportion to size. */
function allocateCells(segments: context.Segment[], cellCount: number): context.SegmentKind[] {
  const nonEmpty = segments.filter((segment) => segment.tokens > 0);
  const totalTokens = nonEmpty.reduce((sum, segment) => sum + segment.tokens, 0);
  const cells: context.SegmentKind[] = [];
  let runningTokens = 0;
  for (const [index, { kind, tokens }] of nonEmpty.entries()) {
    runningTokens += tokens;
    const maxEnd = cellCount - (nonEmpty.length - 1 - index);
    const end = Math.min(maxEnd, Math.round((runningTokens / totalTokens) * cellCount));
    do cells.push(kind);
    while (cells.length < end);
  }
  return cells;
}

export function renderWindowMap(theme: Theme, segments: context.Segment[], width: number, height: number): string[] {
  const cells = allocateCells(segments, width * height);
  const rows: string[] = [];
  for (let start = 0; start < cells.length; start += width) {
    const runs = Map.groupBy(cells.slice(start, start + width), (kind) => kind);
    rows.push([...runs].map(([kind, run]) => renderCells(theme, kind, run.length)).join(""));
  }
  return rows;
}

export function renderLegend(theme: Theme, segments: context.Segment[], width: number): string[] {
  const columnCount = Math.max(1, Math.floor(width / LEGEND_ITEM_WIDTH));
  const rowCount = Math.ceil(segments.length / columnCount);
  const columnWidth = Math.floor(width / columnCount);
  const rows = new Array<string>(rowCount).fill("");
  for (const [index, { kind, label, amount }] of segments.entries()) {
    const text = `${label.padEnd(LEGEND_LABEL_WIDTH - 2)} ${amount.padStart(LEGEND_AMOUNT_WIDTH - 1)}`;
    rows[index % rowCount] += `${renderCells(theme, kind, 1)} ${text.padEnd(columnWidth - 2)}`;
  }
  return rows.map((row) => row.trimEnd());
}
