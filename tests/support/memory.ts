// A scripted model and file accessors for the memory tests.
import fs from "node:fs";
import { join } from "node:path";
import { getMessageText, type Reply, type Request } from "./model.ts";
import type { Json } from "./sandbox.ts";

export function isSummaryRequest(request: Request): boolean {
  return getMessageText(request.messages[0]).includes("You keep the long-term");
}

function isConsolidationRequest(request: Request): boolean {
  return getMessageText(request.messages[0]).includes("You tidy the long-term");
}

/** Returns `requests` without memory's background calls. */
export function getConversationRequests(requests: Request[]): Request[] {
  return requests.filter((request) => !isSummaryRequest(request) && !isConsolidationRequest(request));
}

/** Returns the text of each recall message in `request`. */
export function getRecallMessages(request: Request | undefined): string[] {
  return (request?.messages ?? []).map(getMessageText).filter((text) => text.startsWith("<memories>"));
}

/** Returns the number of recall messages in each of `requests`. */
export function countRecallMessages(requests: Request[]): number[] {
  return requests.map((request) => getRecallMessages(request).length);
}

/** Returns the text of each tool result in the last conversation request. */
export function getToolResults(requests: Request[]): string[] {
  const messages = getConversationRequests(requests).at(-1)?.messages ?? [];
  return messages.filter((message) => message.role === "tool").map(getMessageText);
}

/** Calls the memory tool that the prompt names, as in `recall {"query": "a"}`, and otherwise replies "Noted." */
export function respondWithToolCall(request: Request): Reply | string {
  if (isSummaryRequest(request)) return '{"facts": []}';
  if (isConsolidationRequest(request)) return '{"drop": []}';
  const lastMessage = request.messages.findLast((message) => !getMessageText(message).startsWith("<memories>"));
  const prompt = lastMessage?.role === "user" ? getMessageText(lastMessage) : "";
  const [, toolName, toolArguments] = prompt.match(/^(retain|recall|reflect) (\{.*)/s) ?? [];
  return toolName && toolArguments ? { tools: [[toolName, JSON.parse(toolArguments)]] } : "Noted.";
}

/** Returns the prompt for which `respondWithToolCall` retains `facts`. */
export function formatRetainPrompt(...facts: string[]): string {
  return `retain ${JSON.stringify({ items: facts.map((content) => ({ content })) })}`;
}

/** Returns the prompt for which `respondWithToolCall` calls `toolName` with `query`. */
export function formatQueryPrompt(toolName: "recall" | "reflect", query: string): string {
  return `${toolName} ${JSON.stringify({ query })}`;
}

/** Returns the summaries and report lines of `notices`. */
export function formatNotices(notices: Json[]): string {
  return notices.flatMap((notice) => [notice.summary, ...(notice.details?.report ?? [])]).join("\n");
}

/** Returns the summaries and report lines of the notices among RPC `events`. */
export function formatNoticeEvents(events: Json[]): string {
  const noticeEvents = events.filter((event) => event.entry?.customType === "optimizer-info");
  return formatNotices(noticeEvents.map((event) => event.entry.data));
}

/** Returns the paths of the memory files whose names match `pattern`. */
export function listMemoryFiles(sandboxDirectory: string, pattern = "*"): string[] {
  const paths = fs.globSync(join(sandboxDirectory, "agent", "memories", "**", pattern));
  return paths.filter((path) => fs.statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** Returns the concatenated text of the memory files whose names match `pattern`. */
export function readMemoryFiles(sandboxDirectory: string, pattern = "*"): string {
  const paths = listMemoryFiles(sandboxDirectory, pattern);
  return paths.map((path) => fs.readFileSync(path, "utf8")).join("\n");
}

/** Makes the locks of a killed Pi stale without the 10 s wait. */
export function expireLocks(sandboxDirectory: string): void {
  for (const path of fs.globSync(join(sandboxDirectory, "agent", "**", "*.lock"))) fs.utimesSync(path, 1, 1);
}
