// Forwards bash calls to Rust and applies its rewrites. Their results reach Rust through the runtime's `tool.result`.
import type { rtk } from "../../generated/protocol.ts";
import type { RuntimeClient } from "../../runtime/client.ts";
import type { EffectHandlers } from "../../runtime/effect-dispatcher.ts";
import { rewriteUserCommand } from "./user-commands.ts";

export function registerRtk(client: RuntimeClient): EffectHandlers<rtk.Effects> {
  client.subscribe("rtk.events", (on) => {
    on("tool_execution_start", async ({ toolName, toolCallId: callId, args }) => {
      if (toolName === "bash") await client.callHook("rtk.toolStart", { callId, command: String(args?.command) });
    });
    on("tool_call", async ({ toolName, toolCallId: callId, parentToolCallId, input }) => {
      if (toolName !== "bash") return;
      const command = await client.callHook("rtk.toolCall", { callId, isNested: Boolean(parentToolCallId), input });
      if (command !== undefined) Object.assign(input, { command });
    });
    on("user_bash", (event) => rewriteUserCommand(client, event));
    on("agent_end", () => client.callHook("rtk.agentEnd", null));
    on("session_compact", () => client.callHook("rtk.compacted", null));
  });

  return {
    ReadShellConfig: () => ({
      commandPrefix: client.host.getShellCommandPrefix(),
      searchPath: process.env.PATH ?? "",
      isBuiltinTool: client.pi
        .getAllTools()
        .some(({ name, sourceInfo }) => name === "bash" && sourceInfo?.source === "builtin"),
    }),
  };
}
