// Shows the messages of one request with and without the engine.
import type { Wasm } from "../../extension/generated/bindings.js";
import type { savings } from "../../extension/generated/protocol.ts";
import { renderPanel } from "../../extension/report/components.ts";
import { getElement, setContent } from "../../extension/report/dom.ts";
import { formatCount, formatInteger } from "../../extension/report/format.ts";
import { type Html, html } from "../../extension/report/html.ts";
import { getErrorMessage } from "../../extension/runtime/errors.ts";
import { getRadioValue, renderBadge, renderPreformatted, renderRadioGroup } from "./controls.ts";
import { compareRequest } from "./replay.ts";

/** Dragging the slider starts one replay instead of one for each position. */
const DEBOUNCE_MS = 40;

function renderTexts({ change, original, sent }: savings.MessageComparison): Html {
  const sentText =
    change === "evicted"
      ? html`<p class="hint">Not sent. A digest lists this step, and the model can retrieve it with expand.</p>`
      : renderPreformatted(sent ?? original, "limited");
  const originalText =
    change === "added"
      ? html`<p class="hint">Not in the recorded session. Replay assumes that the model retrieves evicted text here.</p>`
      : renderPreformatted(original, "limited");
  return html`<div class="columns"><div><h3>Original</h3>${originalText}</div><div><h3>Sent to the model</h3>${sentText}</div></div>`;
}

function createMessageElement(message: savings.MessageComparison): HTMLDetailsElement {
  const { kind, subject, change, originalTokens, sentTokens } = message;
  const isChanged = change !== "unchanged";
  const summary = html`<summary>
    <span>${kind}<span class="subject">${subject}</span></span>
    ${isChanged && renderBadge(change === "digest" ? "success" : "neutral", change)}
    <span class="number">${formatInteger(originalTokens)}${isChanged && ` → ${formatInteger(sentTokens)}`}</span>
  </summary>`;
  const details = document.createElement("details");
  setContent(details, summary);
  // A request can have megabytes of text, so a message's text is inserted only when it is opened.
  details.addEventListener("toggle", () => details.insertAdjacentHTML("beforeend", renderTexts(message).markup), {
    once: true,
  });
  return details;
}

function formatTotals(level: string, messages: savings.MessageComparison[]): string {
  const changedCount = messages.filter(({ change }) => change !== "unchanged").length;
  const sumField = (field: "originalTokens" | "sentTokens"): string =>
    formatInteger(messages.reduce((sum, message) => sum + message[field], 0));
  const tokens = `${sumField("originalTokens")} → ${sumField("sentTokens")} tokens, estimated`;
  return `${level} changes ${formatInteger(changedCount)} of ${formatCount(messages.length, "message")}: ${tokens}.`;
}

export class Inspector {
  readonly element = document.createElement("div");
  readonly #wasm: Wasm;
  readonly #onSelectRequest: (requestIndex: number) => void;
  readonly #slider: HTMLInputElement;
  readonly #status: HTMLElement;
  readonly #messageList: HTMLElement;
  #file: File | undefined;
  #abortController = new AbortController();

  constructor(wasm: Wasm, onSelectRequest: (requestIndex: number) => void) {
    this.#wasm = wasm;
    this.#onSelectRequest = onSelectRequest;
    const description = "Select a request here or on the chart. The model can retrieve any removed text with expand.";
    const body = html`<div class="row">
        <b class="request-number"></b>
        <input type="range" min="1" aria-label="Request">
        ${renderRadioGroup("Level", ["lean", "deep"], "deep")}
        ${renderRadioGroup("Messages", ["changed", "all"])}
      </div>
      <p class="hint" role="status"></p>
      <div class="details-list"></div>`;
    setContent(this.element, renderPanel("What the model would have seen", description, body));
    this.#slider = getElement(this.element, '[type="range"]');
    this.#status = getElement(this.element, '[role="status"]');
    this.#messageList = getElement(this.element, ".details-list");
    this.element.oninput = () => this.selectRequest(this.#slider.valueAsNumber - 1);
  }

  /** Shows the first request of `session` that follows an eviction, or else its last request. */
  showSession(file: File | undefined, { timeline }: savings.SessionReport): void {
    this.#file = file;
    this.#slider.max = String(timeline.off.length);
    this.#messageList.replaceChildren();
    this.selectRequest(timeline.batches[0] ?? timeline.off.length - 1);
  }

  /** Shows the request at `requestIndex`, and opens its message from the entry at `entryIndex` if that is given. */
  selectRequest(requestIndex: number, entryIndex?: number): void {
    this.#slider.value = String(requestIndex + 1);
    getElement(this.element, ".request-number").textContent = `Request ${formatInteger(requestIndex + 1)}`;
    this.#onSelectRequest(requestIndex);
    this.element.ariaBusy = "true";
    this.#abortController.abort();
    this.#abortController = new AbortController();
    const { signal } = this.#abortController;
    setTimeout(() => this.#loadRequest(requestIndex, entryIndex, signal), DEBOUNCE_MS);
  }

  async #loadRequest(requestIndex: number, entryIndex: number | undefined, signal: AbortSignal): Promise<void> {
    if (signal.aborted || !this.#file) return;
    const level = getRadioValue(this.element, "Level");
    try {
      const messages = await compareRequest(this.#wasm, this.#file, requestIndex, level, signal);
      this.#status.textContent = formatTotals(level, messages);
      this.#showMessages(messages, entryIndex);
    } catch (error) {
      if (signal.aborted) return;
      this.#status.textContent = `This request cannot be shown: ${getErrorMessage(error)}`;
      this.#messageList.replaceChildren();
    }
    this.element.ariaBusy = "false";
  }

  #showMessages(messages: savings.MessageComparison[], entryIndex: number | undefined): void {
    const showsAll = getRadioValue(this.element, "Messages") === "all";
    const selectedMessage = messages.find((message) => message.entryIndex === entryIndex);
    const listedMessages = messages.filter(
      (message) => showsAll || message.change !== "unchanged" || message === selectedMessage,
    );
    const elements = listedMessages.map(createMessageElement);
    this.#messageList.replaceChildren(...elements);

    const openMessage = selectedMessage ?? (showsAll ? undefined : findMostInformative(listedMessages));
    const openElement = openMessage && elements[listedMessages.indexOf(openMessage)];
    if (!openElement) return;
    openElement.open = true;
    // The list can scroll to the message only after the `toggle` event has inserted its text.
    openElement.addEventListener("toggle", () => this.#scrollToMessage(openElement, selectedMessage !== undefined), {
      once: true,
    });
  }

  #scrollToMessage(element: HTMLElement, movesFocus: boolean): void {
    this.#messageList.scrollTop = element.offsetTop;
    if (!movesFocus) return;
    getElement(element, "summary").focus({ preventScroll: true });
    element.scrollIntoView({ block: "nearest" });
  }
}

/** Prefers the latest digest, which summarizes the evicted messages before it. */
function findMostInformative(messages: savings.MessageComparison[]): savings.MessageComparison | undefined {
  return messages.findLast(({ change }) => change === "digest") ?? messages[0];
}
