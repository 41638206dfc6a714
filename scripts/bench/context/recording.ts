// Converts a session file into the prompts, replies and tool results that a replay repeats.
import { readFileSync } from "node:fs";
import { getMessageText } from "../../../tests/support/model.ts";
import { type Json, parseJsonLines } from "../../../tests/support/sandbox.ts";
import { computeMedian } from "../support/measure.ts";
import { countTokens, flattenValue, sumBy } from "./tokens.ts";

/** OpenAI's minimum cache lifetime, and the time for which Pi keeps Claude's cache warm. */
export const CACHE_LIFETIME_SECONDS = 1800;
/** Sessions converted from other agents record a system prompt far larger than Pi's, so its size is capped. */
const MAX_EXTRA_HEAD_TOKENS = 12_000;
/** The approximate size of Pi's system prompt with the replay's minimal tool definitions. */
const REPLAY_HEAD_TOKENS = 1000;
/** Prompts are command-line arguments, whose length the operating system limits. */
const MAX_PROMPT_LENGTH = 30_000;
/** Below this size, framing dominates a result, so it does not calibrate the tokenizer. */
const MIN_CALIBRATION_TOKENS = 500;
/** The assumed framing overhead of a tool call in a recorded output count. */
const RECORDED_CALL_TOKENS = 30;
export const BUILT_IN_TOOLS = ["bash", "read", "edit", "write"];

export interface RecordedCall {
  id: string;
  name: string;
  args: Json;
  result: { text: string; isError: boolean };
}

export interface RecordedReply {
  /** The prompt that starts a run with this reply. Absent if the reply follows tool results. */
  prompt?: string;
  /** The pause before `prompt` if it exceeded the cache lifetime, otherwise 0. */
  coldPauseMs: number;
  text?: string;
  calls: RecordedCall[];
  reasoningTexts: string[];
  reasoningTokens: number;
  usage?: { input: number; cacheRead: number; cacheWrite: number; output: number; reasoning?: number };
}

/** The part of a session between two compactions. */
export interface Segment {
  replies: RecordedReply[];
  /** The token count of the recorded system prompt minus that of the replay's. It is added to every request. */
  extraHeadTokens: number;
}

/** Returns the entries on the branch that ends at the file's last entry. */
function readLastBranch(path: string): Json[] {
  const entries = parseJsonLines(readFileSync(path, "utf8")).slice(1);
  // Version 1 of the session format has no ids and no branches.
  if (!entries.at(-1)?.id) return entries;
  const unvisitedEntries = new Map(entries.map((entry) => [entry.id, entry]));
  const branch = [];
  for (let entry = entries.at(-1); entry; entry = unvisitedEntries.get(entry.parentId)) {
    unvisitedEntries.delete(entry.id);
    branch.push(entry);
  }
  return branch.reverse();
}

function splitAtCompactions(entries: Json[]): Json[][] {
  const messageLists: Json[][] = [[]];
  for (const { type, summary, message, timestamp } of entries) {
    if (type === "compaction") messageLists.push([{ role: "user", content: summary }]);
    else if (message) messageLists.at(-1)?.push({ ...message, timeMs: Date.parse(timestamp) });
  }
  return messageLists;
}

/** Returns a reply that ends a run which the recording left unfinished. */
function createClosingReply(): RecordedReply {
  return { text: "ok", coldPauseMs: 0, calls: [], reasoningTexts: [], reasoningTokens: 0 };
}

function convertCall(call: Json, id: string, result: Json): RecordedCall {
  // The prefix keeps a recorded tool from colliding with one of the package's tools.
  const name = BUILT_IN_TOOLS.includes(call.name) ? call.name : `x_${call.name.replace(/\W/g, "_").slice(0, 50)}`;
  const text = getMessageText(result) || "(no output)";
  return { id, name, args: call.arguments ?? {}, result: { text, isError: Boolean(result?.isError) } };
}

/** Joins consecutive user messages. The prefix keeps Pi from parsing the prompt as a command or an option. */
function formatPrompt(userTexts: string[]): string {
  return `User: ${userTexts.join("\n") || "continue"}`.replaceAll("\0", "").slice(0, MAX_PROMPT_LENGTH);
}

