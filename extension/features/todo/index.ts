// Connects the todo feature to Pi's events and dialogs.
import type { BoundaryState, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { todo } from "../../generated/protocol.ts";
import type { On, RuntimeClient } from "../../runtime/client.ts";
import type { EffectHandlers } from "../../runtime/effect-dispatcher.ts";
import { joinTextBlocks } from "../../runtime/message-text.ts";
import { registerRenderers, renderWidget } from "./renderers.ts";

export function registerTodo(client: RuntimeClient): EffectHandlers<todo.Effects> {
  registerRenderers(client);
  client.subscribe("todo.events", (on) => addEventHandlers(client, on));
  client.subscribe("todo.progressReminder", (on) => {
    on("turn_end", async (event, ctx) => {
      const message = await client.callHook("todo.createProgressReminder", getRunState(client, ctx, event));
      return message && { entries: [...event.entries, { type: "custom_message", ...message }] };
    });
  });
  client.subscribe("todo.reminder", (on) => {
    on("agent_before_settle", async (event, ctx) => {
      const message = await client.callHook("todo.createReminder", getRunState(client, ctx, event));
      return message && { entries: [...event.entries, { type: "custom_message", ...message }], continue: true };
    });
  });

  return {
    RenderTodoWidget: ({ lines }) => renderWidget(client, lines),
    SendTodoMessage: ({ message }) => client.pi.sendMessage(message, { triggerTurn: false }),
    OpenTodoEditor: async ({ title, text }) => (await client.ctx.ui.editor(title, text)) ?? null,
    CopyTodoText: ({ text }) => client.host.agent.copyToClipboard(text),
  };
}

function addEventHandlers(client: RuntimeClient, on: On): void {
  async function reportToolEnd(result: { toolName: string; isError: boolean }, ctx: ExtensionContext): Promise<void> {
    const { toolName, isError } = result;
    await client.callHook("todo.toolEnd", { toolName, isError, run: getRunState(client, ctx) });
  }

  on("before_agent_start", () => client.callHook("todo.beforeRun", null));
  // Unlike `tool_execution_end`, this event has the results of parallel calls in call order.
  on("message_start", async ({ message }, ctx) => {
    if (message.role === "user") await client.callHook("todo.userMessage", null);
    if (message.role === "toolResult") await reportToolEnd(message, ctx);
  });
  // The result of a call from a script never becomes a message.
  on("tool_execution_end", async (event, ctx) => {
    if (event.parentToolCallId) await reportToolEnd(event, ctx);
  });
  on("agent_end", async ({ messages }, ctx) => {
    const reply = messages.findLast((message) => message.role === "assistant");
    if (!reply) return;
    const replyText = joinTextBlocks(reply.content);
    await client.callHook("todo.runEnd", { replyText, stopReason: reply.stopReason, run: getRunState(client, ctx) });
  });
  // The summary is edited in place, because returning new messages would change the prefix of the request.
  on("context", async ({ messages }) => {
    const compaction = messages.find((message) => message.role === "compactionSummary");
    if (compaction) compaction.summary += (await client.callHook("todo.getSummarySuffix", compaction.timestamp)) ?? "";
  });
}

function getRunState(client: RuntimeClient, ctx: ExtensionContext, boundary?: BoundaryState): todo.RunState {
  return {
    isAborted: boundary?.outcome === "aborted" || ctx.signal?.aborted === true,
    willContinue: boundary?.continue === true || ctx.hasPendingMessages(),
    activeTools: client.pi.getActiveTools(),
  };
}
