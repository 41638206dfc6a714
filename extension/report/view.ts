// Makes a rendered overview interactive: session selection and the chart's cursor.
import type { savings } from "../generated/protocol.ts";
import { findNearestRequest, getRequestPosition, renderLegend } from "./chart.ts";
import { addClickListener, getElement, setContent } from "./dom.ts";
import { type FileNames, renderContextSize, renderLargestItems } from "./sessions.ts";

export interface ViewOptions {
  fileNames?: FileNames;
  onSelectSession?(session: savings.SessionReport): void;
  onSelectRequest?(requestIndex: number): void;
  onSelectItem?(item: savings.LargestItem): void;
}

export class ReportView {
  readonly #root: HTMLElement;
  readonly #chartSlot: HTMLElement;
  readonly #options: ViewOptions;
  #session: savings.SessionReport | undefined;
  #selectedRequestIndex: number | undefined;

  /** `root` must contain the result of `renderOverview` for `report`. */
  constructor(root: HTMLElement, report: savings.SavingsReport, options: ViewOptions = {}) {
    this.#root = root;
    this.#chartSlot = getElement(root, '[data-slot="chart"]');
    this.#options = options;
    this.#session = report.sessions[0];
    addClickListener(root, "[data-session]", (button) => {
      const session = report.sessions[Number(button.dataset.session)];
      if (session) this.#selectSession(session, button);
    });
    addClickListener(root, "[data-entry]", (button) => {
      const item = this.#session?.largest.find(({ entryIndex }) => entryIndex === Number(button.dataset.entry));
      if (item) options.onSelectItem?.(item);
    });
    this.#chartSlot.onpointermove = (event) => this.#drawCursor(this.#findRequestAt(event));
    this.#chartSlot.onpointerleave = () => this.#drawCursor(undefined);
    this.#chartSlot.onclick = (event) => {
      const requestIndex = this.#findRequestAt(event);
      if (requestIndex !== undefined) options.onSelectRequest?.(requestIndex);
    };
  }

  /** Keeps the chart's cursor at `requestIndex` while the pointer is outside the chart. */
  markRequest(requestIndex: number): void {
    this.#selectedRequestIndex = requestIndex;
    this.#drawCursor(undefined);
  }

  #selectSession(session: savings.SessionReport, selectedButton: HTMLElement): void {
    this.#session = session;
    this.#selectedRequestIndex = undefined;
    for (const button of this.#root.querySelectorAll("[data-session]"))
      button.ariaPressed = String(button === selectedButton);
    setContent(this.#chartSlot, renderContextSize(session, this.#options.fileNames));
    setContent(getElement(this.#root, '[data-slot="largest"]'), renderLargestItems(session, this.#options.fileNames));
    this.#options.onSelectSession?.(session);
  }

  #findRequestAt({ target, clientX }: MouseEvent): number | undefined {
    const chart = target instanceof Element && target.closest(".chart");
    if (!chart || !this.#session) return undefined;
    const { left, width } = getElement(chart, "svg").getBoundingClientRect();
    return findNearestRequest(this.#session.timeline, (clientX - left) / width);
  }

  #drawCursor(hoveredIndex: number | undefined): void {
    if (!this.#session) return;
    const { timeline } = this.#session;
    const requestIndex = hoveredIndex ?? this.#selectedRequestIndex;
    setContent(getElement(this.#chartSlot, ".legend"), renderLegend(timeline, requestIndex ?? timeline.off.length - 1));
    const cursor = getElement(this.#chartSlot, ".cursor");
    const position = `${getRequestPosition(timeline, requestIndex ?? 0)}%`;
    cursor.setAttribute("x1", position);
    cursor.setAttribute("x2", position);
    cursor.setAttribute("visibility", requestIndex === undefined ? "hidden" : "visible");
  }
}
