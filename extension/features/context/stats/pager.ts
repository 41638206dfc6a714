// A scrollable view of an item's original text.
import type { Component } from "@earendil-works/pi-tui";
import {
  clampIndex,
  getContentHeight,
  getContentWidth,
  getRowDelta,
  isCloseKey,
  renderFrame,
  type Terminal,
} from "./terminal.ts";

export class Pager implements Component {
  readonly capturesViewportInput = true;
  readonly #terminal: Terminal;
  readonly #lines: string[];
  readonly #close: () => void;
  #wrapped: { width: number; rows: string[] } | undefined;
  #firstRowIndex = 0;

  constructor(terminal: Terminal, lines: string[], close: () => void) {
    this.#terminal = terminal;
    this.#lines = lines;
    this.#close = close;
  }

  handleInput(data: string): void {
    if (isCloseKey(this.#terminal, data)) {
      this.#close();
      return;
    }
    const pageSize = this.#getPageSize();
    const rowIndex = this.#firstRowIndex + getRowDelta(this.#terminal, data, pageSize);
    this.#firstRowIndex = clampIndex(rowIndex, (this.#wrapped?.rows.length ?? 0) - pageSize);
    this.#terminal.screen.requestRender();
  }

  render(width: number): string[] {
    const { tui, theme } = this.#terminal;
    if (this.#wrapped?.width !== width)
      this.#wrapped = {
        width,
        rows: this.#lines.flatMap((line) => tui.wrapTextWithAnsi(line, getContentWidth(width))),
      };
    const { rows } = this.#wrapped;
    const start = clampIndex(this.#firstRowIndex, rows.length - this.#getPageSize());
    const page = rows.slice(start, start + this.#getPageSize());
    const hint = `${start + 1}-${start + page.length} of ${rows.length} · ↑↓ scroll · Space/b page · Home/End · Esc back`;
    return renderFrame(this.#terminal, [...page, theme.fg("dim", hint)], width);
  }

  invalidate(): void {
    this.#wrapped = undefined;
  }

  #getPageSize(): number {
    return Math.max(1, getContentHeight(this.#terminal) - 1);
  }
}
