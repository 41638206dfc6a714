// The package's only `tool_result` handler. Rust runs the features in a fixed order.
import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { core } from "../generated/protocol.ts";
import type { RuntimeClient } from "./client.ts";

export function registerToolResults(client: RuntimeClient): void {
  client.subscribe("core.toolResults", (on) =>
    on("tool_result", async (event) => {
      const patch = await client.callHook("tool.result", describeResult(event, client.pi.getActiveTools()));
      if (!patch) return undefined;
      return {
        content: patch.content.flatMap((block) => (block.type === "text" ? block : (event.content[block.index] ?? []))),
        details: patch.addedDetails ? { ...(event.details as object), ...patch.addedDetails } : event.details,
        // Pi drops `structuredContent` when a handler returns `content` without it.
        structuredContent: event.structuredContent,
      };
    }),
  );
}

function describeResult(event: ToolResultEvent, activeTools: string[]): core.ToolResult {
  const { details } = event;
  return {
    callId: event.toolCallId,
    toolName: event.toolName,
    input: event.input,
    content: event.content.map((block, index) =>
      block.type === "text" ? { type: "text", text: block.text } : { type: "image", index },
    ),
    isError: Boolean(event.isError),
    isNested: Boolean(event.parentToolCallId),
    canAddDetails: details == null || (typeof details === "object" && !Array.isArray(details)),
    activeTools,
  };
}
