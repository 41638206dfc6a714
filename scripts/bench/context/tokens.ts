// Token counting with the o200k tokenizer.
import { countTokens as countWithTokenizer } from "gpt-tokenizer/encoding/o200k_base";

/** Every request repeats the previous one's text, so counts are memoized. */
const tokenCounts = new Map<string, number>();

export function countTokens(text: string): number {
  return tokenCounts.getOrInsertComputed(text, () => countWithTokenizer(text, { disallowedSpecial: new Set() }));
}

export function sumBy<T>(items: T[], getValue: (item: T) => number): number {
  return items.reduce((total, item) => total + getValue(item), 0);
}

/** Returns the keys and scalar values of `value`, one per line. Providers bill tool arguments without JSON escapes. */
export function flattenValue(value: unknown): string {
  if (!value || typeof value !== "object") return String(value ?? "");
  const children = Array.isArray(value) ? value : Object.entries(value);
  return children.map(flattenValue).join("\n");
}
