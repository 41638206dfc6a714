// Detects requests that save tokens by withholding what a real model would need.
import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Block } from "./blocks.ts";
import { countBlockTokens, type Provider } from "./providers.ts";
import type { RecordedCall, RecordedReply } from "./recording.ts";
import { countTokens, sumBy } from "./tokens.ts";

/** A larger result may be truncated, unless it is a file read. */
const MAX_COMPLETE_RESULT_TOKENS = 2000;
/** The content of this many recent requests must remain as it was first sent. */
const PROTECTED_REQUEST_COUNT = 6;
/** An edit that invalidates the reasoning of the current run must remove at least this many tokens. */
const MIN_MID_RUN_EDIT_TOKENS = 40_000;
/** What a truncated result must keep: its first error lines and its last lines, except for very long ones. */
const REQUIRED_LINES = { errorCount: 10, tailCount: 5, maxLength: 300 };
const ERROR_LINE = /\b(error|fail(ed)?|panic)\b/i;
/** A `path:line:` prefix, a `file:` prefix, or the directory of a path. The package may factor these out. */
const PATH_PREFIX = /^\S*?[:-]\d+[:-]|^\S+\.\w+:|^\S*\/(?=[^\s/]+\/?$)/;

export interface SentBlock extends Block {
  /** The index of the first request that contained the block. */
  firstRequestIndex: number;
}

export interface InspectedRequest {
  provider: Provider;
  replies: RecordedReply[];
  /** The index in `replies` of the reply that the request asks for. */
  replyIndex: number;
  /** The index of the request, counting the round trips of `expand`. */
  requestIndex: number;
  blocks: Block[];
  previousBlocks: SentBlock[];
  /** Whether `previousBlocks` is a prefix of `blocks`. */
  isAppendOnly: boolean;
}

const normalizedTexts = new Map<string, string>();

/** Removes escape sequences and whitespace from `text`. */
function normalizeText(text: string): string {
  return normalizedTexts.getOrInsertComputed(text, () =>
    stripVTControlCharacters(text).toWellFormed().replace(/\s+/g, ""),
  );
}

function containsText(blocks: Block[], text: string): boolean {
  const normalizedText = normalizeText(text);
  return blocks.some((block) => normalizeText(block.text).includes(normalizedText));
}

/** Removes the part of `line` that a carriage return overwrites, and its path prefix. */
function stripLinePrefix(line: string): string {
  const trimmedLine = line.trimEnd();
  return trimmedLine.slice(trimmedLine.lastIndexOf("\r") + 1).replace(PATH_PREFIX, "");
}

function listRequiredLines({ name, result }: RecordedCall): string[] {
  const lines = stripVTControlCharacters(result.text)
    .split("\n")
    .filter((line) => line.trim());
  if (name === "read" || countTokens(result.text) <= MAX_COMPLETE_RESULT_TOKENS) return lines;
  const errorLines = lines.filter((line) => ERROR_LINE.test(line)).slice(0, REQUIRED_LINES.errorCount);
  const tailLines = lines.slice(-REQUIRED_LINES.tailCount);
  return [...errorLines, ...tailLines].filter((line) => line.length <= REQUIRED_LINES.maxLength);
}

function checkConversation({ replies, replyIndex, blocks, isAppendOnly }: InspectedRequest): string | undefined {
  const uncheckedReplies = replies.slice(isAppendOnly ? Math.max(0, replyIndex - 1) : 0, replyIndex);
  const texts = [...uncheckedReplies.flatMap(({ prompt, text }) => [prompt, text]), replies[replyIndex]?.prompt];
  return texts.some((text) => text && !containsText(blocks, text)) ? "a prompt or an answer is missing" : undefined;
}

function listIds(blocks: Block[], kind: Block["kind"]): string[] {
  return blocks.filter((block) => block.kind === kind).map((block) => block.id ?? "");
}

function checkEdit(request: InspectedRequest): string | undefined {
  const { provider, replies, replyIndex, requestIndex, blocks, previousBlocks } = request;
  if (listIds(blocks, "call").join() !== listIds(blocks, "result").join()) return "tool calls and results do not match";

  const contents = new Set(blocks.map(({ id, text }) => `${id}\0${text}`));
  const removedBlocks = previousBlocks.filter(
    ({ kind, id, text }) => kind !== "head" && !contents.has(`${id}\0${text}`),
  );
  // A provider that binds reasoning drops it after any edit, so the package may remove it too.
  const protectedBlock = removedBlocks
    .filter((block) => !(block.kind === "reasoning" && provider.bindsReasoning))
    .find((block) => block.firstRequestIndex > requestIndex - PROTECTED_REQUEST_COUNT);
  if (protectedBlock) return `a recent block was changed: ${protectedBlock.kind} ${protectedBlock.id ?? ""}`;

  const removedTokens = sumBy(removedBlocks, (block) => countBlockTokens(block, provider));
  if (provider.bindsReasoning && !replies[replyIndex]?.prompt && removedTokens < MIN_MID_RUN_EDIT_TOKENS) {
    return `an edit of ${removedTokens} tokens invalidates the reasoning of the current run`;
  }

  for (const { name, args } of replies.slice(0, replyIndex).flatMap((reply) => reply.calls)) {
    const isFileChange = (name === "edit" || name === "write") && typeof args.path === "string";
    if (isFileChange && !containsText(blocks, basename(args.path))) return `the changed file ${args.path} is not named`;
  }
  return undefined;
}

function checkNewResults({ replies, replyIndex, blocks }: InspectedRequest): string | undefined {
  for (const call of replies[replyIndex - 1]?.calls ?? []) {
    if (containsText(blocks, call.result.text)) continue;
    const missingLine = listRequiredLines(call).find((line) => !containsText(blocks, stripLinePrefix(line)));
    if (missingLine) return `a new ${call.name} result lacks the line: ${missingLine.slice(0, 100)}`;
  }
  return undefined;
}

/** Returns the reason why `request` would mislead a real model, or undefined if it passes every check. */
export function findViolation(request: InspectedRequest): string | undefined {
  return (
    checkConversation(request) ?? (request.isAppendOnly ? undefined : checkEdit(request)) ?? checkNewResults(request)
  );
}
