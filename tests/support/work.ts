// Source files and scripted tool calls for sessions that are long enough for eviction.
import type { Reply } from "./model.ts";

const LINES_PER_FILE = 120;

/** Returns `lineCount` distinct lines of code, each of which contains `name` and its line number. */
export function createSourceText(name: string, lineCount: number): string {
  let text = "";
  for (let line = 1; line <= lineCount; line++) text += `const ${name}_${line} = compute(${line}, "${name}");\n`;
  return text;
}

/** Returns the sandbox files `work/f0.ts` and onward. */
export function createSourceFiles(fileCount: number): Record<string, string> {
  const files: Record<string, string> = {};
  for (let index = 0; index < fileCount; index++)
    files[`work/f${index}.ts`] = createSourceText(`f${index}`, LINES_PER_FILE);
  return files;
}

export function createToolCall(name: string, args: object): Reply {
  return { tools: [[name, args]] };
}

/** Returns one `read` call for each source file from `startIndex` to `endIndex`, exclusive. */
export function createReadCalls(startIndex: number, endIndex: number): Reply[] {
  return Array.from({ length: endIndex - startIndex }, (_, offset) =>
    createToolCall("read", { path: `f${startIndex + offset}.ts` }),
  );
}

/** Serializes `item` without Anthropic's cache breakpoints, which move to the end of each request. */
function serializeWithoutBreakpoints(item: unknown): string {
  return JSON.stringify(item, (key, value) => (key === "cache_control" ? undefined : value));
}

function isPrefixOf(prefix: unknown[], list: unknown[]): boolean {
  return prefix.every((item, index) => serializeWithoutBreakpoints(item) === serializeWithoutBreakpoints(list[index]));
}

/** Returns the index of each list that does not start with the previous list. */
export function findRewriteIndexes(lists: unknown[][]): number[] {
  return lists.flatMap((list, index) => (isPrefixOf(lists[index - 1] ?? [], list) ? [] : [index]));
}

export function createAllFeaturesSettings(rtkPath: string): object {
  return {
    context: { level: "deep" },
    caveman: { level: "full" },
    ponytail: { level: "full" },
    rtk: { enabled: true, path: rtkPath },
    suggestions: { enabled: true },
    todo: { enabled: true },
    memory: { backend: "local" },
  };
}
