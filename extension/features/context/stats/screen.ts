// The interactive screen of `/optimizer stats`.
import type { Component } from "@earendil-works/pi-tui";
import type { context } from "../../../generated/protocol.ts";
import {
  clampIndex,
  getContentHeight,
  getContentWidth,
  getRowDelta,
  isCloseKey,
  renderFrame,
  type Terminal,
} from "./terminal.ts";
import { renderLegend, renderWindowMap } from "./window-map.ts";

const FIELD_LABEL_WIDTH = 14;
const AMOUNT_WIDTH = 7;
const TAB_ROWS = 1;
const MIN_LIST_ROWS = 2;
const MAX_LIST_ROWS = 12;
/** Below this content height, the blank lines are omitted and the map is shorter. */
const COMPACT_HEIGHT = 28;

export class StatsScreen implements Component {
  readonly capturesViewportInput = true;
  readonly #terminal: Terminal;
  readonly #view: context.StatsView;
  readonly #done: (selection: context.StatsSelection | null) => void;
  #status: string | null;
  #listIndex: number;
  #rowIndex: number;
  #pageSize = MIN_LIST_ROWS;
  /** Whether a key has been pressed. If the fields and the list do not both fit, the list then replaces the fields. */
  #isBrowsing: boolean;
  #isListVisible = true;

  constructor(
    terminal: Terminal,
    request: context.ShowStats,
    done: (selection: context.StatsSelection | null) => void,
  ) {
    this.#terminal = terminal;
    this.#view = request.view;
    this.#done = done;
    this.#status = request.status;
    this.#isBrowsing = request.isResumed;
    this.#listIndex = request.view.lists.findIndex((list) => list.kind === request.cursor.list);
    this.#rowIndex = clampIndex(request.cursor.rowIndex, this.#list.rows.length - 1);
  }

  get #list(): context.List {
    return this.#view.lists[this.#listIndex] as context.List;
  }

  handleInput(data: string): void {
    const { tui, keybindings, screen } = this.#terminal;
    this.#status = null;
    this.#isBrowsing = true;
    if (isCloseKey(this.#terminal, data)) this.#done(null);
    else if (!this.#isListVisible) this.#isListVisible = true;
    else if (keybindings.matches(data, "tui.select.confirm")) this.#selectAction("open");
    else if (tui.matchesKey(data, "p")) this.#selectAction("toggleProtection");
    else if (tui.matchesKey(data, "r")) this.#selectAction("restore");
    else if (tui.matchesKey(data, "tab") || tui.matchesKey(data, "right")) this.#switchList(1);
    else if (tui.matchesKey(data, "shift+tab") || tui.matchesKey(data, "left")) this.#switchList(-1);
    else this.#moveCursor(getRowDelta(this.#terminal, data, this.#pageSize));
    screen.requestRender();
  }

  render(width: number): string[] {
    const { theme } = this.#terminal;
    const { headline, segments, fields, lists } = this.#view;
    const contentWidth = getContentWidth(width);
    const height = getContentHeight(this.#terminal);
    const isCompact = height < COMPACT_HEIGHT;
    const spacer = isCompact ? [] : [""];
    const overview = [
      `${theme.fg("accent", theme.bold("Context"))} ${headline}`,
      ...renderWindowMap(theme, segments, contentWidth, isCompact ? 1 : 3),
      ...renderLegend(theme, segments, contentWidth),
      ...spacer,
    ];
    const fieldLines = [...fields.flatMap((field) => this.#renderField(field, contentWidth)), ...spacer];
    const footer = [...spacer, ...this.#renderFooter(contentWidth)];
    const freeRows = height - overview.length - footer.length - TAB_ROWS;
    const fitsBoth = freeRows - fieldLines.length >= MIN_LIST_ROWS;
    this.#isListVisible = fitsBoth || this.#isBrowsing;
    if (!this.#isListVisible) {
      const hint = theme.fg("dim", "Tab lists · Esc close");
      return renderFrame(this.#terminal, [...overview, ...fieldLines, hint], width);
    }

    const visibleFields = fitsBoth ? fieldLines : [];
    const longestListLength = Math.max(...lists.map((list) => list.rows.length));
    const rowCount = Math.min(freeRows - visibleFields.length, MAX_LIST_ROWS, longestListLength);
    this.#pageSize = Math.max(MIN_LIST_ROWS, rowCount);
    const list = [this.#renderTabs(), ...this.#renderRows(contentWidth)];
    return renderFrame(this.#terminal, [...overview, ...visibleFields, ...list, ...footer], width);
  }

  invalidate(): void {}

  #selectAction(action: context.ItemAction): void {
    this.#done({ action, cursor: { list: this.#list.kind, rowIndex: this.#rowIndex } });
  }

  #switchList(delta: number): void {
    const listCount = this.#view.lists.length;
    this.#listIndex = (this.#listIndex + delta + listCount) % listCount;
    this.#rowIndex = 0;
  }

  #moveCursor(delta: number): void {
    this.#rowIndex = clampIndex(this.#rowIndex + delta, this.#list.rows.length - 1);
  }

  #renderField({ label, text }: context.Field, width: number): string[] {
    const { tui, theme } = this.#terminal;
    const rows = tui.wrapTextWithAnsi(text, Math.max(1, width - FIELD_LABEL_WIDTH));
    return rows.map((row, index) => theme.fg("muted", (index === 0 ? label : "").padEnd(FIELD_LABEL_WIDTH)) + row);
  }

  #renderTabs(): string {
    const { theme } = this.#terminal;
    const tabs = this.#view.lists.map(({ title, rows }, index) => {
      const text = `${title} (${rows.length})`;
      return index === this.#listIndex ? theme.fg("accent", theme.bold(`[${text}]`)) : theme.fg("muted", ` ${text} `);
    });
    return tabs.join(" ");
  }

  /** Always returns one page of lines, so that switching lists does not move the screen. */
  #renderRows(width: number): string[] {
    const { tui, theme } = this.#terminal;
    const { rows } = this.#list;
    const start = clampIndex(this.#rowIndex - Math.floor(this.#pageSize / 2), rows.length - this.#pageSize);
    const lines = rows.slice(start, start + this.#pageSize).map(({ amount, text, note }, offset) => {
      const isSelected = start + offset === this.#rowIndex;
      const prefix = `${isSelected ? "→" : " "} ${amount.padStart(AMOUNT_WIDTH)}  `;
      const textWidth = Math.max(1, width - prefix.length - note.length - 1);
      const line = prefix + tui.truncateToWidth(text, textWidth, "…", true);
      return `${isSelected ? theme.fg("accent", line) : line} ${theme.fg("muted", note)}`;
    });
    if (rows.length === 0) lines.push(theme.fg("dim", "  None"));
    while (lines.length < this.#pageSize) lines.push("");
    return lines;
  }

  #renderFooter(width: number): string[] {
    const { tui, theme } = this.#terminal;
    if (this.#status !== null) return tui.wrapTextWithAnsi(this.#status, width).map((row) => theme.fg("warning", row));
    const actions = this.#list.kind === "misses" ? "" : " · Enter open · p protect · r restore";
    return [theme.fg("dim", `↑↓ move · Tab next list${actions} · Esc close`)];
  }
}
