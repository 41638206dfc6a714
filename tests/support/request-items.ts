// Converts a request in any of the scripted model's formats to one flat list.
import { getMessageText } from "./model.ts";
import type { Json } from "./sandbox.ts";

export interface RequestItem {
  kind: "text" | "reasoning" | "call" | "result";
  /** The call id, or the signature of reasoning. */
  id?: string;
  /** The arguments as JSON for a call. */
  text: string;
}

function parseAnthropicBlock(block: Json): RequestItem {
  if (block.type === "thinking") return { kind: "reasoning", id: block.signature, text: "" };
  if (block.type === "tool_use") return { kind: "call", id: block.id, text: JSON.stringify(block.input) };
  if (block.type === "tool_result") return { kind: "result", id: block.tool_use_id, text: getMessageText(block) };
  return { kind: "text", text: block.text ?? "" };
}

function parseMessage(message: Json): RequestItem[] {
  if (message.role === "tool") return [{ kind: "result", id: message.tool_call_id, text: getMessageText(message) }];
  const items: RequestItem[] = [];
  if (message.reasoning_content) items.push({ kind: "reasoning", id: message.reasoning_content, text: "" });
  const blocks = typeof message.content === "string" ? [{ text: message.content }] : (message.content ?? []);
  items.push(...blocks.map(parseAnthropicBlock));
  for (const call of message.tool_calls ?? []) items.push({ kind: "call", id: call.id, text: call.function.arguments });
  return items;
}

function parseResponsesItem(item: Json): RequestItem {
  if (item.type === "reasoning") return { kind: "reasoning", id: item.encrypted_content, text: "" };
  if (item.type === "function_call") return { kind: "call", id: item.call_id, text: item.arguments };
  if (item.type !== "function_call_output") return { kind: "text", text: getMessageText(item) };
  return { kind: "result", id: item.call_id, text: getMessageText({ role: "tool", content: item.output }) };
}

function parseGeminiPart({ text, functionCall, functionResponse, thoughtSignature }: Json): RequestItem[] {
  if (functionResponse) {
    const { id, response } = functionResponse;
    return [{ kind: "result", id, text: response.output ?? response.error }];
  }
  if (!functionCall) return [{ kind: "text", text }];
  const call: RequestItem = { kind: "call", id: functionCall.id, text: JSON.stringify(functionCall.args) };
  return thoughtSignature ? [{ kind: "reasoning", id: atob(thoughtSignature), text: "" }, call] : [call];
}

/** Returns the conversation in `request`, without the system prompt. */
export function listRequestItems(request: Json): RequestItem[] {
  const isConversation = ({ role }: Json): boolean => role !== "system" && role !== "developer";
  if (request.contents) return request.contents.flatMap(({ parts }: Json) => parts.flatMap(parseGeminiPart));
  if (request.input) return request.input.filter(isConversation).map(parseResponsesItem);
  return request.messages.filter(isConversation).flatMap(parseMessage);
}

/** Returns the text of all items of `request`. */
export function getRequestText(request: Json): string {
  return listRequestItems(request)
    .map((item) => item.text)
    .join("\n");
}

export function isDigest(item: RequestItem): boolean {
  return item.kind === "result" && item.text.startsWith("[Earlier steps, summarized by pi-optimizer.");
}
