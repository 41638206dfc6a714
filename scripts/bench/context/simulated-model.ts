// A model that repeats recorded replies and bills each request as a provider would.
import type { Json } from "../../../tests/support/sandbox.ts";
import type { Reply, ToolCall } from "../../../tests/support/wire-formats.ts";
import { type Block, bindBlocks, formatSignature } from "./blocks.ts";
import type { PromptCache } from "./prompt-caches.ts";
import { countBlockTokens, type Provider } from "./providers.ts";
import type { RecordedCall, RecordedReply, Segment } from "./recording.ts";
import { countTokens, flattenValue, sumBy } from "./tokens.ts";
import { findViolation, type SentBlock } from "./violations.ts";

const FILE_NAME = /[\w-]{2,80}\.(?:[cm]?[jt]sx?|py|go|rs|md|json|ya?ml|toml|sh|css|html|[ch]|sql)\b/g;
/** A model could write a shorter line without having seen it. */
const MIN_QUOTED_LINE_LENGTH = 12;

export interface ReplayTotals {
  /** In units of one uncached input token. */
  cost: number;
  promptTokens: number;
  /** The recorded replies that were sent. */
  replyCount: number;
  /** The additional round trips that called `expand`. */
  expandCount: number;
  /** The replies that needed a fact which `expand` did not return. */
  lostCount: number;
  /** The requests that changed earlier content, and those of them that were inside a run. */
  rewriteCount: number;
  midRunRewriteCount: number;
  violations: string[];
}

/** Returns the strings that a model must have seen to make `call`: the lines that an edit quotes, and file names. */
function listRequiredFacts({ name, args }: RecordedCall): string[] {
  const edits: Json[] = name === "edit" ? [args, ...(Array.isArray(args.edits) ? args.edits : [])] : [];
  const quotedLines = edits.flatMap((edit) => String(edit?.oldText ?? "").split("\n")).map((line) => line.trim());
  const fileNames = flattenValue([args.path, args.command]).match(FILE_NAME) ?? [];
  return [...quotedLines.filter((line) => line.length >= MIN_QUOTED_LINE_LENGTH), ...fileNames];
}

export class SimulatedModel {
  readonly totals: ReplayTotals = {
    cost: 0,
    promptTokens: 0,
    replyCount: 0,
    expandCount: 0,
    lostCount: 0,
    rewriteCount: 0,
    midRunRewriteCount: 0,
    violations: [],
  };
  readonly #segment: Segment;
  readonly #provider: Provider;
  /** The recorded arguments and result of each call so far, newest first. */
  readonly #sources: { callId: string; text: string }[] = [];
  #cache: PromptCache;
  #previousBlocks: SentBlock[] = [];
  /** Whether the previous response called `expand` instead of sending the pending reply. */
  #hasExpanded = false;

  constructor(segment: Segment, provider: Provider) {
    this.#segment = segment;
    this.#provider = provider;
    this.#cache = provider.createCache();
  }

