// Fits the WEIGHTS table of crates/transcript/src/tokens.rs to the o200k tokenizer.
//
//   node scripts/fit-token-weights.ts SESSION.jsonl...
//
// Prints the fitted table, and the error of the current and the fitted table on a held-out half of the tool results.
import { readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** The byte classes of tokens.rs, in index order. Each byte belongs to the first class that matches. */
const BYTE_CLASSES = [/[a-z]/, /[A-Z]/, /\d/, /[ \t]/, /[\n\r]/, /\p{ASCII}/u, /./s];
const NEWLINE_CLASS = 4;
const TABLE_SIZE = 8;
const MAX_WEIGHT = 255;
const ITERATION_COUNT = 2000;

interface Sample {
  /** The number of occurrences of each pair of byte classes, in row-major order. */
  transitions: number[];
  tokenCount: number;
}

interface ToolResultEntry {
  message?: { role: string; content: { text?: string }[] };
}

const classByByte = Array.from({ length: 256 }, (_, byte) =>
  BYTE_CLASSES.findIndex((pattern) => pattern.test(String.fromCharCode(byte))),
);

function readToolResults(path: string): string[] {
  const lines = readFileSync(path, "utf8").split("\n").filter(Boolean);
  const entries: ToolResultEntry[] = lines.map((line) => JSON.parse(line));
  const blocks = entries.flatMap(({ message }) => (message?.role === "toolResult" ? message.content : []));
  return blocks.flatMap(({ text }) => (text ? [text] : []));
}

function addToElement(vector: number[], index: number, amount: number): void {
  vector[index] = (vector[index] ?? 0) + amount;
}

function computeDotProduct(left: number[], right: number[]): number {
  return left.reduce((sum, value, index) => sum + value * (right[index] ?? 0), 0);
}

function createSample(text: string): Sample {
  const transitions = new Array<number>(TABLE_SIZE ** 2).fill(0);
  let previousClass = NEWLINE_CLASS;
  for (const byte of Buffer.from(text)) {
    const byteClass = classByByte[byte] ?? 0;
    addToElement(transitions, previousClass * TABLE_SIZE + byteClass, 1);
    previousClass = byteClass;
  }
  return { transitions, tokenCount: countTokens(text, { disallowedSpecial: new Set() }) };
}

function estimateTokens({ transitions }: Sample, weights: number[]): number {
  return computeDotProduct(transitions, weights) / 100;
}

/** Minimizes the squared error, divided by each sample's token count, by bounded coordinate descent. */
function fitWeights(samples: Sample[]): number[] {
  const weights = new Array<number>(TABLE_SIZE ** 2).fill(0);
  const gramMatrix = weights.map(() => weights.slice());
  const targets = weights.slice();
  for (const { transitions, tokenCount } of samples) {
    for (const [row, rowCount] of transitions.entries()) {
      addToElement(targets, row, 100 * rowCount);
      for (const [column, columnCount] of transitions.entries()) {
        addToElement(gramMatrix[row] ?? [], column, (rowCount * columnCount) / tokenCount);
      }
    }
  }
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    for (const [index, row] of gramMatrix.entries()) {
      const diagonal = row[index];
      if (!diagonal) continue;
      const residual = (targets[index] ?? 0) - computeDotProduct(row, weights);
      weights[index] = Math.min(Math.max((weights[index] ?? 0) + residual / diagonal, 0), MAX_WEIGHT);
    }
  }
  return weights.map(Math.round);
}

function readCurrentWeights(): number[] {
  const source = readFileSync(new URL("../crates/transcript/src/tokens.rs", import.meta.url), "utf8");
  const table = source.match(/static WEIGHTS[^=]*=([^;]*);/)?.[1] ?? "";
  return Array.from(table.matchAll(/\d+/g), ([weight]) => Number(weight));
}

function formatError(samples: Sample[], weights: number[]): string {
  const errors = samples.map((sample) => Math.abs(estimateTokens(sample, weights) - sample.tokenCount));
  const tokenCount = samples.reduce((sum, sample) => sum + sample.tokenCount, 0);
  return `${((100 * errors.reduce((sum, error) => sum + error)) / tokenCount).toFixed(1)}%`;
}

const samples = [...new Set(process.argv.slice(2).flatMap(readToolResults))].map(createSample);
if (samples.length < 2)
  throw new Error("usage: fit-token-weights.ts SESSION.jsonl... (with at least two tool results)");
const testSamples = samples.filter((_, index) => index % 2 === 1);
const weights = fitWeights(samples.filter((_, index) => index % 2 === 0));
for (let start = 0; start < weights.length; start += TABLE_SIZE) {
  console.log(`    [${weights.slice(start, start + TABLE_SIZE).join(", ")}],`);
}
console.log(`Absolute error of the current table: ${formatError(testSamples, readCurrentWeights())}`);
console.log(`Absolute error of the fitted table: ${formatError(testSamples, weights)}`);
