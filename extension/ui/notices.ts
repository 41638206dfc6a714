// Saves and renders `optimizer-info` entries.
import type { Theme } from "@earendil-works/pi-coding-agent";
import type * as Tui from "@earendil-works/pi-tui";
import type { core } from "../generated/protocol.ts";
import { NOTICE_TYPE } from "../hosts/adapter.ts";
import type { RuntimeClient } from "../runtime/client.ts";
import type { HandlersFor } from "../runtime/effect-dispatcher.ts";

const HEADLINE_INDENT = 1;
const BODY_INDENT = 3;
const BAR_GAP = "  ";

export function registerNotices(client: RuntimeClient): HandlersFor<"AppendNotice"> {
  client.pi.registerEntryRenderer?.<core.JsonValue>(NOTICE_TYPE, ({ data = null }, { expanded }, theme) => {
    const view = client.callHookSync("notice.render", data);
    return view && new NoticeComponent(client.host.tui, theme, view, expanded);
  });
  return { AppendNotice: (notice) => client.appendNotice(notice as core.JsonValue) };
}

class NoticeComponent implements Tui.Component {
  readonly #tui: typeof Tui;
  readonly #theme: Theme;
  readonly #view: core.NoticeView;
  readonly #isExpanded: boolean;
  #cache: { width: number; lines: string[] } | undefined;

  constructor(tui: typeof Tui, theme: Theme, view: core.NoticeView, isExpanded: boolean) {
    this.#tui = tui;
    this.#theme = theme;
    this.#view = view;
    this.#isExpanded = isExpanded;
  }

  render(width: number): string[] {
    if (this.#cache?.width !== width) {
      const lines = [...this.#renderHeadline(width), ...this.#renderReport(width), ...this.#renderDetails(width)];
      this.#cache = { width, lines };
    }
    return this.#cache.lines;
  }

  invalidate(): void {
    this.#cache = undefined;
  }

  #renderHeadline(width: number): string[] {
    const { headline, isCollapsible, isWarning } = this.#view;
    const colorize = (text: string): string => this.#theme.fg(isWarning ? "warning" : "dim", text);
    if (isCollapsible && !this.#isExpanded)
      return [this.#tui.truncateToWidth(` ${colorize(headline)}`, width, colorize("…"))];
    return this.#wrapLine(headline, HEADLINE_INDENT, width).map(colorize);
  }

  #renderReport(width: number): string[] {
    const { report, bars } = this.#view;
    const linesWithBars = [...report];
    let doBarsFit = true;
    for (const { lineIndex, text } of bars) {
      if (lineIndex >= report.length) continue;
      const line = `${report[lineIndex]}${BAR_GAP}${text}`;
      linesWithBars[lineIndex] = line;
      if (this.#tui.visibleWidth(line) > width - BODY_INDENT) doBarsFit = false;
    }
    return (doBarsFit ? linesWithBars : report).flatMap((line) => this.#wrapLine(line, BODY_INDENT, width));
  }

  #renderDetails(width: number): string[] {
    if (!this.#isExpanded) return [];
    const rows = this.#view.details.flatMap((line) => this.#wrapLine(line, BODY_INDENT, width));
    return rows.map((row) => this.#theme.fg("muted", row));
  }

  /** Wraps `line` so that every row has `indent` plus the line's own indentation. */
  #wrapLine(line: string, indent: number, width: number): string[] {
    const text = line.trimStart();
    const margin = Math.min(indent + line.length - text.length, Math.floor(width / 2));
    return this.#tui.wrapTextWithAnsi(text, Math.max(1, width - margin)).map((row) => " ".repeat(margin) + row);
  }
}
