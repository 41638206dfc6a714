// Passes tool calls and their results to the context engine.
import type { On, RuntimeClient } from "../../runtime/client.ts";
import { joinTextBlocks } from "../../runtime/message-text.ts";

export function registerToolHandlers(client: RuntimeClient, on: On): void {
  on("tool_call", async ({ toolName: tool, input }) => {
    const reason = await client.callHook("context.toolCall", { tool, input });
    return reason === undefined ? undefined : { block: true, reason };
  });

  // `message_end` follows the `tool_result` handlers of every extension, and Pi saves the message that it returns.
  on("message_end", async ({ message }) => {
    if (message.role !== "toolResult") return undefined;
    const { toolCallId: callId, content, details, isError } = message;
    const replacement = await client.callHook("context.toolResult", {
      callId,
      text: joinTextBlocks(content),
      isError,
      hasImages: content.some((block) => block.type !== "text"),
      canAddDetails: details == null || (typeof details === "object" && !Array.isArray(details)),
      activeTools: client.pi.getActiveTools(),
    });
    if (!replacement) return undefined;
    const { text, addedDetails } = replacement;
    return {
      message: { ...message, content: [{ type: "text", text }], details: { ...(details as object), ...addedDetails } },
    };
  });

  on("agent_end", () => client.callHook("context.agentEnd", null));
}
