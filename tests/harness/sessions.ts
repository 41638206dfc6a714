// The Sessions tab: the report for the loaded files, and an inspector for any request.
import type { Wasm } from "../../extension/generated/bindings.js";
import type { savings } from "../../extension/generated/protocol.ts";
import { addClickListener, getElement, setContent } from "../../extension/report/dom.ts";
import { html } from "../../extension/report/html.ts";
import { formatPeriod, renderOverview } from "../../extension/report/overview.ts";
import { ReportView } from "../../extension/report/view.ts";
import { getErrorMessage } from "../../extension/runtime/errors.ts";
import { listDroppedFiles, listPickedFiles } from "./files.ts";
import { Inspector } from "./inspector.ts";
import type { CompiledModule, TabContext } from "./module.ts";
import { type ReplayResult, replayFiles } from "./replay.ts";
import { createSampleSession } from "./sample.ts";

const TEMPLATE = html`<div class="stack">
  <div class="drop-zone">
    <h2>Drop session files or directories here</h2>
    <p class="hint">Pi saves them in <code>~/.pi/agent/sessions</code>. Each drop adds to the files already loaded.</p>
    <div class="row centered">
      <button type="button" class="primary" id="choose-files">Choose files</button>
      <button type="button" class="secondary" id="choose-directory">Choose a directory</button>
      <button type="button" class="secondary" id="load-sample">Load the sample</button>
    </div>
    <input type="file" multiple hidden>
    <input type="file" webkitdirectory hidden>
    <div class="row centered" role="status"></div>
  </div>
  <ul class="errors" role="alert"></ul>
  <div id="results"></div>
</div>`;

/** Returns whether `file` is `loadedFile` with more entries appended. */
async function isExtensionOf(file: File, loadedFile: File): Promise<boolean> {
  if (file.name !== loadedFile.name || file.size <= loadedFile.size) return false;
  // An unreadable `file` is reported when it is replayed.
  const prefix = await file
    .slice(0, loadedFile.size)
    .text()
    .catch(() => undefined);
  return prefix === (await loadedFile.text());
}

/** Combines both lists, without the loaded files of which `addedFiles` has a longer version. */
async function mergeFiles(loadedFiles: File[], addedFiles: File[]): Promise<File[]> {
  const superseded = new Set<File>();
  const loadedFilesByName = Map.groupBy(loadedFiles, ({ name }) => name);
  for (const file of addedFiles) {
    for (const loadedFile of loadedFilesByName.get(file.name) ?? []) {
      if (await isExtensionOf(file, loadedFile)) superseded.add(loadedFile);
    }
  }
  const files = [...loadedFiles.filter((file) => !superseded.has(file)), ...addedFiles];
  // Pi's file names start with a timestamp, so a session sorts before its forks.
  return files.sort((left, right) => left.name.localeCompare(right.name));
}

function createResultsElement(wasm: Wasm, { report, snapshots }: ReplayResult, fileNames: string[]): HTMLElement {
  const element = document.createElement("div");
  setContent(element, renderOverview(report, fileNames));
  const inspector = new Inspector(wasm, (requestIndex) => view.markRequest(requestIndex));
  const showSession = (session: savings.SessionReport): void =>
    inspector.showSession(snapshots[session.number], session);
  const view = new ReportView(element, report, {
    fileNames,
    onSelectSession: showSession,
    onSelectRequest: (requestIndex) => inspector.selectRequest(requestIndex),
    onSelectItem: ({ request, entryIndex }) => inspector.selectRequest(request, entryIndex),
  });
  getElement(element, '[data-slot="chart"]').after(inspector.element);
  if (report.sessions[0]) showSession(report.sessions[0]);
  return element;
}

class SessionsTab {
  readonly #module: CompiledModule;
  readonly #status: HTMLElement;
  readonly #errors: HTMLElement;
  readonly #results: HTMLElement;
  /** Snapshots of the user's accepted files. The sample is never among them, so it is not added to real costs. */
  #loadedFiles: File[] = [];
  /** Describes the displayed results. It is empty if there are none. */
  #caption = "";
  /** The files of the running replay that are not yet in `#loadedFiles`. */
  #pendingFiles: Promise<File[]>[] = [];
  #abortController = new AbortController();

  constructor(container: HTMLElement, module: CompiledModule) {
    this.#module = module;
    this.#status = getElement(container, '.drop-zone [role="status"]');
    this.#errors = getElement(container, ".errors");
    this.#results = getElement(container, "#results");
  }

