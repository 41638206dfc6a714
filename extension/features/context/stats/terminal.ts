// The terminal services and the frame that the stats screen and the pager share.
import type { KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import type * as Tui from "@earendil-works/pi-tui";

/** Pi keeps one row of the conversation and three of the footer, and the frame has two borders. */
const RESERVED_ROWS = 6;

export interface Terminal {
  tui: typeof Tui;
  screen: Tui.TUI;
  theme: Theme;
  keybindings: KeybindingsManager;
}

/** Returns the number of lines that fit inside the frame. */
export function getContentHeight({ screen }: Terminal): number {
  return screen.terminal.rows - RESERVED_ROWS;
}

/** Returns the number of columns that fit inside the frame. */
export function getContentWidth(width: number): number {
  return Math.max(1, width - 2);
}

/** Indents `lines`, truncates them to `width`, and adds a border above and below. */
export function renderFrame({ tui, theme }: Terminal, lines: string[], width: number): string[] {
  const border = theme.fg("border", "─".repeat(width));
  return [border, ...lines.map((line) => tui.truncateToWidth(` ${line}`, width, "…")), border];
}

/** Returns whether `data` closes a view. */
export function isCloseKey({ tui, keybindings }: Terminal, data: string): boolean {
  return keybindings.matches(data, "tui.select.cancel") || tui.matchesKey(data, "q");
}

/** Returns the number of rows by which `data` moves a cursor, or 0 if it is not a navigation key. */
export function getRowDelta({ tui, keybindings }: Terminal, data: string, pageSize: number): number {
  if (keybindings.matches(data, "tui.select.up") || tui.matchesKey(data, "k")) return -1;
  if (keybindings.matches(data, "tui.select.down") || tui.matchesKey(data, "j")) return 1;
  if (keybindings.matches(data, "tui.select.pageUp") || tui.matchesKey(data, "b")) return -pageSize;
  if (keybindings.matches(data, "tui.select.pageDown") || tui.matchesKey(data, "space")) return pageSize;
  if (tui.matchesKey(data, "home")) return Number.NEGATIVE_INFINITY;
  if (tui.matchesKey(data, "end")) return Number.POSITIVE_INFINITY;
  return 0;
}

/** Limits `index` to the range from 0 to `maxIndex`. Returns 0 if `maxIndex` is negative. */
export function clampIndex(index: number, maxIndex: number): number {
  return Math.max(0, Math.min(index, maxIndex));
}
