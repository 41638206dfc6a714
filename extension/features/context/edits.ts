// Applies the engine's edits to stored messages, and saves them.
import type { ContextEvent, SessionManager } from "@earendil-works/pi-coding-agent";
import type { context } from "../../generated/protocol.ts";
import type { RuntimeClient } from "../../runtime/client.ts";
import type { HandlersFor } from "../../runtime/effect-dispatcher.ts";

/** The only messages that the engine edits. */
export type StepMessage = Extract<ContextEvent["messages"][number], { role: "assistant" | "toolResult" }>;

/** Pi's default for `compaction.reserveTokens`. */
const DEFAULT_RESERVE_TOKENS = 16_384;

/** Returns the blocks that `content` selects from `message`, or undefined if the message is removed. */
export function resolveContent(
  message: StepMessage,
  content: context.MessageContent,
): StepMessage["content"] | undefined {
  switch (content.type) {
    case "original":
      return message.content;
    case "text":
      return [{ type: "text", text: content.text }];
    case "removed":
      return undefined;
    case "blocks":
      return selectBlocks(message, content.indexes);
  }
}

function selectBlocks(message: StepMessage, indexes: number[]): StepMessage["content"] {
  const blocks = message.content.filter((_, index) => indexes.includes(index));
  const hasReasoning = blocks.some((block) => block.type === "thinking");
  // OpenAI rejects a message id whose reasoning item is absent. Pi also drops the signature along with the reasoning.
  const dropsSignatures = !hasReasoning && message.content.some((block) => block.type === "thinking");
  return blocks.map((block) =>
    dropsSignatures && block.type === "text" ? { type: "text", text: block.text } : block,
  ) as StepMessage["content"];
}

/**
 * Pi types the session manager as read-only, and accepts edits from extensions only at the end of a turn. That is too
 * late for a cold cache, impossible from a command, and stops cache warming. Pi projects every request, the context
 * usage and compaction from this object, so an edit appended to it applies immediately.
 */
function getWritableSession(client: RuntimeClient): SessionManager {
  return client.ctx.sessionManager as SessionManager;
}

export function createContextEffects(client: RuntimeClient): HandlersFor<"ReadRequestState" | "AppendContextEdits"> {
  return {
    ReadRequestState() {
      const { model, modelRegistry } = client.ctx;
      const compaction = client.pi.getSettings().compaction;
      const modelOverride = compaction?.modelOverrides?.[`${model?.provider}/${model?.id}`];
      return {
        // The JSON round trip drops undefined fields, which would reach Rust as null.
        model: JSON.parse(JSON.stringify({ ...model, headers: undefined })),
        isOauth: model !== undefined && modelRegistry.isUsingOAuth(model),
        reserveTokens: modelOverride?.reserveTokens ?? compaction?.reserveTokens ?? DEFAULT_RESERVE_TOKENS,
        activeTools: client.pi.getActiveTools(),
        canAppendEdits: typeof getWritableSession(client).appendContextEdit === "function",
        isIdle: client.ctx.isIdle(),
      };
    },
    AppendContextEdits({ edits }) {
      const session = getWritableSession(client);
      for (const edit of edits) {
        const { message } = session.getEntry(edit.target) as { message: StepMessage };
        const content = resolveContent(message, edit.content);
        session.appendContextEdit(edit.target, content ? { content } : null);
      }
    },
  };
}
