// Adds recalled facts to the session, and passes the conversation to a backend that records it.
import type { memory } from "../../generated/protocol.ts";
import type { RuntimeClient } from "../../runtime/client.ts";
import type { EffectHandlers } from "../../runtime/effect-dispatcher.ts";
import { joinTextBlocks } from "../../runtime/message-text.ts";

export function registerMemory(client: RuntimeClient): EffectHandlers<memory.Effects> {
  client.subscribe("memory.prompts", (on) => {
    on("before_agent_start", async (event) => {
      const message = await client.callHook("memory.prompt", { text: "prompt" in event ? event.prompt : "" });
      return message && { message };
    });
  });

  client.subscribe("memory.turnEnd", (on) => {
    on("turn_end", async ({ entries }) => {
      const message = await client.callHook("memory.turnEnd", null);
      return message && { entries: [...entries, { type: "custom_message", ...message }] };
    });
  });

  // These hooks are not awaited, because Pi would wait for their disk writes.
  client.subscribe("memory.conversation", (on) => {
    on("message_end", ({ message }) => {
      if (message.role !== "user" && message.role !== "assistant") return;
      void client.callHook("memory.message", {
        isFromUser: message.role === "user",
        text: joinTextBlocks(message.content),
        timestampMs: message.timestamp,
      });
    });
    on("agent_settled", () => void client.callHook("memory.runSettled", null));
  });

  return {};
}
