// Simulated prompt caches.
import type { HashedBlock } from "./blocks.ts";

/** Records a request and returns the number of its leading blocks that were cached. */
export type PromptCache = (blocks: HashedBlock[]) => number;

/** The number of cache breakpoints that Anthropic accepts, and of entries that OpenAI writes, in one request. */
const MAX_BREAKPOINTS = 4;
/** The number of positions before a breakpoint at which a provider searches for an entry. */
const LOOKBACK_POSITIONS = 20;
/** OpenAI searches at this many of the first and of the last explicit breakpoints. */
const OPENAI_SEARCHED_BREAKPOINTS = { first: 2, last: 50 };

function findIndexes(blocks: HashedBlock[], predicate: (block: HashedBlock, next?: HashedBlock) => unknown): number[] {
  return blocks.flatMap((block, index) => (predicate(block, blocks[index + 1]) ? [index] : []));
}

/** The cached prefixes of a provider that stores entries at specific positions. */
class CacheEntries {
  readonly #prefixHashes = new Set<string | undefined>();

  /** Returns the length of the longest cached prefix of `blocks` that ends at one of `indexes`. */
  findLongestPrefix(blocks: HashedBlock[], indexes: number[]): number {
    return Math.max(-1, ...indexes.filter((index) => this.#prefixHashes.has(blocks[index]?.prefixHash))) + 1;
  }

  /** Stores the prefixes of `blocks` that end at `indexes`. */
  storePrefixes(blocks: HashedBlock[], indexes: number[]): void {
    for (const index of indexes) this.#prefixHashes.add(blocks[index]?.prefixHash);
  }
}

/** Any prefix that a request shares with the previous one is a hit. */
export function createPrefixCache(): PromptCache {
  let previousHashes = new Set<string>();
  return (blocks) => {
    const cachedCount = blocks.findLastIndex((block) => previousHashes.has(block.prefixHash)) + 1;
    previousHashes = new Set(blocks.map((block) => block.prefixHash));
    return cachedCount;
  };
}

/** Entries are written only at breakpoints, and found only within `LOOKBACK_POSITIONS` of a breakpoint. */
export function createAnthropicCache(): PromptCache {
  const entries = new CacheEntries();
  return (blocks) => {
    const breakpoints = findIndexes(blocks, (block) => block.hasBreakpoint);
    if (breakpoints.length > MAX_BREAKPOINTS) {
      throw new Error(`The request has ${breakpoints.length} cache breakpoints; the maximum is ${MAX_BREAKPOINTS}.`);
    }
    // Consecutive calls count as one position, and so do consecutive results.
    const positions = findIndexes(blocks, ({ kind }, next) => !/call|result/.test(kind) || kind !== next?.kind);
    const searchedIndexes = breakpoints.flatMap((breakpoint) => [
      breakpoint,
      ...positions.filter((index) => index < breakpoint).slice(1 - LOOKBACK_POSITIONS),
    ]);
    const cachedCount = entries.findLongestPrefix(blocks, searchedIndexes);
    entries.storePrefixes(blocks, breakpoints);
    return cachedCount;
  };
}

/** GPT-5.6 and later: entries are written at the end of each request and at explicit breakpoints. */
export function createOpenAiCache(): PromptCache {
  const entries = new CacheEntries();
  return (blocks) => {
    const breakpoints = findIndexes(blocks, (block) => block.hasBreakpoint);
    const inputGroupEnds = findIndexes(blocks, ({ kind }, next) => /user|result/.test(kind) && kind !== next?.kind);
    const headEnd = blocks.findLastIndex((block) => block.kind === "head");
    const cachedCount = entries.findLongestPrefix(blocks, [
      headEnd,
      ...breakpoints.slice(0, OPENAI_SEARCHED_BREAKPOINTS.first),
      ...breakpoints.slice(-OPENAI_SEARCHED_BREAKPOINTS.last),
      ...inputGroupEnds.slice(-1 - LOOKBACK_POSITIONS),
    ]);
    entries.storePrefixes(blocks, [headEnd, ...breakpoints.slice(1 - MAX_BREAKPOINTS), blocks.length - 1]);
    return cachedCount;
  };
}
