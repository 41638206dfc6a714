// Reads the texts of the T2S benchmark.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../tests/support/paths.ts";
import { parseJsonLines } from "../../../tests/support/sandbox.ts";

export const HAN_CHARACTER = /\p{sc=Han}/u;
/** Captures the info string and the content. */
export const FENCED_BLOCK = /^ *```([^`\n]*)\n([\s\S]*?)^ *``` *$/gm;

export interface TestCase {
  kind: string;
  input: string;
  expected: string;
}

export function readFixture(fileName: string): string {
  return readFileSync(join(ROOT, "tests", "fixtures", "data", fileName), "utf8");
}

export function readTestCases(): TestCase[] {
  return parseJsonLines(readFixture("t2s-cases.jsonl"));
}

/** Returns the concatenated corpus files of `language`. */
export function readCorpus(dataDirectory: string, language: "tw" | "hk" | "cn" | "ja"): string {
  const directory = join(dataDirectory, "t2s", "corpus");
  const fileNames = readdirSync(directory).filter((fileName) => fileName.startsWith(`${language}-`));
  return fileNames.map((fileName) => readFileSync(join(directory, fileName), "utf8").replaceAll("\r", "")).join("\n\n");
}

/** Returns the paragraphs of `markdown` that contain Han characters, excluding fenced blocks. */
export function splitParagraphs(markdown: string): string[] {
  const paragraphs = markdown.replace(FENCED_BLOCK, "").split(/\n\s*\n/);
  return paragraphs.filter((paragraph) => HAN_CHARACTER.test(paragraph));
}
