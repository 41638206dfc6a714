// Pi's footer, messages and dialogs.
import type { RuntimeClient } from "../runtime/client.ts";
import type { HandlersFor } from "../runtime/effect-dispatcher.ts";

export function createUiHandlers(client: RuntimeClient): HandlersFor<"SetStatus" | "ShowMessage" | "Confirm"> {
  return {
    SetStatus: ({ key, text }) => client.ctx.ui.setStatus(key, text ?? undefined),
    ShowMessage: ({ text }) => client.ctx.ui.notify(text, "info"),
    Confirm: ({ title, message }, signal) => client.ctx.hasUI && client.ctx.ui.confirm(title, message, { signal }),
  };
}