  async addFiles(files: Promise<File[]>): Promise<void> {
    this.#pendingFiles.push(files);
    const listFiles = async (): Promise<File[]> =>
      mergeFiles(this.#loadedFiles, (await Promise.all(this.#pendingFiles)).flat());
    await this.#runReplay(listFiles, false);
  }

  async loadSample(): Promise<void> {
    this.#pendingFiles = [];
    await this.#runReplay(async () => [new File([createSampleSession()], "sample.jsonl")], true);
  }

  cancelReplay(): void {
    this.#abortController.abort();
    this.#pendingFiles = [];
    this.#showStatus("Canceled.");
  }

  clearResults(): void {
    this.#loadedFiles = [];
    this.#caption = "";
    this.#results.replaceChildren();
    this.#showErrors([]);
    this.#showStatus();
  }

  /** Replays all files from the start, so that the result does not depend on the order of the drops. */
  async #runReplay(listFiles: () => Promise<File[]>, isSample: boolean): Promise<void> {
    this.#abortController.abort();
    this.#abortController = new AbortController();
    const { signal } = this.#abortController;
    setContent(
      this.#status,
      html`<progress value="0" aria-label="Replaying"></progress><button type="button" class="chip" id="cancel">Cancel</button>`,
    );
    const progress = getElement<HTMLProgressElement>(this.#status, "progress");
    try {
      const files = await listFiles();
      const wasm = await this.#module.createInstance();
      const result = await replayFiles(wasm, files, signal, (fraction) =>
        progress.setAttribute("value", String(fraction)),
      );
      this.#showResult(wasm, files, result, isSample);
    } catch (error) {
      if (signal.aborted) return;
      this.#showErrors([`The replay failed: ${getErrorMessage(error)}`]);
      this.#showStatus();
    }
    this.#pendingFiles = [];
  }

  #showResult(wasm: Wasm, files: File[], result: ReplayResult, isSample: boolean): void {
    const { report, snapshots } = result;
    const fileNames = files.map(({ name }) => name);
    this.#showErrors(report.fileIssues.map(({ number, message }) => `${fileNames[number]} ${message}.`));
    if (report.sessionCount === 0) {
      this.#showStatus("No model request was found.");
      return;
    }
    const sessionNumbers = new Set(report.sessions.map(({ number }) => number));
    const sessionFiles = snapshots.flatMap((file, number) => (file && sessionNumbers.has(number) ? [file] : []));
    this.#loadedFiles = isSample ? [] : sessionFiles;
    this.#caption = formatPeriod(report) + (isSample ? " · synthetic, so your results will differ" : "");
    this.#results.replaceChildren(createResultsElement(wasm, result, fileNames));
    this.#showStatus();
  }

  #showStatus(message = ""): void {
    const text = `${message} ${this.#caption}`.trim();
    const canClear = this.#caption !== "" || this.#errors.hasChildNodes();
    setContent(this.#status, [text, canClear && html`<button type="button" class="chip" id="clear">Clear</button>`]);
  }

  #showErrors(messages: string[]): void {
    const items = messages.map((message) => html`<li>${message}</li>`);
    setContent(this.#errors, items);
  }
}

export function mountSessionsTab({ container, module }: TabContext): void {
  setContent(container, TEMPLATE);
  const tab = new SessionsTab(container, module);
  addClickListener(container, "#choose-files", () => getElement(container, "[multiple]").click());
  addClickListener(container, "#choose-directory", () => getElement(container, "[webkitdirectory]").click());
  addClickListener(container, "#load-sample", () => tab.loadSample());
  addClickListener(container, "#cancel", () => tab.cancelReplay());
  addClickListener(container, "#clear", () => tab.clearResults());
  for (const picker of container.querySelectorAll<HTMLInputElement>('[type="file"]')) {
    picker.onchange = () => {
      if (picker.files?.length) void tab.addFiles(Promise.resolve(listPickedFiles(picker)));
      picker.value = "";
    };
  }
  const dropZone = getElement(container, ".drop-zone");
  addEventListener("dragover", () => dropZone.classList.add("active"));
  addEventListener("dragleave", () => dropZone.classList.remove("active"));
  addEventListener("drop", (event) => {
    dropZone.classList.remove("active");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    void tab.addFiles(listDroppedFiles(event.dataTransfer));
  });
}
