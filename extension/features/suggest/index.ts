// Connects the suggest feature to Pi's events and editor.
import type { AgentEndEvent } from "@earendil-works/pi-coding-agent";
import type { suggest } from "../../generated/protocol.ts";
import type { RuntimeClient } from "../../runtime/client.ts";
import type { EffectHandlers } from "../../runtime/effect-dispatcher.ts";
import { joinTextBlocks } from "../../runtime/message-text.ts";
import { EditorOverlay } from "./editor-overlay.ts";

export function registerSuggest(client: RuntimeClient): EffectHandlers<suggest.Effects> {
  let overlay: EditorOverlay | undefined;

  function detachOverlay(): void {
    const attachedOverlay = overlay;
    overlay = undefined;
    attachedOverlay?.detach();
  }

  client.onStop(detachOverlay);
  client.subscribe("suggest.events", (on) => {
    // Retries and queued prompts emit several `agent_end` events before the run settles.
    const messages: suggest.RunMessage[] = [];
    on("agent_end", (event) => {
      messages.push(...event.messages.flatMap(toRunMessages));
    });
    on("agent_settled", ({ aborted = false }) =>
      client.callHook("suggest.runSettled", { messages: messages.splice(0), isAborted: aborted }),
    );
    on("agent_start", () => client.callHook("suggest.dismiss", null));
    on("session_before_compact", () => client.callHook("suggest.dismiss", null));
  });

  return {
    WatchEditor() {
      overlay ??= EditorOverlay.attachToFocusedEditor(client);
      return overlay?.isEditorIdle() === true && client.ctx.isIdle() && !client.ctx.hasPendingMessages();
    },
    ShowSuggestion: (suggestion) => overlay?.showSuggestion(suggestion),
    ReleaseEditor: detachOverlay,
  };
}

function toRunMessages(message: AgentEndEvent["messages"][number]): suggest.RunMessage[] {
  if (message.role === "user") return [{ role: "user", text: joinTextBlocks(message.content) }];
  if (message.role !== "assistant") return [];
  const toolNames = message.content.flatMap((block) => (block.type === "toolCall" ? [block.name] : []));
  return [{ role: "assistant", text: joinTextBlocks(message.content), toolNames, stopReason: message.stopReason }];
}