/** Converts `messages` into complete runs, each a prompt followed by replies until one has no tool call. */
function convertMessages(messages: Json[]): RecordedReply[] {
  const results = new Map(messages.map((message) => [message.toolCallId, message]));
  const replies: RecordedReply[] = [];
  let userTexts: string[] = [];
  let isRunning = false;
  let previousReplyTimeMs = Number.NaN;
  for (const message of messages) {
    if (message.role === "user") userTexts.push(getMessageText(message));
    if (message.role !== "assistant" || ["error", "aborted"].includes(message.stopReason)) continue;
    if (isRunning && userTexts.length > 0) replies.push(createClosingReply());

    const prompt = !isRunning || userTexts.length > 0 ? formatPrompt(userTexts) : undefined;
    const pauseMs = message.timeMs - previousReplyTimeMs;
    const blocks: Json[] = message.content;
    const calls = blocks
      .filter((block) => block.type === "toolCall")
      .map((call, index) => convertCall(call, `call_${replies.length}_${index}`, results.get(call.id)));
    replies.push({
      prompt,
      coldPauseMs: prompt && pauseMs > CACHE_LIFETIME_SECONDS * 1000 ? pauseMs : 0,
      text: getMessageText(message).trim() || (calls.length > 0 ? undefined : "ok"),
      calls,
      reasoningTexts: blocks.filter((block) => block.type === "thinking").map((block) => block.thinking ?? ""),
      reasoningTokens: 0,
      usage: message.usage,
    });
    userTexts = [];
    isRunning = calls.length > 0;
    previousReplyTimeMs = message.timeMs;
  }
  if (isRunning) replies.push(createClosingReply());
  return replies;
}

function getPromptTokens({ usage }: RecordedReply): number {
  return usage ? usage.input + usage.cacheRead + usage.cacheWrite : 0;
}

/** Returns the recorded model's tokens per o200k token, between 1 and 2, from the prompt's growth after tool results. */
function estimateTokenizerRatio(replies: RecordedReply[]): number {
  const ratios: number[] = [];
  for (const [index, reply] of replies.entries()) {
    const next = replies[index + 1];
    const resultTokens = sumBy(reply.calls, (call) => countTokens(call.result.text));
    if (!reply.usage || !next?.usage || next.prompt || resultTokens < MIN_CALIBRATION_TOKENS) continue;
    ratios.push((getPromptTokens(next) - getPromptTokens(reply) - reply.usage.output) / resultTokens);
  }
  return Math.min(Math.max(computeMedian(ratios) || 1, 1), 2);
}

/** Most providers hide the reasoning text, so its size is the recorded output minus the visible output. */
function estimateReasoningTokens(reply: RecordedReply, tokenizerRatio: number): number {
  const { text = "", calls, reasoningTexts, usage } = reply;
  if (reasoningTexts.length === 0) return 0;
  const callTokens = sumBy(calls, (call) => countTokens(flattenValue(call.args)) + RECORDED_CALL_TOKENS);
  const recordedTokens = usage?.reasoning
    ? usage.reasoning / tokenizerRatio
    : (usage?.output ?? 0) / tokenizerRatio - (countTokens(text) + callTokens);
  return Math.max(Math.round(recordedTokens), countTokens(reasoningTexts.join("")), 1);
}

/** Returns the segments of the last branch of the session file at `path`. Each has at least one reply. */
export function readSegments(path: string): Segment[] {
  const replyLists = splitAtCompactions(readLastBranch(path))
    .map(convertMessages)
    .filter((replies) => replies.length > 0);
  const firstReply = replyLists[0]?.[0];
  if (!firstReply) return [];
  const headTokens = getPromptTokens(firstReply) - countTokens(firstReply.prompt ?? "");
  const extraHeadTokens = Math.min(Math.max(headTokens - REPLAY_HEAD_TOKENS, 0), MAX_EXTRA_HEAD_TOKENS);

  return replyLists.map((replies) => {
    const tokenizerRatio = estimateTokenizerRatio(replies);
    for (const reply of replies) reply.reasoningTokens = estimateReasoningTokens(reply, tokenizerRatio);
    return { replies, extraHeadTokens };
  });
}
