// Runs the module's replay in short slices, so that the page stays responsive.
import type { Wasm } from "../../extension/generated/bindings.js";
import type { savings } from "../../extension/generated/protocol.ts";
import { getErrorMessage } from "../../extension/runtime/errors.ts";

const MAX_BLOCKING_MS = 40;

type ReplayAnalyzer = InstanceType<Wasm["ReplayAnalyzer"]>;
type YieldIfDue = () => Promise<void>;

export interface ReplayResult {
  report: savings.SavingsReport;
  /**
   * A copy of each input file by session number, or undefined if it was rejected. The browser refuses to read the
   * original again once it has changed on disk, and Pi appends to the file of a running session.
   */
  snapshots: (File | undefined)[];
}

/** Returns a function that periodically calls `onYield` and yields to the event loop, and throws after an abort. */
function createYielder(signal: AbortSignal, onYield?: () => void): YieldIfDue {
  let lastYieldTime = performance.now();
  return async () => {
    if (performance.now() - lastYieldTime > MAX_BLOCKING_MS) {
      onYield?.();
      await new Promise((resolve) => setTimeout(resolve));
      lastYieldTime = performance.now();
    }
    signal.throwIfAborted();
  };
}

function createAnalyzer(wasm: Wasm): ReplayAnalyzer {
  const analyzer = new wasm.ReplayAnalyzer(true);
  analyzer.addModels(MODEL_CATALOG_JSON);
  return analyzer;
}

/** Parses `file` into `analyzer`, and returns a copy of it. */
async function parseFile(analyzer: ReplayAnalyzer, file: File, yieldIfDue: YieldIfDue): Promise<File> {
  analyzer.openFile(file.size);
  const decoder = new TextDecoder();
  const chunks = [];
  const reader = file.stream().getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    chunks.push(chunk.value);
    analyzer.pushChunk(decoder.decode(chunk.value, { stream: true }));
    await yieldIfDue();
  }
  analyzer.closeFile();
  return new File(chunks, file.name);
}

/** Replays `files` in order. `onProgress` receives the completed fraction. */
export async function replayFiles(
  wasm: Wasm,
  files: File[],
  signal: AbortSignal,
  onProgress: (fraction: number) => void,
): Promise<ReplayResult> {
  const analyzer = createAnalyzer(wasm);
  const totalBytes = files.reduce((sum, file) => sum + file.size, 0) || 1;
  const snapshots: ReplayResult["snapshots"] = [];
  let completedBytes = 0;
  const yieldIfDue = createYielder(signal, () => {
    const currentBytes = (files[snapshots.length]?.size ?? 0) * analyzer.getProgress();
    onProgress((completedBytes + currentBytes) / totalBytes);
  });
  for (const file of files) {
    const snapshot = await parseFile(analyzer, file, yieldIfDue).catch((error) => {
      if (signal.aborted || error instanceof WebAssembly.RuntimeError) throw error;
      // Chromium reports a failed read as one of these two types, with a message such as "network error".
      const isReadError = error instanceof DOMException || error instanceof TypeError;
      analyzer.rejectFile(
        isReadError ? "it is a directory, is unreadable, or changed while it was read" : getErrorMessage(error),
      );
      return undefined;
    });
    while (analyzer.replaySlice()) await yieldIfDue();
    snapshots.push(snapshot);
    completedBytes += file.size;
  }
  signal.throwIfAborted();
  const report = analyzer.getReport();
  analyzer.free();
  return { report, snapshots };
}

/** Returns the messages of the request at `requestIndex` in `file`, with and without the engine at `level`. */
export async function compareRequest(
  wasm: Wasm,
  file: File,
  requestIndex: number,
  level: string,
  signal: AbortSignal,
): Promise<savings.MessageComparison[]> {
  const analyzer = createAnalyzer(wasm);
  try {
    const yieldIfDue = createYielder(signal);
    await parseFile(analyzer, file, yieldIfDue);
    while (analyzer.replaySlice(requestIndex)) await yieldIfDue();
    signal.throwIfAborted();
    return analyzer.compareMessages(level === "deep");
  } finally {
    analyzer.free();
  }
}
