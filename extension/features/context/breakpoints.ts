// Writes the engine's cache breakpoints into a provider payload, in each of the four wire formats.
import type { context } from "../../generated/protocol.ts";

/** The fields of a content block, in any format, that this module reads or writes. */
interface Block {
  type?: string;
  text?: string;
  tool_use_id?: string;
  toolResult?: { toolUseId: string };
  cache_control?: object;
  cachePoint?: object;
  prompt_cache_breakpoint?: object;
}

/** A message, or an input item of the Responses API. */
interface Item {
  role?: string;
  content?: string | Block[] | null;
  output?: string | Block[];
  tool_call_id?: string;
  call_id?: string;
}

interface Payload {
  tools?: Block[];
  system?: Block[];
  messages?: Item[];
  input?: Item[];
}

const listBlocks = (item: Item): Block[] => (Array.isArray(item.content) ? item.content : []);
const getResultId = (block: Block): string | undefined => block.tool_use_id ?? block.toolResult?.toolUseId;

function listResultIds(item: Item): string[] {
  const itemId = item.output === undefined ? item.tool_call_id : item.call_id;
  return itemId === undefined ? listBlocks(item).flatMap((block) => getResultId(block) ?? []) : [itemId];
}

/** Returns the item that `breakpoint` applies to. Adapters remove or rewrite the `|` suffix of a Responses call id. */
function findItem(items: Item[], { callId, isOnPrompt }: context.Breakpoint): Item | undefined {
  const payloadIds = [callId, callId.split("|")[0], callId.replace(/[^\w-]/g, "_").slice(0, 64)];
  const resultIndex = items.findLastIndex((item) => listResultIds(item).some((id) => payloadIds.includes(id)));
  if (!isOnPrompt || resultIndex < 0) return items[resultIndex];
  return items.slice(0, resultIndex).findLast((item) => item.role === "user");
}

/** Adds `fields` to the last block of `content`, converting a string to a block of `textType`. */
function markLastBlock(content: Item["content"], textType: string, fields: Block): Block[] {
  const blocks = typeof content === "string" ? [{ type: textType, text: content }] : (content ?? []);
  return blocks.map((block, index) => (index === blocks.length - 1 ? { ...block, ...fields } : block));
}

function addOpenAiBreakpoints(targets: Item[]): void {
  const fields = { prompt_cache_breakpoint: { mode: "explicit" } };
  for (const item of targets) {
    const key = item.output === undefined ? "content" : "output";
    item[key] = markLastBlock(item[key], "input_text", fields);
  }
}

/** Copies Pi's own breakpoint, so that the lifetime matches. If Pi sends none, caching is disabled. */
function addClaudeBreakpoints(payload: Payload, targets: Item[], maxCount: number): void {
  const listMessageBlocks = (): Block[] => (payload.messages ?? []).flatMap(listBlocks);
  const hasBreakpoint = (block: Block): boolean => Boolean(block.cache_control ?? block.cachePoint);
  const headBlocks = [payload.tools ?? [], payload.system ?? []].flat().filter(hasBreakpoint);
  const template = listMessageBlocks().findLast(hasBreakpoint);
  if (!template) return;
  for (const item of targets) {
    if (listBlocks(item).some(hasBreakpoint)) continue;
    const excessCount = headBlocks.length + listMessageBlocks().filter(hasBreakpoint).length + 1 - maxCount;
    // A breakpoint on the tools or on the OAuth identity block is redundant, because the system prompt's covers it.
    const redundantBlocks = headBlocks.slice(0, payload.system ? -1 : undefined).filter((block) => block.cache_control);
    if (excessCount > redundantBlocks.length) return;
    for (const block of headBlocks.splice(0, Math.max(excessCount, 0))) delete block.cache_control;
    item.content = template.cachePoint
      ? [...listBlocks(item), { cachePoint: template.cachePoint }]
      : markLastBlock(item.content, "text", { cache_control: template.cache_control });
  }
}

/** Modifies `payload` in place. A breakpoint whose call is not in the payload is skipped. */
export function addBreakpoints(payload: unknown, plan: context.BreakpointPlan): void {
  const { messages, input } = payload as Payload;
  const items = (plan.format === "openAiResponses" ? input : messages) ?? [];
  // The frontier is last in `plan` and matters most, so it gets the first free slot.
  const targets = plan.breakpoints.toReversed().flatMap((breakpoint) => findItem(items, breakpoint) ?? []);
  if (plan.format === "openAiResponses") addOpenAiBreakpoints(targets);
  else addClaudeBreakpoints(payload as Payload, targets, plan.maxCount);
}
