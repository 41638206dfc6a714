// The test vectors of tests/fixtures/data/, and the expected result of each.
import type { Wasm } from "../../extension/generated/bindings.js";
import { getErrorMessage } from "../../extension/runtime/errors.ts";
import rtkCommands from "../fixtures/data/rtk/commands.jsonl";
import rtkRuleCases from "../fixtures/data/rtk/differential-cases.json" with { type: "json" };
import suggestionCases from "../fixtures/data/suggestion-cases.jsonl";
import t2sCases from "../fixtures/data/t2s-cases.jsonl";
import { createSampleSession } from "./sample.ts";

export interface TestResult {
  input: string;
  expected: string;
  actual: string;
}

function parseRows<Row>(text: string): Row[] {
  return text.split("\n").flatMap((line) => (line.trim() ? [JSON.parse(line)] : []));
}

function runCase(input: string, expected: string, computeActual: () => string): TestResult {
  try {
    return { input, expected, actual: computeActual() };
  } catch (error) {
    return { input, expected, actual: `error: ${getErrorMessage(error)}` };
  }
}

function runT2sSuite(wasm: Wasm): TestResult[] {
  const rows = parseRows<{ input: string; expected: string }>(t2sCases);
  return rows.map(({ input, expected }) => runCase(input, expected, () => wasm.t2sConvert(input) ?? input));
}

function runRtkCase(wasm: Wasm, command: string, expected: "rewritten" | "unmodified"): TestResult {
  return runCase(command, expected, () => (wasm.rtkPreview(command, "safe").rewritten ? "rewritten" : "unmodified"));
}

function runHarmfulRtkSuite(wasm: Wasm): TestResult[] {
  const rows = parseRows<{ command: string; verdict: string }>(rtkCommands);
  return rows
    .filter(({ verdict }) => verdict === "harmful")
    .map(({ command }) => runRtkCase(wasm, command, "unmodified"));
}

function runSafeRtkSuite(wasm: Wasm): TestResult[] {
  return rtkRuleCases.flatMap(({ cases }) => cases.map(({ command }) => runRtkCase(wasm, command, "rewritten")));
}

function runSuggestionSuite(wasm: Wasm): TestResult[] {
  const rows = parseRows<{ reply: string; text?: string; reason?: string }>(suggestionCases);
  return rows.map(({ reply, text, reason }) =>
    runCase(reply, text ?? `rejected: ${reason}`, () => {
      const result = wasm.filterSuggestion(reply, 80);
      return result.accepted ? result.text : `rejected: ${result.reason}`;
    }),
  );
}

function summarizeSession(wasm: Wasm, text: string): string {
  const analyzer = new wasm.ReplayAnalyzer(false);
  analyzer.openFile(text.length);
  analyzer.pushChunk(text);
  analyzer.closeFile();
  while (analyzer.replaySlice());
  const { bill, skippedLines } = analyzer.getReport();
  return `${bill.requests} requests, $${bill.usd.recorded.toFixed(4)}, ${skippedLines} skipped`;
}

function runSessionSuite(wasm: Wasm): TestResult[] {
  const sample = createSampleSession({ moduleCount: 2 });
  const entries = parseRows<{ message?: { usage?: { cost: { total: number } } } }>(sample);
  const costs = entries.flatMap(({ message }) => message?.usage?.cost.total ?? []);
  const totals = `${costs.length} requests, $${costs.reduce((sum, usd) => sum + usd).toFixed(4)}`;
  const cases: [name: string, text: string, expected: string][] = [
    ["the sample", sample, `${totals}, 0 skipped`],
    ["with a byte order mark and CRLF", `\ufeff${sample.replaceAll("\n", "\r\n")}`, `${totals}, 0 skipped`],
    ["with a truncated last line", `${sample}{"type":"mess`, `${totals}, 1 skipped`],
    ["an empty file", "", "error: the file is empty"],
    ["other JSON", '{"name":"billing"}', "error: the first line is not a Pi session header"],
  ];
  return cases.map(([name, text, expected]) => runCase(name, expected, () => summarizeSession(wasm, text)));
}

export const SUITES: Record<string, (wasm: Wasm) => TestResult[]> = {
  "T2S conversions": runT2sSuite,
  "RTK: harmful commands are not rewritten": runHarmfulRtkSuite,
  "RTK: tested commands are rewritten": runSafeRtkSuite,
  "Suggestion filter": runSuggestionSuite,
  "Session files": runSessionSuite,
};
