// Parses requests into a provider-independent list of blocks.
import { hash } from "node:crypto";
import { getMessageText } from "../../../tests/support/model.ts";
import type { Json } from "../../../tests/support/sandbox.ts";
import { flattenValue } from "./tokens.ts";

export interface Block {
  /** `head` is the tool definitions and the system prompt. */
  kind: "head" | "user" | "assistant" | "reasoning" | "call" | "result";
  text: string;
  /** The tool call id of a call or result, or the signature of a reasoning block. */
  id?: string;
  hasBreakpoint?: boolean;
}

export interface HashedBlock extends Block {
  /** The hash of the request up to and including this block. */
  prefixHash: string;
}

export interface BoundRequest {
  /** The blocks that the provider keeps and bills. */
  blocks: HashedBlock[];
  /** The hash of all blocks except reasoning. The signature of the reply's reasoning contains it. */
  contentHash: string;
}

function getText(content: Json): string {
  return getMessageText({ role: "", content });
}

function parseAnthropicBlock(block: Json, textKind: Block["kind"]): Block {
  const hasBreakpoint = Boolean(block.cache_control);
  switch (block.type) {
    case "thinking":
      return { kind: "reasoning", text: "", id: block.signature, hasBreakpoint };
    case "tool_use":
      return { kind: "call", text: `${block.name}\n${flattenValue(block.input)}`, id: block.id, hasBreakpoint };
    case "tool_result":
      return { kind: "result", text: getText(block.content), id: block.tool_use_id, hasBreakpoint };
    default:
      return { kind: textKind, text: block.text ?? "", hasBreakpoint };
  }
}

/** Parses the body of an Anthropic Messages request. */
export function parseAnthropicRequest({ tools = [], system = [], messages }: Json): Block[] {
  const definitions = JSON.stringify(tools, (key, value) => (key === "cache_control" ? undefined : value));
  const hasBreakpoint = tools.some((tool: Json) => tool.cache_control);
  const blocks: Block[] = [{ kind: "head", text: definitions, hasBreakpoint }];
  for (const block of system) blocks.push(parseAnthropicBlock(block, "head"));
  for (const { role, content } of messages) {
    for (const block of typeof content === "string" ? [{ text: content }] : content) {
      blocks.push(parseAnthropicBlock(block, role === "assistant" ? "assistant" : "user"));
    }
  }
  return blocks;
}

function parseResponsesItem(item: Json, index: number): Block {
  const hasBreakpoint = [item.content, item.output].flat().some((part) => part?.prompt_cache_breakpoint);
  switch (item.type) {
    case "reasoning":
      return { kind: "reasoning", text: "", id: item.encrypted_content };
    case "function_call":
      return { kind: "call", text: `${item.name}\n${flattenValue(JSON.parse(item.arguments))}`, id: item.call_id };
    case "function_call_output":
      return { kind: "result", text: getText(item.output), id: item.call_id, hasBreakpoint };
    default: {
      const messageKind = item.role === "assistant" ? "assistant" : "user";
      return { kind: index === 0 ? "head" : messageKind, text: getText(item.content), hasBreakpoint };
    }
  }
}

/** Parses the body of an OpenAI Responses request. */
export function parseResponsesRequest({ tools = [], input }: Json): Block[] {
  return [{ kind: "head", text: JSON.stringify(tools) }, ...input.map(parseResponsesItem)];
}

/** Returns a reasoning signature that encodes the reasoning's size and the content that precedes it. */
export function formatSignature(requestIndex: number, tokenCount: number, contentHash: string): string {
  return `${requestIndex}:${tokenCount}:${contentHash}`;
}

export function parseSignature(signature = ""): { tokenCount: number; contentHash?: string } {
  const [, tokenCount, contentHash] = signature.split(":");
  return { tokenCount: Number(tokenCount), contentHash };
}

/** Hashes each prefix of `sentBlocks`. If `bindsReasoning`, drops reasoning that was signed for another prefix. */
export function bindBlocks(sentBlocks: Block[], bindsReasoning: boolean): BoundRequest {
  const blocks: HashedBlock[] = [];
  let prefixHash = "";
  let contentHash = "";
  for (const block of sentBlocks) {
    const isReasoning = block.kind === "reasoning";
    if (isReasoning && bindsReasoning && parseSignature(block.id).contentHash !== contentHash) continue;
    const content = `${block.kind}\0${block.id}\0${block.text}`;
    prefixHash = hash("md5", prefixHash + content);
    if (!isReasoning) contentHash = hash("md5", contentHash + content);
    blocks.push({ ...block, prefixHash });
  }
  return { blocks, contentHash };
}