  /** Returns the next recorded reply, or first calls `expand` if that reply needs a fact that `blocks` lacks. */
  respond(blocks: Block[], requestIndex: number): Reply {
    const recorded = this.#segment.replies[this.totals.replyCount];
    if (!recorded) throw new Error(`Request ${requestIndex} follows the last recorded reply.`);
    this.#inspectRequest(blocks, requestIndex, recorded);
    if (recorded.coldPauseMs > 0 && !this.#hasExpanded) this.#cache = this.#provider.createCache();

    const hiddenFacts = this.#findHiddenFacts(recorded, blocks);
    this.#hasExpanded = hiddenFacts.length > 0 && !this.#hasExpanded;
    if (this.#hasExpanded) {
      this.totals.expandCount++;
      return this.#billReply({ tools: this.#createExpandCalls(hiddenFacts, requestIndex) }, 0, blocks, requestIndex);
    }

    if (hiddenFacts.length > 0) this.totals.lostCount++;
    this.totals.replyCount++;
    for (const { id, args, result } of recorded.calls) {
      this.#sources.unshift({ callId: id, text: `${flattenValue(args)}\n${result.text}` });
    }
    const tools = recorded.calls.map(({ name, args, id }): ToolCall => [name, args, id]);
    return this.#billReply({ text: recorded.text, tools }, recorded.reasoningTokens, blocks, requestIndex);
  }

  /** Compares `blocks` with the previous request, and counts rewrites and violations. */
  #inspectRequest(blocks: Block[], requestIndex: number, recorded: RecordedReply): void {
    const previousBlocks = this.#previousBlocks;
    const isAppendOnly = previousBlocks.every(
      ({ id, text }, index) => id === blocks[index]?.id && text === blocks[index]?.text,
    );
    if (!isAppendOnly) this.totals.rewriteCount++;
    if (!isAppendOnly && !recorded.prompt) this.totals.midRunRewriteCount++;

    const replyIndex = this.totals.replyCount;
    const { replies } = this.#segment;
    const request = {
      provider: this.#provider,
      replies,
      replyIndex,
      requestIndex,
      blocks,
      previousBlocks,
      isAppendOnly,
    };
    const violation = findViolation(request);
    if (violation) this.totals.violations.push(`request ${replyIndex}: ${violation}`);

    // A text block has no id, so it takes the index of the nearest preceding block that has one.
    const firstRequestIndexes = new Map(previousBlocks.map((block) => [block.id, block.firstRequestIndex]));
    let firstRequestIndex = 0;
    this.#previousBlocks = blocks.map((block) => {
      if (block.id) firstRequestIndex = firstRequestIndexes.get(block.id) ?? requestIndex;
      return { ...block, firstRequestIndex };
    });
  }

  /** Returns the facts that `recorded` needs, that an earlier call contained, and that `blocks` lacks. */
  #findHiddenFacts(recorded: RecordedReply, blocks: Block[]): string[] {
    return [...new Set(recorded.calls.flatMap(listRequiredFacts))]
      .filter((fact) => !blocks.some(({ text }) => text.includes(fact)))
      .filter((fact) => this.#sources.some(({ text }) => text.includes(fact)));
  }

  /** Returns an `expand` call for the newest source of each of `facts`. */
  #createExpandCalls(facts: string[], requestIndex: number): ToolCall[] {
    const calls: ToolCall[] = [];
    let remainingFacts = facts;
    for (const { callId, text } of this.#sources) {
      if (!remainingFacts.some((fact) => text.includes(fact))) continue;
      remainingFacts = remainingFacts.filter((fact) => !text.includes(fact));
      calls.push(["expand", { id: this.#provider.toPiCallId(callId) }, `expand_${requestIndex}_${calls.length}`]);
    }
    return calls;
  }

  /** Adds the cost of the request `sentBlocks` and of `reply`. Returns `reply` with its usage and signed reasoning. */
  #billReply(reply: Reply, reasoningTokens: number, sentBlocks: Block[], requestIndex: number): Reply {
    const { bindsReasoning, callTokens, prices } = this.#provider;
    const { blocks, contentHash } = bindBlocks(sentBlocks, bindsReasoning);
    const countPrefixTokens = (blockCount: number): number =>
      sumBy(blocks.slice(0, blockCount), (block) => countBlockTokens(block, this.#provider)) +
      (blockCount > 0 ? this.#segment.extraHeadTokens : 0);
    const promptTokens = countPrefixTokens(blocks.length);
    const cacheRead = countPrefixTokens(this.#cache(blocks));
    const cacheWrite = promptTokens - cacheRead;

    const toolTokens = sumBy(
      reply.tools ?? [],
      ([name, args]) => countTokens(`${name}\n${flattenValue(args)}`) + callTokens,
    );
    const output = reasoningTokens + countTokens(reply.text ?? "") + toolTokens;
    this.totals.cost += cacheRead * prices.cacheRead + cacheWrite * prices.cacheWrite + output * prices.output;
    this.totals.promptTokens += promptTokens;

    const signature = formatSignature(requestIndex, reasoningTokens, contentHash);
    return {
      ...reply,
      signedReasoning: reasoningTokens > 0 ? { signature } : null,
      isReasoningDropped: blocks.length < sentBlocks.length,
      tokenUsage: { input: 0, cacheRead, cacheWrite, output, reasoning: reasoningTokens },
    };
  }
}
