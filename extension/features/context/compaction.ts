// Replaces the messages that Pi's summarizer receives.
import type { ExtensionContext, SessionBeforeCompactEvent } from "@earendil-works/pi-coding-agent";
import type { context } from "../../generated/protocol.ts";
import { resolveContent, type StepMessage } from "./edits.ts";

type Preparation = SessionBeforeCompactEvent["preparation"];

/** Adds the paths in the calls of `message` to the file lists that Pi appends to its summary. */
function recordFileOperations(message: StepMessage, { read, written, edited }: Preparation["fileOps"]): void {
  const pathsByTool = new Map([
    ["read", read],
    ["write", written],
    ["edit", edited],
  ]);
  for (const block of message.content) {
    if (block.type === "toolCall" && typeof block.arguments.path === "string")
      pathsByTool.get(block.name)?.add(block.arguments.path);
  }
}

/** Rebuilds the message lists of `preparation`, which Pi's default compaction then reads, with `edits` applied. */
export function applySummaryEdits(preparation: Preparation, edits: context.EntryEdit[], ctx: ExtensionContext): void {
  const contentById = new Map(edits.map((edit) => [edit.target, edit.content]));
  const history: Preparation["messagesToSummarize"] = [];
  const turnPrefix: Preparation["turnPrefixMessages"] = [];
  const historyCount = preparation.messagesToSummarize.length;
  const totalCount = historyCount + preparation.turnPrefixMessages.length;
  let visibleCount = 0;
  for (const { sourceEntry, messages } of ctx.sessionManager.buildSessionProjection().entries) {
    if (sourceEntry.type === "compaction") continue;
    const visibleMessages = messages.filter((message) => message.role !== "system");
    visibleCount += visibleMessages.length;
    if (visibleCount > totalCount) break;
    const destination = visibleCount > historyCount ? turnPrefix : history;
    const replacement = contentById.get(sourceEntry.id);
    if (!replacement) {
      destination.push(...visibleMessages);
      continue;
    }
    const { message } = sourceEntry as { message: StepMessage };
    recordFileOperations(message, preparation.fileOps);
    const content = resolveContent(message, replacement);
    if (content) destination.push({ ...message, content } as StepMessage);
  }
  preparation.messagesToSummarize = history;
  preparation.turnPrefixMessages = turnPrefix;
}
